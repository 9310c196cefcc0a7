package io.spillpack.cli.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.spillpack.cli.io.FileFinder;
import io.spillpack.cli.io.Output;
import io.spillpack.cli.io.Progress;
import io.spillpack.cli.io.StandardStreams;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.ProviderNotFoundException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Ranks Spark applications by what their event logs say that Spillpack saved. */
@Command(
    name = "report",
    description = "Ranks Spark applications by the bytes saved, from their event logs.")
public final class ReportCommand implements Callable<Integer> {
  private final StandardStreams streams;
  private final Progress progress;
  private final Map<Path, EventLog> logs = new TreeMap<>();
  private final Set<Path> zips = new TreeSet<>();
  private final Map<Object, Application> applications = new LinkedHashMap<>();
  private final Map<Path, String> skipped = new TreeMap<>();

  @Parameters(
      paramLabel = "PATH",
      arity = "1..*",
      description = "Event logs, directories to search for them, or - for standard input.")
  private List<String> paths = new ArrayList<>();

  @Option(names = "--json", description = "Print JSON.")
  private boolean json;

  public ReportCommand(StandardStreams streams) {
    this.streams = streams;
    this.progress = new Progress(streams);
  }

  @Override
  public Integer call() throws IOException {
    for (String argument : paths) {
      find(argument);
    }
    read(logs.values());
    zips.forEach(this::readZip);
    if (applications.isEmpty()) {
      throw new IOException(
          "found no sound Spark event log in "
              + (paths.size() == 1 ? paths.get(0) : "these " + paths.size() + " paths"));
    }
    FleetReport report = new FleetReport(List.copyOf(applications.values()), skipped);
    Output.standard(streams).write((json ? report.json() : report.text()).getBytes(UTF_8));
    return 0;
  }

  private void find(String argument) throws IOException {
    Path path = FileFinder.existing(argument);
    if (!argument.equals(StandardStreams.NAME) && Files.isDirectory(path)) {
      FileFinder.search(
          path,
          file -> {
            if (!isHidden(file)) {
              collect(file);
            }
          },
          this::skip);
    } else if (EventLog.isPartOfRollingLog(path)) {
      // One file of a rolling log would give a wrong total, so it stands for the whole log.
      try (Stream<Path> siblings = Files.list(path.resolveSibling("."))) {
        siblings.filter(EventLog::isPartOfRollingLog).forEach(file -> collect(file.normalize()));
      }
    } else {
      collect(path);
    }
  }

  private void collect(Path file) {
    if (EventLog.isZip(file)) {
      zips.add(file.normalize());
    } else {
      EventLog.collect(file, file, logs);
    }
  }

  /** The history server's download holds a log for each attempt, and each may be a rolling one. */
  private void readZip(Path zip) {
    try (FileSystem archive = FileSystems.newFileSystem(zip, (ClassLoader) null)) {
      Map<Path, EventLog> inside = new TreeMap<>();
      FileFinder.search(
          archive.getPath("/"),
          entry -> {
            if (!isHidden(entry)) {
              EventLog.collect(entry, Path.of(zip.toString(), entry.toString()), inside);
            }
          },
          (entry, failure) -> skip(zip, failure));
      read(inside.values());
    } catch (IOException | ProviderNotFoundException failure) {
      skip(zip, "it is a zip that is damaged or cut short");
    }
  }

  private void read(Collection<EventLog> found) {
    for (EventLog log : found) {
      try {
        Application application =
            log.read(streams, () -> progress.update(() -> "reading " + log.path));
        application.forgetStages();
        applications.merge(application.identity(), application, this::fuller);
      } catch (IOException failure) {
        skip(log.path, failure);
      }
    }
  }

  private Application fuller(Application earlier, Application later) {
    boolean replaces = later.isFullerThan(earlier);
    Application kept = replaces ? later : earlier;
    skip(replaces ? earlier.log : later.log, "it is a copy of " + kept.log);
    return kept;
  }

  /** Hadoop keeps a hidden checksum file beside each file. */
  private static boolean isHidden(Path file) {
    return String.valueOf(file.getFileName()).startsWith(".");
  }

  private void skip(Path log, IOException failure) {
    skip(log, String.valueOf(failure.getMessage()));
  }

  private void skip(Path log, String reason) {
    streams.say("skipping " + log + ": " + reason);
    skipped.put(log, reason);
  }
}
