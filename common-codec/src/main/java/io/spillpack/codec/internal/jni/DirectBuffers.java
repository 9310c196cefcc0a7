package io.spillpack.codec.internal.jni;

import java.nio.ByteBuffer;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Allocates direct buffers of one length, in a JVM whose direct memory may be full for a while.
 *
 * <p>A refusal takes half a second and a full collection. So after one, it asks again only when the
 * JVM's own count shows that the buffer fits. That count can mislead, as when the machine itself is
 * out of memory, so each refusal also doubles a pause in which it does not ask. Thread-safe.
 */
final class DirectBuffers {
  private static final long FIRST_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
  private static final long LONGEST_PAUSE_NANOS = TimeUnit.MINUTES.toNanos(5);
  private static final AtomicBoolean REFUSAL_LOGGED = new AtomicBoolean();

  private final int length;
  private volatile long refusedAt;

  /** Zero until the first refusal. */
  private volatile long pauseNanos;

  DirectBuffers(int length) {
    this.length = length;
  }

  /** Returns a new buffer, or null if there is no memory for it now. */
  @Nullable ByteBuffer allocate() {
    long pause = pauseNanos;
    if (pause > 0 && (System.nanoTime() - refusedAt < pause || !DirectMemory.hasRoomFor(length))) {
      return null;
    }
    try {
      return ByteBuffer.allocateDirect(length);
    } catch (OutOfMemoryError none) {
      refusedAt = System.nanoTime();
      pauseNanos = Math.min(Math.max(2 * pause, FIRST_PAUSE_NANOS), LONGEST_PAUSE_NANOS);
      if (REFUSAL_LOGGED.compareAndSet(false, true)) {
        LoggerFactory.getLogger(DirectBuffers.class)
            .warn(
                "Spillpack found no direct memory left, and goes on without it until some is free."
                    + " Meanwhile the garbage collector may have to wait for it. Raise"
                    + " -XX:MaxDirectMemorySize. ({})",
                none.getMessage());
      }
      return null;
    }
  }
}
