package io.spillpack.cli.formats;

import io.spillpack.CorruptDataException;
import io.spillpack.cli.io.Input;
import io.spillpack.internal.Bytes;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A spill file of stock Flink's SQL operators. Each {@link FlinkBlock} follows two big-endian ints:
 * a 1, which marks data, and the block's length.
 */
public final class FlinkSpillFile {
  private static final int HEADER_LENGTH = 8;
  private static final int DATA = 1;

  /** The default of table.exec.spill-compression.block-size. */
  private static final int BLOCK_SIZE = 64 * 1024;

  private FlinkSpillFile() {}

  static boolean startsAt(Input input) throws IOException {
    byte[] start = input.peek(HEADER_LENGTH + FlinkBlock.HEADER_LENGTH);
    return start.length > HEADER_LENGTH
        && Bytes.getBigEndianInt(start, 0) == DATA
        && FlinkBlock.startsAt(start, HEADER_LENGTH, Bytes.getBigEndianInt(start, Integer.BYTES));
  }

  /** Returns the next block decompressed, or null at the end of the file. */
  public static byte @Nullable [] readBlock(Input input) throws IOException {
    long offset = input.position();
    if (input.peek(1).length == 0) {
      return null;
    }
    try {
      if (!startsAt(input)) {
        throw new CorruptDataException(0, "expected the header of a block of Flink's spill file");
      }
      int length = Bytes.getBigEndianInt(input.readExactly(HEADER_LENGTH), Integer.BYTES);
      return FlinkBlock.decompress(input.readExactly(length));
    } catch (CorruptDataException damage) {
      throw damage.movedBy(offset).in(input.name());
    }
  }

  public static void compress(byte[] raw, OutputStream sink) throws IOException {
    DataOutputStream file = new DataOutputStream(sink);
    for (int start = 0; start < raw.length; start += BLOCK_SIZE) {
      byte[] block =
          FlinkBlock.lz4(Arrays.copyOfRange(raw, start, Math.min(raw.length, start + BLOCK_SIZE)));
      file.writeInt(DATA);
      file.writeInt(block.length);
      file.write(block);
    }
  }

  public static void decompress(byte[] stored, OutputStream sink) throws IOException {
    Input input = Input.of(stored);
    for (byte[] block = readBlock(input); block != null; block = readBlock(input)) {
      sink.write(block);
    }
  }
}
