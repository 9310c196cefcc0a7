package io.spillpack.flink.internal.network;

import io.spillpack.flink.internal.network.Packet.Kind;
import io.spillpack.frame.FrameEncoder;

/**
 * How the large buffers of one channel have fared. A channel carries one type of record, so this
 * tells what suits the next buffer. No buffer is compressed twice: now and then one is simply sent
 * by the method that is behind.
 */
final class ChannelRecord {
  private static final int BUFFERS_PER_TRIAL = 64;

  /** The first frames of a channel try several methods, so they are not held against a stream. */
  private static final int FIRST_TRIAL = 3;

  /** Columns cost more CPU than the stream, so they must save a tenth of its bytes. */
  private static final double WORTH_FRAMES = 0.9;

  /** Data that shrinks less than this is compressed or encrypted already. */
  private static final double HOPELESS = 0.97;

  /** Two in a row are needed, so that one odd buffer does not cost the next ones their saving. */
  private static final int PATIENCE = 2;

  private static final int SKIPPED_WHEN_HOPELESS = 15;

  final FrameEncoder encoder;

  // The last ratio of each method. Until the stream has had its trial, frames lead.
  private double ofFrames;
  private double ofStream = 1;

  private int buffersUntilTrial = FIRST_TRIAL;
  private int hopelessInARow;
  private int buffersToSkip;

  ChannelRecord(FrameEncoder encoder) {
    this.encoder = encoder;
  }

  /** Returns whether the next buffer is not worth an attempt. */
  boolean skipsNext() {
    if (buffersToSkip == 0) {
      return false;
    }
    buffersToSkip--;
    return true;
  }

  /** Returns whether the next buffer should be a frame, and not a part of the stream. */
  boolean framesNext() {
    boolean isTrial = --buffersUntilTrial == 0;
    if (isTrial) {
      buffersUntilTrial = BUFFERS_PER_TRIAL;
    }
    return (ofFrames < WORTH_FRAMES * ofStream) != isTrial;
  }

  void count(Kind kind, double ratio) {
    if (kind == Kind.FRAME) {
      ofFrames = ratio;
    } else {
      ofStream = ratio;
    }
    hopelessInARow = ratio < HOPELESS ? 0 : Math.min(hopelessInARow + 1, PATIENCE);
    if (hopelessInARow == PATIENCE) {
      buffersToSkip = SKIPPED_WHEN_HOPELESS;
    }
  }
}
