package io.spillpack;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ArchitectureTest {
  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .importPackages("io.spillpack");

  /** From the bottom up. */
  private static final List<String> LAYERS =
      List.of(
          "io.spillpack.internal.count",
          "io.spillpack.internal.pool",
          "io.spillpack",
          "io.spillpack.internal",
          "io.spillpack.codec..",
          "io.spillpack.frame..",
          "io.spillpack.stream..",
          "io.spillpack.file..",
          "io.spillpack.internal.settings");

  @Test
  void everyClassIsInALayer() {
    noClasses().should().resideOutsideOfPackages(LAYERS.toArray(String[]::new)).check(CLASSES);
  }

  @Test
  void layersUseOnlyThoseBelow() {
    for (int layer = 0; layer < LAYERS.size() - 1; layer++) {
      noClasses()
          .that()
          .resideInAPackage(LAYERS.get(layer))
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(LAYERS.subList(layer + 1, LAYERS.size()).toArray(String[]::new))
          .check(CLASSES);
    }
  }

  /** Each package is a slice, so this also sees a cycle between two packages of one layer. */
  @Test
  void noPackagesDependOnEachOther() {
    slices().matching("io.(**)").should().beFreeOfCycles().check(CLASSES);
  }

  @Test
  void theMapOfTheColumnPackageNamesEveryClassInIt() throws IOException {
    String name = "io.spillpack.codec.internal.rows.column";
    Path map = Path.of("src/main/java", name.replace('.', '/'), "package-info.java");
    List<String> words = List.of(Files.readString(map).split("\\W+"));
    assertThat(CLASSES.getPackage(name).getClasses())
        // This leaves out nested classes, arrays and the map itself.
        .filteredOn(type -> type.getName().matches("[\\w.]+"))
        .extracting(JavaClass::getSimpleName)
        .isNotEmpty()
        .isSubsetOf(words);
  }

  @Test
  void nothingKnowsAnEngineOrAnyOtherLibrary() {
    noClasses()
        .should()
        .dependOnClassesThat()
        .resideOutsideOfPackages(
            "java..",
            "javax.crypto..",
            "io.spillpack..",
            "org.jspecify..",
            "org.slf4j",
            "net.jpountz..",
            "com.github.luben..",
            "org.xerial.snappy")
        .check(CLASSES);
  }

  /** The first table of the settings page has the shared keys, and the next two the engines'. */
  @Test
  void noSourceNamesAnEnginesKey() throws IOException {
    String page = Files.readString(Path.of("..", "docs", "settings.md"));
    List<String> keys =
        Pattern.compile("(?m)^\\| `(.+?)`")
            .matcher(page.substring(page.indexOf("## Spark"), page.indexOf("## Values")))
            .results()
            .map(row -> '"' + row.group(1) + '"')
            .toList();
    assertThat(keys).contains("\"hash-join\"", "\"shuffle.delegate\"");
    try (Stream<Path> files = Files.walk(Path.of("src/main/java"))) {
      for (Path source : files.filter(Files::isRegularFile).toList()) {
        assertThat(Files.readString(source))
            .as(source.toString())
            .doesNotContain(keys)
            .doesNotContain("\"spark.");
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"net.jpountz", "com.github.luben", "org.xerial"})
  void oneClassTouchesEachLibrary(String library) {
    Stream<String> users =
        CLASSES.stream()
            .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
            .filter(use -> use.getTargetClass().getName().startsWith(library))
            .map(use -> use.getOriginClass().getName().replaceAll("\\$.*", ""));
    assertThat(users.distinct()).hasSize(1);
  }

  @Test
  void thePromisedApiShowsNothingInternal() {
    List<JavaMember> promised =
        CLASSES.stream()
            .filter(type -> !isInternal(type) && type.getModifiers().contains(JavaModifier.PUBLIC))
            .flatMap(type -> type.getMembers().stream())
            .filter(member -> member.getModifiers().contains(JavaModifier.PUBLIC))
            .toList();
    assertThat(promised)
        .isNotEmpty()
        .noneMatch(
            member ->
                member.getAllInvolvedRawTypes().stream().anyMatch(ArchitectureTest::isInternal));
  }

  @Test
  void everyPackageIsCheckedForNulls() {
    assertThat(CLASSES.stream().map(JavaClass::getPackage).distinct())
        .allMatch(javaPackage -> javaPackage.isAnnotatedWith(NullMarked.class));
  }

  private static boolean isInternal(JavaClass type) {
    return type.getPackageName().contains(".internal");
  }
}
