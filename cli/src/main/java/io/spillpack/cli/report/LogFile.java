package io.spillpack.cli.report;

import io.spillpack.cli.io.Input;
import io.spillpack.cli.io.StandardStreams;
import java.io.IOException;
import java.nio.file.Path;

/**
 * A file that may be part of an event log: on this machine, in a zip, or behind Hadoop's client.
 */
final class LogFile {
  interface Opener {
    Input open() throws IOException;
  }

  /** The path or URL by which the user knows it. */
  final String shown;

  /** The same, however the user has spelled it. */
  final String canonical;

  final Opener opener;

  private LogFile(String shown, String canonical, Opener opener) {
    this.shown = shown;
    this.canonical = canonical;
    this.opener = opener;
  }

  /** Within an archive, {@code shown} is not where the file lies. */
  static LogFile local(Path file, Path shown, StandardStreams streams) {
    return new LogFile(
        shown.toString(),
        shown.toAbsolutePath().normalize().toString(),
        () -> Input.open(file, streams));
  }

  static LogFile remote(String url, HadoopClient hadoop) {
    return new LogFile(url, url, () -> Input.of(url, hadoop.open(url)));
  }

  String name() {
    return nameOf(shown);
  }

  static String nameOf(String path) {
    return path.substring(path.lastIndexOf('/') + 1);
  }

  static String directoryOf(String path) {
    return path.contains("/") ? path.substring(0, path.lastIndexOf('/')) : ".";
  }
}
