package io.spillpack.spark.internal.usage;

import static io.spillpack.spark.internal.usage.Usage.Kind.SHUFFLE;
import static io.spillpack.spark.internal.usage.Usage.Kind.SPILL;
import static java.util.stream.Collectors.toList;

import io.spillpack.spark.internal.usage.Usage.Kind;
import io.spillpack.spark.internal.usage.Usage.Operator;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiFunction;
import scala.xml.Utility;

/** The content of the UI tab: the saving, a chart, and tables by stage. It needs no script. */
final class UsageHtml {
  private static final int CHARTED_STAGES = 10;
  private static final int LONGEST_NAME = 200;
  private static final String TABLE = "table table-bordered table-sm table-striped";
  private static final String STYLE =
      "<style>"
          + "#spillpack .figure-cell { text-align: right; white-space: nowrap; }"
          + "#spillpack-saving { font-size: 1.3em; margin: 0.5em 0; }"
          + "#spillpack-totals, #spillpack-dry-run, #spillpack-work, #spillpack-joins, #spillpack-sorts { width: auto; margin-right: 2em; }"
          + "#spillpack-summary { display: flex; flex-wrap: wrap; align-items: flex-start; }"
          + "#spillpack-chart { display: grid; grid-template-columns: auto 1fr auto;"
          + " gap: 4px 1em; align-items: center; max-width: 75em; margin-bottom: 1.5em; }"
          + "#spillpack-chart .bar { position: relative; height: 1.3em; }"
          + "#spillpack-chart .bar div { position: absolute; height: 100%; min-width: 1px; }"
          + "#spillpack .swatch { display: inline-block; width: 0.8em; height: 0.8em; }"
          + "#spillpack .stock { background: #a0dfff; }"
          + "#spillpack .stored { background: #1565a8; }"
          + "#spillpack .stage-name { overflow-wrap: anywhere; min-width: 12em; }"
          + "</style>";

  private final StringBuilder html = new StringBuilder(STYLE);

  private final Map<Integer, UiStore.Query> queries;

  private UsageHtml(Map<Integer, UiStore.Query> queries) {
    this.queries = queries;
  }

  static String render(
      Status status, Usage total, List<StageUsage> all, Map<Integer, UiStore.Query> queries) {
    List<StageUsage> stages =
        all.stream().filter(stage -> stage.usage.hasWritten()).collect(toList());
    UsageHtml page = new UsageHtml(queries);
    page.html.append("<div id='spillpack'>");
    page.html.append("<p id='spillpack-status'>").append(Utility.escape(status.toString()));
    page.html.append("</p>");
    page.totals(total);
    if (stages.isEmpty()) {
      page.html.append("<p>No recent stage has shuffled or spilled through Spillpack.</p>");
    } else {
      page.chart(stages);
      page.spillTable(stages, Operator.JOIN, "spillpack-joins", "Hash joins", "Batches");
      page.spillTable(stages, Operator.SORT, "spillpack-sorts", "Sorts", "Runs");
      page.stageTable(stages);
      page.dryRunTable(stages);
    }
    return page.html.append("</div>").toString();
  }

  private void totals(Usage total) {
    html.append("<p id='spillpack-saving'>").append(Figures.saving(total)).append("</p><p>");
    html.append("What a codec would have written is estimated from a sample.")
        .append(" Raw is before any compression.")
        .append(" Each partition of a stage counts once, by its first successful attempt.</p>")
        .append("<div id='spillpack-summary'>");
    boolean hasDryRun = total.dryRun(SHUFFLE).raw + total.dryRun(SPILL).raw > 0;
    if (!hasDryRun || total.real(SHUFFLE).raw + total.real(SPILL).raw + total.cache().raw > 0) {
      openTable("spillpack-totals", TABLE, "Data", "Your codec", "Spillpack", "Saved", "Raw");
      volumeRow("Shuffle", total.real(SHUFFLE));
      volumeRow("Spill", total.real(SPILL));
      if (total.cache().raw > 0) {
        volumeRow("Cache", total.cache());
      }
      closeTable();
    }
    if (hasDryRun) {
      openTable(
          "spillpack-dry-run",
          TABLE,
          "Dry run",
          "Your codec",
          "Spillpack",
          "Could save",
          "Plain zstd",
          "Zstd could save",
          "Raw");
      volumeRow("Shuffle", total.dryRun(SHUFFLE), total.dryRunUnderZstd(SHUFFLE));
      volumeRow("Spill", total.dryRun(SPILL), total.dryRunUnderZstd(SPILL));
      closeTable();
    }
    openTable("spillpack-work", TABLE, "Work", "Total");
    figureRow("Blocks by method", Figures.blocks(total));
    figureRow("Peak buffer memory of a task", Figures.bytes(total.get(Usage.PEAK_BUFFER_BYTES)));
    figureRow("Peak spills on disk of a task", Figures.bytes(total.get(Usage.PEAK_DISK_BYTES)));
    figureRow("Row encoder fall-backs", Long.toString(total.get(Usage.FALLBACKS)));
    closeTable();
    html.append("</div>");
  }

  private void volumeRow(String label, Volume volume, Volume... alternatives) {
    html.append("<tr><td>").append(label).append("</td>");
    volumeCells(volume);
    for (Volume alternative : alternatives) {
      savingCells(alternative);
    }
    bytesCell(volume.raw);
    html.append("</tr>");
  }

  private void figureRow(String label, String figure) {
    html.append("<tr><td>").append(label).append("</td><td class='figure-cell'>");
    html.append(Utility.escape(figure)).append("</td></tr>");
  }

  private void chart(List<StageUsage> stages) {
    List<StageUsage> largest =
        stages.stream()
            .sorted(Comparator.comparingLong(stage -> -stage.usage.rawBytes()))
            .limit(CHARTED_STAGES)
            .collect(toList());
    Map<String, Volume> bars = new LinkedHashMap<>();
    for (StageUsage stage : largest) {
      for (Kind kind : Kind.values()) {
        String label = "Stage " + stage.id + " " + kind.name().toLowerCase(Locale.ROOT);
        bars.put(label, stage.usage.real(kind));
        bars.put(label + ", dry run", stage.usage.dryRun(kind));
      }
    }
    long scale =
        bars.values().stream().mapToLong(bar -> Math.max(bar.stock, bar.stored)).max().orElse(1);
    html.append("<h4>Largest stages</h4><p><span class='swatch stock'></span> your codec &nbsp;")
        .append(" <span class='swatch stored'></span> Spillpack</p><div id='spillpack-chart'>");
    bars.forEach((label, volume) -> bar(label, volume, scale));
    html.append("</div>");
  }

  private void bar(String label, Volume volume, long scale) {
    if (volume.raw > 0) {
      html.append(
          String.format(
              Locale.ROOT,
              "<span>%s</span><div class='bar'><div class='stock' style='width: %.2f%%'></div>"
                  + "<div class='stored' style='width: %.2f%%'></div></div>"
                  + "<span class='figure-cell'>%s &rarr; %s</span>",
              label,
              100.0 * volume.stock / scale,
              100.0 * volume.stored / scale,
              Figures.bytes(volume.stock),
              Figures.bytes(volume.stored)));
    }
  }

  private void spillTable(
      List<StageUsage> stages, Operator operator, String id, String name, String parts) {
    List<StageUsage> spilled =
        stages.stream().filter(stage -> stage.usage.get(operator.spills) > 0).collect(toList());
    if (spilled.isEmpty()) {
      return;
    }
    html.append("<h4>").append(name).append(" that spilled</h4>");
    openTable(id, TABLE + " sortable", "Stage", "Query", "Times spilled", parts, "Raw", "On disk");
    for (StageUsage stage : spilled) {
      openRow(stage);
      for (String count : List.of(operator.spills, operator.parts)) {
        figureCell(stage.usage.get(count), Long.toString(stage.usage.get(count)));
      }
      bytesCell(stage.usage.get(operator.rawBytes));
      bytesCell(stage.usage.get(operator.storedBytes));
      html.append("</tr>");
    }
    closeTable();
  }

  private void stageTable(List<StageUsage> all) {
    List<StageUsage> stages = having(all, Usage::real);
    if (stages.isEmpty()) {
      return;
    }
    html.append("<h4>Stages that shuffled or spilled</h4>");
    openTable(
        "spillpack-stages",
        TABLE + " sortable",
        "Stage",
        "Query",
        "Shuffle, your codec",
        "Shuffle, Spillpack",
        "Shuffle saved",
        "Spill, your codec",
        "Spill, Spillpack",
        "Spill saved",
        "Peak buffers",
        "Peak spills on disk",
        "Blocks");
    stages.forEach(this::stageRow);
    closeTable();
  }

  private void stageRow(StageUsage stage) {
    openRow(stage);
    volumeCells(stage.usage.real(SHUFFLE));
    volumeCells(stage.usage.real(SPILL));
    bytesCell(stage.usage.get(Usage.PEAK_BUFFER_BYTES));
    bytesCell(stage.usage.get(Usage.PEAK_DISK_BYTES));
    html.append("<td>").append(Utility.escape(Figures.blocks(stage.usage))).append("</td></tr>");
  }

  private void dryRunTable(List<StageUsage> all) {
    List<StageUsage> stages = having(all, Usage::dryRun);
    if (stages.isEmpty()) {
      return;
    }
    html.append("<h4>Stages that were dry runs</h4>");
    openTable(
        "spillpack-dry-run-stages",
        TABLE + " sortable",
        "Stage",
        "Query",
        "Shuffle, your codec",
        "Shuffle, Spillpack",
        "Shuffle, could save",
        "Spill, your codec",
        "Spill, Spillpack",
        "Spill, could save",
        "Peak spills on disk");
    for (StageUsage stage : stages) {
      openRow(stage);
      volumeCells(stage.usage.dryRun(SHUFFLE));
      volumeCells(stage.usage.dryRun(SPILL));
      bytesCell(stage.usage.get(Usage.PEAK_DISK_BYTES));
      html.append("</tr>");
    }
    closeTable();
  }

  private static List<StageUsage> having(
      List<StageUsage> stages, BiFunction<Usage, Kind, Volume> part) {
    return stages.stream()
        .filter(
            stage -> part.apply(stage.usage, SHUFFLE).plus(part.apply(stage.usage, SPILL)).raw > 0)
        .collect(toList());
  }

  /** The links are relative, so that they survive a reverse proxy and the history server. */
  private void openRow(StageUsage stage) {
    html.append("<tr><td><a href='../stages/stage/?id=").append(stage.id);
    html.append("&amp;attempt=").append(stage.attempt).append("'>").append(stage.id);
    html.append("</a></td><td class='stage-name'>");
    UiStore.Query query = queries.get(stage.id);
    if (query != null) {
      html.append("<a href='../SQL/execution/?id=").append(query.id).append("'>Query ");
      html.append(query.id).append("</a>: ");
    }
    html.append(Utility.escape(shortened(query == null ? stage.name : query.description)));
    html.append("</td>");
  }

  private void volumeCells(Volume volume) {
    bytesCell(volume.stock);
    savingCells(volume);
  }

  private void savingCells(Volume volume) {
    bytesCell(volume.stored);
    figureCell(Figures.percentSaved(volume), Figures.percent(volume));
  }

  private void bytesCell(long bytes) {
    figureCell(bytes, Figures.bytes(bytes));
  }

  private void figureCell(long sortKey, String text) {
    html.append("<td class='figure-cell' sorttable_customkey='").append(sortKey).append("'>");
    html.append(text).append("</td>");
  }

  private void openTable(String id, String classes, String... headings) {
    html.append("<table id='").append(id).append("' class='").append(classes);
    html.append("'><thead><tr>");
    for (String heading : headings) {
      html.append("<th>").append(heading).append("</th>");
    }
    html.append("</tr></thead><tbody>");
  }

  private void closeTable() {
    html.append("</tbody></table>");
  }

  /** A description may be a whole SQL statement. */
  private static String shortened(String name) {
    return name.codePointCount(0, name.length()) <= LONGEST_NAME
        ? name
        : name.substring(0, name.offsetByCodePoints(0, LONGEST_NAME)) + "...";
  }
}
