package io.spillpack.internal;

import io.spillpack.Statistics;
import io.spillpack.internal.count.Counters;
import io.spillpack.internal.pool.SpareArrays;
import java.util.ArrayList;
import java.util.List;

/**
 * The block buffers of streams and files, pooled by powers of two. On a short stream, allocating a
 * buffer costs as much as compressing it.
 */
public final class BlockBuffers {
  /** Stands for no buffer. Recycling it does nothing. */
  @SuppressWarnings("MutablePublicArray") // An empty array cannot change.
  public static final byte[] NONE = new byte[0];

  private static final int SMALLEST_SHIFT = 13;
  private static final int LARGEST_SHIFT = 20;
  private static final List<SpareArrays> POOLS = new ArrayList<>();

  static {
    for (int shift = SMALLEST_SHIFT; shift <= LARGEST_SHIFT; shift++) {
      POOLS.add(new SpareArrays(1 << shift));
    }
  }

  private BlockBuffers() {}

  /** Returns a buffer of at least {@code length} bytes, up to 1 MiB, with stale contents. */
  public static byte[] take(int length, Statistics statistics) {
    byte[] buffer = poolFor(length).take();
    Counters.of(statistics).countBuffer(buffer.length);
    return buffer;
  }

  /** Takes back a buffer that no thread can still be using. */
  public static void recycle(byte[] buffer, Statistics statistics) {
    if (buffer.length > 0) {
      Counters.of(statistics).countBuffer(-buffer.length);
      poolFor(buffer.length).recycle(buffer);
    }
  }

  /** Trades a buffer for one of at least {@code length} bytes that starts with the same bytes. */
  public static byte[] grow(byte[] buffer, int used, int length, Statistics statistics) {
    byte[] larger = poolFor(length).take();
    System.arraycopy(buffer, 0, larger, 0, used);
    recycle(buffer, statistics);
    Counters.of(statistics).countBuffer(larger.length);
    return larger;
  }

  private static SpareArrays poolFor(int length) {
    int shift = Integer.SIZE - Integer.numberOfLeadingZeros(Math.max(length, 1) - 1);
    return POOLS.get(Math.max(shift - SMALLEST_SHIFT, 0));
  }
}
