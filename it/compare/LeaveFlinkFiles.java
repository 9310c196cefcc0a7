import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.spillpack.harness.flink.FlinkCluster;
import io.spillpack.harness.trial.Codec;
import io.spillpack.harness.workload.Workload;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;

/**
 * For it/compare.sh: has Flink shuffle and spill under each codec that is named after
 * DIRECTORY, and keeps its files in DIRECTORY/CODEC.
 */
public final class LeaveFlinkFiles {
  public static void main(String[] arguments) throws Exception {
    ScheduledExecutorService keeper = Executors.newSingleThreadScheduledExecutor();
    try {
      for (int index = 1; index < arguments.length; index++) {
        Path kept = Files.createDirectories(Path.of(arguments[0], arguments[index]));
        Path temporary = Files.createTempDirectory("flink");
        System.setProperty("flink.io.tmp.dirs", temporary.toString());
        FlinkCluster cluster = new FlinkCluster(Codec.valueOf(arguments[index]), 3);
        ScheduledFuture<?> keeping =
            keeper.scheduleWithFixedDelay(() -> keep(temporary.toFile(), kept), 0, 5, MILLISECONDS);
        cluster.measure(Workload.named("lineitem"), 0.5);
        if (!keeping.cancel(false)) {
          keeping.get();
        }
        cluster.stop();
      }
    } finally {
      keeper.shutdown();
    }
  }

  /** Flink deletes a file as soon as it has read it. A second link keeps all that it wrote. */
  private static void keep(File directory, Path kept) {
    File[] files = directory.listFiles();
    for (File file : files == null ? new File[0] : files) {
      try {
        if (file.isDirectory()) {
          keep(file, kept);
        } else if (!file.getName().endsWith(".jar")) {
          Files.createLink(kept.resolve(file.getName()), file.toPath());
        }
      } catch (FileAlreadyExistsException | NoSuchFileException keptOrGone) {
        continue;
      } catch (IOException failure) {
        throw new UncheckedIOException(failure);
      }
    }
  }
}
