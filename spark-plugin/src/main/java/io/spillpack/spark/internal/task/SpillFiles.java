package io.spillpack.spark.internal.task;

import io.spillpack.file.TempFileLimitException;
import io.spillpack.file.TempFileOwner;
import io.spillpack.internal.settings.Setting;
import io.spillpack.internal.settings.Settings;
import io.spillpack.spark.internal.SparkInternals;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.spark.TaskContext;
import org.apache.spark.storage.DiskBlockObjectWriter;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Puts the files that Spark itself spills under the task's temp-file-limit and log-temp-files.
 *
 * <p>A task writes one spill file at a time, as one stream or several, so a file is complete when
 * the next starts.
 */
final class SpillFiles {
  private static final Logger LOG = LoggerFactory.getLogger(SpillFiles.class);

  private final TaskContext task;
  private @Nullable Spill current;

  SpillFiles(TaskContext task) {
    this.task = task;
  }

  /**
   * Returns a sink that counts what goes to a spill's, and fails rather than pass the limit. A file
   * that this Spark does not show is left out, as it would count long after it was deleted.
   */
  synchronized OutputStream track(OutputStream sink, TempFileOwner owner, Settings settings) {
    DiskBlockObjectWriter writer = SparkInternals.diskWriterBehind(sink);
    if (writer == null) {
      return sink;
    }
    if (current == null || !writer.file().equals(current.file)) {
      finish();
      current = new Spill(writer.file(), settings);
    }
    return new SpillSink(owner.track(sink, writer.file().toPath()), current);
  }

  /** Takes the current file for complete. */
  synchronized void finish() {
    Spill spill = current;
    current = null;
    if (spill == null) {
      return;
    }
    long loggedFrom = spill.settings.get(Setting.LOG_TEMP_FILES);
    if (loggedFrom >= 0 && spill.bytes >= loggedFrom) {
      LOG.info("Spill of {} bytes by {}: {}", spill.bytes, taskName(), spill.file);
    }
  }

  /** Spark may pass on no more than the message, so it names the task. */
  IOException explain(TempFileLimitException refusal, Settings settings) {
    return new IOException(
        String.format(
            "The spills of %s need %s bytes on disk, over the limit of %s bytes in %s",
            taskName(),
            refusal.neededBytes(),
            refusal.limitBytes(),
            settings.keyOf(Setting.TEMP_FILE_LIMIT)),
        refusal);
  }

  private String taskName() {
    return String.format(
        "task %s.%s in stage %s.%s (TID %s)",
        task.partitionId(),
        task.attemptNumber(),
        task.stageId(),
        task.stageAttemptNumber(),
        task.taskAttemptId());
  }

  private static final class Spill {
    final File file;
    final Settings settings;
    long bytes;

    Spill(File file, Settings settings) {
      this.file = file;
      this.settings = settings;
    }
  }

  private final class SpillSink extends OutputStream {
    private final OutputStream tracked;
    private final Spill spill;

    SpillSink(OutputStream tracked, Spill spill) {
      this.tracked = tracked;
      this.spill = spill;
    }

    @Override
    public void write(int value) throws IOException {
      write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] source, int offset, int length) throws IOException {
      try {
        tracked.write(source, offset, length);
      } catch (TempFileLimitException refusal) {
        throw explain(refusal, spill.settings);
      }
      spill.bytes += length;
    }

    @Override
    public void flush() throws IOException {
      tracked.flush();
    }

    @Override
    public void close() throws IOException {
      tracked.close();
    }
  }
}
