package io.spillpack.harness.workload;

import static io.spillpack.harness.workload.ProposalTables.LARGE_TEXT;
import static io.spillpack.harness.workload.ProposalTables.SHOP;
import static io.spillpack.harness.workload.ProposalTables.SMALL_TEXT;
import static io.spillpack.harness.workload.ProposalTables.TABLE_A;
import static io.spillpack.harness.workload.ProposalTables.TABLE_B;
import static io.spillpack.harness.workload.TpchTables.CUSTOMER;
import static io.spillpack.harness.workload.TpchTables.LINEITEM;
import static io.spillpack.harness.workload.TpchTables.NATION;
import static io.spillpack.harness.workload.TpchTables.ORDERS;
import static io.spillpack.harness.workload.TpchTables.PART;
import static io.spillpack.harness.workload.TpchTables.PARTSUPP;
import static io.spillpack.harness.workload.TpchTables.REGION;
import static io.spillpack.harness.workload.TpchTables.SUPPLIER;

import java.util.List;
import java.util.stream.Stream;

/** A query that both Spark and Flink accept, and the tables that it reads. */
public record Workload(String name, String description, List<GeneratedTable> tables, String query) {
  /** Each of these uses every column, or the planner would drop the wide ones before they spill. */
  public static final List<Workload> DEMO =
      List.of(
          new Workload(
              "A",
              "repetitive rows",
              List.of(TABLE_A, TABLE_B),
              """
              SELECT a.id, data_text, data_number, ref_id, data_value, data_blob
              FROM table_a a JOIN table_b b ON a.id = b.id
              """),
          new Workload(
              "B",
              "random text",
              List.of(LARGE_TEXT, SMALL_TEXT),
              """
              SELECT l.id, l.data_blob AS large_blob, s.data_blob AS small_blob
              FROM large_text l JOIN small_text s ON l.id = s.id
              """),
          new Workload(
              "C",
              "a shop's report",
              SHOP,
              """
              SELECT c.customer_id, customer_name, email, city, signup_date, category,
                SUM(quantity * unit_price) AS revenue, SUM(quantity * list_price) AS list_revenue,
                MAX(item_id) AS last_item, MAX(order_date) AS last_order, MAX(status) AS any_status,
                MAX(address) AS any_address, MAX(product_name) AS any_product
              FROM order_items i
                JOIN orders o ON i.order_id = o.order_id
                JOIN customers c ON o.customer_id = c.customer_id
                JOIN products p ON i.product_id = p.product_id
              GROUP BY c.customer_id, customer_name, email, city, signup_date, category
              HAVING SUM(quantity * unit_price) > 1000
              ORDER BY revenue DESC, customer_id, category
              LIMIT 100
              """),
          new Workload(
              "lineitem",
              "TPC-H, with orders",
              List.of(LINEITEM, ORDERS),
              "SELECT * FROM lineitem JOIN orders ON l_orderkey = o_orderkey"));

  /** Workload A with a hint that has Spark join by hashing. Flink does not take it. */
  public static final Workload HASH_JOIN =
      new Workload(
          "hash-join",
          "A, joined by hashing",
          DEMO.get(0).tables(),
          DEMO.get(0).query().replace("SELECT", "SELECT /*+ SHUFFLE_HASH(b) */"));

  /** Ranks each page's visits by time. It makes its own rows, so their cost hides little. */
  public static final Workload WINDOW =
      new Workload(
          "window",
          "visits by URL and time",
          List.of(),
          """
          SELECT url, visitor, ROW_NUMBER() OVER (PARTITION BY url ORDER BY second, visitor) AS place
          FROM (
            SELECT CONCAT('https://www.example.org/articles/', PMOD(HASH(id), 5000)) AS url,
              PMOD(HASH(id, 1), 86400) AS second, id AS visitor
            FROM RANGE(0, $millions, 1, 2))
          """);

  /** The TPC-H queries that shuffle most, with explicit joins and with ties in order broken. */
  public static final List<Workload> TPCH =
      List.of(
          new Workload(
              "Q3",
              "shipping priority",
              List.of(LINEITEM, ORDERS, CUSTOMER),
              """
              SELECT l_orderkey, SUM(l_extendedprice * (1 - l_discount)) AS revenue, o_orderdate,
                o_shippriority
              FROM orders
                JOIN customer ON c_custkey = o_custkey
                JOIN lineitem ON l_orderkey = o_orderkey
              WHERE c_mktsegment = 'BUILDING'
                AND o_orderdate < DATE '1995-03-15' AND l_shipdate > DATE '1995-03-15'
              GROUP BY l_orderkey, o_orderdate, o_shippriority
              ORDER BY revenue DESC, o_orderdate, l_orderkey
              LIMIT 10
              """),
          new Workload(
              "Q5",
              "local supplier volume",
              List.of(LINEITEM, ORDERS, CUSTOMER, SUPPLIER, NATION, REGION),
              """
              SELECT n_name, SUM(l_extendedprice * (1 - l_discount)) AS revenue
              FROM orders
                JOIN customer ON c_custkey = o_custkey
                JOIN lineitem ON l_orderkey = o_orderkey
                JOIN supplier ON l_suppkey = s_suppkey AND c_nationkey = s_nationkey
                JOIN nation ON s_nationkey = n_nationkey
                JOIN region ON n_regionkey = r_regionkey
              WHERE r_name = 'ASIA'
                AND o_orderdate >= DATE '1994-01-01' AND o_orderdate < DATE '1995-01-01'
              GROUP BY n_name
              ORDER BY revenue DESC
              """),
          new Workload(
              "Q9",
              "product type profit",
              List.of(LINEITEM, ORDERS, PART, PARTSUPP, SUPPLIER, NATION),
              """
              SELECT n_name, EXTRACT(YEAR FROM o_orderdate) AS o_year,
                SUM(l_extendedprice * (1 - l_discount) - ps_supplycost * l_quantity) AS profit
              FROM lineitem
                JOIN part ON p_partkey = l_partkey
                JOIN supplier ON s_suppkey = l_suppkey
                JOIN partsupp ON ps_suppkey = l_suppkey AND ps_partkey = l_partkey
                JOIN orders ON o_orderkey = l_orderkey
                JOIN nation ON s_nationkey = n_nationkey
              WHERE p_name LIKE '%green%'
              GROUP BY n_name, EXTRACT(YEAR FROM o_orderdate)
              ORDER BY n_name, o_year DESC
              """),
          new Workload(
              "Q10",
              "returned items",
              List.of(LINEITEM, ORDERS, CUSTOMER, NATION),
              """
              SELECT c_custkey, c_name, SUM(l_extendedprice * (1 - l_discount)) AS revenue,
                c_acctbal, n_name, c_address, c_phone, c_comment
              FROM customer
                JOIN orders ON c_custkey = o_custkey
                JOIN lineitem ON l_orderkey = o_orderkey
                JOIN nation ON c_nationkey = n_nationkey
              WHERE l_returnflag = 'R'
                AND o_orderdate >= DATE '1993-10-01' AND o_orderdate < DATE '1994-01-01'
              GROUP BY c_custkey, c_name, c_acctbal, c_phone, n_name, c_address, c_comment
              ORDER BY revenue DESC, c_custkey
              LIMIT 20
              """),
          new Workload(
              "Q18",
              "large volume customers",
              List.of(LINEITEM, ORDERS, CUSTOMER),
              """
              SELECT c_name, c_custkey, o_orderkey, o_orderdate, o_totalprice,
                SUM(l_quantity) AS quantity
              FROM orders
                JOIN customer ON c_custkey = o_custkey
                JOIN lineitem ON o_orderkey = l_orderkey
              WHERE o_orderkey IN (
                SELECT l_orderkey FROM lineitem GROUP BY l_orderkey HAVING SUM(l_quantity) > 300)
              GROUP BY c_name, c_custkey, o_orderkey, o_orderdate, o_totalprice
              ORDER BY o_totalprice DESC, o_orderdate, o_orderkey
              LIMIT 100
              """));

  /** Returns the demo's workloads, and then TPC-H's. */
  public static List<Workload> all() {
    return List.of(DEMO, TPCH).stream().flatMap(List::stream).toList();
  }

  /** Finds a workload by its name, in any letter case. */
  public static Workload named(String name) {
    return Stream.concat(all().stream(), Stream.of(HASH_JOIN, WINDOW))
        .filter(workload -> workload.name.equalsIgnoreCase(name.strip()))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "there is no workload '%s'; choose from %s"
                        .formatted(name, all().stream().map(Workload::name).toList())));
  }

  /** Returns the query. One that makes its own rows makes a million at scale 1. */
  public String queryAt(double scale) {
    return query.replace("$millions", Long.toString(Math.round(1e6 * scale)));
  }

  /** Finds one of this workload's tables, as a task must that was sent only the two names. */
  public GeneratedTable table(String name) {
    return tables.stream().filter(table -> table.name().equals(name)).findFirst().orElseThrow();
  }
}
