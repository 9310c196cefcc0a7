package io.spillpack.flink.internal.spill;

import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.UnaryOperator;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.runtime.io.disk.iomanager.BlockChannelReader;
import org.apache.flink.runtime.io.disk.iomanager.BlockChannelWriter;
import org.apache.flink.runtime.io.disk.iomanager.BlockChannelWriterWithCallback;
import org.apache.flink.runtime.io.disk.iomanager.BufferFileReader;
import org.apache.flink.runtime.io.disk.iomanager.BufferFileWriter;
import org.apache.flink.runtime.io.disk.iomanager.BulkBlockChannelReader;
import org.apache.flink.runtime.io.disk.iomanager.FileIOChannel;
import org.apache.flink.runtime.io.disk.iomanager.IOManager;
import org.apache.flink.runtime.io.disk.iomanager.RequestDoneCallback;
import org.apache.flink.runtime.io.network.buffer.Buffer;

/**
 * Leaves a task's files to Flink, as under its default settings. Thread-safe.
 *
 * <p>A cluster may have switched Flink's spill compression off to make way for Spillpack. A job
 * that goes back to Flink would then spill raw, and could fill the disk. So the {@link SqlSpills}
 * get Flink's LZ4 all the same.
 */
final class FlinksFiles implements SpillFiles {
  private final IOManager stock;
  private final SqlSpills sql;
  private final UnaryOperator<BlockChannelWriter<MemorySegment>> watcher;
  private final Set<FileIOChannel.ID> inLz4 = ConcurrentHashMap.newKeySet();

  /** The writer of each file that stays raw is passed through {@code watcher}. */
  FlinksFiles(
      IOManager stock, SqlSpills sql, UnaryOperator<BlockChannelWriter<MemorySegment>> watcher) {
    this.stock = stock;
    this.sql = sql;
    this.watcher = watcher;
  }

  @Override
  public BlockChannelWriter<MemorySegment> newWriter(
      FileIOChannel.ID id, LinkedBlockingQueue<MemorySegment> returnQueue) throws IOException {
    BlockChannelWriter<MemorySegment> file = stock.createBlockChannelWriter(id, returnQueue);
    if (sql.openingMethod().isEmpty()) {
      return watcher.apply(file);
    }
    inLz4.add(id);
    return new Lz4Pages.Writer(file);
  }

  /** None of Flink's operators writes this way, so it is not watched. */
  @Override
  public BlockChannelWriterWithCallback<MemorySegment> newWriter(
      FileIOChannel.ID id, RequestDoneCallback<MemorySegment> callback) throws IOException {
    return stock.createBlockChannelWriter(id, callback);
  }

  @Override
  public BlockChannelReader<MemorySegment> newReader(
      FileIOChannel.ID id, LinkedBlockingQueue<MemorySegment> returnQueue) throws IOException {
    BlockChannelReader<MemorySegment> file = stock.createBlockChannelReader(id, returnQueue);
    return inLz4.contains(id) ? new Lz4Pages.Reader(file) : file;
  }

  @Override
  public BulkBlockChannelReader newBulkReader(
      FileIOChannel.ID id, List<MemorySegment> pages, int count) throws IOException {
    return stock.createBulkBlockChannelReader(id, pages, count);
  }

  @Override
  public BufferFileWriter newBlockWriter(FileIOChannel.ID id) throws IOException {
    return stock.createBufferFileWriter(id);
  }

  @Override
  public BufferFileReader newBlockReader(FileIOChannel.ID id, RequestDoneCallback<Buffer> callback)
      throws IOException {
    return stock.createBufferFileReader(id, callback);
  }
}
