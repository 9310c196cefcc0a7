package io.spillpack.codec.internal.jni;

import io.spillpack.internal.pool.Lease;
import io.spillpack.internal.pool.Pool;
import io.spillpack.internal.pool.Scratch;
import java.nio.ByteBuffer;
import java.util.Objects;

/**
 * Hands blocks to native code as copies in direct buffers.
 *
 * <p>Given arrays, the libraries hold off the garbage collector while they work. With many busy
 * threads it then rarely gets its turn, and before JDK 22 an allocation anywhere in the JVM can
 * fail with "Retried waiting for GCLocker too often" while half the heap is free.
 */
final class OffHeap implements Scratch {
  /**
   * A native call from all of one buffer into another. Returns the number of bytes that it made.
   */
  interface Call<E extends Exception> {
    int run(ByteBuffer source, ByteBuffer target) throws E;
  }

  /** Holds a block of the default size in any codec's worst case. */
  private static final int SMALL = 160 * 1024;

  /** Holds the largest block likewise. Only a TOAST value is longer. */
  private static final int LARGE = 8 * SMALL;

  private static final Pool<OffHeap> SMALL_PAIRS = poolOf(SMALL, 16 << 20);
  private static final Pool<OffHeap> LARGE_PAIRS = poolOf(LARGE, 32 << 20);

  /** Both are empty while the JVM has no direct memory for them. */
  private ByteBuffer input = ByteBuffer.allocate(0);

  private ByteBuffer output = input;

  private final DirectBuffers allocator;

  private OffHeap(DirectBuffers allocator) {
    this.allocator = allocator;
  }

  /** Returns whether it has its buffers, after one more try to get them if it had none. */
  private boolean hasBuffers() {
    if (input.capacity() == 0) {
      ByteBuffer pair = allocator.allocate();
      if (pair == null) {
        return false;
      }
      int half = pair.capacity() / 2;
      output = pair.position(half).slice();
      input = pair.flip().slice();
    }
    return true;
  }

  /**
   * Makes the call, and puts its result in {@code target}. It may wait for other threads' calls.
   * Beyond a block's size, or with no direct memory to be had, it hands over the arrays.
   */
  static <E extends Exception> int run(
      byte[] source,
      int sourceOffset,
      int sourceLength,
      byte[] target,
      int targetOffset,
      int room,
      Call<E> call)
      throws E {
    Objects.checkFromIndexSize(sourceOffset, sourceLength, source.length);
    Objects.checkFromIndexSize(targetOffset, room, target.length);
    int longer = Math.max(sourceLength, room);
    if (longer <= LARGE) {
      try (Lease<OffHeap> lease = (longer <= SMALL ? SMALL_PAIRS : LARGE_PAIRS).borrow()) {
        OffHeap pair = lease.get();
        if (pair.hasBuffers()) {
          pair.input.clear().put(source, sourceOffset, sourceLength).flip();
          int length = call.run(pair.input, pair.output.clear().limit(room));
          pair.output.clear().limit(room).get(target, targetOffset, length);
          return length;
        }
      }
    }
    return call.run(
        ByteBuffer.wrap(source, sourceOffset, sourceLength).slice(),
        ByteBuffer.wrap(target, targetOffset, room).slice());
  }

  @Override
  public long bytes() {
    return 2L * input.capacity();
  }

  /**
   * Makes a pool that takes at most {@code budget} bytes and an eighth of the JVM's limit, but one
   * pair in any case. A call never blocks, so more than two pairs for each processor gain nothing.
   */
  private static Pool<OffHeap> poolOf(int length, long budget) {
    int useful = 2 * Runtime.getRuntime().availableProcessors();
    DirectBuffers allocator = new DirectBuffers(2 * length);
    return new Pool<>(
        () -> new OffHeap(allocator),
        () -> (int) Math.min(useful, Math.min(budget, DirectMemory.LIMIT >>> 3) / (2L * length)));
  }
}
