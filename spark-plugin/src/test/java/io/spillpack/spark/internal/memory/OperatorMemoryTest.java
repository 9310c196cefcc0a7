package io.spillpack.spark.internal.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import org.apache.spark.SparkConf;
import org.apache.spark.memory.MemoryConsumer;
import org.apache.spark.memory.TaskMemoryManager;
import org.apache.spark.memory.UnifiedMemoryManager;
import org.apache.spark.unsafe.memory.MemoryBlock;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class OperatorMemoryTest {
  private static final long ALL = 1 << 20;

  private UnifiedMemoryManager pools;
  private TaskMemoryManager manager = manager(/* offHeap= */ false);

  /** Holds bytes of the heap, and frees them all when asked. */
  private final class Operator {
    final OperatorMemory memory = new OperatorMemory(manager, this::giveWay);
    long reserved;
    int spills;
    boolean diskFull;

    boolean reserve(long bytes) {
      boolean granted = memory.heap().reserve(bytes);
      reserved += granted ? bytes : 0;
      return granted;
    }

    Operator fill() throws IOException {
      memory.enter();
      assertThat(reserve(ALL)).isTrue();
      return this;
    }

    void free() {
      memory.heap().release(reserved);
      reserved = 0;
    }

    private void giveWay(long bytes, MemoryConsumer requester) throws IOException {
      if (diskFull) {
        throw new IOException("the disk is full");
      }
      spills++;
      free();
    }
  }

  @Test
  void anIdleOperatorGivesWayAtOnceOnAnyThread() throws Exception {
    Operator operator = new Operator();
    operator.fill().memory.leave();
    assertThat(takeAll()).isEqualTo(ALL);
    operator.fill().memory.leave();
    assertThat(start(this::takeAll).get()).isEqualTo(ALL);
    assertThat(operator.spills).isEqualTo(2);
    assertThat(operator.memory.peak()).isEqualTo(ALL);
  }

  @Test
  void aBusyOperatorIsNotSpilledByItsOwnThread() throws IOException {
    Operator operator = new Operator().fill();
    assertThat(operator.reserve(1)).isFalse();
    assertThat(takeAll()).isZero();
    assertThat(operator.spills).isZero();
  }

  @Test
  void aRequestWaitsForABusyOperatorWhichCanStillCallSpark() throws Exception {
    Operator operator = new Operator().fill();
    FutureTask<Long> request = startAndAwaitWaiting(this::takeAll);
    operator.memory.heap().release(1024);
    operator.reserved -= 1024;
    operator.memory.freePage(operator.memory.allocatePage(1024, 1024));
    assertThat(operator.spills).isZero();
    assertThat(operator.memory.honourRequests()).isTrue();
    assertThat(operator.spills).isOne();
    assertThat(request.get()).isEqualTo(ALL);
    assertThat(operator.memory.honourRequests()).isFalse();
  }

  @Test
  void aRequestIsServedWhenTheOperatorLeavesAndStaysAway() throws Exception {
    Operator operator = new Operator().fill();
    FutureTask<Long> request = startAndAwaitWaiting(this::takeAll);
    operator.memory.leave();
    assertThat(request.get()).isEqualTo(ALL);
  }

  @Test
  void operatorsOnSeveralThreadsNeitherDeadlockNorShareTheirData() throws Exception {
    List<Operator> operators = new ArrayList<>();
    List<FutureTask<Integer>> threads = new ArrayList<>();
    for (int thread = 0; thread < 3; thread++) {
      Operator operator = new Operator();
      operator.fill().memory.leave();
      operators.add(operator);
    }
    for (Operator operator : operators) {
      threads.add(start(() -> work(operator)));
    }
    int spills = 0;
    for (FutureTask<Integer> thread : threads) {
      spills += thread.get();
    }
    assertThat(spills).as("beyond those of the filling").isGreaterThan(2);
    assertThat(pools.executionMemoryUsed()).isZero();
  }

  @Test
  void aFailedSpillFailsBothSides() throws IOException {
    Operator operator = new Operator().fill();
    operator.diskFull = true;
    operator.memory.leave();
    assertThatThrownBy(this::takeAll).hasMessage("the disk is full");
    assertThatThrownBy(operator.memory::enter).hasRootCauseMessage("the disk is full");
    operator.memory.close(operator::free);
    assertThat(pools.executionMemoryUsed()).isZero();
  }

  @Test
  void closingWaitsForABusyOperatorAndEndsIt() throws Exception {
    Operator operator = new Operator().fill();
    FutureTask<Long> closing =
        startAndAwaitWaiting(
            () -> {
              operator.memory.close(operator::free);
              return pools.executionMemoryUsed();
            });
    assertThat(operator.reserved).isEqualTo(ALL);
    assertThatThrownBy(operator.memory::honourRequests).hasMessageContaining("closed");
    assertThat(closing.get()).isZero();
  }

  @Test
  void arraysAreChargedToTheHeapWhenPagesAreOffIt() throws IOException {
    manager = manager(/* offHeap= */ true);
    Operator operator = new Operator().fill();
    MemoryBlock page = operator.memory.allocatePage(4096, 4096);
    assertThat(pools.onHeapExecutionMemoryUsed()).isEqualTo(ALL);
    assertThat(pools.offHeapExecutionMemoryUsed()).isEqualTo(4096);
    assertThat(operator.memory.held()).isEqualTo(ALL + 4096);
    operator.memory.freePage(page);
  }

  /** Returns how often the operator gave way. */
  private static int work(Operator operator) throws IOException {
    for (int row = 0; row < 300; row++) {
      operator.memory.enter();
      int spills = operator.spills;
      if (!operator.reserve(ALL / 4)) {
        operator.free();
      }
      LockSupport.parkNanos(1000);
      assertThat(operator.spills).as("spills while it was busy").isEqualTo(spills);
      assertThat(operator.memory.held()).isEqualTo(operator.reserved);
      operator.memory.leave();
    }
    operator.memory.close(operator::free);
    return operator.spills;
  }

  /** Asks for all memory as one of Spark's operators would, and gives it back. */
  private long takeAll() {
    MemoryConsumer other =
        new MemoryConsumer(manager, manager.getTungstenMemoryMode()) {
          @Override
          public long spill(long size, MemoryConsumer trigger) {
            return 0;
          }
        };
    long granted = other.acquireMemory(ALL);
    other.freeMemory(granted);
    return granted;
  }

  private static <T> FutureTask<T> start(Callable<T> work) {
    FutureTask<T> task = new FutureTask<>(work);
    new Thread(task).start();
    return task;
  }

  private static <T> FutureTask<T> startAndAwaitWaiting(Callable<T> work) {
    FutureTask<T> task = new FutureTask<>(work);
    Thread thread = new Thread(task);
    thread.start();
    while (thread.getState() != Thread.State.TIMED_WAITING && !task.isDone()) {
      LockSupport.parkNanos(1000);
    }
    return task;
  }

  private TaskMemoryManager manager(boolean offHeap) {
    SparkConf conf =
        new SparkConf(false)
            .set("spark.memory.offHeap.enabled", Boolean.toString(offHeap))
            .set("spark.memory.offHeap.size", Long.toString(ALL))
            .set("spark.memory.storageFraction", "0");
    pools = new UnifiedMemoryManager(conf, ALL, 0, 1);
    return new TaskMemoryManager(pools, 0);
  }
}
