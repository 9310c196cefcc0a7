package io.spillpack.flink.internal.spill;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.LinkedBlockingQueue;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.runtime.io.compression.BlockCompressor;
import org.apache.flink.runtime.io.compression.BlockDecompressor;
import org.apache.flink.runtime.io.compression.Lz4BlockCompressor;
import org.apache.flink.runtime.io.compression.Lz4BlockDecompressor;
import org.apache.flink.runtime.io.disk.iomanager.BlockChannelReader;
import org.apache.flink.runtime.io.disk.iomanager.BlockChannelWriter;
import org.apache.flink.runtime.io.network.partition.BufferReaderWriterUtil;
import org.apache.flink.util.FileUtils;

/**
 * Files of pages in Flink's own LZ4, with the layout and the block size of its compressed spills.
 * As in those, the operator's thread runs the codec.
 *
 * <p>An operator that does not expect compression writes whole pages, however little of the last
 * one it has used. So pages go back to it cleared, and the zeros that end a file are left out.
 */
final class Lz4Pages {
  /** The default of table.exec.spill-compression.block-size. */
  private static final int BLOCK_SIZE = 64 * 1024;

  /** Before each block come a 1, which says that it is no event, and its length. */
  private static final int HEADER_LENGTH = 2 * Integer.BYTES;

  private static final BlockCompressor COMPRESSOR = new Lz4BlockCompressor();
  private static final BlockDecompressor DECOMPRESSOR = new Lz4BlockDecompressor();
  private static final byte[] NONE = new byte[0];

  private Lz4Pages() {}

  /** The size of a page is a power of two, so a block holds whole pages. */
  private static byte[] newBlockFor(MemorySegment page) {
    return new byte[Math.max(BLOCK_SIZE, page.size())];
  }

  /** Writes to the file of one of Flink's channels, and uses its queue. */
  static final class Writer extends ForwardingChannel<BlockChannelWriter<MemorySegment>>
      implements BlockChannelWriter<MemorySegment> {
    private byte[] block = NONE;
    private int length;
    private int lastPageStart;

    Writer(BlockChannelWriter<MemorySegment> file) {
      super(file);
    }

    @Override
    public void writeBlock(MemorySegment page) throws IOException {
      try {
        if (block.length == 0) {
          block = newBlockFor(page);
        } else if (length == block.length) {
          flush();
        }
        page.get(0, block, length, page.size());
        lastPageStart = length;
        length += page.size();
        for (int offset = 0; offset < page.size(); offset += Long.BYTES) {
          page.putLong(offset, 0);
        }
      } finally {
        getReturnQueue().add(page);
      }
    }

    @Override
    public void close() throws IOException {
      try {
        while (length > lastPageStart + 1 && block[length - 1] == 0) {
          length--;
        }
        if (length > 0 && !isClosed()) {
          flush();
        }
      } finally {
        block = NONE;
        length = 0;
        file.close();
      }
    }

    private void flush() throws IOException {
      byte[] stored = SpillChannel.staging(HEADER_LENGTH + COMPRESSOR.getMaxCompressedSize(length));
      int storedLength = COMPRESSOR.compress(block, 0, length, stored, HEADER_LENGTH);
      ByteBuffer bytes = ByteBuffer.wrap(stored, 0, HEADER_LENGTH + storedLength);
      FileUtils.writeCompletely(
          getNioFileChannel(), bytes.putInt(0, 1).putInt(Integer.BYTES, storedLength));
      length = 0;
    }

    @Override
    public MemorySegment getNextReturnedBlock() throws IOException {
      return file.getNextReturnedBlock();
    }

    @Override
    public LinkedBlockingQueue<MemorySegment> getReturnQueue() {
      return file.getReturnQueue();
    }
  }

  /** Reads the file of one of Flink's channels, and uses its queue. */
  static final class Reader extends ForwardingChannel<BlockChannelReader<MemorySegment>>
      implements BlockChannelReader<MemorySegment> {
    private byte[] block = NONE;
    private int length;
    private int position;

    Reader(BlockChannelReader<MemorySegment> file) {
      super(file);
    }

    /** These operators ask for exactly the pages that they wrote. */
    @Override
    public void readBlock(MemorySegment page) throws IOException {
      if (block.length == 0) {
        block = newBlockFor(page);
      }
      if (position >= length) {
        fill();
      }
      page.put(0, block, position, page.size());
      position += page.size();
      getReturnQueue().add(page);
    }

    private void fill() throws IOException {
      int storedLength = read(HEADER_LENGTH).getInt(Integer.BYTES);
      if (storedLength < 0 || storedLength > COMPRESSOR.getMaxCompressedSize(block.length)) {
        throw new IOException(getChannelID() + " has a block of " + storedLength + " bytes");
      }
      length = DECOMPRESSOR.decompress(read(storedLength).array(), 0, storedLength, block, 0);
      Arrays.fill(block, length, block.length, (byte) 0);
      position = 0;
    }

    private ByteBuffer read(int count) throws IOException {
      ByteBuffer bytes = ByteBuffer.wrap(SpillChannel.staging(count), 0, count);
      BufferReaderWriterUtil.readByteBufferFully(getNioFileChannel(), bytes);
      return bytes;
    }

    @Override
    public void seekToPosition(long offset) {
      throw new UnsupportedOperationException("Flink's compressed spills are read in sequence");
    }

    @Override
    public MemorySegment getNextReturnedBlock() throws IOException {
      return file.getNextReturnedBlock();
    }

    @Override
    public LinkedBlockingQueue<MemorySegment> getReturnQueue() {
      return file.getReturnQueue();
    }
  }
}
