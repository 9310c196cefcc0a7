package io.spillpack.testing;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;

/** Runs work on new threads, and passes on what they throw. */
public final class Threads {
  /** The work of the thread with this number. */
  public interface Work {
    void run(int number) throws Exception;
  }

  private Threads() {}

  public static <T> T onNewThread(Callable<T> work) throws Exception {
    return start(work).get(10, TimeUnit.MINUTES);
  }

  /** Starts the threads together, and waits for all. */
  public static void together(int count, Work work) throws Exception {
    CyclicBarrier start = new CyclicBarrier(count);
    List<FutureTask<Void>> tasks = new ArrayList<>();
    for (int index = 0; index < count; index++) {
      int number = index;
      tasks.add(
          start(
              () -> {
                start.await();
                work.run(number);
                return null;
              }));
    }
    for (FutureTask<Void> task : tasks) {
      task.get(10, TimeUnit.MINUTES);
    }
  }

  private static <T> FutureTask<T> start(Callable<T> work) {
    FutureTask<T> task = new FutureTask<>(work);
    Thread thread = new Thread(task);
    thread.setDaemon(true);
    thread.start();
    return task;
  }
}
