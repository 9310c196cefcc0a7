package io.spillpack.file;

import java.io.Closeable;
import java.io.IOException;
import java.util.List;

/** Runs every step of a clean-up, and throws the first failure with the later ones suppressed. */
final class Cleanup {
  interface Step<T> {
    void run(T item) throws IOException;
  }

  private Cleanup() {}

  static void all(Closeable... steps) throws IOException {
    forEach(List.of(steps), Closeable::close);
  }

  static <T> void forEach(Iterable<T> items, Step<T> step) throws IOException {
    IOException first = null;
    for (T item : items) {
      try {
        step.run(item);
      } catch (IOException failure) {
        if (first == null) {
          first = failure;
        } else {
          first.addSuppressed(failure);
        }
      }
    }
    if (first != null) {
      throw first;
    }
  }

  /** Runs a step because of {@code failure}, which stays the one that is reported. */
  static void after(Throwable failure, Closeable step) {
    try {
      step.close();
    } catch (IOException second) {
      failure.addSuppressed(second);
    }
  }
}
