package io.spillpack.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * What one part found, in Markdown. It is printed and kept in {@code bench/target/results}, or
 * under {@code bench/run --docs} in {@code bench/results}, which docs/benchmarks.md refers to.
 */
final class Report {
  private static final Path RESULTS =
      Path.of(Boolean.getBoolean("benchmarks.docs") ? "bench/results" : "bench/target/results");
  private static final String IMAGES = "images";

  private final String part;
  private final String title;
  private final StringBuilder text = new StringBuilder();
  private int images;

  Report(String part, String title) {
    this.part = part;
    this.title = title;
  }

  /** Formats a number with a point and this many decimals, whatever the locale. */
  static String number(double value, int decimals) {
    return String.format(Locale.ROOT, "%,." + decimals + "f", value);
  }

  void paragraph(String paragraph) {
    text.append('\n').append(paragraph.strip()).append('\n');
  }

  /** Starts a table whose first {@code labels} columns hold text, and the rest numbers. */
  void table(int labels, List<String> headings) {
    text.append('\n');
    row(headings);
    text.append("| --- ".repeat(labels))
        .append("| ---: ".repeat(headings.size() - labels))
        .append("|\n");
  }

  void row(List<String> cells) {
    text.append("| ").append(String.join(" | ", cells)).append(" |\n");
  }

  /** Shows a PNG here, and returns the path to which the caller must write it. */
  Path image(String description) throws IOException {
    Path image = Path.of(IMAGES, part + (images == 0 ? "" : "-" + images) + ".png");
    images++;
    paragraph("![" + description + "](" + image + ")");
    Files.createDirectories(RESULTS.resolve(IMAGES));
    return RESULTS.resolve(image);
  }

  void write() throws IOException {
    paragraph("Measured by `bench/run " + part + "` on " + machine() + ".");
    System.out.println(text);
    Files.createDirectories(RESULTS);
    Files.writeString(RESULTS.resolve(part + ".md"), "# " + title + "\n" + text);
  }

  private static String machine() throws IOException {
    String processor = System.getProperty("os.arch");
    Path cpuInfo = Path.of("/proc/cpuinfo");
    if (Files.isReadable(cpuInfo)) {
      try (Stream<String> lines = Files.lines(cpuInfo)) {
        processor =
            lines
                .filter(line -> line.startsWith("model name"))
                .map(line -> line.substring(line.indexOf(':') + 1).strip())
                .findFirst()
                .orElse(processor);
      }
    }
    int cores = Runtime.getRuntime().availableProcessors();
    return cores + " cores of " + processor + ", JDK " + System.getProperty("java.version");
  }
}
