package io.spillpack.flink.internal.network;

import io.spillpack.Statistics;
import java.util.concurrent.atomic.LongAdder;

/** The totals of one TaskManager's connections. Thread-safe. */
final class Traffic {
  /** What Flink wrote, and what was handed to the socket or to TLS for it. */
  final LongAdder rawBytes = new LongAdder();

  final LongAdder sentBytes = new LongAdder();

  /** The raw bytes that got less than the configured codec, to spare a processor. */
  final LongAdder steppedDownBytes = new LongAdder();

  final LongAdder encodeNanos = new LongAdder();
  final LongAdder decodeNanos = new LongAdder();
  final LongAdder dryRunBytes = new LongAdder();
  final LongAdder dryRunNanos = new LongAdder();
  final LongAdder buffers = new LongAdder();
  final LongAdder streamedBuffers = new LongAdder();
  final LongAdder checkedConnections = new LongAdder();
  final LongAdder stockConnections = new LongAdder();
  final LongAdder damagedConnections = new LongAdder();
  final LongAdder fallbacks = new LongAdder();

  /** What the encoders of frames did. */
  final Statistics frames = new Statistics();
}
