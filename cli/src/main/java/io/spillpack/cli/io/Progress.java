package io.spillpack.cli.io;

import java.time.Duration;
import java.util.function.Supplier;

/** Says on standard error how long work is going. Short work stays silent. */
public final class Progress {
  private static final long FIRST_AFTER = Duration.ofSeconds(1).toNanos();
  private static final long INTERVAL = Duration.ofSeconds(2).toNanos();

  private final StandardStreams streams;
  private long due;

  public Progress(StandardStreams streams) {
    this.streams = streams;
    this.due = streams.nanoClock.getAsLong() + FIRST_AFTER;
  }

  public void update(Supplier<String> state) {
    long now = streams.nanoClock.getAsLong();
    if (now - due >= 0) {
      streams.say(state.get());
      due = now + INTERVAL;
    }
  }
}
