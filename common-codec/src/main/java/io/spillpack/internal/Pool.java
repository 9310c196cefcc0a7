package io.spillpack.internal;

import java.util.ArrayDeque;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * A bounded pool that never waits: when it is empty it creates, and when it is full it discards.
 *
 * <p>A ThreadLocal would keep an object for every thread that ever decoded a block, and Spark
 * starts a thread for each spill that it reads. The last object in is the first out, as it is the
 * likeliest to be in the processor's cache.
 */
public final class Pool<T> {
  /** The most idle objects that a pool keeps. */
  public static final int CAPACITY = Math.max(8, 2 * Runtime.getRuntime().availableProcessors());

  private final Supplier<T> create;
  private final Consumer<T> discard;
  private final ArrayDeque<T> idle = new ArrayDeque<>(CAPACITY);

  /** Pools objects that the garbage collector can free. */
  public Pool(Supplier<T> create) {
    this(create, unused -> {});
  }

  /** Pools objects that hold native memory, which {@code discard} frees. */
  public Pool(Supplier<T> create, Consumer<T> discard) {
    this.create = create;
    this.discard = discard;
  }

  /** Returns an object that belongs to the caller until it is recycled. */
  public T take() {
    T object;
    synchronized (this) {
      object = idle.pollLast();
    }
    return object != null ? object : create.get();
  }

  /** Takes back an object, which the caller must not touch again. */
  public void recycle(T object) {
    synchronized (this) {
      if (idle.size() < CAPACITY) {
        idle.addLast(object);
        return;
      }
    }
    discard.accept(object);
  }
}
