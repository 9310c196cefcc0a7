package io.spillpack.harness.demo;

import io.spillpack.harness.trial.Codec;
import io.spillpack.harness.trial.Engine;
import io.spillpack.harness.trial.Outcome;
import io.spillpack.internal.Sizes;
import java.io.PrintStream;
import java.util.List;
import java.util.Locale;
import java.util.function.ToLongFunction;

/** Prints the demo's table of bytes: two lines a workload, and a column a codec. */
final class ResultTable {
  private static final List<Codec> COLUMNS = List.of(Codec.LZ4, Codec.ZSTD, Codec.SPILLPACK);
  private static final String LABELS = "%-21s%-8s";
  private static final String FIGURE = "%11s";
  private static final String RATIO = "%8s";

  private ResultTable() {}

  static void print(List<WorkloadResult> results, PrintStream out) {
    StringBuilder heading = new StringBuilder(LABELS.formatted("BYTES written", ""));
    for (Codec codec : COLUMNS) {
      heading.append(FIGURE.formatted(codec.label()));
    }
    heading.append(RATIO.formatted("/ lz4")).append(RATIO.formatted("/ zstd")).append("  answers");
    out.println(heading);

    String engine = "";
    for (WorkloadResult result : results) {
      if (!result.engine().equals(engine)) {
        engine = result.engine();
        out.println(engine + " " + "-".repeat(heading.length() - engine.length() - 1));
      }
      print(result, out);
    }
    out.println();
    out.println("'/ lz4' and '/ zstd' are Spillpack's bytes over theirs: lower is better.");
    if (results.stream().anyMatch(row -> row.engine().startsWith(Engine.FLINK.label()))) {
      out.println("Stock Flink has zstd only for its shuffle; its spills stay lz4.");
    }
    if (!results.stream().allMatch(WorkloadResult::alwaysSpilled)) {
      out.println("Some runs did not spill: try a larger --scale.");
    }
  }

  private static void print(WorkloadResult result, PrintStream out) {
    out.println(
        LABELS.formatted(result.workload().name(), "shuffle")
            + figures(result, Outcome::shuffleBytes)
            + (result.mismatches().isEmpty() ? "  match" : "  DIFFER"));
    out.println(
        LABELS.formatted("  " + result.workload().description(), "spill")
            + figures(result, Outcome::spillBytes));
  }

  private static String figures(WorkloadResult result, ToLongFunction<Outcome> bytes) {
    StringBuilder line = new StringBuilder();
    for (Codec codec : COLUMNS) {
      line.append(FIGURE.formatted(Sizes.format(bytes.applyAsLong(result.under(codec)))));
    }
    long ours = bytes.applyAsLong(result.under(Codec.SPILLPACK));
    for (Codec stock : List.of(Codec.LZ4, Codec.ZSTD)) {
      long theirs = bytes.applyAsLong(result.under(stock));
      line.append(
          RATIO.formatted(
              theirs == 0 ? "-" : String.format(Locale.ROOT, "%.2f", (double) ours / theirs)));
    }
    return line.toString();
  }
}
