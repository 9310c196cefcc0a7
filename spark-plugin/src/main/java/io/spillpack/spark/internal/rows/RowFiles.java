package io.spillpack.spark.internal.rows;

import io.spillpack.file.BufFile;
import io.spillpack.file.TempFileLimitException;
import io.spillpack.file.TempFileOwner;
import io.spillpack.frame.Compression;
import io.spillpack.internal.Cleanup;
import io.spillpack.internal.settings.Setting;
import io.spillpack.internal.settings.Settings;
import io.spillpack.spark.internal.task.SparkSettings;
import io.spillpack.spark.internal.task.TaskScope;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;

/** Creates the row files of one operator, counts their bytes, and deletes those that are left. */
public final class RowFiles {
  /** Makes an empty file, which deleting removes from the disk. */
  public interface Maker {
    BufFile create(Compression compression) throws IOException;
  }

  private final Maker maker;
  private final Compression compression;
  private final Runnable cancellationCheck;
  private Function<TempFileLimitException, IOException> explanation = refusal -> refusal;
  private final Set<BufFile> existing = new HashSet<>();
  private long rawBytes;
  private long storedBytes;

  /**
   * Touches the disk only when the first file is wanted.
   *
   * @param compression its block size is the largest that is used
   * @param cancellationCheck is called often while files are read, and throws to end the task
   */
  public RowFiles(Maker maker, Compression compression, Runnable cancellationCheck) {
    this.maker = maker;
    this.compression = compression;
    this.cancellationCheck = cancellationCheck;
  }

  /**
   * Returns files in a task's local directories, under its limit and in its spill codec, or in lz4
   * if that is stock. They are encrypted, or left uncompressed, if Spark's own are.
   */
  public static RowFiles of(TaskContext task) {
    SparkEnv spark = SparkEnv.get();
    TaskScope scope = TaskScope.of(task);
    Settings settings = scope.settingsOver(SparkSettings.of(spark.conf()));
    Compression compression =
        settings
            .spillCompression()
            .orElseGet(() -> Compression.of("lz4").withBlockSize(settings.get(Setting.BLOCK_SIZE)));
    if (!spark.conf().getBoolean("spark.shuffle.spill.compress", true)) {
      compression = Compression.of("none").withBlockSize(compression.blockSize());
    }
    boolean encrypts = spark.serializerManager().encryptionEnabled();
    RowFiles files =
        new RowFiles(
            sized -> {
              TempFileOwner owner = scope.files(settings);
              return encrypts ? owner.createEncrypted(sized) : owner.create(sized);
            },
            compression,
            task::killTaskIfInterrupted);
    files.explanation = refusal -> scope.explain(refusal, settings);
    return files;
  }

  public int largestBlock() {
    return compression.blockSize();
  }

  BufFile create(int blockSize) throws IOException {
    BufFile file = maker.create(compression.withBlockSize(Math.min(blockSize, largestBlock())));
    existing.add(file);
    return file;
  }

  void delete(BufFile file) throws IOException {
    if (existing.remove(file)) {
      rawBytes += file.size();
      storedBytes += file.storedSize();
      file.delete();
    }
  }

  IOException explain(TempFileLimitException refusal) {
    return explanation.apply(refusal);
  }

  void checkCancellation() {
    cancellationCheck.run();
  }

  /** Returns the bytes of the files that have been deleted, before compression. */
  public long rawBytes() {
    return rawBytes;
  }

  public long storedBytes() {
    return storedBytes;
  }

  /** Deletes every file that it can, and throws the first failure. */
  public void close() throws IOException {
    Cleanup.forEach(List.copyOf(existing), this::delete);
  }
}
