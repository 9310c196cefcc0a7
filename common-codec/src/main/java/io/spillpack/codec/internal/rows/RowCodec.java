package io.spillpack.codec.internal.rows;

import io.spillpack.CorruptDataException;
import io.spillpack.codec.BlockCodec;
import io.spillpack.codec.internal.rows.column.Shape;
import io.spillpack.codec.internal.rows.report.BlockReport;
import io.spillpack.internal.pool.Lease;
import io.spillpack.internal.pool.Pool;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Finds the rows of Spark or Flink in a block and stores them as columns, with no schema. Any bytes
 * come back exactly; a block with no rows is declined. docs/format.md describes the payload.
 */
public final class RowCodec implements BlockCodec {
  private static final Pool<RowEncoder> ENCODERS = new Pool<>(RowEncoder::new);
  private static final Pool<RowDecoder> DECODERS = new Pool<>(RowDecoder::new);

  private final BlockCodec textCodec;
  private final @Nullable Shape knownShape;
  private final @Nullable Consumer<Finding> chooser;

  /** Makes a codec that leaves strings, and the bytes between records, to zstd at some level. */
  public RowCodec(BlockCodec zstd) {
    this(zstd, null, null);
  }

  /**
   * As above, with what a caller may add.
   *
   * @param knownShape given if every block is length-prefixed rows of that shape, which spares the
   *     search for them
   * @param chooser is told what the codec finds; with one, it also declines the blocks on which a
   *     {@link Survey} shows that zstd will do as well
   */
  public RowCodec(
      BlockCodec zstd, @Nullable Shape knownShape, @Nullable Consumer<Finding> chooser) {
    this.textCodec = zstd;
    this.knownShape = knownShape;
    this.chooser = chooser;
  }

  @Override
  public int id() {
    return 3;
  }

  @Override
  public String name() {
    return "rows";
  }

  @Override
  public void load() {
    textCodec.load();
  }

  @Override
  public int maxCompressedLength(int length) {
    // The text is part of the block, and columns as long as the block are declined.
    return TextEncoder.MAX_OVERHEAD + textCodec.maxCompressedLength(length) + length;
  }

  /** Returns how many of the bytes make a block that ends with a whole record, or all of them. */
  public static int recordBoundary(byte[] source, int offset, int length) {
    int end;
    try (Lease<RowEncoder> lease = ENCODERS.borrow()) {
      end = lease.get().finder.endOfRecords(source, offset, offset + length);
    }
    // What is cut off waits for the next block, and must leave that one room to grow.
    return end - offset > length / 2 ? end - offset : length;
  }

  @Override
  public int compress(
      byte[] source, int sourceOffset, int sourceLength, byte[] target, int targetOffset) {
    Lease<RowEncoder> lease = ENCODERS.borrow();
    try {
      RowEncoder encoder = lease.get();
      int length =
          encoder.encode(
              source,
              sourceOffset,
              sourceLength,
              textCodec,
              knownShape,
              chooser,
              target,
              targetOffset);
      encoder.finish();
      return length;
    } catch (Throwable failure) {
      lease.discard();
      throw failure;
    } finally {
      lease.close();
    }
  }

  @Override
  public void decompress(
      byte[] source,
      int sourceOffset,
      int sourceLength,
      byte[] target,
      int targetOffset,
      int targetLength)
      throws CorruptDataException {
    Lease<RowDecoder> lease = DECODERS.borrow();
    try {
      lease
          .get()
          .decode(
              source, sourceOffset, sourceLength, textCodec, target, targetOffset, targetLength);
    } catch (Throwable failure) {
      // This also frees whatever damage made the decoder allocate.
      lease.discard();
      throw failure;
    } finally {
      lease.close();
    }
  }

  /** Decodes a payload, and reports its layout and each column's encoding and bytes. */
  public BlockReport describe(byte[] source, int sourceOffset, int sourceLength, int blockLength)
      throws CorruptDataException {
    return new RowDecoder().describe(source, sourceOffset, sourceLength, textCodec, blockLength);
  }
}
