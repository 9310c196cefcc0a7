package io.spillpack.flink.internal.network;

import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Tells when a connection has sent no data for a while. Flink keeps it open for the next job. */
final class IdleTimer {
  static final Duration PERIOD = Duration.ofSeconds(30);

  private @Nullable Future<?> task;
  private boolean touched;

  /** Calls {@code onIdle} after each whole period without a call of {@link #touch}. */
  void start(ScheduledExecutorService eventLoop, Runnable onIdle) {
    Runnable check =
        () -> {
          if (!touched) {
            onIdle.run();
          }
          touched = false;
        };
    long period = PERIOD.toNanos();
    task = eventLoop.scheduleWithFixedDelay(check, period, period, TimeUnit.NANOSECONDS);
  }

  void touch() {
    touched = true;
  }

  void stop() {
    if (task != null) {
      task.cancel(false);
    }
  }
}
