package io.spillpack.stream.internal;

import java.io.IOException;
import java.util.function.LongConsumer;

/** Learns how much longer one stream would be under another codec. */
public final class StreamSaving implements FrameWriter.Listener {
  private final SizeEstimator estimator;
  private final LongConsumer saving;

  private long storedBytes;
  private double estimatedBytes;

  /**
   * Starts on a stream.
   *
   * @param saving is told, when a stream that is not empty ends, the other codec's bytes less the
   *     stored ones; that may be negative
   */
  public StreamSaving(SizeEstimator estimator, LongConsumer saving) {
    this.estimator = estimator;
    this.saving = saving;
  }

  @Override
  public void written(byte[] block, int rawLength, int frameLength) throws IOException {
    estimatedBytes += estimator.estimate(block, 0, rawLength, frameLength);
    storedBytes += frameLength;
  }

  @Override
  public void ended(int markLength) throws IOException {
    saving.accept(Math.round(estimatedBytes) + estimator.framing() - storedBytes - markLength);
  }
}
