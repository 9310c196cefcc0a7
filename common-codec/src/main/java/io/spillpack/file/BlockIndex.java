package io.spillpack.file;

import io.spillpack.CorruptDataException;
import io.spillpack.Statistics;
import io.spillpack.frame.FrameDecoder;
import io.spillpack.frame.FrameHeader;
import io.spillpack.internal.BlockBuffers;
import io.spillpack.stream.internal.EndMark;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;

/**
 * Where each block of a file starts, before and after compression: 16 bytes a block. It is what
 * makes a seek cheap, and a file that was cut between blocks an error. Thread-safe.
 */
final class BlockIndex {
  // Entry n is the start of block n, and so also the end of the block before.
  private long[] rawStarts = new long[2];
  private long[] storedStarts = new long[2];
  private int blocks;

  /**
   * Indexes a closed file. Every block is decoded: a damaged length in a header that was only
   * skipped would shift all later offsets, and a seek would then give wrong bytes.
   */
  static BlockIndex scan(InputStream source, Statistics statistics) throws IOException {
    BlockIndex index = new BlockIndex();
    FrameHeader header = new FrameHeader();
    FrameDecoder decoder = new FrameDecoder(statistics);
    try {
      int marker = source.read();
      for (; marker >= 0 && marker != EndMark.MARKER; marker = source.read()) {
        header.read(marker, source);
        byte[] block = BlockBuffers.take(header.rawLength(), statistics);
        try {
          decoder.decode(header, source, index.blocks(), block, 0);
        } finally {
          BlockBuffers.recycle(block, statistics);
        }
        index.add(header.rawLength(), header.frameLength());
      }
      if (marker == EndMark.MARKER) {
        int markLength = EndMark.read(source, index.blocks());
        if (source.read() >= 0) {
          throw new CorruptDataException(markLength, "the file goes on after its end mark");
        }
      } else if (index.blocks() > 0) {
        throw EndMark.missing(index.blocks());
      }
    } catch (CorruptDataException damage) {
      throw damage.movedBy(index.storedStart(index.blocks()));
    }
    return index;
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

  /** Returns the block that holds an uncompressed offset, which is below {@link #rawSize}. */
  synchronized int blockAt(long offset) {
    int found = Arrays.binarySearch(rawStarts, 0, blocks, offset);
    return found >= 0 ? found : -found - 2;
  }
}
