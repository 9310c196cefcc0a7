package io.spillpack.spark.internal.shuffle;

import io.spillpack.internal.Bytes;
import java.util.Arrays;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.memory.MemoryBlock;

/**
 * A queue of bytes for each partition, in Spark's pages. The pages are cut into chunks of one
 * length, and a partition is a chain of those. So bytes are sorted by partition as they arrive,
 * with no index to sort, and they are read back a chunk at a time.
 *
 * <p>An address is a page's index and an offset in that page. A chunk ends with the address of the
 * next in its chain, or of the next free one.
 */
final class PartitionChains {
  static final int LONGEST_CHUNK = 8 * 1024;

  private static final int SHORTEST_CHUNK = 128;
  private static final int PAGE_SHIFT = 18;
  private static final int OFFSET_MASK = (1 << PAGE_SHIFT) - 1;

  /** With their headers, four such arrays fill a region of the garbage collector. */
  private static final int PAGE_BYTES = (1 << PAGE_SHIFT) - 64;

  // A partition's numbers lie side by side, so that adding to it touches one line of the cache.
  private static final int HEAD = 0;
  private static final int TAIL = 1;
  private static final int ROOM = 2;
  private static final int LENGTH = 3;
  private static final int NUMBERS = 4;

  private final ShuffleMemory memory;
  private final int[] chains;
  private final int payload;
  private final int leastPages;
  private final MemoryBlock[] pages;
  private final byte[] header = new byte[Integer.BYTES];

  private int pageCount;
  private int firstFree;
  private int freeChunks;

  /**
   * Takes no page yet.
   *
   * @param chunkLength a wish, which is brought into the range that works
   * @param leastBytes what it takes even if Spark refuses
   */
  PartitionChains(
      ShuffleMemory memory, int partitions, long chunkLength, long leastBytes, long mostBytes) {
    this.memory = memory;
    this.chains = new int[partitions * NUMBERS];
    long length = Math.max(SHORTEST_CHUNK, Math.min(chunkLength, LONGEST_CHUNK));
    this.payload = (int) Long.highestOneBit(length) - Integer.BYTES;
    this.leastPages = (int) (leastBytes >> PAGE_SHIFT);
    this.pages = new MemoryBlock[(int) (mostBytes >> PAGE_SHIFT)];
  }

  int length(int partition) {
    return chains[partition * NUMBERS + LENGTH];
  }

  boolean isAtCap() {
    return pageCount == pages.length;
  }

  /** Appends all these bytes, or none and returns false. */
  boolean append(int partition, byte[] source, int offset, int length) {
    int chain = partition * NUMBERS;
    if (!makeRoom(chain, length)) {
      return false;
    }
    copyIn(chain, source, Platform.BYTE_ARRAY_OFFSET + (long) offset, length);
    return true;
  }

  /** Appends the length of these bytes and then the bytes, or nothing and returns false. */
  boolean appendRecord(int partition, Object base, long offset, int length) {
    int chain = partition * NUMBERS;
    if (!makeRoom(chain, Integer.BYTES + length)) {
      return false;
    }
    Bytes.putBigEndianInt(header, 0, length);
    if (chains[chain + ROOM] >= Integer.BYTES) {
      putInt(chains[chain + TAIL], Platform.getInt(header, Platform.BYTE_ARRAY_OFFSET));
      advance(chain, Integer.BYTES);
    } else {
      copyIn(chain, header, Platform.BYTE_ARRAY_OFFSET, Integer.BYTES);
    }
    copyIn(chain, base, offset, length);
    return true;
  }

  /**
   * Moves a partition's oldest bytes to the start of {@code target}, and returns how many. Those
   * are all, if they fit, and else as many whole chunks as do.
   */
  int take(int partition, byte[] target) {
    int chain = partition * NUMBERS;
    int left = chains[chain + LENGTH];
    int chunk = chains[chain + HEAD];
    int taken = 0;
    while (left > 0 && Math.min(left, payload) <= target.length - taken) {
      int count = Math.min(left, payload);
      MemoryBlock page = pages[chunk >>> PAGE_SHIFT];
      long to = Platform.BYTE_ARRAY_OFFSET + (long) taken;
      Platform.copyMemory(page.getBaseObject(), offsetIn(page, chunk), target, to, count);
      taken += count;
      left -= count;
      int next = getInt(chunk + payload);
      recycle(chunk);
      chunk = next;
    }
    chains[chain + HEAD] = chunk;
    chains[chain + LENGTH] = left;
    if (left == 0) {
      chains[chain + ROOM] = 0;
    }
    return taken;
  }

  /** Drops all bytes and gives back all pages. It can be filled again. */
  void free() {
    for (int page = 0; page < pageCount; page++) {
      memory.freePage(pages[page]);
    }
    Arrays.fill(pages, 0, pageCount, null);
    Arrays.fill(chains, 0);
    pageCount = 0;
    freeChunks = 0;
  }

  private boolean makeRoom(int chain, int length) {
    while (chains[chain + ROOM] + freeChunks * payload < length) {
      if (!addPage()) {
        return false;
      }
    }
    return true;
  }

  private boolean addPage() {
    MemoryBlock page = isAtCap() ? null : memory.allocatePage(PAGE_BYTES, pageCount < leastPages);
    if (page == null) {
      return false;
    }
    int chunkLength = payload + Integer.BYTES;
    pages[pageCount] = page;
    for (int chunk = PAGE_BYTES / chunkLength - 1; chunk >= 0; chunk--) {
      recycle((pageCount << PAGE_SHIFT) + chunk * chunkLength);
    }
    pageCount++;
    return true;
  }

  private void copyIn(int chain, Object base, long offset, int length) {
    for (int done = 0; done < length; ) {
      if (chains[chain + ROOM] == 0) {
        addChunk(chain);
      }
      int count = Math.min(length - done, chains[chain + ROOM]);
      int tail = chains[chain + TAIL];
      MemoryBlock page = pages[tail >>> PAGE_SHIFT];
      Platform.copyMemory(base, offset + done, page.getBaseObject(), offsetIn(page, tail), count);
      advance(chain, count);
      done += count;
    }
  }

  private void advance(int chain, int count) {
    chains[chain + TAIL] += count;
    chains[chain + ROOM] -= count;
    chains[chain + LENGTH] += count;
  }

  private void addChunk(int chain) {
    int chunk = firstFree;
    firstFree = getInt(chunk + payload);
    freeChunks--;
    if (chains[chain + LENGTH] == 0) {
      chains[chain + HEAD] = chunk;
    } else {
      putInt(chains[chain + TAIL], chunk);
    }
    chains[chain + TAIL] = chunk;
    chains[chain + ROOM] = payload;
  }

  private void recycle(int chunk) {
    putInt(chunk + payload, firstFree);
    firstFree = chunk;
    freeChunks++;
  }

  private int getInt(int address) {
    MemoryBlock page = pages[address >>> PAGE_SHIFT];
    return Platform.getInt(page.getBaseObject(), offsetIn(page, address));
  }

  private void putInt(int address, int value) {
    MemoryBlock page = pages[address >>> PAGE_SHIFT];
    Platform.putInt(page.getBaseObject(), offsetIn(page, address), value);
  }

  private static long offsetIn(MemoryBlock page, int address) {
    return page.getBaseOffset() + (address & OFFSET_MASK);
  }
}
