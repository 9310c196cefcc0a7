package io.spillpack.harness.workload;

import java.util.Iterator;

/**
 * A generated table. Its rows depend on the scale alone, so every run reads the same data.
 *
 * @param columns names and types as in Spark's DDL: {@code id BIGINT, name STRING}
 */
public record GeneratedTable(String name, String columns, Generator generator) {
  /** A table is generated in this many parts, which engines may read in parallel. */
  public static final int PARTS = 2;

  /** Makes rows of Long, Integer, String, byte[], BigDecimal and LocalDate values. */
  @FunctionalInterface
  public interface Generator {
    /** Returns the rows of one part, counted from 0. */
    Iterator<Object[]> rows(double scale, int part);
  }
}
