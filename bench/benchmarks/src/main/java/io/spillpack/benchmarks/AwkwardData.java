package io.spillpack.benchmarks;

import static io.spillpack.benchmarks.UnsafeRows.bytes;
import static io.spillpack.benchmarks.UnsafeRows.floats;
import static io.spillpack.benchmarks.UnsafeRows.ints;
import static io.spillpack.benchmarks.UnsafeRows.record;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The kinds of shuffle on which columns are no help, or not enough. Every call gives the same
 * bytes.
 */
enum AwkwardData {
  DISTINCT_COUNTS("buffers of `approx_count_distinct`", 130_000),
  FULL_COUNTS("the same buffers, nearly full", 16_000),
  HASH_SKETCHES("sketches that list 100 hashes", 500_000),
  JSON("a short JSON document", 1_000_000),
  VARIANT("the same document as a VARIANT", 1_000_000),
  SPARSE_DOUBLES("80 doubles, 98% NULL", 20_000),
  MASKS("attention masks of 2,048 ints", 1_500_000),
  TOKENS("2,048 token ids, padded with zeros", 1_500_000),
  CONSTANT_ARRAYS("arrays of 20,000 eights, which look like record lengths", 1_500_000),
  POSITIONS("arrays that count from 1 to some hundreds", 1_500_000),
  PIXELS("arrays of 784 bytes, mostly zeros", 100_000),
  LONG_ARRAYS("86,400 readings a row, longer than a block", 1_500_000),
  SHORT_CROSS_JOIN("a cross join with 15 rows a partition", 30_000),
  NARROW_CROSS_JOIN("a cross join with 400 rows of small ints", 100_000),
  CROSS_JOIN("a cross join with 500 rows", 3_000_000),
  LONG_CROSS_JOIN("a cross join with 3,000 rows, longer than a block", 6_000_000),
  EXPLODED("each of some long texts in ten rows", 1_500_000),
  FAN_OUT("each row joined to 40 of 200", 350_000),
  LOOKUPS("lookups in 100 rows of 40 doubles", 2_000_000),
  WIDE_LOOKUPS("lookups in 20 rows of 150 doubles", 100_000),
  REPEATED_VALUES("400 distinct values of 512 digits", 1_500_000),
  EMBEDDINGS("vectors of 768 floats", 1_500_000),
  FEW_EMBEDDINGS("vectors of 384 floats, one a stream", 1000),
  LONG_VECTORS("vectors of 70,000 floats, longer than a block", 1_500_000),
  WIDE_DOUBLES("rows of 500 doubles", 1_500_000);

  private static final int LEAST_BYTES = 1_000_000;

  final String description;
  private final int streamLength;

  AwkwardData(String description, int streamLength) {
    this.description = description;
    this.streamLength = streamLength;
  }

  String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** Returns streams of whole records, as Spark would shuffle them. */
  List<byte[]> streams() {
    List<byte[]> streams = new ArrayList<>();
    long row = 0;
    while (streams.size() * streamLength < LEAST_BYTES) {
      ByteArrayOutputStream stream = new ByteArrayOutputStream();
      while (stream.size() < streamLength) {
        stream.writeBytes(recordOf(row++));
      }
      streams.add(stream.toByteArray());
    }
    return streams;
  }

  private byte[] recordOf(long row) {
    Random random = randomFor(-row - 1);
    int used = random.nextInt(300, 1800);
    return switch (this) {
      case DISTINCT_COUNTS -> sketch(row, 20, random);
      case FULL_COUNTS -> sketch(row, 3000, random);
      case HASH_SKETCHES -> record(row, hashes(random));
      case JSON -> record(row, Documents.json(random));
      case VARIANT -> record(row, Documents.variant(random));
      case SPARSE_DOUBLES ->
          keyed(row, 80, unused -> random.nextInt(50) == 0 ? random.nextInt(99_999) / 7.0 : null);
      case MASKS -> record(row, ints(2048, index -> index < used ? 1 : 0));
      case TOKENS ->
          record(row, ints(2048, index -> index < used ? ShuffleData.skewed(random, 50_000) : 0));
      case CONSTANT_ARRAYS -> record(row, ints(20_000, unused -> 8));
      case POSITIONS -> record(row, ints(used, index -> index + 1));
      case PIXELS ->
          record(
              row,
              bytes(
                  784,
                  index ->
                      randomFor(row * 100 + index / 9).nextInt(4) == 0 ? random.nextInt(128) : 0));
      case EXPLODED -> record(row / 10, digest(row / 10), (int) (row % 10));
      case LONG_ARRAYS -> {
        int[] hours = random.ints(24, 20, 26).toArray();
        yield record(row, ints(86_400, index -> hours[index / 3600]));
      }
      case SHORT_CROSS_JOIN -> joined(row / 15, row % 15, 3);
      case NARROW_CROSS_JOIN -> {
        Random other = randomFor(row % 400);
        yield keyed(row / 400, 4, unused -> other.nextInt(1000));
      }
      case CROSS_JOIN -> joined(row / 500, row % 500, 3);
      case LONG_CROSS_JOIN -> joined(row / 3000, row % 3000, 3);
      case FAN_OUT -> joined(row / 40, randomFor(row / 40).nextInt(5) * 40L + row % 40, 6);
      case LOOKUPS -> joined(row, random.nextInt(100), 40);
      case WIDE_LOOKUPS -> joined(row, random.nextInt(20), 150);
      case REPEATED_VALUES -> record(row, digest(random.nextInt(400)));
      case EMBEDDINGS -> record(row, floats(768, unused -> random.nextGaussian()));
      case FEW_EMBEDDINGS -> record(row, floats(384, unused -> random.nextGaussian()));
      case LONG_VECTORS -> record(row, floats(70_000, unused -> random.nextGaussian()));
      case WIDE_DOUBLES -> keyed(row, 500, unused -> random.nextGaussian());
    };
  }

  /** Returns a key beside a row of another table, which has a key of its own and some doubles. */
  private static byte[] joined(long key, long otherKey, int doubles) {
    Random other = randomFor(otherKey);
    return keyed(
        key, 1 + doubles, index -> index == 0 ? (Object) otherKey : (Object) other.nextDouble());
  }

  /** Returns 52 words of ten registers each, which have counted some values. */
  private static byte[] sketch(long key, int values, Random random) {
    long[] words = new long[52];
    for (int value = 0; value < values; value++) {
      int register = random.nextInt(512);
      long rank = 1L + Integer.numberOfLeadingZeros(random.nextInt());
      int shift = register % 10 * 6;
      words[register / 10] += Math.max(0, rank - (words[register / 10] >>> shift & 63)) << shift;
    }
    return keyed(key, words.length, index -> words[index]);
  }

  /** Returns a header and the hashes, as a sketch keeps them while it has seen few values. */
  private static byte[] hashes(Random random) {
    ByteBuffer sketch = ByteBuffer.allocate(Long.BYTES + 100 * Integer.BYTES).putLong(100);
    while (sketch.hasRemaining()) {
      sketch.putInt(Integer.reverseBytes(random.nextInt(1 << 28)));
    }
    return sketch.array();
  }

  private static String digest(long seed) {
    byte[] digest = new byte[256];
    randomFor(seed).nextBytes(digest);
    return HexFormat.of().formatHex(digest);
  }

  private static byte[] keyed(long key, int fields, IntFunction<@Nullable Object> field) {
    return record(
        Stream.concat(Stream.of(key), IntStream.range(0, fields).mapToObj(field)).toArray());
  }

  /** Mixes the seed first, as Random's first numbers under neighbouring seeds are alike. */
  private static Random randomFor(long seed) {
    return new Random(new SplittableRandom(seed).nextLong());
  }
}
