package io.spillpack.benchmarks;

import static io.spillpack.benchmarks.Report.number;

import io.spillpack.benchmarks.SparkRace.Runs;
import io.spillpack.cli.report.TimeGain;
import io.spillpack.harness.trial.QueryTrial.Result;
import io.spillpack.harness.trial.QueryTrial.TaskTime;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** A table of whole queries: stock's figures, Spillpack's over them, and those of its rivals. */
final class QueryTable {
  static final ToDoubleFunction<Result> MEGABYTES =
      result -> (result.shuffleBytes() + result.spillBytes()) / 1e6;

  private static final int SPILLPACK = 1;

  private final Report report;
  private final List<String> rivals;
  private final List<Runs> all = new ArrayList<>();

  /** The rivals are the contenders after Spillpack, which is the first. */
  QueryTable(Report report, List<String> rivals) {
    this.report = report;
    this.rivals = rivals;
    report.paragraph(
        "Bytes are shuffle and spill. The two gains are shares of stock's task time: the one that"
            + " `spillpack report` estimates from stock's metrics, and the one that was measured.");
    List<String> headings = new ArrayList<>(List.of("query", "stock time s", "task CPU s", "MB"));
    headings.addAll(List.of("Spillpack time", "task CPU", "bytes"));
    for (String rival : rivals) {
      headings.add(rival + " time");
      if (hasTaskCpu(rival)) {
        headings.add("task CPU");
      }
      headings.add("bytes");
    }
    headings.addAll(List.of("estimated gain", "real gain"));
    report.table(1, headings);
  }

  void add(String query, Runs runs) {
    all.add(runs);
    addRow(query, List.of(runs));
  }

  /** Adds the sums, and returns the runs of every query. */
  List<Runs> end() {
    addRow("**all**", all);
    return all;
  }

  static double overStock(List<Runs> runs, int engine, ToDoubleFunction<Result> figure) {
    return Runs.total(runs, engine, figure) / Runs.total(runs, 0, figure);
  }

  private void addRow(String name, List<Runs> runs) {
    List<String> cells = new ArrayList<>(List.of(name));
    cells.add(number(Runs.total(runs, 0, Result::seconds), 2));
    cells.add(number(Runs.total(runs, 0, Result::taskCpuSeconds), 2));
    cells.add(number(Runs.total(runs, 0, MEGABYTES), 1));
    for (int engine = SPILLPACK; engine <= SPILLPACK + rivals.size(); engine++) {
      cells.add(number(overStock(runs, engine, Result::seconds), 2));
      if (engine == SPILLPACK || hasTaskCpu(rivals.get(engine - SPILLPACK - 1))) {
        cells.add(number(overStock(runs, engine, Result::taskCpuSeconds), 2));
      }
      cells.add(number(overStock(runs, engine, MEGABYTES), 2));
    }
    ToDoubleFunction<Result> taskTime = result -> result.taskTime().all();
    double estimated = Runs.total(runs, 0, QueryTable::gain) / Runs.total(runs, 0, taskTime);
    cells.add(Math.round(100 * estimated) + "%");
    cells.add(Math.round(100 * (1 - overStock(runs, SPILLPACK, taskTime))) + "%");
    report.row(cells);
  }

  /** Comet works on native threads, which a task's CPU time leaves out. */
  private static boolean hasTaskCpu(String rival) {
    return !rival.equals(SparkRace.COMET);
  }

  private static double gain(Result stock) {
    TaskTime time = stock.taskTime();
    return TimeGain.of(
        time.all(),
        time.shuffleWrites(),
        time.fetchWaits(),
        time.sorts(),
        TimeGain.USUAL_SHARE_OF_BYTES);
  }
}
