package io.spillpack.internal;

import java.io.Closeable;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;

/**
 * Runs every step of a clean-up, whatever one throws, and then throws the first failure with the
 * later ones suppressed.
 */
public final class Cleanup {
  public interface Step<T> {
    void run(T item) throws IOException;
  }

  private Cleanup() {}

  public static void all(Closeable... steps) throws IOException {
    forEach(List.of(steps), Closeable::close);
  }

  public static <T> void forEach(Iterable<T> items, Step<T> step) throws IOException {
    Iterator<T> remaining = items.iterator();
    try {
      while (remaining.hasNext()) {
        step.run(remaining.next());
      }
    } catch (Throwable first) {
      remaining.forEachRemaining(item -> after(first, () -> step.run(item)));
      throw first;
    }
  }

  /** Runs a step because of {@code failure}, which stays the one that is reported. */
  @SuppressWarnings("ReferenceEquality") // Only the very same instance cannot be suppressed.
  public static void after(Throwable failure, Closeable step) {
    try {
      step.close();
    } catch (Throwable second) {
      // The JVM may throw one OutOfMemoryError twice.
      if (second != failure) {
        failure.addSuppressed(second);
      }
    }
  }
}
