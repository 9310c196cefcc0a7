import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Compiles src/main/scala once for each line of Spark, into a package for that line.
 *
 * <p>Spark's plan classes are not binary compatible between lines or between Scala versions, and
 * Maven gives a module only one class path. So the pom copies each line's jars to one directory, and
 * every spark-sql jar there stands for a line. All lines share this JVM, which makes the later ones
 * take a fraction of the first one's time. Nothing is compiled if no input has changed.
 *
 * <p>The arguments are the module's directory, its build directory and its class path. The Java
 * libraries on that path serve every line, since the sources only meet them in Spark's signatures.
 */
public final class CompileLines {
  private static final String PLAN = "io/spillpack/spark/internal/plan";
  private static final Pattern SPARK_SQL =
      Pattern.compile("spark-sql_(2\\.(\\d+))-((\\d+)\\.(\\d+)\\.\\d+)\\.jar");
  private static final Comparator<Path> BY_PATCH =
      Comparator.comparing(
          jar -> Integer.valueOf(jar.toString().replaceAll(".*\\.(\\d+)\\.jar", "$1")));

  private final Path work;
  private final Path classes;
  private final List<Path> jars;
  private final List<Path> sources;
  private final List<String> javaLibraries;
  private final Map<String, ClassLoader> compilers = new HashMap<>();

  private CompileLines(Path module, Path target, String classPath) throws IOException {
    javaLibraries =
        Stream.of(classPath.split(File.pathSeparator))
            .filter(jar -> !Path.of(jar).getFileName().toString().matches("scala-.*|.*_2\\.1\\d-.*"))
            .toList();
    work = target.resolve("spark-lines");
    classes = target.resolve("classes");
    jars = filesIn(work.resolve("jars"));
    sources = filesIn(module.resolve("src/main/scala/" + PLAN + "/line"));
  }

  public static void main(String[] arguments) throws Exception {
    new CompileLines(Path.of(arguments[0]), Path.of(arguments[1]), arguments[2]).compileAll();
  }

  private void compileAll() throws Exception {
    String inputs = digestOfInputs();
    for (Path jar : jars) {
      Matcher spark = SPARK_SQL.matcher(jar.getFileName().toString());
      if (spark.matches() && spark.group(3).startsWith(System.getProperty("spark.line", ""))) {
        // PlanExtension, in the plugin, finds the classes by this name.
        String line = "spark%s_%s_scala2_%s".formatted(spark.group(4), spark.group(5), spark.group(2));
        Path stamp = work.resolve(line + ".done");
        Path output = classes.resolve(PLAN).resolve(line);
        if (!Files.exists(output) || !Files.exists(stamp) || !Files.readString(stamp).equals(inputs)) {
          Files.deleteIfExists(stamp);
          delete(output);
          compile(line, spark.group(1), spark.group(3));
          Files.writeString(stamp, inputs);
        }
      }
    }
  }

  private void compile(String line, String scala, String spark) throws Exception {
    System.out.println("Compiling the plan rules for Spark " + spark + ", Scala " + scala);
    List<String> classPath = new ArrayList<>(List.of(classes.toString()));
    jarsNamed("spark-.*_" + scala + "-" + spark).forEach(jar -> classPath.add(jar.toString()));
    // The oldest library is the one that the oldest Spark has, and the newer ones can stand for it.
    classPath.add(
        Collections.min(jarsNamed("scala-library-" + scala + "\\..*"), BY_PATCH).toString());
    jarsNamed("scala-reflect-" + scala + "\\..*").forEach(jar -> classPath.add(jar.toString()));
    classPath.addAll(javaLibraries);

    List<String> options = new ArrayList<>(List.of("-Xlint", "-deprecation", "-feature"));
    options.addAll(List.of("-unchecked", "-Xfatal-warnings", "-encoding", "UTF-8"));
    options.addAll(List.of("-classpath", String.join(File.pathSeparator, classPath)));
    options.addAll(List.of("-d", classes.toString()));
    Path copies = Files.createDirectories(work.resolve(line));
    for (Path source : sources) {
      String text = Files.readString(source).replaceFirst("\\.plan\\.line\\b", ".plan." + line);
      options.add(Files.writeString(copies.resolve(source.getFileName()), text).toString());
    }
    Object succeeded =
        compiler(scala)
            .loadClass("scala.tools.nsc.Main")
            .getMethod("process", String[].class)
            .invoke(null, (Object) options.toArray(String[]::new));
    if (!succeeded.equals(true)) {
      throw new IllegalStateException("src/main/scala does not compile for Spark " + spark);
    }
  }

  private ClassLoader compiler(String scala) throws IOException {
    if (!compilers.containsKey(scala)) {
      String name = jarsNamed("scala-compiler-" + scala + "\\..*").get(0).getFileName().toString();
      String version = name.substring("scala-compiler-".length(), name.lastIndexOf('.'));
      List<URL> urls = new ArrayList<>();
      for (Path jar : jarsNamed("scala-.*-" + version)) {
        urls.add(jar.toUri().toURL());
      }
      compilers.put(
          scala, new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader()));
    }
    return compilers.get(scala);
  }

  /** The sources, the Java classes that they call, and the names of the jars. */
  private String digestOfInputs() throws Exception {
    MessageDigest digest = MessageDigest.getInstance("SHA-256");
    List<List<Path>> inputs = new ArrayList<>(List.of(sources));
    for (String called : List.of("plan", "join", "sort")) {
      inputs.add(filesIn(classes.resolve(PLAN).resolveSibling(called)));
    }
    for (List<Path> files : inputs) {
      for (Path file : files) {
        digest.update(Files.readAllBytes(file));
      }
    }
    jars.forEach(jar -> digest.update(jar.getFileName().toString().getBytes(UTF_8)));
    return HexFormat.of().formatHex(digest.digest());
  }

  private List<Path> jarsNamed(String pattern) {
    return jars.stream().filter(jar -> jar.getFileName().toString().matches(pattern + "\\.jar")).toList();
  }

  private static List<Path> filesIn(Path directory) throws IOException {
    try (Stream<Path> entries = Files.list(directory)) {
      return entries.filter(Files::isRegularFile).sorted().toList();
    }
  }

  private static void delete(Path directory) throws IOException {
    if (Files.exists(directory)) {
      try (Stream<Path> entries = Files.walk(directory)) {
        for (Path entry : entries.sorted(Comparator.reverseOrder()).toList()) {
          Files.delete(entry);
        }
      }
    }
  }
}
