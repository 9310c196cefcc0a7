package io.spillpack.cli.toast;

import io.spillpack.internal.Bytes;
import java.util.List;

/**
 * What a row holds in place of a value that was moved to a TOAST table.
 *
 * <pre>
 * 2 bytes  1 and 18
 * 4 bytes  the value's length, plus four
 * 4 bytes  the method in the top two bits, and the length of the chunks in the other thirty
 * 4 bytes  the value's id, which is the chunk_id of its chunks
 * 4 bytes  the oid of the TOAST table
 * </pre>
 */
final class ToastPointer {
  private static final int LENGTH = 18;
  private static final List<String> METHODS = List.of("pglz", "lz4", "unknown", "unknown");

  private final int rawLength;
  private final int storedLength;
  private final int method;
  private final String valueId;
  private final String table;

  ToastPointer(byte[] datum) {
    rawLength = Bytes.getInt(datum, 2) - Integer.BYTES;
    storedLength = Bytes.getInt(datum, 6) & ToastChunks.LENGTH_MASK;
    method = Bytes.getInt(datum, 6) >>> ToastChunks.METHOD_SHIFT;
    valueId = Integer.toUnsignedString(Bytes.getInt(datum, 10));
    table = Integer.toUnsignedString(Bytes.getInt(datum, 14));
  }

  static boolean is(byte[] datum) {
    return datum.length == LENGTH && datum[0] == 1 && datum[1] == LENGTH;
  }

  String describe() {
    return String.join(
        "\n",
        "value id     " + valueId,
        "table oid    " + table,
        "raw size     " + rawLength,
        "stored size  " + storedLength,
        "method       " + (storedLength < rawLength ? METHODS.get(method) : "none"),
        "");
  }
}
