package io.spillpack.spark.internal.sort;

import org.apache.spark.memory.MemoryMode;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.array.LongArray;
import org.apache.spark.unsafe.memory.MemoryAllocator;
import org.apache.spark.unsafe.memory.MemoryBlock;
import org.jspecify.annotations.Nullable;

/**
 * What is sorted in place of the rows: for each, its address and one word of its key. The layout is
 * that of Spark's own sorter. The memory has been reserved beforehand, since a sort must be able to
 * spill when Spark grants nothing.
 */
final class Entries {
  static final int BYTES_EACH = 2 * Long.BYTES;

  private final MemoryBlock block;
  private final @Nullable Object base;
  private final long start;
  private final int count;
  private final MemoryMode mode;
  private @Nullable Entries scratch;

  Entries(int count, MemoryMode mode) {
    this.block =
        mode == MemoryMode.ON_HEAP
            ? MemoryBlock.fromLongArray(new long[2 * count])
            : MemoryAllocator.UNSAFE.allocate((long) BYTES_EACH * count);
    this.base = block.getBaseObject();
    this.start = block.getBaseOffset();
    this.count = count;
    this.mode = mode;
  }

  /** Returns an array as long as this one. Input that is in order, or reversed, never needs it. */
  Entries scratch() {
    if (scratch == null) {
      scratch = new Entries(count, mode);
    }
    return scratch;
  }

  void freeScratch() {
    if (scratch != null) {
      scratch.free();
      scratch = null;
    }
  }

  long address(int index) {
    return Platform.getLong(base, offset(index));
  }

  long word(int index) {
    return Platform.getLong(base, offset(index) + Long.BYTES);
  }

  void setWord(int index, long word) {
    Platform.putLong(base, offset(index) + Long.BYTES, word);
  }

  void set(int index, long address, long word) {
    Platform.putLong(base, offset(index), address);
    setWord(index, word);
  }

  /** Copies the first entries of another array to the places {@code from} until {@code to}. */
  void copyFrom(Entries source, int from, int to) {
    Platform.copyMemory(source.base, source.start, base, offset(from), offset(to) - offset(from));
  }

  LongArray asSparks() {
    return new LongArray(block);
  }

  /** Must be called exactly once. */
  void free() {
    if (base == null) {
      MemoryAllocator.UNSAFE.free(block);
    }
  }

  private long offset(int index) {
    return start + (long) BYTES_EACH * index;
  }
}
