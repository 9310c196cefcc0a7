package io.spillpack.cli.check;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;

/** The jars of a Flink installation, found as its start scripts find them. */
final class FlinkHome {
  static final String FACTORY = "io.spillpack.flink.SpillpackShuffleServiceFactory";

  final Path lib;

  /** The jars on Flink's class path, in its order. */
  final List<Path> classPath;

  /** The plugin's jars among them, known by what they hold and not by their names. */
  final List<Path> installed;

  /** The plugin's jars in folders where Flink's class path does not reach. */
  final List<Path> misplaced = new ArrayList<>();

  FlinkHome(Path home) throws IOException {
    lib = home.resolve("lib");
    classPath = jarsIn(lib, Integer.MAX_VALUE);
    if (classPath.stream().noneMatch(FlinkHome::isFlinksOwn)) {
      throw new IOException(home + " is not a Flink installation: it has no lib/flink-dist*.jar");
    }
    classPath.sort(Comparator.comparing(FlinkHome::isFlinksOwn));
    installed = pluginsAmong(classPath);
    misplaced.addAll(pluginsAmong(jarsIn(home, 1)));
    for (String folder : List.of("plugins", "opt", "usrlib")) {
      misplaced.addAll(pluginsAmong(jarsIn(home.resolve(folder), Integer.MAX_VALUE)));
    }
  }

  private static boolean isFlinksOwn(Path jar) {
    return jar.getFileName().toString().startsWith("flink-dist");
  }

  private static List<Path> jarsIn(Path folder, int depth) throws IOException {
    if (!Files.isDirectory(folder)) {
      return new ArrayList<>();
    }
    try (Stream<Path> files = Files.walk(folder, depth, FileVisitOption.FOLLOW_LINKS)) {
      return files
          .filter(file -> file.toString().endsWith(".jar") && Files.isRegularFile(file))
          .sorted()
          .collect(Collectors.toCollection(ArrayList::new));
    } catch (UncheckedIOException failure) {
      throw new IOException("cannot list " + folder + ": " + failure.getMessage(), failure);
    }
  }

  private static List<Path> pluginsAmong(List<Path> jars) throws IOException {
    List<Path> plugins = new ArrayList<>();
    for (Path jar : jars) {
      try (ZipFile contents = new ZipFile(jar.toFile())) {
        if (contents.getEntry(FACTORY.replace('.', '/') + ".class") != null) {
          plugins.add(jar);
        }
      } catch (ZipException ignored) {
        // Java passes over a damaged jar on a class path too, so it counts as missing.
      }
    }
    return plugins;
  }
}
