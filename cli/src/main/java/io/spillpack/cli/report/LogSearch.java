package io.spillpack.cli.report;

import io.spillpack.cli.io.FileFinder;
import io.spillpack.cli.io.Progress;
import io.spillpack.cli.io.StandardStreams;
import java.io.IOException;
import java.net.URI;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.ProviderNotFoundException;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the event logs under some paths and URLs, and reads each application once. */
final class LogSearch {
  private static final Pattern FILE_URL = Pattern.compile("(?si)file:(?://(?:localhost)?)?(/.*)");
  private static final Pattern URL = Pattern.compile("(?si)[a-z][a-z0-9+.-]+:/.*");

  /** Why each log was left out. */
  final Map<String, String> skipped = new TreeMap<>();

  /** How many of those were left out only because another log tells the same. */
  int copies;

  private final StandardStreams streams;
  private final HadoopClient hadoop;
  private final Predicate<Application> wanted;
  private final boolean keepsQueries;
  private final Progress progress;
  private final Map<String, EventLog> logs = new TreeMap<>();
  private final Set<Path> zips = new TreeSet<>();
  private final Map<Object, Application> applications = new LinkedHashMap<>();
  private boolean foundUnwanted;

  /** A log is read only as far as it takes to see that its application is not {@code wanted}. */
  LogSearch(
      StandardStreams streams,
      HadoopClient hadoop,
      Predicate<Application> wanted,
      boolean keepsQueries) {
    this.streams = streams;
    this.hadoop = hadoop;
    this.wanted = wanted;
    this.keepsQueries = keepsQueries;
    this.progress = new Progress(streams);
  }

  /** Returns the wanted applications, and fails if there is no sound log at all. */
  List<Application> read(List<String> arguments) throws IOException {
    for (String argument : arguments) {
      Matcher file = FILE_URL.matcher(argument);
      if (file.matches()) {
        findLocal(Files.exists(Path.of(file.group(1))) ? file.group(1) : unescaped(file.group(1)));
      } else if (URL.matcher(argument).matches()) {
        findRemote(unescaped(argument));
      } else {
        findLocal(argument);
      }
    }
    readLogs(logs.values());
    zips.forEach(this::readZip);
    if (applications.isEmpty() && !foundUnwanted) {
      throw new IOException(
          "found no sound Spark event log in "
              + (arguments.size() == 1
                  ? arguments.get(0)
                  : "these " + arguments.size() + " paths"));
    }
    return List.copyOf(applications.values());
  }

  /** Spark's setting is a URL with escapes, and Hadoop prints paths without. Users have both. */
  private static String unescaped(String typed) {
    try {
      URI url = URI.create(typed);
      return (url.isAbsolute() ? url.getScheme() + ":" : "") + url.getSchemeSpecificPart();
    } catch (IllegalArgumentException notEscaped) {
      return typed;
    }
  }

  private void findLocal(String argument) throws IOException {
    Path path = FileFinder.existing(argument);
    if (!argument.equals(StandardStreams.NAME) && Files.isDirectory(path)) {
      FileFinder.search(
          path,
          file -> {
            if (!isHidden(file.toString())) {
              collect(file);
            }
          },
          (file, failure) -> skip(file.toString(), failure));
    } else if (EventLog.isPartOfRollingLog(path.toString())) {
      // One file of a rolling log would give a wrong total, so it stands for the whole log.
      try (Stream<Path> siblings = Files.list(path.resolveSibling("."))) {
        siblings
            .filter(file -> EventLog.isPartOfRollingLog(file.toString()))
            .forEach(file -> collect(file.normalize()));
      }
    } else {
      collect(path);
    }
  }

  private void findRemote(String url) throws IOException {
    List<String> entries = hadoop.list(url);
    if (entries.size() == 1
        && EventLog.isPartOfRollingLog(url)
        && LogFile.nameOf(entries.get(0)).equals(LogFile.nameOf(url))) {
      entries = hadoop.list(LogFile.directoryOf(entries.get(0)));
      entries.removeIf(sibling -> !EventLog.isPartOfRollingLog(sibling));
    }
    for (String entry : entries) {
      if (entry.endsWith("/")) {
        try {
          findRemote(entry);
        } catch (HadoopClient.Refused failure) {
          skip(entry, failure);
        }
      } else if (!isHidden(entry)) {
        EventLog.collect(LogFile.remote(entry, hadoop), logs);
      }
    }
  }

  private void collect(Path file) {
    if (EventLog.isZip(file)) {
      zips.add(file.normalize());
    } else {
      EventLog.collect(LogFile.local(file, file, streams), logs);
    }
  }

  /** The history server's download holds a log for each attempt, and each may be a rolling one. */
  private void readZip(Path zip) {
    try (FileSystem archive = FileSystems.newFileSystem(zip, (ClassLoader) null)) {
      Map<String, EventLog> inside = new TreeMap<>();
      FileFinder.search(
          archive.getPath("/"),
          entry -> {
            if (!isHidden(entry.toString())) {
              Path shown = Path.of(zip.toString(), entry.toString());
              EventLog.collect(LogFile.local(entry, shown, streams), inside);
            }
          },
          (entry, failure) -> skip(zip.toString(), failure));
      readLogs(inside.values());
    } catch (IOException | ProviderNotFoundException failure) {
      skip(zip.toString(), "it is a zip that is damaged or cut short");
    }
  }

  private void readLogs(Collection<EventLog> found) {
    for (EventLog log : found) {
      try {
        Application application = log.newApplication(keepsQueries);
        log.read(
            application,
            () -> {
              progress.update(() -> "reading " + log.path);
              return !application.started || wanted.test(application);
            });
        application.forgetStages();
        if (!application.started) {
          skip(log.path, "it does not hold the start of an application");
        } else if (wanted.test(application)) {
          applications.merge(application.identity(), application, this::fuller);
        } else {
          foundUnwanted = true;
        }
      } catch (IOException failure) {
        skip(log.path, failure);
      }
    }
  }

  private Application fuller(Application earlier, Application later) {
    boolean replaces = later.isFullerThan(earlier);
    Application kept = replaces ? later : earlier;
    skip(replaces ? earlier.log : later.log, "it is a copy of " + kept.log);
    copies++;
    return kept;
  }

  /** Hadoop keeps a hidden checksum file beside each file. */
  private static boolean isHidden(String path) {
    return LogFile.nameOf(path).startsWith(".");
  }

  private void skip(String log, IOException failure) {
    skip(log, String.valueOf(failure.getMessage()));
  }

  private void skip(String log, String reason) {
    streams.say("skipping " + log + ": " + reason);
    skipped.put(log, reason);
  }
}
