package io.spillpack.spark.internal.join;

import static io.spillpack.spark.internal.rows.RowPages.NONE;

import io.spillpack.spark.internal.rows.RowPages;
import java.io.IOException;
import java.util.Objects;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.memory.MemoryBlock;
import org.jspecify.annotations.Nullable;

/**
 * The build rows that are in memory, and a hash index on their keys.
 *
 * <p>The index is open-addressed, with one slot for each distinct key. A slot holds the address of
 * a record and 24 bits of its hash, so a search seldom touches a record that it does not want. The
 * other records of that key are linked to it, so a hot key slows no search for another. They come
 * in the order in which Spark's own join would meet them.
 */
final class JoinTable {
  private static final int SLOTS_PER_KEY = 2;

  /** What a row costs beside its own bytes and its key's. */
  static final int BYTES_PER_ROW =
      RowPages.HEADER + BuildRows.LINK_BYTES + SLOTS_PER_KEY * Long.BYTES;

  /** Keeps the number of slots within an int. */
  private static final int MOST_ROWS = 1 << 28;

  private static final int LEAST_KEYS = 64;
  private static final long ADDRESS = (1L << RowPages.ADDRESS_BITS) - 1;
  private static final int SEED = 0;

  /** When rows enter the index. */
  enum Indexing {
    /** Once all have come, which is fastest, since the index never has to grow. */
    AT_END,

    /** As they come, so that the index grows with the keys and not with the rows. */
    AT_ONCE,

    /** As they come, and a row whose key is already there is dropped. */
    DISTINCT
  }

  private final JoinMemory memory;
  private final BuildRows rows;
  private final Indexing indexing;
  private final boolean oldestFirst;

  private @Nullable MemoryBlock index;
  private int slots;
  private int keys;

  JoinTable(JoinDefinition join, JoinMemory memory, Indexing indexing) {
    this.oldestFirst = join.meetsOldestFirst();
    this.memory = memory;
    this.rows =
        new BuildRows(
            memory, join.keepsOrder, indexing == Indexing.AT_END ? (int) indexBytes(1) : 0);
    this.indexing = indexing;
  }

  BuildRows rows() {
    return rows;
  }

  /** Adds a row, and returns false if there is no memory for it. An empty table takes any row. */
  boolean add(JoinKey key, UnsafeRow row, long ordinal, boolean matched) {
    if (rows.count() == MOST_ROWS) {
      return false;
    }
    if (indexing == Indexing.AT_END) {
      return rows.append(key, row, ordinal, matched) != NONE;
    }
    if (keys * SLOTS_PER_KEY >= slots && !reindex(2 * (index == null ? rows.count() : keys))) {
      return false;
    }
    if (indexing == Indexing.DISTINCT && find(key) != NONE) {
      return true;
    }
    long address = rows.append(key, row, ordinal, matched);
    if (address != NONE) {
      enter(address);
    }
    return address != NONE;
  }

  /** Gets ready for searches, and returns false if there is no memory for the index. */
  boolean seal() {
    if (index != null && indexing == Indexing.AT_ONCE && oldestFirst) {
      enterAll(index);
    }
    return index != null || rows.count() == 0 || reindex(rows.count());
  }

  /** Returns the first record with this key, or {@link RowPages#NONE}. */
  long find(JoinKey key) {
    MemoryBlock block = index;
    if (block == null) {
      return NONE;
    }
    long hash = JoinKey.scatter(key.code(), SEED);
    for (int slot = JoinKey.below(slots, hash); ; slot = following(slot)) {
      long entry = Platform.getLong(block.getBaseObject(), offset(block, slot));
      if (entry == NONE || (hasHash(entry, hash) && rows.hasKey(entry & ADDRESS, key))) {
        return entry & ADDRESS;
      }
    }
  }

  /** Drops the rows that are not kept. Those that remain are indexed again when that is needed. */
  void retain(RowPages.Sieve sieve) throws IOException {
    dropIndex();
    rows.retain(sieve);
  }

  /** Frees everything but the page of one record, which goes when this is called again. */
  void clear(long pinned) {
    dropIndex();
    rows.clear(pinned);
  }

  /** Replaces the index by one with room for this many keys. If that fails, the old one stays. */
  private boolean reindex(int wantedKeys) {
    int room = Math.max(wantedKeys, LEAST_KEYS);
    long size = indexBytes(room);
    MemoryBlock block =
        rows.pageCount() <= 1 ? memory.allocateAnyway(size) : memory.allocate(size, size);
    if (block == null) {
      return false;
    }
    dropIndex();
    index = block;
    slots = room * SLOTS_PER_KEY;
    enterAll(block);
    return true;
  }

  /** A record enters at the head of its key's chain, so the one to be met first enters last. */
  private void enterAll(MemoryBlock block) {
    block.fill((byte) 0);
    keys = 0;
    long address = oldestFirst ? rows.chainBackwards() : rows.first();
    while (address != NONE) {
      long next = oldestFirst ? rows.link(address) : rows.after(address);
      enter(address);
      address = next;
    }
  }

  private void enter(long address) {
    MemoryBlock block = Objects.requireNonNull(index);
    long hash = JoinKey.scatter(rows.key(address), SEED);
    for (int slot = JoinKey.below(slots, hash); ; slot = following(slot)) {
      long entry = Platform.getLong(block.getBaseObject(), offset(block, slot));
      if (entry == NONE || (hasHash(entry, hash) && rows.haveSameKey(entry & ADDRESS, address))) {
        keys += entry == NONE ? 1 : 0;
        rows.setLink(address, entry & ADDRESS);
        Platform.putLong(
            block.getBaseObject(), offset(block, slot), (hash << RowPages.ADDRESS_BITS) | address);
        return;
      }
    }
  }

  private void dropIndex() {
    if (index != null) {
      memory.free(index);
    }
    index = null;
    slots = 0;
    keys = 0;
  }

  private int following(int slot) {
    return slot + 1 == slots ? 0 : slot + 1;
  }

  private static boolean hasHash(long entry, long hash) {
    return (entry & ~ADDRESS) == hash << RowPages.ADDRESS_BITS;
  }

  private static long offset(MemoryBlock block, int slot) {
    return block.getBaseOffset() + (long) slot * Long.BYTES;
  }

  private static long indexBytes(int keys) {
    return (long) keys * SLOTS_PER_KEY * Long.BYTES;
  }
}
