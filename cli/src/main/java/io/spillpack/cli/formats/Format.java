package io.spillpack.cli.formats;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.spillpack.CorruptDataException;
import io.spillpack.cli.io.Input;
import io.spillpack.frame.internal.FrameHeader;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** The kinds of compressed file that the commands know. */
public enum Format {
  SPILLPACK("Spillpack"),
  STOCK_LZ4("stock lz4"),
  STOCK_ZSTD("stock zstd"),
  FLINK_SHUFFLE("Flink shuffle"),
  FLINK_SPILL("Flink spill"),

  /** Rows as they are, which only the name of the file gives away. */
  FLINK_RAW_SPILL("Flink raw spill");

  public static final String LZ4_MAGIC = "LZ4Block";
  public static final String ZSTD_MAGIC = "(\u00B5/\u00FD";

  private final String label;

  Format(String label) {
    this.label = label;
  }

  public String label() {
    return label;
  }

  /** Returns the format of what comes next in the input, which stays where it is. */
  public static @Nullable Format of(Input input) throws IOException {
    String start = new String(input.peek(LZ4_MAGIC.length()), ISO_8859_1);
    if (start.startsWith(LZ4_MAGIC)) {
      return STOCK_LZ4;
    }
    if (start.startsWith(ZSTD_MAGIC)) {
      return STOCK_ZSTD;
    }
    if (FlinkSpillFile.startsAt(input)) {
      return FLINK_SPILL;
    }
    if (FlinkShuffleFile.startsAt(input)) {
      return FLINK_SHUFFLE;
    }
    // A frame's marker is the escape marker plus a width.
    int width = start.isEmpty() ? 0 : start.charAt(0) - FrameHeader.ESCAPE_MARKER;
    return width >= 1 && width <= 3 ? SPILLPACK : null;
  }

  /** Returns the format of a file that Flink has named as a channel: a spill, or a hash shuffle. */
  public static Format ofChannel(Input input) throws IOException {
    Format format = of(input);
    if (format != SPILLPACK) {
      return format == null ? FLINK_RAW_SPILL : format;
    }
    try {
      new FrameHeader().read(ByteBuffer.wrap(input.peek(FrameHeader.MAX_LENGTH)));
      return SPILLPACK;
    } catch (CorruptDataException onlyStartsLikeAFrame) {
      return FLINK_RAW_SPILL;
    }
  }

  /** Spares the user a report of damage for a file that is only of another kind. */
  public static void requireNotStock(Input input) throws IOException {
    Format format = of(input);
    if (format != null && format != SPILLPACK) {
      String readers =
          format == FLINK_SHUFFLE
              ? "'spillpack compare' and 'inspect' read"
              : "'spillpack compare' reads";
      throw new IOException(
          input.name() + " is in " + format.label + "'s format, which only " + readers);
    }
  }
}
