package io.spillpack.harness.workload;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.HexFormat;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * Tables of the kinds that PostgreSQL's proposal for temp-file compression was measured on. The row
 * counts here are those of scale 1; scale 200 gives the proposal's.
 */
final class ProposalTables {
  private static final int ROWS = 50_000;
  private static final int CUSTOMERS = 5_000;
  private static final int PRODUCTS = 2_500;
  private static final int ORDERS = 20_000;
  private static final int ITEMS_PER_ORDER = 3;

  private static final List<String> WORDS =
      words("oak steel linen glass light heavy small large round plain red blue green black white");
  private static final List<String> CATEGORIES =
      words("books clothing electronics garden groceries kitchen sports toys");
  private static final List<String> CITIES =
      words("Accra Austin Brno Graz Kyoto Leeds Lima Lyon Oslo Perth Porto Pune Quito Turin");
  private static final List<String> STATUSES = words("cancelled delivered paid pending shipped");

  static final GeneratedTable TABLE_A =
      table(
          "table_a",
          "id BIGINT, data_text STRING, data_number INT",
          ROWS,
          (id, random, scale) ->
              new Object[] {(long) id, hex(random, 32).repeat(32), random.nextInt(1_000_000)});

  static final GeneratedTable TABLE_B =
      table(
          "table_b",
          "id BIGINT, ref_id INT, data_value DECIMAL(12,2), data_blob BINARY",
          ROWS,
          (id, random, scale) ->
              new Object[] {
                (long) id,
                anyOf(ROWS, scale, random),
                price(random, 1_000_000),
                hex(random, 16).repeat(64).getBytes(US_ASCII)
              });

  static final GeneratedTable SMALL_TEXT = randomText("small_text", 5_550);
  static final GeneratedTable LARGE_TEXT = randomText("large_text", ROWS);

  static final List<GeneratedTable> SHOP =
      List.of(
          table(
              "customers",
              "customer_id INT, customer_name STRING, email STRING, city STRING, signup_date DATE",
              CUSTOMERS,
              (id, random, scale) ->
                  new Object[] {
                    id,
                    "Customer " + id,
                    hex(random, 10) + "@example.com",
                    anyOf(CITIES, random),
                    date(random)
                  }),
          table(
              "products",
              "product_id INT, product_name STRING, category STRING, list_price DECIMAL(10,2)",
              PRODUCTS,
              (id, random, scale) ->
                  new Object[] {
                    id,
                    anyOf(WORDS, random) + " " + anyOf(WORDS, random) + " item " + id,
                    anyOf(CATEGORIES, random),
                    price(random, 500)
                  }),
          table(
              "orders",
              "order_id INT, customer_id INT, order_date DATE, status STRING, address STRING",
              ORDERS,
              (id, random, scale) ->
                  new Object[] {
                    id,
                    anyOf(CUSTOMERS, scale, random),
                    date(random),
                    anyOf(STATUSES, random),
                    random.nextInt(1, 400) + " " + anyOf(CITIES, random) + " Road"
                  }),
          table(
              "order_items",
              "item_id INT, order_id INT, product_id INT, quantity INT, unit_price DECIMAL(10,2)",
              ORDERS * ITEMS_PER_ORDER,
              (id, random, scale) ->
                  new Object[] {
                    id,
                    anyOf(ORDERS, scale, random),
                    anyOf(PRODUCTS, scale, random),
                    random.nextInt(1, 10),
                    price(random, 500)
                  }));

  private ProposalTables() {}

  private interface RowMaker {
    Object[] row(int id, SplittableRandom random, double scale);
  }

  private static GeneratedTable table(String name, String columns, int rows, RowMaker maker) {
    return new GeneratedTable(
        name,
        columns,
        (scale, part) -> {
          long count = scaled(rows, scale);
          SplittableRandom random = new SplittableRandom(name.hashCode() + ((long) part << 32));
          return IntStream.range(
                  (int) (count * part / GeneratedTable.PARTS),
                  (int) (count * (part + 1) / GeneratedTable.PARTS))
              .mapToObj(index -> maker.row(index + 1, random, scale))
              .iterator();
        });
  }

  /** A random hex digit holds four bits, so this text shrinks to half at best. */
  private static GeneratedTable randomText(String name, int rows) {
    return table(
        name,
        "id INT, data_blob STRING",
        rows,
        (id, random, scale) -> new Object[] {id, hex(random, 1024)});
  }

  private static int scaled(int rows, double scale) {
    return Math.toIntExact(Math.max(1, Math.round(rows * scale)));
  }

  /** Returns the id of any row of a table that has this many at scale 1. */
  private static int anyOf(int rows, double scale, SplittableRandom random) {
    return 1 + random.nextInt(scaled(rows, scale));
  }

  private static String anyOf(List<String> words, SplittableRandom random) {
    return words.get(random.nextInt(words.size()));
  }

  private static String hex(SplittableRandom random, int digits) {
    byte[] bytes = new byte[digits / 2];
    random.nextBytes(bytes);
    return HexFormat.of().formatHex(bytes);
  }

  private static BigDecimal price(SplittableRandom random, int highest) {
    return BigDecimal.valueOf(random.nextInt(100, 100 * highest), 2);
  }

  private static LocalDate date(SplittableRandom random) {
    return LocalDate.of(2020, 1, 1).plusDays(random.nextInt(5 * 365));
  }

  private static List<String> words(String words) {
    return List.of(words.split(" "));
  }
}
