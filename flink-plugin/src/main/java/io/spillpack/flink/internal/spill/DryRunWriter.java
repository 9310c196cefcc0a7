package io.spillpack.flink.internal.spill;

import io.spillpack.flink.internal.DryRun;
import java.io.IOException;
import java.util.concurrent.LinkedBlockingQueue;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.runtime.io.disk.iomanager.BlockChannelWriter;

/** Leaves a file to Flink, and shows a copy of each page to a dry run. */
final class DryRunWriter extends ForwardingChannel<BlockChannelWriter<MemorySegment>>
    implements BlockChannelWriter<MemorySegment> {
  private final DryRun dryRun;

  DryRunWriter(BlockChannelWriter<MemorySegment> file, DryRun dryRun) {
    super(file);
    this.dryRun = dryRun;
  }

  @Override
  public void writeBlock(MemorySegment page) throws IOException {
    int length = page.size();
    byte[] bytes = SpillChannel.staging(length);
    page.get(0, bytes, 0, length);
    file.writeBlock(page);
    dryRun.count(bytes, length, length, PageVariety.of(bytes, length));
  }

  @Override
  public MemorySegment getNextReturnedBlock() throws IOException {
    return file.getNextReturnedBlock();
  }

  @Override
  public LinkedBlockingQueue<MemorySegment> getReturnQueue() {
    return file.getReturnQueue();
  }
}
