package io.spillpack.file;

import io.spillpack.Statistics;
import io.spillpack.frame.internal.FrameHeader;
import io.spillpack.internal.BlockBuffers;
import io.spillpack.stream.internal.FrameReader;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.BitSet;

/**
 * Where each block of a file starts, before and after compression: 16 bytes a block. It is what
 * makes a seek cheap, and a file that was cut between blocks an error. Thread-safe.
 */
final class BlockIndex {
  // Entry n is the start of block n, and the entry after the last block is where that one ends.
  private long[] rawStarts = new long[2];
  private long[] storedStarts = new long[2];
  private int blocks;

  // The first block of each stream. Only a file from elsewhere has more than one.
  private int[] firstBlocks = {0};
  private int streams = 1;

  /** The blocks that later ones may refer to. Only a file that Spark wrote has any. */
  private final BitSet kept = new BitSet(0);

  /**
   * Indexes a closed file. Every block is decoded: a damaged length in a header that was only
   * skipped would shift all later offsets, and a seek would then give wrong bytes.
   */
  static BlockIndex scan(InputStream source, Statistics statistics) throws IOException {
    BlockIndex index = new BlockIndex();
    FrameReader frames = new FrameReader(source, statistics);
    while (frames.nextFrame()) {
      if (frames.place() == 0) {
        index.startStream(frames.offset());
      }
      FrameHeader header = frames.header();
      byte[] block = BlockBuffers.take(header.rawLength(), statistics);
      try {
        frames.decode(block);
      } finally {
        BlockBuffers.recycle(block, statistics);
      }
      index.kept.set(index.blocks(), frames.keptLastBlock());
      index.add(header.rawLength(), header.frameLength());
    }
    return index;
  }

  /** Notes that the next block is the first of a stream, and that an end mark may lie before it. */
  private synchronized void startStream(long storedStart) {
    storedStarts[blocks] = storedStart;
    if (blocks > 0) {
      if (streams == firstBlocks.length) {
        firstBlocks = Arrays.copyOf(firstBlocks, 2 * streams);
      }
      firstBlocks[streams++] = blocks;
    }
  }

  synchronized void add(int rawLength, int storedLength) {
    if (blocks + 1 == rawStarts.length) {
      rawStarts = Arrays.copyOf(rawStarts, 2 * rawStarts.length);
      storedStarts = Arrays.copyOf(storedStarts, rawStarts.length);
    }
    rawStarts[blocks + 1] = rawStarts[blocks] + rawLength;
    storedStarts[blocks + 1] = storedStarts[blocks] + storedLength;
    blocks++;
  }

  synchronized int blocks() {
    return blocks;
  }

  synchronized long rawSize() {
    return rawStarts[blocks];
  }

  synchronized long rawStart(int block) {
    return rawStarts[block];
  }

  synchronized long storedStart(int block) {
    return storedStarts[block];
  }

  /** Returns a block's index in its own stream, which is the place in its checksum. */
  synchronized int placeOf(int block) {
    int found = Arrays.binarySearch(firstBlocks, 0, streams, block);
    return found >= 0 ? 0 : block - firstBlocks[-found - 2];
  }

  /** Returns the block from which a reader must decode, in order, to have this one's history. */
  synchronized int startOfHistory(int block) {
    return kept.get(block)
        ? Math.max(kept.previousClearBit(block) + 1, block - placeOf(block))
        : block;
  }

  /** Returns the block that holds an uncompressed offset, which is below {@link #rawSize}. */
  synchronized int blockAt(long offset) {
    int found = Arrays.binarySearch(rawStarts, 0, blocks, offset);
    return found >= 0 ? found : -found - 2;
  }
}
