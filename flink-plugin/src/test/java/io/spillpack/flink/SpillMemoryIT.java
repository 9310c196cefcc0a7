package io.spillpack.flink;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.runtime.io.disk.iomanager.BlockChannelReader;
import org.apache.flink.runtime.io.disk.iomanager.BlockChannelWriter;
import org.apache.flink.runtime.io.disk.iomanager.FileIOChannel;
import org.apache.flink.runtime.io.disk.iomanager.IOManager;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The TaskManager's budget for spill buffers, and the thread that compresses a file's last block.
 */
class SpillMemoryIT {
  private static final int BLOCK = 128 * 1024;
  private static final int FILES = 60;
  private static final int PAGES = 8;

  @Test
  void writersAndReadersKeepToTheBudgetAndGiveItBack() {
    try (Cluster cluster =
        Cluster.withPlugin(
            1, Map.of("spillpack.spill.buffer-budget", "1m", "spillpack.codec", "lz4"))) {
      Job crowded =
          InTask.run(
              cluster.job(), ioManager -> readInTurn(ioManager, writeInTurn(ioManager, FILES)));
      crowded.summary();

      // Beyond the budget, each of the two spill threads has a buffer while it works.
      assertThat(cluster.totals().get("spill.peakBufferBytes"))
          .isBetween(1L << 20, (1L << 20) + 2 * BLOCK);
      assertThat(crowded.added("spill.blocks.lz4")).isGreaterThan(FILES * PAGES / 2);

      // That task left its readers open, and yet this one has whole blocks again.
      Job roomy = InTask.run(cluster.job(), ioManager -> writeInTurn(ioManager, 8));
      roomy.summary();
      assertThat(roomy.added("spill.blocks.lz4")).isEqualTo(8L * PAGES * Pages.SIZE / BLOCK);
    }
  }

  @Test
  void aJoinSpillsWithNoBudgetAtAll() {
    List<String> expected = Tables.stockRows(Tables.SPILLING_JOIN);
    try (Cluster cluster = Cluster.withPlugin(1, Map.of("spillpack.spill.buffer-budget", "0"))) {
      Job job = cluster.job().sql(Tables.SPILLING_JOIN);

      assertThat(job.rows()).isEqualTo(expected);
      job.assertSpilledWith(Codec.current());
      assertThat(cluster.totals().get("spill.peakBufferBytes")).isLessThanOrEqualTo(2L * BLOCK);
    }
  }

  /** The codec waits until close has returned, which a close that waited for it would never do. */
  @Test
  void theLastBlockIsCompressedWhileTheOperatorGoesOn() {
    CompletableFuture<Void> closed = new CompletableFuture<>();
    List<String> threads = new CopyOnWriteArrayList<>();
    FirstByteCodec.onCompress =
        () -> {
          threads.add(Thread.currentThread().getName());
          Await.result(closed);
        };
    try {
      InTask.run(
          Cluster.shared().job().set("spillpack.spill.codec", FirstByteCodec.NAME),
          ioManager -> {
            FileIOChannel.ID id = ioManager.createChannel();
            BlockChannelWriter<MemorySegment> writer = ioManager.createBlockChannelWriter(id);
            writer.writeBlock(Pages.blank(1).get(0));
            writer.close();
            closed.complete(null);
            assertThat(ioManager.createBlockChannelReader(id).getSize()).isEqualTo(Pages.SIZE);
          });
    } finally {
      FirstByteCodec.onCompress = () -> {};
    }

    assertThat(threads).singleElement().asString().startsWith("Spillpack spill");
  }

  /** Flink's own buffers take up to 500 MiB, at 128 KiB for each of over 3,000 open files. */
  @ParameterizedTest
  @FullRunOnly
  @ValueSource(booleans = {false, true})
  void aJoinOnManySlotsFinishesInStocksHeap(boolean plugin) throws IOException {
    ChildJvm.run(ChildJvm.CLASS_PATH, ManySlots.class, "-Xmx640m", "-Dplugin=" + plugin);
  }

  /** 32 joins spill at once. With a whole block for each file they would not fit the heap. */
  static final class ManySlots {
    public static void main(String[] arguments) {
      ChildJvm.exitAfter(() -> join(Boolean.getBoolean("plugin")));
    }

    private static void join(boolean plugin) {
      Map<String, String> settings =
          Map.of(
              "taskmanager.numberOfTaskSlots",
              "32",
              "taskmanager.memory.managed.size",
              "128m",
              "taskmanager.memory.network.min",
              "96m",
              "taskmanager.memory.network.max",
              "96m",
              "taskmanager.network.sort-shuffle.min-buffers",
              "8",
              "spillpack.block-size",
              "1m");
      Cluster cluster = plugin ? Cluster.withPlugin(1, settings) : Cluster.stock(1, settings);
      Job job =
          cluster
              .job()
              .set("parallelism.default", "32")
              .table(
                  (environment, tables) -> {
                    tables.createTemporaryView(
                        "numbers", environment.fromSequence(1, 400_000).setParallelism(2));
                    return tables.sqlQuery(
                        """
                    SELECT /*+ SHUFFLE_HASH(s) */ COUNT(*) FROM numbers r
                    JOIN (SELECT f0, REPEAT(CAST(f0 AS STRING), 150) AS payload FROM numbers) s
                    ON r.f0 = s.f0 AND CAST(r.f0 AS STRING) <> s.payload""");
                  });
      assertThat(job.rows()).containsExactly("+I[400000]");
      assertThat(job.log.linesWith("Begin to process spilled partition")).hasSizeGreaterThan(32);
      System.out.println(cluster.totals());
    }
  }

  private static List<FileIOChannel.ID> writeInTurn(IOManager ioManager, int files)
      throws IOException {
    List<BlockChannelWriter<MemorySegment>> writers = new ArrayList<>();
    while (writers.size() < files) {
      writers.add(ioManager.createBlockChannelWriter(ioManager.createChannel()));
    }
    for (int number = 0; number < PAGES; number++) {
      for (BlockChannelWriter<MemorySegment> writer : writers) {
        writer.writeBlock(Pages.numbered(number));
        writer.getNextReturnedBlock();
      }
    }
    for (BlockChannelWriter<MemorySegment> writer : writers) {
      writer.close();
    }
    return writers.stream().map(FileIOChannel::getChannelID).toList();
  }

  /** Opens each file twice, so that even those with whole blocks have readers beyond the budget. */
  private static void readInTurn(IOManager ioManager, List<FileIOChannel.ID> files)
      throws IOException {
    List<BlockChannelReader<MemorySegment>> readers = new ArrayList<>();
    for (int count = 0; count < 2 * files.size(); count++) {
      readers.add(ioManager.createBlockChannelReader(files.get(count % files.size())));
    }
    MemorySegment page = Pages.blank(1).get(0);
    for (int number = 0; number < PAGES - 1; number++) {
      for (BlockChannelReader<MemorySegment> reader : readers) {
        reader.readBlock(page);
        assertThat(Pages.numberOf(reader.getNextReturnedBlock())).isEqualTo(number);
      }
    }
  }
}
