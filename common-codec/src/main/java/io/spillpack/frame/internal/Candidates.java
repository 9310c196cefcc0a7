package io.spillpack.frame.internal;

import io.spillpack.CorruptDataException;
import io.spillpack.codec.BlockCodec;
import io.spillpack.codec.internal.Codecs;
import io.spillpack.codec.internal.history.LinkedCodec;
import io.spillpack.internal.BlockBuffers;
import java.io.IOException;
import java.util.Arrays;

/** Keeps the smallest of the forms that one block was compressed to. Reused from block to block. */
final class Candidates {
  /** Where a payload starts in its buffer, so that the header can be put in front of it. */
  static final int PAYLOAD_OFFSET = FrameHeader.MAX_LENGTH;

  private final ScratchBuffer decoded = new ScratchBuffer();
  private final RepeatProbe probe = new RepeatProbe();
  private ScratchBuffer best = new ScratchBuffer();
  private ScratchBuffer spare = new ScratchBuffer();

  private byte[] source = BlockBuffers.NONE;
  private int sourceOffset;
  private int sourceLength;
  private boolean verify;
  private BlockCodec method = Codecs.STORED;
  private int payloadLength;

  /** Starts on a block. Until an offer does better, it will be stored as it is. */
  void start(byte[] source, int offset, int length, boolean verify) {
    this.source = source;
    this.sourceOffset = offset;
    this.sourceLength = length;
    this.verify = verify;
    this.method = Codecs.STORED;
    this.payloadLength = length;
  }

  /**
   * Compresses the block with {@code codec}, and keeps the result if it is the smallest so far.
   *
   * @return the compressed length, or -1 if the codec declined
   * @throws IOException if the result was verified and does not give the block back
   */
  int offer(BlockCodec codec) throws IOException {
    if (codec == Codecs.STORED) {
      return sourceLength;
    }
    byte[] target = spare.atLeast(PAYLOAD_OFFSET + codec.maxCompressedLength(sourceLength));
    int length = codec.compress(source, sourceOffset, sourceLength, target, PAYLOAD_OFFSET);
    if (length >= 0 && length < payloadLength) {
      if (verify) {
        verify(codec, target, length);
      }
      ScratchBuffer loser = best;
      best = spare;
      spare = loser;
      method = codec;
      payloadLength = length;
    }
    return length;
  }

  /** Returns the buffer that holds the winner at {@link #PAYLOAD_OFFSET}. */
  byte[] finish() {
    byte[] buffer = best.atLeast(PAYLOAD_OFFSET + payloadLength);
    if (method == Codecs.STORED) {
      System.arraycopy(source, sourceOffset, buffer, PAYLOAD_OFFSET, sourceLength);
    }
    source = BlockBuffers.NONE;
    // An idle workspace must not keep a stream's history from the collector.
    method = method instanceof LinkedCodec ? LinkedCodec.UNBOUND : method;
    return buffer;
  }

  /** Returns the memory that it holds, which after a failure includes the last block's array. */
  long bytes() {
    return (long) RepeatProbe.BYTES
        + decoded.length()
        + best.length()
        + spare.length()
        + source.length;
  }

  byte[] block() {
    return source;
  }

  int blockOffset() {
    return sourceOffset;
  }

  /** Returns whether the best form so far takes at least one part in so many of the block. */
  boolean takesOneIn(int parts) {
    return payloadLength >= sourceLength / parts;
  }

  /** Returns a probe that has seen no other block. */
  RepeatProbe emptyProbe() {
    probe.clear();
    return probe;
  }

  int blockLength() {
    return sourceLength;
  }

  BlockCodec method() {
    return method;
  }

  int payloadLength() {
    return payloadLength;
  }

  private void verify(BlockCodec codec, byte[] payload, int length) throws IOException {
    byte[] block = decoded.atLeast(sourceLength);
    try {
      codec.decompress(payload, PAYLOAD_OFFSET, length, block, 0, sourceLength);
    } catch (CorruptDataException | RuntimeException cause) {
      throw new IOException(verificationFailure(codec), cause);
    }
    if (!Arrays.equals(block, 0, sourceLength, source, sourceOffset, sourceOffset + sourceLength)) {
      throw new IOException(verificationFailure(codec));
    }
  }

  private String verificationFailure(BlockCodec codec) {
    return "verification failed: "
        + codec.name()
        + " did not give back a block of "
        + sourceLength
        + " bytes";
  }
}
