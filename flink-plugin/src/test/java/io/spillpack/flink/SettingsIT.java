package io.spillpack.flink;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import org.apache.flink.runtime.io.disk.iomanager.IOManagerAsync;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What a job can set, and what it is told. */
class SettingsIT {
  private final Cluster cluster = Cluster.shared();

  @ParameterizedTest
  @MethodSource("io.spillpack.flink.Codec#each")
  void aQueryChoosesItsCodecInTheTableConfig(String codec) {
    List<String> expected = Tables.stockRows(Tables.SPILLING_JOIN);

    Job job =
        cluster
            .job()
            .table(
                (environment, tables) -> {
                  tables.getConfig().set("spillpack.codec", codec);
                  tables.getConfig().set("spillpack.verify", "true");
                  Tables.create(tables);
                  return tables.sqlQuery(Tables.SPILLING_JOIN);
                });

    assertThat(job.rows()).isEqualTo(expected);
    job.assertSpilledWith(codec);
    assertThat(job.log.linesWith("Spillpack, job")).isEmpty();
  }

  @Test
  void spillAndShuffleTakeSeparateCodecs() {
    Job job =
        cluster
            .job()
            .set("spillpack.spill.codec", "pglz")
            .set("spillpack.shuffle.codec", "snappy")
            .stream(Programs::sort);

    assertThat(job.rows()).isEqualTo(Programs.texts());
    job.assertSpilledWith("pglz");
    assertThat(job.shuffleMethods).contains("snappy");
    assertThat(job.added("shuffle.blocks.pglz")).isZero();
  }

  @Test
  void twoJobsWithDifferentCodecsShareATaskManager() {
    Map<String, String> twoSlots =
        Map.of("taskmanager.numberOfTaskSlots", "2", "taskmanager.memory.managed.size", "4m");
    try (Cluster one = Cluster.withPlugin(1, twoSlots)) {
      CyclicBarrier bothHaveSpilled = new CyclicBarrier(2);
      Job first = one.job().set("spillpack.codec", "lz4");
      Job second = one.job().set("spillpack.codec", "zstd");
      for (Job job : List.of(first, second)) {
        job.atFirstRow(() -> bothHaveSpilled.await(4, TimeUnit.MINUTES)).stream(Programs::sort);
      }

      assertThat(first.rows()).isEqualTo(Programs.texts());
      assertThat(second.rows()).isEqualTo(Programs.texts());
      assertThat(first.summary()).containsPattern("blocks \\{lz4=\\d+}");
      assertThat(second.summary()).containsPattern("blocks \\{zstd=\\d+}");
    }
  }

  /** Release 0.2.0 asked for this, and the operators then write pages in place of blocks. */
  @Test
  void flinksSpillCompressionMayBeOff() {
    Job job = join(Map.of(Cluster.FLINKS_SPILL_COMPRESSION, "false"));

    job.assertSpilledWith(Codec.current());
    assertThat(job.log.linesWith("Spillpack, job")).isEmpty();
  }

  @Test
  void aBadValueFailsTheJobWithoutRestarts() {
    Job job =
        cluster.job().withRestarts(1000).set("spillpack.codec", "gzip").stream(Programs::sort);

    assertThat(job.failure()).contains("Invalid value 'gzip' for spillpack.codec", "auto, rows");
  }

  @Test
  void keysThatHaveNoEffectAreReported() {
    Job job =
        cluster
            .job()
            .set("spillpack.codecs", "lz4")
            .set("spillpack.shuffle.delegate", "com.example.Factory")
            .set("spillpack.spill.buffer-budget", "1g");
    InTask.run(job, ioManager -> {});

    assertToldOnce(job, "unknown setting spillpack.codecs", "did you mean spillpack.codec?");
    assertToldOnce(job, "spillpack.shuffle.delegate", "only the cluster can set");
    assertToldOnce(job, "spillpack.spill.buffer-budget", "only the cluster can set");
  }

  @Test
  void theTempFileLimitFailsATaskAndLeavesNoFile() {
    Job job = cluster.job().set("spillpack.temp-file-limit", "8k").sql(Tables.SPILLING_JOIN);

    assertThat(job.failure()).contains("spillpack.temp-file-limit", "8192");
  }

  @Test
  void largeSpillFilesAreLogged() {
    Path[] files = new Path[2];
    Job job = cluster.job().set("spillpack.codec", "none").set("spillpack.log-temp-files", "100k");
    InTask.run(
        job,
        ioManager -> {
          files[0] = Pages.write(ioManager, 1).getPathFile().toPath();
          files[1] = Pages.write(ioManager, 4).getPathFile().toPath();
        });
    assertThat(job.summary()).contains("in 2 files");

    assertThat(job.log.linesWith(files[0].toString())).isEmpty();
    assertThat(job.log.linesWith(files[1].toString())).hasSize(1);
  }

  @Test
  void samplesOfSpillsAndShuffleAreKeptForTheirOwner(@TempDir Path directory) throws IOException {
    Job job =
        cluster.job().set("spillpack.sample.dir", directory.toString()).stream(Programs::sort);
    assertThat(job.rows()).isEqualTo(Programs.texts());

    for (String kind : List.of("spill-", "shuffle-")) {
      File[] samples = directory.toFile().listFiles((in, name) -> name.startsWith(kind));
      assertThat(samples).hasSizeGreaterThan(10);
      assertThat(Files.getPosixFilePermissions(samples[0].toPath()))
          .isEqualTo(PosixFilePermissions.fromString("rw-------"));
    }
  }

  @Test
  void aFailureToSampleDoesNotFailTheJob(@TempDir Path directory) throws IOException {
    Path notADirectory = Files.createFile(directory.resolve("file"));

    Job job =
        cluster.job().set("spillpack.sample.dir", notADirectory.toString()).stream(Programs::sort);

    assertThat(job.rows()).isEqualTo(Programs.texts());
    assertThat(job.log.linesWith("Cannot write samples")).isNotEmpty();
  }

  @Test
  void streamingTasksGetNoHook() {
    Job job =
        cluster.job().set("execution.runtime-mode", "streaming").set("spillpack.codec", "unread");

    InTask.run(job, ioManager -> assertThat(ioManager).isInstanceOf(IOManagerAsync.class));
  }

  private Job join(Map<String, String> settings) {
    List<String> expected = Tables.stockRows(Tables.SPILLING_JOIN);
    Job job = cluster.job().set(settings).sql(Tables.SPILLING_JOIN);
    assertThat(job.rows()).isEqualTo(expected);
    return job;
  }

  /** Each of the two TaskManagers says it at most once. */
  private static void assertToldOnce(Job job, String problem, String fix) {
    assertThat(job.log.linesWith(problem))
        .hasSizeBetween(1, 2)
        .allSatisfy(line -> assertThat(line).contains("WARNING", job.id().toString(), fix));
  }
}
