package io.spillpack.cli.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.spillpack.cli.io.FileFinder;
import io.spillpack.cli.io.Output;
import io.spillpack.cli.io.Progress;
import io.spillpack.cli.io.StandardStreams;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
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
  private final Map<Path, EventLog> logs = new TreeMap<>();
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
  }

  @Override
  public Integer call() throws IOException {
    for (String argument : paths) {
      find(argument);
    }
    Progress progress = new Progress(streams);
    List<Application> applications = new ArrayList<>();
    for (EventLog log : logs.values()) {
      try {
        Application application =
            log.read(streams, () -> progress.update(() -> "reading " + log.path));
        application.forgetStages();
        applications.add(application);
      } catch (IOException failure) {
        skip(log.path, failure);
      }
    }
    if (applications.isEmpty()) {
      throw new IOException(
          "found no sound Spark event log in "
              + (paths.size() == 1 ? paths.get(0) : "these " + paths.size() + " paths"));
    }
    FleetReport report = new FleetReport(applications, skipped);
    Output.standard(streams).write((json ? report.json() : report.text()).getBytes(UTF_8));
    return 0;
  }

  private void find(String argument) throws IOException {
    Path path = FileFinder.existing(argument);
    if (!argument.equals(StandardStreams.NAME) && Files.isDirectory(path)) {
      FileFinder.search(path, this::collectUnlessHidden, this::skip);
    } else if (EventLog.isPartOfRollingLog(path)) {
      // One file of a rolling log would give a wrong total, so it stands for the whole log.
      try (Stream<Path> siblings = Files.list(path.resolveSibling("."))) {
        siblings
            .filter(EventLog::isPartOfRollingLog)
            .forEach(file -> EventLog.collect(file.normalize(), logs));
      }
    } else {
      EventLog.collect(path, logs);
    }
  }

  /** Hadoop keeps a hidden checksum file beside each file. */
  private void collectUnlessHidden(Path file) {
    if (!String.valueOf(file.getFileName()).startsWith(".")) {
      EventLog.collect(file, logs);
    }
  }

  private void skip(Path log, IOException failure) {
    String reason = String.valueOf(failure.getMessage());
    streams.say("skipping " + log + ": " + reason);
    skipped.put(log, reason);
  }
}
