package io.spillpack.cli.formats;

import io.spillpack.CorruptDataException;
import io.spillpack.codec.BlockCodec;
import io.spillpack.codec.internal.Codecs;
import io.spillpack.codec.internal.rows.RowCodec;
import io.spillpack.codec.internal.rows.report.BlockReport;
import io.spillpack.frame.Compression;
import org.jspecify.annotations.Nullable;

/** A decoded block of a file, which has passed its checksum if it has one. */
public final class Block {
  public final long stream;
  public final long index;
  public final long offset;
  public final String method;

  /** What the block takes in the file, headers included. */
  public final int storedLength;

  public final byte[] raw;
  private final byte[] payload;

  Block(
      long stream,
      long index,
      long offset,
      String method,
      int storedLength,
      byte[] raw,
      byte[] payload) {
    this.stream = stream;
    this.index = index;
    this.offset = offset;
    this.method = method;
    this.storedLength = storedLength;
    this.raw = raw;
    this.payload = payload;
  }

  public double ratio() {
    return (double) raw.length / storedLength;
  }

  /** Returns the layout and the columns, if the block was stored as rows. */
  public @Nullable BlockReport rows() throws CorruptDataException {
    BlockCodec codec = Codecs.installed().byName(method);
    // The payload is that of the last frame, where a large buffer of Flink's has several.
    int rawLength = (raw.length - 1) % Compression.MAX_BLOCK_SIZE + 1;
    return codec instanceof RowCodec
        ? ((RowCodec) codec).describe(payload, 0, payload.length, rawLength)
        : null;
  }
}
