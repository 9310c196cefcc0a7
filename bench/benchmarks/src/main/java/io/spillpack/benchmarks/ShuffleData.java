package io.spillpack.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.trino.tpch.Distributions;
import io.trino.tpch.LineItem;
import io.trino.tpch.LineItemGenerator;
import io.trino.tpch.TextPool;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Generated data, as Spark would shuffle it. Every call gives the same bytes. */
enum ShuffleData {
  /** TPC-H's, with all 16 columns. */
  LINEITEM {
    @Override
    Supplier<byte[]> records() {
      Iterator<LineItem> items =
          new LineItemGenerator(1, 1, 1, Distributions.getDefaultDistributions(), Comments.POOL)
              .iterator();
      return () -> lineItem(items.next());
    }
  },

  /** A click stream: UUIDs, URLs, skewed categories, measurements and NULLs. */
  EVENTS {
    @Override
    Supplier<byte[]> records() {
      Random random = new Random(1);
      return Stream.iterate(1_700_000_000_000_000L, time -> time + 1000L * random.nextInt(50))
              .map(time -> event(time, random))
              .iterator()
          ::next;
    }
  },

  /** A key and a partial sum, as an aggregation shuffles them. */
  SUMS {
    @Override
    Supplier<byte[]> records() {
      Random random = new Random(1);
      return () ->
          UnsafeRows.record(
              (long) random.nextInt(1_500_000),
              random.nextInt(5_000_000) / 100.0,
              1L + skewed(random, 40));
    }
  },

  /** Very compressible rows of about 1 KB, like workload A of PostgreSQL's proposal. */
  NOTES {
    @Override
    Supplier<byte[]> records() {
      Random random = new Random(1);
      return Stream.iterate(1L, id -> id + 1)
              .map(id -> UnsafeRows.record(id, (word(random) + id).repeat(80), random.nextInt(999)))
              .iterator()
          ::next;
    }
  },

  /** Lines of text with no row layout, as an RDD of strings has. */
  TEXT {
    @Override
    Supplier<byte[]> records() {
      Random random = new Random(1);
      return () -> {
        StringBuilder line = new StringBuilder().append(random.nextInt(1_000_000));
        for (int count = 3 + random.nextInt(12); count > 0; count--) {
          line.append(' ').append(word(random));
        }
        return line.append('\n').toString().getBytes(UTF_8);
      };
    }
  };

  private static final List<String> WORDS = vocabulary();

  abstract Supplier<byte[]> records();

  /** Returns whole records, end to end, of at least this many bytes. */
  byte[] rows(int length) {
    return streams(length, 1).get(0);
  }

  /**
   * Returns streams of whole records, each of at least {@code length} bytes. Records are dealt out
   * at random, as a hash partitioner deals them, so that neighbours in the table are parted.
   */
  List<byte[]> streams(int length, int count) {
    List<ByteArrayOutputStream> open =
        new ArrayList<>(Stream.generate(ByteArrayOutputStream::new).limit(count).toList());
    List<byte[]> full = new ArrayList<>();
    Supplier<byte[]> records = records();
    Random random = new Random(2);
    while (!open.isEmpty()) {
      int partition = random.nextInt(open.size());
      open.get(partition).writeBytes(records.get());
      if (open.get(partition).size() >= length) {
        full.add(open.remove(partition).toByteArray());
      }
    }
    return full;
  }

  String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  static byte[] noise(int length) {
    byte[] noise = new byte[length];
    new Random(1).nextBytes(noise);
    return noise;
  }

  /** Returns one of 5,000 made-up words, of which a few are common, as in a language. */
  static String word(Random random) {
    return WORDS.get(skewed(random, WORDS.size()));
  }

  /** Returns a number below {@code bound}, by Zipf's law. */
  static int skewed(Random random, int bound) {
    return (int) StrictMath.pow(bound + 1, random.nextDouble()) - 1;
  }

  private static List<String> vocabulary() {
    Random random = new Random(1);
    String letters = "etaoinshrdlcumwfgypbvk";
    List<String> words = new ArrayList<>();
    while (words.size() < 5000) {
      StringBuilder word = new StringBuilder();
      for (int count = 2 + random.nextInt(8); count > 0; count--) {
        word.append(letters.charAt(skewed(random, letters.length())));
      }
      words.add(word.toString());
    }
    return List.copyOf(words);
  }

  private static byte[] lineItem(LineItem item) {
    return UnsafeRows.record(
        item.getOrderKey(),
        item.getPartKey(),
        item.getSupplierKey(),
        item.getLineNumber(),
        100 * item.getQuantity(),
        item.getExtendedPriceInCents(),
        item.getDiscountPercent(),
        item.getTaxPercent(),
        item.getReturnFlag(),
        item.getStatus(),
        item.getShipDate(),
        item.getCommitDate(),
        item.getReceiptDate(),
        item.getShipInstructions(),
        item.getShipMode(),
        item.getComment());
  }

  private static byte[] event(long time, Random random) {
    boolean purchase = random.nextInt(10) == 0;
    return UnsafeRows.record(
        new UUID(random.nextLong(), random.nextLong()).toString(),
        time,
        (long) skewed(random, 1_000_000),
        purchase ? "purchase" : "view",
        "https://shop.example/" + WORDS.get(skewed(random, 30)) + "/" + word(random),
        WORDS.get(skewed(random, 200)),
        purchase ? Double.valueOf(skewed(random, 100_000) / 100.0) : null,
        skewed(random, 5000));
  }

  /** The text that TPC-H cuts its comments from. Its usual 300 MB take seconds to generate. */
  private static final class Comments {
    static final TextPool POOL = new TextPool(8 << 20, Distributions.getDefaultDistributions());
  }
}
