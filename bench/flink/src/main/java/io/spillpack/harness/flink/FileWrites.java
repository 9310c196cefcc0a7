package io.spillpack.harness.flink;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;

/**
 * Counts, for each file, the bytes that the kernel took from this JVM's write calls.
 *
 * <p>Flink's {@code spillInBytes} is neither bytes on disk nor complete, and Flink deletes its
 * files too soon to add up their sizes. Linux's {@code /proc/self/io} cannot tell shuffle from
 * spill. The JDK's flight recorder sees the result of every write call, with its file, on any
 * system.
 */
final class FileWrites implements AutoCloseable {
  private final Recording recording = new Recording();

  FileWrites() {
    recording
        .enable("jdk.FileWrite")
        .withoutThreshold()
        .withoutStackTrace()
        .with("throttle", "off");
    recording.start();
  }

  /** Ends the count, and returns the bytes by path. */
  Map<String, Long> stop() throws IOException {
    recording.stop();
    Path dump = Files.createTempFile("writes", ".jfr");
    Map<String, Long> bytes = new HashMap<>();
    try {
      recording.dump(dump);
      try (RecordingFile events = new RecordingFile(dump)) {
        while (events.hasMoreEvents()) {
          RecordedEvent write = events.readEvent();
          bytes.merge(
              String.valueOf(write.getString("path")), write.getLong("bytesWritten"), Long::sum);
        }
      }
    } finally {
      Files.delete(dump);
    }
    return bytes;
  }

  @Override
  public void close() {
    recording.close();
  }
}
