package io.spillpack.stream.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.spillpack.Statistics;
import io.spillpack.frame.Compression;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import net.jpountz.lz4.LZ4BlockOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SizeEstimatorTest {
  private static final int SLICE = 32 << 10;

  private long sampledBytes;
  private final SizeEstimator estimator =
      new SizeEstimator(
          (source, offset, length) -> {
            sampledBytes += length;
            return lz4Length(Arrays.copyOfRange(source, offset, offset + length));
          },
          SLICE);

  @ParameterizedTest
  @ValueSource(ints = {40, 700, 20_000, 50_000, 1_000_000})
  void streamsOfAnyLengthAreEstimatedFromAFewOfTheirBytes(int length) throws IOException {
    Random random = new Random(length);
    int streams = Math.min(2000, 20_000_000 / length);
    long estimated = 0;
    long actual = 0;
    for (int stream = 0; stream < streams; stream++) {
      byte[] lines = lines(random, length, 1_000_000);
      estimated += estimate(lines);
      actual += lz4Length(lines);
    }
    assertThat(estimated).isCloseTo(actual, withinPercentage(3));
    assertThat(sampledBytes).isLessThan((long) streams * length / 35);
  }

  @Test
  void aRareStreamThatShrinksDifferentlyGetsAnEstimateOfItsOwn() throws IOException {
    Random random = new Random(1);
    for (int stream = 0; stream < 100; stream++) {
      byte[] lines = lines(random, 30_000, stream == 57 ? 2 : 1_000_000);
      assertThat(estimate(lines)).isCloseTo(lz4Length(lines), withinPercentage(5));
    }
  }

  @Test
  void noiseSavesLittleAndAnEmptyStreamIsNotReported() throws IOException {
    byte[] noise = new byte[200_000];
    new Random(2).nextBytes(noise);
    assertThat(estimate(noise)).isCloseTo(lz4Length(noise), withinPercentage(0.1));

    List<Long> savings = new ArrayList<>();
    OutputStream sink = OutputStream.nullOutputStream();
    estimated(sink, savings).close();
    assertThat(savings).isEmpty();
  }

  private long estimate(byte[] data) throws IOException {
    List<Long> savings = new ArrayList<>();
    ByteArrayOutputStream stored = new ByteArrayOutputStream();
    try (OutputStream stream = estimated(stored, savings)) {
      stream.write(data);
    }
    assertThat(savings).hasSize(1);
    return stored.size() + savings.get(0);
  }

  private OutputStream estimated(OutputStream sink, List<Long> savings) {
    StreamSaving saving = new StreamSaving(estimator, savings::add);
    return new FrameOutputStream(sink, Compression.auto(), Statistics.disabled(), null, saving);
  }

  private static long lz4Length(byte[] data) throws IOException {
    ByteArrayOutputStream stored = new ByteArrayOutputStream();
    try (OutputStream stream = new LZ4BlockOutputStream(stored, SLICE)) {
      stream.write(data);
    }
    return stored.size();
  }

  private static byte[] lines(Random random, int length, int distinct) {
    StringBuilder text = new StringBuilder();
    while (text.length() < length) {
      text.append("parcel ").append(random.nextInt(distinct)).append(" left the depot\n");
    }
    return text.substring(0, length).getBytes(UTF_8);
  }
}
