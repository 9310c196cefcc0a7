package io.spillpack.flink;

import java.util.ArrayList;
import java.util.List;
import java.util.logging.Handler;
import java.util.logging.LogManager;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** Keeps what this JVM logs from the moment that an instance is made, and off the console. */
final class Log {
  private static final List<String> LINES = new ArrayList<>();

  static {
    LogManager.getLogManager().reset();
    Logger.getLogger("")
        .addHandler(
            new Handler() {
              @Override
              public void publish(LogRecord record) {
                StringBuilder line =
                    new StringBuilder(record.getLevel() + " " + record.getMessage());
                for (Throwable cause = record.getThrown();
                    cause != null;
                    cause = cause.getCause()) {
                  line.append(" <- ").append(cause);
                }
                synchronized (LINES) {
                  LINES.add(line.toString());
                }
              }

              @Override
              public void flush() {}

              @Override
              public void close() {}
            });
  }

  private final int start;

  Log() {
    synchronized (LINES) {
      start = LINES.size();
    }
  }

  List<String> linesWith(String text) {
    synchronized (LINES) {
      return LINES.stream().skip(start).filter(line -> line.contains(text)).toList();
    }
  }

  /** For what a task logs as it ends, which can be after its job has. */
  List<String> awaitLinesWith(String text) {
    Await.until("a log line with '" + text + "'", () -> !linesWith(text).isEmpty());
    return linesWith(text);
  }
}
