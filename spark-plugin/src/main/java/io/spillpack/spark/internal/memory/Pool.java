package io.spillpack.spark.internal.memory;

import java.util.concurrent.atomic.AtomicLong;
import org.apache.spark.memory.MemoryConsumer;
import org.apache.spark.memory.MemoryMode;
import org.apache.spark.memory.TaskMemoryManager;
import org.apache.spark.unsafe.memory.MemoryBlock;
import org.jspecify.annotations.Nullable;

/**
 * An operator's share of one of Spark's pools, on the heap or off it. The operator must be busy
 * when it changes it. While it gives way, it is granted nothing.
 */
public final class Pool extends MemoryConsumer implements CopesWithRefusal {
  final OperatorMemory operator;

  // Atomic because Spark reads it from whichever thread wants memory.
  private final AtomicLong held = new AtomicLong();

  Pool(TaskMemoryManager manager, MemoryMode mode, OperatorMemory operator) {
    super(manager, mode);
    this.operator = operator;
  }

  /** Reserves up to this many bytes, and returns how many that were. */
  public long reserveUpTo(long bytes) {
    if (bytes <= 0 || !operator.mayAsk()) {
      return 0;
    }
    long granted = taskMemoryManager.acquireExecutionMemory(bytes, this);
    count(granted);
    return granted;
  }

  /** Reserves all of these bytes, or none and returns false. */
  public boolean reserve(long bytes) {
    long granted = reserveUpTo(bytes);
    if (granted < bytes) {
      release(granted);
    }
    return granted >= bytes;
  }

  public void release(long bytes) {
    if (bytes > 0) {
      count(-bytes);
      taskMemoryManager.releaseExecutionMemory(bytes, this);
    }
  }

  /** The inherited counter is not used, since its type differs between versions of Spark. */
  @Override
  public long getUsed() {
    return held.get();
  }

  /** Called by Spark, under its memory lock and on the thread that wants memory. */
  @Override
  public long spill(long bytes, MemoryConsumer requester) {
    return operator.answer(this, bytes, requester);
  }

  @Nullable MemoryBlock allocate(long bytes) {
    MemoryBlock page = operator.mayAsk() ? taskMemoryManager.allocatePage(bytes, this) : null;
    if (page != null) {
      count(page.size());
    }
    return page;
  }

  void free(MemoryBlock page) {
    count(-page.size());
    taskMemoryManager.freePage(page, this);
  }

  private void count(long change) {
    held.addAndGet(change);
    operator.notePeak();
  }
}
