package io.spillpack.cli.check;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.spillpack.cli.io.Refusal;
import io.spillpack.cli.io.StandardStreams;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Tells whether a Flink installation is ready for the plugin, and names each fix. */
@Command(
    name = "check",
    description = "Checks Spillpack's installation in a Flink, without starting a cluster.")
public final class CheckCommand implements Callable<Integer> {
  private static final String FACTORY_KEY = "shuffle-service-factory.class";
  private static final String FLINKS_FACTORY =
      "org.apache.flink.runtime.io.network.NettyShuffleServiceFactory";

  /** The versions to go by when there is no plugin to ask. */
  private static final Pattern SUPPORTED = Pattern.compile("(1\\.20|2\\.[0-3])\\b.*");

  private final StandardStreams streams;
  private final StringBuilder report = new StringBuilder();
  private int fixes;

  @Option(
      names = "--conf",
      paramLabel = "DIR",
      defaultValue = "${env:FLINK_CONF_DIR}",
      description =
          "The directory of the configuration. Default: FLINK_CONF_DIR, or FLINK_HOME/conf.")
  private @Nullable String configurationDirectory;

  @Parameters(paramLabel = "FLINK_HOME", description = "The directory that holds Flink's lib/.")
  private Path home = Path.of("");

  public CheckCommand(StandardStreams streams) {
    this.streams = streams;
  }

  @Override
  public Integer call() throws IOException {
    FlinkHome flink = new FlinkHome(home);
    List<Path> jars = new ArrayList<>(flink.classPath);
    // A jar in the wrong folder can still tell whether it would fit.
    jars.addAll(flink.misplaced);
    boolean hasPlugin = !flink.installed.isEmpty() || !flink.misplaced.isEmpty();
    try (FlinkClasses classes = new FlinkClasses(jars)) {
      checkJar(flink);
      if (hasPlugin && !classes.knowsPlugin()) {
        fix("The plugin is of another release. Replace it, or use that release's spillpack check.");
        hasPlugin = false;
      }
      checkFit(classes, hasPlugin);
      checkConfiguration(classes, hasPlugin);
    }
    report.append(
        fixes == 0
            ? "Spillpack is ready.\n"
            : fixes == 1 ? "1 thing to fix.\n" : fixes + " things to fix.\n");
    streams.output.write(report.toString().getBytes(UTF_8));
    return fixes == 0 ? 0 : Refusal.STATUS;
  }

  private void checkJar(FlinkHome flink) {
    if (flink.installed.size() == 1) {
      ok("The plugin is " + flink.installed.get(0) + ".");
    } else if (flink.installed.size() > 1) {
      fix("Flink would use the first of " + flink.installed + ". Keep one, and delete the others.");
    } else if (flink.misplaced.isEmpty()) {
      fix("The plugin is missing. Copy spillpack-flink-VERSION.jar into " + flink.lib + ".");
    } else {
      fix(
          "The plugin cannot work from "
              + flink.misplaced.get(0)
              + ". Move it into "
              + flink.lib
              + ".");
    }
  }

  private void checkFit(FlinkClasses classes, boolean hasPlugin) {
    try {
      String version = classes.version();
      if (hasPlugin) {
        classes.checkFit();
        ok("The plugin fits Flink " + version + ".");
      } else if (SUPPORTED.matcher(version).matches()) {
        ok(
            "Flink "
                + version
                + " is supported. With this release's jar in place, this also checks its internals.");
      } else {
        fix("Flink " + version + " is not supported. Use Flink 1.20, or 2.0 to 2.3.");
      }
    } catch (FlinkClasses.Objection objection) {
      fix(String.valueOf(objection.getMessage()));
    }
  }

  private void checkConfiguration(FlinkClasses classes, boolean hasPlugin) {
    Path directory =
        configurationDirectory == null || configurationDirectory.isEmpty()
            ? home.resolve("conf")
            : Path.of(configurationDirectory);
    Map<String, String> configuration;
    Path file;
    try {
      configuration = classes.configuration(directory);
      file = directory.resolve(classes.configurationFile());
    } catch (FlinkClasses.Objection objection) {
      fix(
          "Flink cannot read its configuration in "
              + directory
              + ". Correct this: "
              + objection.getMessage());
      return;
    }
    checkFactory(configuration.get(FACTORY_KEY), file);
    if (hasPlugin) {
      checkSettings(classes, configuration, file);
    }
    checkShuffleCompression(configuration, file);
  }

  private void checkFactory(@Nullable String factory, Path file) {
    String line = "In " + file + ", set " + FACTORY_KEY + ": " + FlinkHome.FACTORY;
    if (FlinkHome.FACTORY.equals(factory)) {
      ok(FACTORY_KEY + " names Spillpack in " + file + ".");
    } else if (factory == null || factory.equals(FLINKS_FACTORY)) {
      fix("Spillpack is not switched on. " + line);
    } else {
      fix(
          "The shuffle service is "
              + factory
              + ". To keep it, name it in spillpack.shuffle.delegate. "
              + line);
    }
  }

  private void checkShuffleCompression(Map<String, String> configuration, Path file) {
    String key = "taskmanager.network.compression.codec";
    if ("none".equalsIgnoreCase(configuration.get(key))) {
      fix("Spillpack would see no shuffle data. In " + file + ", set " + key + ": LZ4");
    }
  }

  private void checkSettings(FlinkClasses classes, Map<String, String> configuration, Path file) {
    try {
      classes.checkSettings(configuration).forEach(warning -> fix("In " + file + ": " + warning));
      ok(classes.checkNetwork(configuration));
    } catch (FlinkClasses.Objection objection) {
      fix("In " + file + ": " + objection.getMessage());
    }
  }

  private void ok(String finding) {
    addLine("ok   ", finding);
  }

  private void fix(String finding) {
    fixes++;
    addLine("FIX  ", finding);
  }

  /** A finding stays one line of text, whatever the paths and values in it hold. */
  private void addLine(String verdict, String finding) {
    report
        .append(verdict)
        .append(finding.replaceAll("[ \\p{Cc}\\p{Zl}\\p{Zp}]+", " "))
        .append('\n');
  }
}
