package io.spillpack.flink.internal.spill;

import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.runtime.io.disk.iomanager.BlockChannelReader;
import org.apache.flink.runtime.io.disk.iomanager.BlockChannelWriter;
import org.apache.flink.runtime.io.disk.iomanager.BlockChannelWriterWithCallback;
import org.apache.flink.runtime.io.disk.iomanager.BufferFileReader;
import org.apache.flink.runtime.io.disk.iomanager.BufferFileSegmentReader;
import org.apache.flink.runtime.io.disk.iomanager.BufferFileWriter;
import org.apache.flink.runtime.io.disk.iomanager.BulkBlockChannelReader;
import org.apache.flink.runtime.io.disk.iomanager.FileIOChannel;
import org.apache.flink.runtime.io.disk.iomanager.FileSegment;
import org.apache.flink.runtime.io.disk.iomanager.IOManager;
import org.apache.flink.runtime.io.disk.iomanager.RequestDoneCallback;
import org.apache.flink.runtime.io.network.buffer.Buffer;
import org.apache.flink.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/**
 * The IOManager of one task: spill files are ours to choose, and all else is the TaskManager's.
 *
 * <p>IOManager's constructor makes directories, adds a shutdown hook and logs. It runs once, for a
 * template that undoes this at once, and each task gets a clone.
 */
final class SpillIOManager extends IOManager implements Cloneable {
  // Null only in the template.
  private @Nullable IOManager stock;
  private @Nullable SpillFiles files;

  private SpillIOManager(String directory) throws Exception {
    super(new String[] {directory}, Executors.newDirectExecutorService());
    super.close();
  }

  static SpillIOManager template(String directory) {
    try {
      return new SpillIOManager(directory);
    } catch (Exception failure) {
      throw new IllegalStateException("Cannot use the directory " + directory, failure);
    }
  }

  SpillIOManager forTask(IOManager stock, SpillFiles files) {
    try {
      SpillIOManager copy = (SpillIOManager) clone();
      copy.stock = stock;
      copy.files = files;
      return copy;
    } catch (CloneNotSupportedException impossible) {
      throw new AssertionError(impossible);
    }
  }

  @Override
  public BlockChannelWriter<MemorySegment> createBlockChannelWriter(FileIOChannel.ID id)
      throws IOException {
    return createBlockChannelWriter(id, new LinkedBlockingQueue<>());
  }

  @Override
  public BlockChannelWriter<MemorySegment> createBlockChannelWriter(
      FileIOChannel.ID id, LinkedBlockingQueue<MemorySegment> returnQueue) throws IOException {
    return files().newWriter(id, returnQueue);
  }

  @Override
  public BlockChannelWriterWithCallback<MemorySegment> createBlockChannelWriter(
      FileIOChannel.ID id, RequestDoneCallback<MemorySegment> callback) throws IOException {
    return files().newWriter(id, callback);
  }

  @Override
  public BlockChannelReader<MemorySegment> createBlockChannelReader(FileIOChannel.ID id)
      throws IOException {
    return createBlockChannelReader(id, new LinkedBlockingQueue<>());
  }

  @Override
  public BlockChannelReader<MemorySegment> createBlockChannelReader(
      FileIOChannel.ID id, LinkedBlockingQueue<MemorySegment> returnQueue) throws IOException {
    return files().newReader(id, returnQueue);
  }

  @Override
  public BulkBlockChannelReader createBulkBlockChannelReader(
      FileIOChannel.ID id, List<MemorySegment> pages, int count) throws IOException {
    return files().newBulkReader(id, pages, count);
  }

  @Override
  public BufferFileWriter createBufferFileWriter(FileIOChannel.ID id) throws IOException {
    return files().newBlockWriter(id);
  }

  @Override
  public BufferFileReader createBufferFileReader(
      FileIOChannel.ID id, RequestDoneCallback<Buffer> callback) throws IOException {
    return files().newBlockReader(id, callback);
  }

  @Override
  public BufferFileSegmentReader createBufferFileSegmentReader(
      FileIOChannel.ID id, RequestDoneCallback<FileSegment> callback) throws IOException {
    return stock().createBufferFileSegmentReader(id, callback);
  }

  @Override
  public FileIOChannel.ID createChannel() {
    return stock().createChannel();
  }

  @Override
  public FileIOChannel.Enumerator createChannelEnumerator() {
    return stock().createChannelEnumerator();
  }

  @Override
  public File[] getSpillingDirectories() {
    return stock().getSpillingDirectories();
  }

  @Override
  public String[] getSpillingDirectoriesPaths() {
    return stock().getSpillingDirectoriesPaths();
  }

  @Override
  public ExecutorService getExecutorService() {
    return stock().getExecutorService();
  }

  /** The TaskManager closes its own IOManager, and the task's files go when the task ends. */
  @Override
  public void close() {}

  private IOManager stock() {
    return Objects.requireNonNull(stock);
  }

  private SpillFiles files() {
    return Objects.requireNonNull(files);
  }
}
