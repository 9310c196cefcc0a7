package io.spillpack.spark.internal.join;

import io.spillpack.spark.internal.rows.RowPages;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.array.ByteArrayMethods;
import org.apache.spark.unsafe.memory.MemoryBlock;
import org.jspecify.annotations.Nullable;

/**
 * The records of a table. A record's key is the code of its join key, and its mark says that it has
 * found a match. Its extra bytes are:
 *
 * <pre>
 * link (8) | ordinal (8), if the join keeps its order | the bytes of the join key, if its code is not enough
 * </pre>
 *
 * <p>The link is the address of another record with the same key.
 */
final class BuildRows extends RowPages {
  static final int LINK_BYTES = Long.BYTES;

  private final JoinMemory memory;
  private final int promisedPerRow;
  private final int keyStart;

  /**
   * Starts without a page.
   *
   * @param promisedPerRow memory that is to be left for an index that is made later
   */
  BuildRows(JoinMemory memory, boolean keepsOrdinals, int promisedPerRow) {
    this.keyStart = LINK_BYTES + (keepsOrdinals ? Long.BYTES : 0);
    this.memory = memory;
    this.promisedPerRow = promisedPerRow;
  }

  /** Returns the new record, or {@link #NONE} if there is no memory. The first always has some. */
  long append(JoinKey key, UnsafeRow row, long ordinal, boolean matched) {
    UnsafeRow bytes = key.bytes();
    int extraLength = keyStart + (bytes == null ? 0 : bytes.getSizeInBytes());
    long address = append(key.code(), extraLength, row, matched);
    if (address != NONE && keyStart > LINK_BYTES) {
      Platform.putLong(base(address), extraOffset(address) + LINK_BYTES, ordinal);
    }
    if (address != NONE && bytes != null) {
      bytes.writeToMemory(base(address), extraOffset(address) + keyStart);
    }
    return address;
  }

  long ordinal(long address) {
    return keyStart > LINK_BYTES
        ? Platform.getLong(base(address), extraOffset(address) + LINK_BYTES)
        : 0;
  }

  /** Turns a chain around from one record on, and returns the record that is now its first. */
  long reverseChain(long first) {
    long reversed = NONE;
    for (long address = first, next; address != NONE; address = next) {
      next = link(address);
      setLink(address, reversed);
      reversed = address;
    }
    return reversed;
  }

  /** Links all records, whatever their keys, from the newest to the oldest. Returns the newest. */
  long chainBackwards() {
    long newest = NONE;
    for (long address = first(); address != NONE; address = after(address)) {
      setLink(address, newest);
      newest = address;
    }
    return newest;
  }

  long link(long address) {
    return Platform.getLong(base(address), extraOffset(address));
  }

  void setLink(long address, long link) {
    Platform.putLong(base(address), extraOffset(address), link);
  }

  boolean hasKey(long address, JoinKey key) {
    UnsafeRow bytes = key.bytes();
    return key(address) == key.code()
        && (bytes == null
            || hasKey(
                address, bytes.getBaseObject(), bytes.getBaseOffset(), bytes.getSizeInBytes()));
  }

  boolean haveSameKey(long address, long other) {
    return key(address) == key(other)
        && hasKey(
            address, base(other), extraOffset(other) + keyStart, extraLength(other) - keyStart);
  }

  @Override
  protected @Nullable MemoryBlock newPage(long needed, long wanted) {
    if (count() == 0) {
      return memory.allocateAnyway(wanted);
    }
    long promised = (long) count() * promisedPerRow;
    return memory.room() - promised < wanted ? null : memory.allocate(needed, wanted);
  }

  @Override
  protected void freePage(MemoryBlock page) {
    memory.free(page);
  }

  private boolean hasKey(long address, @Nullable Object base, long offset, int length) {
    return extraLength(address) - keyStart == length
        && ByteArrayMethods.arrayEquals(
            base(address), extraOffset(address) + keyStart, base, offset, length);
  }
}
