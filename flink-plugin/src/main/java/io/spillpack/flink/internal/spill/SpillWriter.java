package io.spillpack.flink.internal.spill;

import io.spillpack.file.BufFile;
import java.io.IOException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.runtime.io.disk.iomanager.BlockChannelWriter;
import org.apache.flink.runtime.io.disk.iomanager.RequestDoneCallback;
import org.jspecify.annotations.Nullable;

/** Appends pages to a new BufFile. */
final class SpillWriter extends SpillChannel implements BlockChannelWriter<MemorySegment> {
  private final BufFile file;
  private final StockSpills.Baseline baseline;
  private final AtomicLong acceptedBytes = new AtomicLong();

  SpillWriter(
      ID id,
      TaskSpills spills,
      LinkedBlockingQueue<MemorySegment> returnQueue,
      @Nullable RequestDoneCallback<MemorySegment> callback)
      throws IOException {
    super(id, spills, returnQueue, callback);
    this.baseline = spills.stock.forNewFile();
    this.file = spills.create(id);
  }

  @Override
  public void writeBlock(MemorySegment page) throws IOException {
    int length = page.size();
    submit(
        page,
        () -> {
          byte[] bytes = staging(length);
          page.get(0, bytes, 0, length);
          append(bytes, length);
        });
    acceptedBytes.addAndGet(length);
  }

  /** Appends the start of an array, which must stay as it is until {@code done} has run. */
  void write(byte[] block, int length, Runnable done) throws IOException {
    submit(() -> append(block, length), outcome -> done.run());
    acceptedBytes.addAndGet(length);
  }

  private void append(byte[] bytes, int length) throws IOException {
    file.write(bytes, 0, length);
    baseline.count(bytes, length);
  }

  /** Flink counts pages by this, so it is the uncompressed size. */
  @Override
  public long getSize() {
    return acceptedBytes.get();
  }

  /** Parking ends the block early, which is how blocks get smaller when memory is tight. */
  @Override
  void keepToBudget() throws IOException {
    if (!spills.buffers.tryHold(this)) {
      file.park();
    }
  }

  /**
   * A join closes up to 200 files in a row, and the buffers that wait for a spill thread count
   * against the budget too. So a file that has no share is completed before this returns.
   */
  @Override
  void release(boolean failed) throws IOException {
    if (failed) {
      spills.buffers.release(this);
      // Pages are missing, so it must not be completed into a file that looks whole.
      file.delete();
    } else {
      boolean mayWait = spills.buffers.tryHold(this);
      spills.finish(getChannelID(), file, () -> spills.buffers.release(this));
      if (!mayWait) {
        spills.awaitFinish(getChannelID());
      }
    }
  }
}
