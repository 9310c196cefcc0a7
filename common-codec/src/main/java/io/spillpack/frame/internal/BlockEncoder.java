package io.spillpack.frame.internal;

import io.spillpack.Statistics;
import io.spillpack.codec.internal.rows.column.Shape;
import io.spillpack.codec.internal.rows.column.Span;
import io.spillpack.codec.internal.rows.column.SparkRowShape;
import io.spillpack.internal.count.Counters;
import io.spillpack.internal.pool.Lease;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Turns blocks that the caller holds into frames. It keeps a few numbers about the earlier blocks
 * as a hint, so it serves one stream, or many streams of the same kind of data. It holds no buffer
 * between calls. Not thread-safe.
 *
 * <p>In a stream, a block's place is its index, and an {@code EndMark} follows the last frame.
 */
public final class BlockEncoder {
  /** A block with this many bytes of its array after it is read where it lies, and not copied. */
  public static final int SLACK = Span.SLACK;

  private final MethodChooser chooser;
  private final boolean verify;
  private final BlockObserver observer;
  private final Counters counters;

  // The frame that was built last, in the borrowed workspace.
  private int frameStart;
  private int frameLength;
  private long nanos;

  /** Makes an encoder that counts each frame that it delivers in {@code statistics}. */
  public BlockEncoder(Recipe<?> compression, Statistics statistics) {
    this(compression, null, false, statistics);
  }

  private BlockEncoder(
      Recipe<?> compression, @Nullable Shape knownShape, boolean quickText, Statistics statistics) {
    this.chooser = compression.newChooser(knownShape, quickText, statistics);
    this.verify = compression.verify;
    this.observer = compression.observer;
    this.counters = Counters.of(statistics);
  }

  /**
   * Returns an encoder for blocks of whole UnsafeRows, each after its length. Other bytes still
   * come back exactly, but shrink less.
   */
  public static BlockEncoder ofSparkRows(int fields, Recipe<?> compression, Statistics statistics) {
    return new BlockEncoder(
        compression, fields > 0 ? new SparkRowShape(fields) : null, false, statistics);
  }

  /** Returns an encoder that spends less time on the text of rows, unless a zstd level is set. */
  public static BlockEncoder withQuickText(Recipe<?> compression, Statistics statistics) {
    return new BlockEncoder(compression, null, true, statistics);
  }

  /**
   * Returns how many of the buffered bytes are best encoded now, when more will follow. A block
   * that ends with a whole record compresses better, and so does the next.
   *
   * @return more than zero, and at most {@code length}
   */
  public int preferredLength(byte[] source, int offset, int length) {
    checkBlock(source.length, offset, length);
    return chooser.preferredLength(source, offset, length);
  }

  /**
   * Writes one block as one frame, in a single call to {@code sink}.
   *
   * @param length 1 to {@link FrameHeader#LONGEST_BLOCK}
   * @return the length of the frame
   */
  public int encode(byte[] source, int offset, int length, long place, OutputStream sink)
      throws IOException {
    return encode(source, offset, length, place, null, false, sink);
  }

  /**
   * As above, for a stream that will only be read from its start.
   *
   * @param history the stream's own, which must see all its blocks in order; or null for none
   * @param moreFollows whether the block was cut because it was full; only such a block starts a
   *     history
   */
  public int encode(
      byte[] source,
      int offset,
      int length,
      long place,
      @Nullable StreamHistory history,
      boolean moreFollows,
      OutputStream sink)
      throws IOException {
    checkBlock(source.length, offset, length);
    try (Lease<Workspace> lease = Workspace.borrow()) {
      Workspace workspace = lease.get();
      byte[] frame = build(workspace, source, offset, length, place, history, moreFollows);
      sink.write(frame, frameStart, frameLength);
      return count(workspace, length);
    }
  }

  /** As {@code FrameEncoder.encode}. */
  public int encode(ByteBuffer source, long place, ByteBuffer target) throws IOException {
    int start = source.position();
    int length = source.remaining();
    checkBlock(length, 0, length);
    try (Lease<Workspace> lease = Workspace.borrow()) {
      Workspace workspace = lease.get();
      byte[] frame;
      if (source.hasArray()) {
        frame =
            build(
                workspace,
                source.array(),
                source.arrayOffset() + start,
                length,
                place,
                null,
                false);
      } else {
        byte[] block = workspace.block.atLeast(length);
        source.get(block, 0, length).position(start);
        frame = build(workspace, block, 0, length, place, null, false);
      }
      if (frameLength > target.remaining()) {
        return -1;
      }
      target.put(frame, frameStart, frameLength);
      source.position(start + length);
      return count(workspace, length);
    }
  }

  private byte[] build(
      Workspace workspace,
      byte[] source,
      int offset,
      int length,
      long place,
      @Nullable StreamHistory history,
      boolean moreFollows)
      throws IOException {
    observer.observe(source, offset, length);
    long start = counters.startClock();
    int checksum = workspace.checksum(source, offset, length, place);
    Candidates candidates = workspace.candidates;
    candidates.start(source, offset, length, verify);
    boolean kept = false;
    if (history == null) {
      chooser.choose(candidates);
    } else {
      kept = chooser.chooseLinked(candidates, history, moreFollows);
    }
    byte[] frame = candidates.finish();
    int payloadLength = candidates.payloadLength();
    frameStart =
        FrameHeader.writeBefore(
            frame,
            Candidates.PAYLOAD_OFFSET,
            candidates.method().id() + (kept ? FrameHeader.KEPT : 0),
            length,
            payloadLength,
            FrameHeader.checksumFor(checksum, kept));
    frameLength = Candidates.PAYLOAD_OFFSET - frameStart + payloadLength;
    nanos = counters.nanosSince(start);
    return frame;
  }

  private int count(Workspace workspace, int rawLength) {
    counters.countEncoded(workspace.candidates.method().name(), rawLength, frameLength, nanos);
    return frameLength;
  }

  private static void checkBlock(int arrayLength, int offset, int length) {
    Objects.checkFromIndexSize(offset, length, arrayLength);
    if (length == 0 || length > FrameHeader.LONGEST_BLOCK) {
      throw new IllegalArgumentException(
          "a frame holds 1 to " + FrameHeader.LONGEST_BLOCK + " bytes, not " + length);
    }
  }
}
