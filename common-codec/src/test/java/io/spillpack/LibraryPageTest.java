package io.spillpack;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillpack.testing.ChildJvm;
import io.spillpack.testing.Resources;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Holds docs/library.md to the code. */
class LibraryPageTest {
  private static final String PACKAGE_CELL = "(?m)^\\| `(io\\.spillpack[a-z.]*)`";

  @Test
  void theExamplesPrintWhatThePageSays(@TempDir Path directory) throws Exception {
    StringBuilder program = new StringBuilder();
    Stream.concat(
            Stream.of("java.io", "java.nio", "java.nio.file", "java.util"),
            onThePage(PACKAGE_CELL).stream())
        .forEach(name -> program.append("import ").append(name).append(".*;\n"));
    program.append("import static java.nio.charset.StandardCharsets.UTF_8;\n");
    program.append(
        "class Examples { public static void main(String[] unused) throws Exception {\n");
    List<String> examples = onThePage("(?s)```java\n(.*?)```");
    examples.forEach(example -> program.append("{\n").append(example).append("}\n"));
    Files.writeString(directory.resolve("Examples.java"), program.append("}}"));

    assertThat(examples).isNotEmpty();
    assertThat(ChildJvm.run(directory, "Examples.java"))
        .isEqualToNormalizingNewlines(String.join("", onThePage("(?s)```text\n(.*?)```")));
  }

  @Test
  void everyPackageIsPromisedOrInternal() throws IOException {
    Path sources = Path.of("src", "main", "java");
    assertThat(
            Resources.filesIn(sources).stream()
                .map(file -> sources.relativize(file.getParent()).toString())
                .map(name -> name.replaceAll("[/\\\\]", "."))
                .filter(name -> !name.contains(".internal")))
        .hasSameElementsAs(onThePage(PACKAGE_CELL));
  }

  private static List<String> onThePage(String pattern) throws IOException {
    String page = Files.readString(Path.of("..", "docs", "library.md")).replace("\r", "");
    return Pattern.compile(pattern).matcher(page).results().map(match -> match.group(1)).toList();
  }
}
