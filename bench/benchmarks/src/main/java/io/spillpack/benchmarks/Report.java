package io.spillpack.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * What one part found, in Markdown. It is printed and kept in {@code bench/target/results}. Under
 * {@code bench/run --docs} it also replaces what stands in docs/benchmarks.md between the lines
 * {@code <!-- PART -->} and {@code <!-- /PART -->}, or starts a section there.
 */
final class Report {
  private static final Path RESULTS = Path.of("bench", "target", "results");
  private static final Path PAGE = Path.of("docs", "benchmarks.md");
  private static final String IMAGES = "images";

  private final String part;
  private final String title;
  private final StringBuilder text = new StringBuilder();
  private final List<Path> images = new ArrayList<>();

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
    Path image = Path.of(IMAGES, part + (images.isEmpty() ? "" : "-" + images.size()) + ".png");
    images.add(image);
    paragraph("![" + description + "](" + image + ")");
    Files.createDirectories(RESULTS.resolve(IMAGES));
    return RESULTS.resolve(image);
  }

  void write() throws IOException {
    paragraph("Measured by `bench/run " + part + "` on " + machine() + ".");
    System.out.println(text);
    Files.createDirectories(RESULTS);
    Files.writeString(RESULTS.resolve(part + ".md"), "## " + title + "\n" + text);
    if (Boolean.getBoolean("benchmarks.docs")) {
      updatePage();
    }
  }

  private void updatePage() throws IOException {
    String opening = "<!-- " + part + " -->\n";
    String closing = "<!-- /" + part + " -->\n";
    String page = Files.readString(PAGE);
    if (!page.contains(opening)) {
      page += "\n## " + title + "\n\n" + opening + closing;
    }
    String before = page.substring(0, page.indexOf(opening) + opening.length());
    Files.writeString(PAGE, before + text + "\n" + page.substring(page.indexOf(closing)));
    for (Path image : images) {
      Files.createDirectories(PAGE.resolveSibling(IMAGES));
      Files.copy(
          RESULTS.resolve(image), PAGE.resolveSibling(image), StandardCopyOption.REPLACE_EXISTING);
    }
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
