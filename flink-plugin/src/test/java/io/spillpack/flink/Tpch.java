package io.spillpack.flink;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.trino.tpch.TpchColumn;
import io.trino.tpch.TpchEntity;
import io.trino.tpch.TpchTable;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.runtime.typeutils.ExternalTypeInfo;
import org.apache.flink.table.types.DataType;
import org.apache.flink.types.Row;
import org.apache.flink.util.Collector;

/** The TPC-H tables, generated inside the job, and the queries that come with the generator. */
final class Tpch {
  private Tpch() {}

  static void createTables(
      StreamExecutionEnvironment environment, StreamTableEnvironment tables, double scale) {
    for (TpchTable<?> table : TpchTable.getTables()) {
      String name = table.getTableName();
      TypeInformation<Row> type =
          ExternalTypeInfo.of(
              DataTypes.ROW(
                  table.getColumns().stream()
                      .map(column -> DataTypes.FIELD(column.getColumnName(), typeOf(column)))
                      .toList()));
      tables.createTemporaryView(
          name,
          environment
              .fromSequence(1, 1)
              .setParallelism(1)
              .flatMap(
                  (Long unused, Collector<Row> rows) ->
                      generate(TpchTable.getTable(name), scale, rows),
                  type)
              .setParallelism(1));
    }
  }

  /** Returns one of the 22 queries, put from Presto's dialect into Flink's. */
  static Table query(StreamTableEnvironment tables, int number) {
    String[] statements =
        text(number)
            .replaceAll("--.*", "")
            .replaceAll("(?i)decimal '([\\d.]+)'", "$1")
            .replaceAll("date\\(('[\\d-]+')\\)", "DATE $1")
            .replaceAll("\\bvalue\\b", "`value`")
            .replace("CREATE OR REPLACE", "CREATE TEMPORARY")
            .strip()
            .split(";", 0);
    for (String view : List.of(statements).subList(0, statements.length - 1)) {
      tables.executeSql(view);
    }
    return tables.sqlQuery(statements[statements.length - 1]);
  }

  private static String text(int number) {
    try (InputStream text = TpchTable.class.getResourceAsStream("queries/q" + number + ".sql")) {
      return new String(text.readAllBytes(), UTF_8);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  private static <E extends TpchEntity> void generate(
      TpchTable<E> table, double scale, Collector<Row> rows) {
    for (E entity : table.createGenerator(scale, 1, 1)) {
      rows.collect(
          Row.of(table.getColumns().stream().map(column -> value(column, entity)).toArray()));
    }
  }

  /** Money is decimal, so that a sum does not depend on the order of its rows. */
  private static DataType typeOf(TpchColumn<?> column) {
    return switch (column.getType().getBase()) {
      case IDENTIFIER -> DataTypes.BIGINT();
      case INTEGER -> DataTypes.INT();
      case DATE -> DataTypes.DATE();
      case DOUBLE -> DataTypes.DECIMAL(15, 2);
      case VARCHAR -> DataTypes.STRING();
    };
  }

  private static <E extends TpchEntity> Object value(TpchColumn<E> column, E entity) {
    return switch (column.getType().getBase()) {
      case IDENTIFIER -> column.getIdentifier(entity);
      case INTEGER -> column.getInteger(entity);
      case DATE -> LocalDate.ofEpochDay(column.getDate(entity));
      case DOUBLE -> BigDecimal.valueOf(Math.round(column.getDouble(entity) * 100), 2);
      case VARCHAR -> column.getString(entity);
    };
  }
}
