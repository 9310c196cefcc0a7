package io.spillpack.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reports what a benchmark in another module has written: {@code PART TITLE MARKDOWN_FILE}. */
public final class MarkdownReport {
  private MarkdownReport() {}

  public static void main(String[] arguments) throws IOException {
    Report report = new Report(arguments[0], arguments[1]);
    report.paragraph(Files.readString(Path.of(arguments[2])));
    report.write();
  }
}
