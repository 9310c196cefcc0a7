package io.spillpack.examples.demo;

import io.spillpack.examples.trial.Codec;
import io.spillpack.examples.trial.Engine;
import io.spillpack.examples.trial.Measurement;
import java.io.PrintStream;
import java.util.List;
import java.util.Locale;
import java.util.function.DoubleFunction;
import java.util.function.ToDoubleFunction;

/** Prints the demo's table: three lines a workload, and a column a codec. */
final class ResultTable {
  private static final String LABELS = "%-21s%-8s";
  private static final String FIGURE = "%11s";
  private static final String RATIO = "%8s";

  private ResultTable() {}

  static void print(List<Comparison> comparisons, PrintStream out) {
    StringBuilder heading = new StringBuilder(LABELS.formatted("", ""));
    for (Codec codec : Codec.values()) {
      heading.append(FIGURE.formatted(codec.label()));
    }
    heading.append(RATIO.formatted("/ lz4")).append(RATIO.formatted("/ zstd")).append("  answers");
    out.println(heading);

    String engine = "";
    for (Comparison comparison : comparisons) {
      if (!comparison.engine().equals(engine)) {
        engine = comparison.engine();
        out.println(engine + " " + "-".repeat(heading.length() - engine.length() - 1));
      }
      print(comparison, out);
    }
    out.println("'/ lz4' and '/ zstd' are Spillpack's figure over theirs: lower is better.");
    if (comparisons.stream().anyMatch(row -> row.engine().startsWith(Engine.FLINK.label()))) {
      out.println("Stock Flink has zstd only for its shuffle; its spills stay lz4.");
    }
    out.println("Times are of single runs from the page cache, so they are rough, and fewer bytes");
    out.println("save little. benchmarks/run gives medians, also over a slow network.");
    if (!comparisons.stream().allMatch(Comparison::alwaysSpilled)) {
      out.println("Some runs did not spill: try a larger --scale.");
    }
  }

  private static void print(Comparison comparison, PrintStream out) {
    out.println(
        LABELS.formatted(comparison.workload().name(), "shuffle")
            + figures(comparison, run -> run.outcome().shuffleBytes(), ResultTable::size)
            + (comparison.mismatches().isEmpty() ? "  match" : "  DIFFER"));
    out.println(
        LABELS.formatted(comparison.workload().description(), "spill")
            + figures(comparison, run -> run.outcome().spillBytes(), ResultTable::size));
    out.println(
        LABELS.formatted("", "time")
            + figures(comparison, Measurement::seconds, seconds -> format("%.1f s ", seconds)));
    out.println();
  }

  private static String figures(
      Comparison comparison, ToDoubleFunction<Measurement> figure, DoubleFunction<String> style) {
    StringBuilder line = new StringBuilder();
    for (Codec codec : Codec.values()) {
      line.append(FIGURE.formatted(style.apply(figure.applyAsDouble(comparison.under(codec)))));
    }
    double ours = figure.applyAsDouble(comparison.under(Codec.SPILLPACK));
    for (Codec stock : List.of(Codec.LZ4, Codec.ZSTD)) {
      double theirs = figure.applyAsDouble(comparison.under(stock));
      line.append(RATIO.formatted(theirs == 0 ? "-" : format("%.2f", ours / theirs)));
    }
    return line.toString();
  }

  private static String size(double bytes) {
    return bytes < 1e9 ? format("%.1f MB", bytes / 1e6) : format("%.2f GB", bytes / 1e9);
  }

  private static String format(String pattern, double value) {
    return String.format(Locale.ROOT, pattern, value);
  }
}
