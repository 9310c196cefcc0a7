package io.spillpack.frame.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillpack.CorruptDataException;
import io.spillpack.Statistics;
import io.spillpack.codec.BlockCodec;
import io.spillpack.codec.internal.jni.ZstdCodec;
import io.spillpack.codec.internal.rows.RowCodec;
import io.spillpack.frame.Compression;
import io.spillpack.testing.CapturedLog;
import io.spillpack.testing.Streams;
import io.spillpack.testing.TestData;
import io.spillpack.testing.rows.Field;
import io.spillpack.testing.rows.Framing;
import io.spillpack.testing.rows.Seeds;
import io.spillpack.testing.rows.SqlType;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RowChooserTest {
  private static final byte[] ROWS = TestData.rows(8000, 1);

  private final Statistics statistics = new Statistics();
  private final Watched zstd = new Watched(new ZstdCodec(1));
  private final Watched rows = new Watched(new RowCodec(new ZstdCodec(1)));
  private final RowChooser auto = new RowChooser(unused -> rows, zstd, zstd, true, statistics);

  @ParameterizedTest
  @ValueSource(strings = {"auto", "rows"})
  void rowsTextAndNoiseEachGetTheirMethod(String codec) throws IOException {
    BlockEncoder encoder = new BlockEncoder(Compression.of(codec), statistics);
    for (byte[] block : List.of(ROWS, TestData.text(8000, 1), TestData.noise(8000, 1), ROWS)) {
      encoder.encode(block, 0, block.length, 0, OutputStream.nullOutputStream());
    }
    assertThat(statistics.blocksByMethod()).isEqualTo(Map.of("rows", 2L, "zstd", 1L, "none", 1L));
    assertThat(statistics.fallbacks()).isZero();
  }

  @Test
  void autoTriesZstdOnASampleOfBlocks() throws IOException {
    assertThat(choose(auto, ROWS, 128)).containsOnly("rows");
    assertThat(zstd.calls).isBetween(1, 8);
  }

  @Test
  void autoTriesZstdMoreOftenAfterANarrowWinThanAfterAClearOne() throws IOException {
    choose(auto, ROWS, 256);
    assertThat(zstd.calls).isEqualTo(2);

    byte[] payload = new byte[rows.maxCompressedLength(ROWS.length)];
    rows.padding =
        zstd.compress(ROWS, 0, ROWS.length, payload, 0)
            - rows.compress(ROWS, 0, ROWS.length, payload, 0)
            - 1;
    zstd.calls = 0;
    assertThat(choose(auto, ROWS, 256)).containsOnly("rows");
    assertThat(zstd.calls).isEqualTo(8);
  }

  @Test
  void autoStaysWithZstdWhileItWinsAndThenReturnsToRows() throws IOException {
    rows.padding = 3000;
    List<String> losing = choose(auto, ROWS, 64);
    assertThat(losing.subList(32, 64)).containsOnly("zstd");
    assertThat(rows.calls).as("blocks that rows were tried on").isLessThan(32);

    rows.padding = 0;
    assertThat(choose(auto, ROWS, 64).subList(16, 64)).containsOnly("rows");
  }

  @Test
  void autoTriesZstdAtOnceOnLongDocumentsButOnlyOnce() throws IOException {
    Random random = new Random(1);
    List<Field> documents = List.of(Field.bytes(() -> TestData.text(3000, random.nextLong())));
    RowChooser chooser =
        new RowChooser(
            doubt -> new RowCodec(new ZstdCodec(9), null, doubt), zstd, zstd, true, statistics);
    assertThat(choose(chooser, Framing.SPARK_SHUFFLE.records(documents, 10), 4))
        .containsOnly("rows");
    assertThat(zstd.calls).isOne();
  }

  @Test
  void autoTriesZstdOnEveryShortBlock() throws IOException {
    choose(auto, TestData.rows(600, 1), 5);
    assertThat(zstd.calls).isEqualTo(5);
  }

  /**
   * The more partitions a shuffle has, the fewer rows are in each of its streams. Only a short
   * block is always tried with zstd too, so a longer stream may lose to it now and then.
   */
  @ParameterizedTest
  @ValueSource(ints = {1, 3, 16, 100})
  void autoIsNoLargerThanZstdOnTheWholeHoweverFewTheRows(int fields) {
    for (int count : new int[] {1, 3, 10, 30, 100, 10_000 / fields}) {
      long[] bytes = new long[2];
      Seeds.check(
          8,
          random -> {
            byte[] data = Framing.SPARK_SHUFFLE.records(SqlType.schema(random, fields, 1), count);
            int chosen = Streams.compress(data, Compression.auto()).length;
            int plain = Streams.compress(data, Compression.of("zstd")).length;
            if (data.length < 1024) {
              assertThat(chosen).as("%d rows", count).isLessThanOrEqualTo(plain);
            }
            bytes[0] += chosen;
            bytes[1] += plain;
          });
      assertThat(bytes[0]).as("%d rows", count).isLessThanOrEqualTo(bytes[1]);
    }
  }

  @Test
  void theCodecRowsTriesNoRival() throws IOException {
    rows.padding = 3000;
    assertThat(choose(new RowChooser(unused -> rows, zstd, zstd, false, statistics), ROWS, 64))
        .containsOnly("rows");
    assertThat(zstd.calls).isZero();
  }

  @Test
  void aBufferIsCutAtARecordOnlyWhileRowsAreFound() throws IOException {
    assertThat(auto.preferredLength(ROWS, 0, 7001)).isBetween(6940, 7000);
    choose(auto, TestData.text(8000, 1), 1);
    assertThat(auto.preferredLength(ROWS, 0, 7001)).isEqualTo(7001);
  }

  /** One test, because the warning is given once in a JVM. */
  @Test
  void aFailingRowEncoderFallsBackToZstdAndIsCountedAndLoggedOnce() throws IOException {
    try (CapturedLog log = new CapturedLog()) {
      for (Fault fault : List.of(Fault.THROWS, Fault.WRONG_BYTE, Fault.CUT_SHORT)) {
        rows.fault = fault;
        assertThat(choose(auto, ROWS, 2)).as("%s", fault).isEqualTo(Collections.nCopies(2, "zstd"));
      }
      assertThat(statistics.fallbacks()).isEqualTo(6);
      assertThat(log.lines())
          .filteredOn(line -> line.contains("WARN"))
          .singleElement()
          .asString()
          .contains("row encoder failed");
    }
    assertThat(NoFallback.takeFailure()).isTrue();
    rows.fault = Fault.NONE;
    assertThat(choose(auto, ROWS, 1)).containsExactly("rows");
    assertThat(statistics.fallbacks()).isEqualTo(6);
  }

  /** Returns the method of each block. Blocks are verified unless their length is feigned. */
  private List<String> choose(RowChooser chooser, byte[] block, int times) throws IOException {
    List<String> methods = new ArrayList<>();
    Candidates candidates = new Candidates();
    for (int time = 0; time < times; time++) {
      candidates.start(block, 0, block.length, rows.padding == 0);
      chooser.choose(candidates);
      methods.add(candidates.method().name());
    }
    return methods;
  }

  private enum Fault {
    NONE,
    THROWS,
    WRONG_BYTE,
    CUT_SHORT
  }

  /** A real codec whose calls are counted, and which can be made to do worse or to go wrong. */
  private static final class Watched implements BlockCodec {
    private final BlockCodec codec;
    int calls;
    int padding;
    Fault fault = Fault.NONE;

    Watched(BlockCodec codec) {
      this.codec = codec;
    }

    @Override
    public int id() {
      return codec.id();
    }

    @Override
    public String name() {
      return codec.name();
    }

    @Override
    public int maxCompressedLength(int length) {
      return codec.maxCompressedLength(length);
    }

    @Override
    public int compress(byte[] source, int offset, int length, byte[] target, int targetOffset) {
      calls++;
      if (fault == Fault.THROWS) {
        throw new IllegalStateException("a bug");
      }
      byte[] block = source.clone();
      if (fault == Fault.WRONG_BYTE) {
        block[offset + length - 1]++;
      }
      int compressed = codec.compress(block, offset, length, target, targetOffset);
      return compressed < 0 ? -1 : compressed + padding - (fault == Fault.CUT_SHORT ? 1 : 0);
    }

    @Override
    public void decompress(
        byte[] source, int offset, int length, byte[] target, int targetOffset, int targetLength)
        throws CorruptDataException {
      codec.decompress(source, offset, length, target, targetOffset, targetLength);
    }
  }
}
