package io.spillpack.harness.workload;

import static java.util.stream.Collectors.joining;

import io.trino.tpch.CustomerGenerator;
import io.trino.tpch.Distributions;
import io.trino.tpch.LineItemGenerator;
import io.trino.tpch.NationGenerator;
import io.trino.tpch.OrderGenerator;
import io.trino.tpch.PartGenerator;
import io.trino.tpch.PartSupplierGenerator;
import io.trino.tpch.RegionGenerator;
import io.trino.tpch.SupplierGenerator;
import io.trino.tpch.TextPool;
import io.trino.tpch.TpchColumn;
import io.trino.tpch.TpchEntity;
import io.trino.tpch.TpchTable;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.List;
import java.util.stream.StreamSupport;

/** The tables of TPC-H, with its prices as decimals. */
final class TpchTables {
  private static final double SCALE_FACTOR_AT_SCALE_1 = 0.025;

  static final GeneratedTable LINEITEM = table(TpchTable.LINE_ITEM, LineItemGenerator::new);
  static final GeneratedTable ORDERS = table(TpchTable.ORDERS, OrderGenerator::new);
  static final GeneratedTable CUSTOMER = table(TpchTable.CUSTOMER, CustomerGenerator::new);
  static final GeneratedTable SUPPLIER = table(TpchTable.SUPPLIER, SupplierGenerator::new);
  static final GeneratedTable PART = table(TpchTable.PART, PartGenerator::new);
  static final GeneratedTable PARTSUPP =
      table(
          TpchTable.PART_SUPPLIER,
          (factor, part, parts, distributions, text) ->
              new PartSupplierGenerator(factor, part, parts, text));
  static final GeneratedTable NATION =
      table(
          TpchTable.NATION,
          (factor, part, parts, distributions, text) ->
              part == 1 ? new NationGenerator(distributions, text) : List.of());
  static final GeneratedTable REGION =
      table(
          TpchTable.REGION,
          (factor, part, parts, distributions, text) ->
              part == 1 ? new RegionGenerator(distributions, text) : List.of());

  private TpchTables() {}

  /** The constructor of one of the library's generators, which count parts from 1. */
  private interface Entities<E> {
    Iterable<E> of(double factor, int part, int parts, Distributions distributions, TextPool text);
  }

  private static <E extends TpchEntity> GeneratedTable table(
      TpchTable<E> table, Entities<E> entities) {
    List<TpchColumn<E>> columns = table.getColumns();
    return new GeneratedTable(
        table.getTableName(),
        columns.stream()
            .map(column -> column.getColumnName() + " " + type(column))
            .collect(joining(", ")),
        (scale, part) -> {
          Iterable<E> generated =
              entities.of(
                  scale * SCALE_FACTOR_AT_SCALE_1,
                  part + 1,
                  GeneratedTable.PARTS,
                  Distributions.getDefaultDistributions(),
                  Comments.POOL);
          return StreamSupport.stream(generated.spliterator(), false)
              .map(entity -> row(columns, entity))
              .iterator();
        });
  }

  private static String type(TpchColumn<?> column) {
    return switch (column.getType().getBase()) {
      case IDENTIFIER -> "BIGINT";
      case INTEGER -> "INT";
      case DATE -> "DATE";
      case DOUBLE -> "DECIMAL(12,2)";
      case VARCHAR -> "STRING";
    };
  }

  private static <E extends TpchEntity> Object[] row(List<TpchColumn<E>> columns, E entity) {
    Object[] row = new Object[columns.size()];
    for (int index = 0; index < row.length; index++) {
      TpchColumn<E> column = columns.get(index);
      row[index] =
          switch (column.getType().getBase()) {
            case IDENTIFIER -> column.getIdentifier(entity);
            case INTEGER -> column.getInteger(entity);
            case DATE -> LocalDate.ofEpochDay(column.getDate(entity));
            case DOUBLE -> BigDecimal.valueOf(Math.round(100 * column.getDouble(entity)), 2);
            case VARCHAR -> column.getString(entity);
          };
    }
    return row;
  }

  /**
   * The text that comments are cut from. The standard 300 MB take seconds to generate, and 8 MB are
   * still far more than any of the codecs can look back on.
   */
  private static final class Comments {
    static final TextPool POOL = new TextPool(8 << 20, Distributions.getDefaultDistributions());
  }
}
