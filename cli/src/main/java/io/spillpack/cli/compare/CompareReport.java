package io.spillpack.cli.compare;

import static java.util.stream.Collectors.joining;

import com.google.gson.GsonBuilder;
import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import io.spillpack.cli.text.Figures;
import io.spillpack.cli.text.TextTable;
import io.spillpack.frame.Compression;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** What {@code compare} prints. */
final class CompareReport {
  private static final String NAME = "%-11s";
  private static final String FIGURE = " %12s %6s %6s";

  private final Sample sample;
  private final List<Score> scores;
  private final Score lz4;
  private final Score zstd;
  private final boolean timed;

  /** Takes scores that start with stock lz4's and stock zstd's. */
  CompareReport(Sample sample, List<Score> scores, boolean timed) {
    this.sample = sample;
    this.scores = scores;
    this.lz4 = scores.get(0);
    this.zstd = scores.get(1);
    this.timed = timed;
  }

  String text() {
    StringBuilder text = new StringBuilder(describeSample()).append("\n\n");
    text.append(String.format(NAME + "%7s", "codec", "ratio"));
    for (String figure : timed ? List.of("bytes", "write MB/s", "read MB/s") : List.of("bytes")) {
      text.append(String.format(FIGURE, figure, "/lz4", "/zstd"));
    }
    for (Score score : scores) {
      text.append('\n')
          .append(String.format(NAME + "%7s", score.codec, Figures.decimal(ratio(score))))
          .append(cells(score, Score::storedBytes));
      if (timed) {
        text.append(cells(score, Score::writeSpeed)).append(cells(score, Score::readSpeed));
      }
    }
    text.append("\n\n").append(partsText());
    text.append(
        "\n/lz4 and /zstd divide by stock lz4 and stock zstd, as the engine sets them up.\n");
    if (sample.pieces().stream().anyMatch(piece -> piece.container != Container.STREAM)) {
      text.append(
          "In both stock rows, Flink's spills are under its LZ4, or raw if they were raw.\n");
    }
    if (timed) {
      text.append("Speeds are uncompressed MB for a second of one core.\n");
    }
    return text.toString();
  }

  String json() {
    JsonObject report = new JsonObject();
    report.addProperty("rawBytes", sample.rawBytes());
    report.addProperty("streams", sample.pieces().size());
    report.addProperty("files", sample.files());
    report.addProperty("skippedFiles", sample.skippedFiles);
    report.addProperty("damagedFiles", sample.damagedFiles);
    report.addProperty("unreadablePaths", sample.unreadable.size());
    report.addProperty("limited", sample.limited);
    report.addProperty("totalRawBytes", Math.round(measuredRawBytes()));
    JsonArray codecs = new JsonArray();
    for (Score score : scores) {
      JsonObject codec = new JsonObject();
      codec.addProperty("codec", score.codec);
      codec.addProperty("ratio", Figures.rounded(ratio(score)));
      codec.addProperty("storedBytes", Math.round(sample.rawBytes() / ratio(score)));
      codec.addProperty("totalStoredBytes", Math.round(score.storedBytes()));
      if (timed) {
        codec.addProperty("writeMBPerSecond", Figures.rounded(score.writeSpeed()));
        codec.addProperty("readMBPerSecond", Figures.rounded(score.readSpeed()));
      }
      codec.add("overStockLz4", relative(score, lz4));
      codec.add("overStockZstd", relative(score, zstd));
      codecs.add(codec);
    }
    report.add("codecs", codecs);
    report.add("shuffles", partsJson());
    return new GsonBuilder().setPrettyPrinting().create().toJson(report) + "\n";
  }

  private String describeSample() {
    String formats =
        sample.filesByFormat.entrySet().stream()
            .map(entry -> Figures.whole(entry.getValue()) + " " + entry.getKey().label())
            .collect(joining(", "));
    return String.format(
            "%s in %s from %s (%s).",
            Figures.count(sample.rawBytes(), "byte"),
            Figures.count(sample.pieces().size(), "stream"),
            Figures.count(sample.files(), "file"),
            formats)
        + describeLeftOut(sample)
        + (sample.limited
            ? "\nThat is a part of the data, and the bytes below are estimates for all of it;"
                + " --limit takes more."
            : "");
  }

  static String describeLeftOut(Sample sample) {
    return leftOut(sample.skippedFiles, "other file")
        + leftOut(sample.damagedFiles, "damaged file")
        + leftOut(sample.unreadable.size(), "unreadable path");
  }

  private String partsText() {
    String name = Compression.auto().codec();
    Score auto = scores.stream().filter(score -> score.codec.equals(name)).findAny().orElseThrow();
    TextTable table = new TextTable(1, "data", "raw", lz4.codec, zstd.codec, name, "/lz4", "/zstd");
    sample.rawBytesByPart.forEach(
        (part, rawBytes) -> {
          String raw = Figures.whole(Math.round(rawBytes));
          if (isMeasured(part)) {
            table.add(
                part.toString(),
                raw,
                Figures.whole(Math.round(lz4.storedBytes(part))),
                Figures.whole(Math.round(zstd.storedBytes(part))),
                Figures.whole(Math.round(auto.storedBytes(part))),
                Figures.decimal(auto.storedBytes(part) / lz4.storedBytes(part)),
                Figures.decimal(auto.storedBytes(part) / zstd.storedBytes(part)));
          } else {
            table.add(part.toString(), raw, "-", "-", "-", "-", "-");
          }
        });
    return table.toString();
  }

  private JsonArray partsJson() {
    JsonArray parts = new JsonArray();
    sample.rawBytesByPart.forEach(
        (part, rawBytes) -> {
          JsonObject storedBytes = new JsonObject();
          if (isMeasured(part)) {
            scores.forEach(
                score -> storedBytes.addProperty(score.codec, Math.round(score.storedBytes(part))));
          }
          JsonObject line = new JsonObject();
          line.addProperty("name", part.toString());
          line.addProperty("rawBytes", Math.round(rawBytes));
          line.add("storedBytes", storedBytes);
          parts.add(line);
        });
    return parts;
  }

  /** There may be more parts than the limit has room for. */
  private boolean isMeasured(Part part) {
    return lz4.storedBytesByPart.containsKey(part);
  }

  private double measuredRawBytes() {
    return sample.rawBytesByPart.entrySet().stream()
        .filter(part -> isMeasured(part.getKey()))
        .mapToDouble(Map.Entry::getValue)
        .sum();
  }

  private static String leftOut(int count, String kind) {
    return count == 0 ? "" : " Left out " + Figures.count(count, kind) + ".";
  }

  private double ratio(Score score) {
    return measuredRawBytes() / score.storedBytes();
  }

  private String cells(Score score, ToDoubleFunction<Score> figure) {
    double value = figure.applyAsDouble(score);
    return String.format(
        FIGURE,
        Figures.whole(Math.round(value)),
        Figures.decimal(value / figure.applyAsDouble(lz4)),
        Figures.decimal(value / figure.applyAsDouble(zstd)));
  }

  private JsonObject relative(Score score, Score stock) {
    JsonObject ratios = new JsonObject();
    ratios.addProperty("storedBytes", Figures.rounded(score.storedBytes() / stock.storedBytes()));
    if (timed) {
      ratios.addProperty("writeSpeed", Figures.rounded(score.writeSpeed() / stock.writeSpeed()));
      ratios.addProperty("readSpeed", Figures.rounded(score.readSpeed() / stock.readSpeed()));
    }
    return ratios;
  }
}
