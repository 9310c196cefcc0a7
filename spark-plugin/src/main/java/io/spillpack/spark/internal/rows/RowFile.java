package io.spillpack.spark.internal.rows;

import io.spillpack.file.BufFile;
import io.spillpack.file.BufFileReader;
import io.spillpack.file.TempFileLimitException;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Objects;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;

/**
 * Rows in a temporary file. They are written, then read once, and then the file is gone. Without
 * rows there never is a file.
 *
 * <p>Each row follows its length, as in Spark's shuffle, or its length and a key of 64 bits, as in
 * the spills of Spark's sorter. The row codec knows both layouts. The length's top bit is a mark,
 * which should be rare, since it hides the layout.
 */
public class RowFile {
  /** Rows pass to and from the BufFile in pieces of this size, to spare it a call for each. */
  public static final int PIECE = 2048;

  /** What a file that is being read holds beside its block, unless a row is longer. */
  public static final int READ_BUFFER = 4 * PIECE;

  private static final VarHandle LENGTH =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
  private static final VarHandle KEY =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);
  private static final int MARKED = Integer.MIN_VALUE;
  private static final byte[] NO_BUFFER = {};

  private final RowFiles files;
  private final int blockSize;
  private final int headerLength;
  private final UnsafeRow row;

  private @Nullable BufFile file;
  private @Nullable BufFileReader reader;
  private byte[] buffer = NO_BUFFER;
  private int position;
  private int end;

  // These count what has been written and not yet read.
  private long rows;
  private long bytes;

  // Of the row that was read last.
  private long key;
  private boolean marked;

  public RowFile(RowFiles files, int blockSize, int fields, boolean keepsKeys) {
    this.files = files;
    this.blockSize = blockSize;
    this.headerLength = Integer.BYTES + (keepsKeys ? Long.BYTES : 0);
    this.row = new UnsafeRow(fields);
  }

  public final boolean isEmpty() {
    return rows == 0;
  }

  public final long unreadRows() {
    return rows;
  }

  public final long unreadBytes() {
    return bytes;
  }

  /** Adds a row. Its key is dropped unless the file keeps keys. */
  public final void write(long rowKey, UnsafeRow source, boolean mark) throws IOException {
    if (rows++ == 0) {
      file = files.create(blockSize);
      buffer = new byte[PIECE];
    }
    int length = source.getSizeInBytes();
    bytes += length;
    if (length > PIECE - headerLength - end) {
      flush(/* isLast= */ false);
    }
    LENGTH.set(buffer, end, mark ? length | MARKED : length);
    if (headerLength > Integer.BYTES) {
      KEY.set(buffer, end + Integer.BYTES, rowKey);
    }
    end += headerLength;
    if (length <= PIECE - end) {
      RowBytes.copy(source, buffer, (long) Platform.BYTE_ARRAY_OFFSET + end);
      end += length;
    } else {
      writeInPieces(source);
    }
  }

  private void writeInPieces(UnsafeRow source) throws IOException {
    int length = source.getSizeInBytes();
    for (int done = 0; ; flush(/* isLast= */ false)) {
      int count = Math.min(length - done, PIECE - end);
      Platform.copyMemory(
          source.getBaseObject(),
          source.getBaseOffset() + done,
          buffer,
          (long) Platform.BYTE_ARRAY_OFFSET + end,
          count);
      end += count;
      done += count;
      if (done == length) {
        return;
      }
    }
  }

  /** Ends the writing, and gives up the buffers and the descriptor. */
  public final void finish() throws IOException {
    if (file != null && end > 0) {
      flush(/* isLast= */ true);
      buffer = NO_BUFFER;
    }
  }

  /** Returns a row that is valid until the next call, or null at the end. */
  public final @Nullable UnsafeRow next() throws IOException {
    if (rows == 0) {
      delete();
      return null;
    }
    if (end - position < headerLength) {
      fill(headerLength);
    }
    int header = (int) LENGTH.get(buffer, position);
    int length = header & ~MARKED;
    if (end - position - headerLength < length) {
      fill(headerLength + length);
    }
    marked = header < 0;
    if (headerLength > Integer.BYTES) {
      key = (long) KEY.get(buffer, position + Integer.BYTES);
    }
    row.pointTo(buffer, (long) Platform.BYTE_ARRAY_OFFSET + position + headerLength, length);
    position += headerLength + length;
    rows--;
    bytes -= length;
    return row;
  }

  public final long key() {
    return key;
  }

  public final boolean isMarked() {
    return marked;
  }

  /** Takes back the row that was read last. */
  public final void unread() {
    position -= headerLength + row.getSizeInBytes();
    rows++;
    bytes += row.getSizeInBytes();
  }

  public final void delete() throws IOException {
    if (file != null) {
      files.delete(file);
    }
  }

  private void flush(boolean isLast) throws IOException {
    try {
      Objects.requireNonNull(file).write(buffer, 0, end);
      if (isLast) {
        file.park();
      }
    } catch (TempFileLimitException refusal) {
      throw files.explain(refusal);
    }
    end = 0;
  }

  /** Makes the buffer start with at least this many unread bytes. */
  private void fill(int needed) throws IOException {
    files.checkCancellation();
    if (reader == null) {
      reader = Objects.requireNonNull(file).newReader();
    }
    byte[] target = buffer.length < needed ? new byte[Math.max(needed, READ_BUFFER)] : buffer;
    int kept = end - position;
    System.arraycopy(buffer, position, target, 0, kept);
    buffer = target;
    position = 0;
    end = Math.max(needed, (int) Math.min(buffer.length, kept + reader.size() - reader.tell()));
    reader.readExact(buffer, kept, end - kept);
  }
}
