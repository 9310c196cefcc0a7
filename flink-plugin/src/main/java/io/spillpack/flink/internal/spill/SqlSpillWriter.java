package io.spillpack.flink.internal.spill;

import java.io.IOException;
import java.util.function.IntConsumer;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.runtime.io.compression.CompressorUtils;
import org.apache.flink.runtime.io.compression.Lz4BlockDecompressor;
import org.apache.flink.runtime.io.disk.iomanager.BufferFileWriter;
import org.apache.flink.runtime.io.network.buffer.Buffer;
import org.apache.flink.runtime.util.event.NotificationListener;

/**
 * Takes the blocks of one of the {@link SqlSpills}. The file holds their rows back to back, as it
 * would hold pages. All blocks but the last have the same length, so a reader needs only that.
 */
@SuppressWarnings("deprecation") // Flink's writers fill their buffers through the segment too.
final class SqlSpillWriter extends ForwardingChannel<SpillWriter> implements BufferFileWriter {
  private static final int UNKNOWN = -1;

  private final SqlSpills sql;
  private final IntConsumer onBlockLength;
  private int blockLength = UNKNOWN;
  private boolean ended;

  SqlSpillWriter(SpillWriter file, SqlSpills sql, IntConsumer onBlockLength) {
    super(file);
    this.sql = sql;
    this.onBlockLength = onBlockLength;
  }

  @Override
  public void writeBlock(Buffer block) throws IOException {
    try {
      if (blockLength == UNKNOWN) {
        writeFirst(block);
        return;
      }
      if (ended || block.getSize() > blockLength) {
        throw new IOException("The blocks of " + getChannelID() + " differ in length");
      }
      ended = block.getSize() < blockLength;
      file.write(block.getMemorySegment().getArray(), block.getSize(), block::recycleBuffer);
    } catch (IOException | RuntimeException failure) {
      block.recycleBuffer();
      throw failure;
    }
  }

  /** Flink's writer shows itself only now, as the recycler of a block that is LZ4 already. */
  private void writeFirst(Buffer block) throws IOException {
    sql.stopCompressing(block.getRecycler());
    MemorySegment lz4 = block.getMemorySegment();
    blockLength = lz4.getIntLittleEndian(CompressorUtils.HEADER_LENGTH - Integer.BYTES);
    onBlockLength.accept(blockLength);
    byte[] rows = new byte[blockLength];
    if (blockLength > 0) {
      new Lz4BlockDecompressor().decompress(lz4.getArray(), 0, block.getSize(), rows, 0);
    }
    file.write(rows, blockLength, block::recycleBuffer);
  }

  /** None of Flink's writers asks. */
  @Override
  public int getNumberOfOutstandingRequests() {
    throw new UnsupportedOperationException();
  }

  @Override
  public boolean registerAllRequestsProcessedListener(NotificationListener listener) {
    throw new UnsupportedOperationException();
  }
}
