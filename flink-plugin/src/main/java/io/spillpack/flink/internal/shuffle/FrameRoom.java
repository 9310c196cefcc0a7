package io.spillpack.flink.internal.shuffle;

import io.spillpack.frame.Compression;
import io.spillpack.frame.internal.FrameHeader;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.runtime.io.network.buffer.BufferBuilder;
import org.apache.flink.runtime.io.network.buffer.BufferPool;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the end of one partition's network buffers free for the headers of frames. Thread-safe.
 *
 * <p>A reader sets aside one network buffer for whatever arrives, so a full buffer that does not
 * shrink would have no room for its checksum. The partition therefore fills views of the pool's
 * segments, which are a few bytes shorter. Its records are cut in other places, but it counts the
 * same bytes, and so the scheduler makes the same plans.
 */
final class FrameRoom {
  final int networkBufferSize;

  /** What the partition may put into one buffer. */
  final int usableSize;

  private final Map<MemorySegment, MemorySegment> segmentsByView = new ConcurrentHashMap<>();

  FrameRoom(int networkBufferSize) {
    int frames = (networkBufferSize - 1) / Compression.MAX_BLOCK_SIZE + 1;
    this.networkBufferSize = networkBufferSize;
    this.usableSize = networkBufferSize - frames * FrameHeader.MAX_LENGTH;
  }

  /** Returns a pool that lends views of the segments of Flink's. */
  BufferPool lendingFrom(BufferPool pool) {
    return (BufferPool)
        Proxy.newProxyInstance(
            BufferPool.class.getClassLoader(),
            new Class<?>[] {BufferPool.class},
            (proxy, method, arguments) -> call(pool, method, arguments));
  }

  /** Returns the segment behind a view, and any other segment as it is. */
  MemorySegment wholeOf(MemorySegment view) {
    return segmentsByView.getOrDefault(view, view);
  }

  private @Nullable Object call(BufferPool pool, Method method, Object[] arguments)
      throws Throwable {
    switch (method.getName()) {
      case "requestMemorySegment":
        MemorySegment segment = pool.requestMemorySegment();
        return segment == null ? null : viewOf(segment);
      case "requestMemorySegmentBlocking":
        return viewOf(pool.requestMemorySegmentBlocking());
      case "requestBufferBuilder":
        MemorySegment free = pool.requestMemorySegment();
        return free == null ? null : builderOn(free, pool);
      case "requestBufferBuilderBlocking":
        return builderOn(pool.requestMemorySegmentBlocking(), pool);
      case "recycle":
        recycle((MemorySegment) arguments[0], pool);
        return null;
      default:
        try {
          return method.invoke(pool, arguments);
        } catch (InvocationTargetException failure) {
          throw failure.getTargetException();
        }
    }
  }

  private MemorySegment viewOf(MemorySegment segment) {
    MemorySegment view =
        MemorySegmentFactory.wrapOffHeapMemory(segment.wrap(0, usableSize).slice());
    segmentsByView.put(view, segment);
    return view;
  }

  private BufferBuilder builderOn(MemorySegment segment, BufferPool pool) {
    return new BufferBuilder(viewOf(segment), view -> recycle(view, pool));
  }

  private void recycle(MemorySegment view, BufferPool pool) {
    MemorySegment segment = wholeOf(view);
    segmentsByView.remove(view);
    pool.recycle(segment);
  }
}
