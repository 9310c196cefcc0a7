package io.spillpack.flink;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Waits, with a limit that only a hang reaches. */
final class Await {
  private static final Duration LIMIT = Duration.ofSeconds(Long.getLong("await.seconds", 240));

  private Await() {}

  static void until(String expected, Callable<Boolean> condition) {
    long deadline = System.nanoTime() + LIMIT.toNanos();
    try {
      while (!condition.call()) {
        if (System.nanoTime() - deadline > 0) {
          throw new TimeoutException();
        }
        Thread.sleep(10);
      }
    } catch (Exception failure) {
      throw new AssertionError("Waited in vain for " + expected, failure);
    }
  }

  static <T> T result(CompletableFuture<T> future) {
    try {
      return future.get(LIMIT.toSeconds(), TimeUnit.SECONDS);
    } catch (InterruptedException | ExecutionException | TimeoutException failure) {
      throw new AssertionError(failure);
    }
  }
}
