package io.spillpack.flink.internal.spill;

import io.spillpack.file.BufFile;
import io.spillpack.file.BufFileReader;
import io.spillpack.file.TempFileOwner;
import io.spillpack.flink.internal.Figures;
import io.spillpack.flink.internal.Metrics;
import io.spillpack.frame.Compression;
import io.spillpack.internal.settings.Settings;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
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
import org.apache.flink.runtime.taskmanager.Task;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The spill files of one task, at the paths that Flink chooses. Thread-safe. */
final class TaskSpills implements SpillFiles {
  private static final Logger LOG = LoggerFactory.getLogger(TaskSpills.class);

  final Executor threads;
  final BufferBudget.Account buffers;
  final SpillFailures failures;
  final StockSpills stock;

  private final String taskName;
  private final IOManager flinks;
  private final SqlSpills sql;
  private final TempFileOwner owner;
  private final Compression compression;
  private final Figures figures;
  private final Runnable onSpill;
  private final Runnable onBypass;

  /** The files whose last block is still being written, and those where that failed. */
  private final Map<FileIOChannel.ID, CompletableFuture<Optional<IOException>>> finishing =
      new ConcurrentHashMap<>();

  /** The length of the blocks in each file of a {@link SqlSpillWriter}. */
  private final Map<FileIOChannel.ID, Integer> blockLengths = new ConcurrentHashMap<>();

  TaskSpills(
      Task task,
      SpillInternals internals,
      Settings settings,
      Compression compression,
      Figures figures,
      Runnable onSpill,
      Runnable onBypass,
      Executor threads,
      BufferBudget budget) {
    this.threads = threads;
    this.buffers = budget.newAccount(compression.blockSize());
    this.failures = new SpillFailures(task);
    this.flinks = internals.ioManagerOf(task);
    this.sql = internals.sql;
    this.stock = new StockSpills(sql, figures);
    this.taskName = task.getTaskInfo().getTaskNameWithSubtasks() + " of job " + task.getJobID();
    this.owner = settings.tempFiles().statistics(figures.statistics).build();
    this.compression = compression;
    this.figures = figures;
    this.onSpill = onSpill;
    this.onBypass = onBypass;
  }

  @Override
  public BlockChannelWriter<MemorySegment> newWriter(
      FileIOChannel.ID id, LinkedBlockingQueue<MemorySegment> returnQueue) throws IOException {
    return new SpillWriter(id, this, returnQueue, null);
  }

  @Override
  public BlockChannelWriterWithCallback<MemorySegment> newWriter(
      FileIOChannel.ID id, RequestDoneCallback<MemorySegment> callback) throws IOException {
    return new SpillWriter(id, this, new LinkedBlockingQueue<>(), callback);
  }

  @Override
  public BlockChannelReader<MemorySegment> newReader(
      FileIOChannel.ID id, LinkedBlockingQueue<MemorySegment> returnQueue) throws IOException {
    return new SpillReader(id, this, returnQueue);
  }

  @Override
  public BulkBlockChannelReader newBulkReader(
      FileIOChannel.ID id, List<MemorySegment> pages, int count) throws IOException {
    if (pages.size() < count) {
      throw new IllegalArgumentException(
          "Cannot read " + count + " blocks into " + pages.size() + " memory segments");
    }
    SpillReader reader = new SpillReader(id, this, new LinkedBlockingQueue<>());
    reader.readAll(pages, count);
    return reader;
  }

  /** Blocks from any other writer are in a format that we do not know, and stay Flink's. */
  @Override
  public BufferFileWriter newBlockWriter(FileIOChannel.ID id) throws IOException {
    if (sql.openingMethod().isEmpty()) {
      onBypass.run();
      return flinks.createBufferFileWriter(id);
    }
    blockLengths.put(id, 0);
    return new SqlSpillWriter(
        new SpillWriter(id, this, new LinkedBlockingQueue<>(), null),
        sql,
        length -> blockLengths.put(id, length));
  }

  @Override
  public BufferFileReader newBlockReader(FileIOChannel.ID id, RequestDoneCallback<Buffer> callback)
      throws IOException {
    Integer blockLength = blockLengths.get(id);
    return blockLength == null
        ? flinks.createBufferFileReader(id, callback)
        : new SqlSpillReader(
            new SpillReader(id, this, new LinkedBlockingQueue<>()), sql, blockLength, callback);
  }

  BufFile create(FileIOChannel.ID id) throws IOException {
    onSpill.run();
    try {
      return owner.create(id.getPathFile().toPath(), compression);
    } catch (IOException failure) {
      failures.log(id, failure);
      throw failures.thrown(failure);
    }
  }

  /**
   * Has a spill thread compress and write a file's last block, while the operator goes on. If that
   * fails, the failure is logged and thrown when the file is opened. Until then it may be none at
   * all: Flink deletes a file that it no longer needs without telling us, and may do so this early.
   */
  void finish(FileIOChannel.ID id, BufFile file, Runnable afterwards) {
    CompletableFuture<Optional<IOException>> outcome = new CompletableFuture<>();
    finishing.put(id, outcome);
    Runnable work =
        () -> {
          Optional<IOException> failure = Optional.empty();
          try {
            failure = complete(id, file);
          } finally {
            afterwards.run();
            if (failure.isEmpty()) {
              finishing.remove(id, outcome);
            }
            outcome.complete(failure);
          }
        };
    try {
      threads.execute(work);
    } catch (RejectedExecutionException stopped) {
      work.run();
    }
  }

  /** Waits until a file's last block is written, and returns the failure if it could not be. */
  Optional<IOException> awaitFinish(FileIOChannel.ID id) {
    CompletableFuture<Optional<IOException>> outcome = finishing.get(id);
    return outcome == null ? Optional.empty() : outcome.join();
  }

  /** Opens a file for a channel, once its last block is written. */
  BufFileReader open(FileIOChannel.ID id) throws IOException {
    try {
      Optional<IOException> lost = awaitFinish(id);
      if (lost.isPresent()) {
        throw lost.get();
      }
      return openAgain(id);
    } catch (IOException failure) {
      failures.log(id, failure);
      throw failures.thrown(failure);
    }
  }

  /** Returns another reader of a file that a channel has opened. It never waits. */
  BufFileReader openAgain(FileIOChannel.ID id) throws IOException {
    return owner.openReader(id.getPathFile().toPath());
  }

  /** As in stock Flink, a file that cannot be deleted does not fail the task. */
  void delete(FileIOChannel.ID id) {
    blockLengths.remove(id);
    try {
      owner.delete(id.getPathFile().toPath());
    } catch (IOException failure) {
      LOG.warn("Cannot delete the spill file {}", id, failure);
    }
  }

  /** Deletes what the task's operators left behind, and logs what the task spilled. */
  void taskEnded() {
    finishing.values().forEach(CompletableFuture::join);
    try {
      owner.close();
    } catch (IOException | RuntimeException failure) {
      LOG.warn("Cannot delete the spill files of task {}", taskName, failure);
    } finally {
      buffers.close();
    }
    if (owner.statistics().files() > 0) {
      LOG.info("Task {} spilled {}", taskName, Metrics.describeSpill(figures));
    }
  }

  private static Optional<IOException> complete(FileIOChannel.ID id, BufFile file) {
    try {
      file.close();
      return Optional.empty();
    } catch (IOException | RuntimeException | Error cause) {
      // If Flink deleted the file just as it was opened again, an empty one has taken its path.
      IOManager.deleteChannel(id);
      return Optional.of(SpillChannel.asFailure(id, cause));
    }
  }
}
