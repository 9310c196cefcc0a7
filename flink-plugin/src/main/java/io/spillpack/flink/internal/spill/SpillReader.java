package io.spillpack.flink.internal.spill;

import io.spillpack.file.BufFileReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.LinkedBlockingQueue;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.runtime.io.disk.iomanager.BlockChannelReader;
import org.apache.flink.runtime.io.disk.iomanager.BulkBlockChannelReader;

/** Reads pages from a BufFile, one at a time or in bulk. */
final class SpillReader extends SpillChannel
    implements BlockChannelReader<MemorySegment>, BulkBlockChannelReader {
  private volatile BufFileReader file;

  SpillReader(ID id, TaskSpills spills, LinkedBlockingQueue<MemorySegment> returnQueue)
      throws IOException {
    super(id, spills, returnQueue, null);
    this.file = spills.open(id);
  }

  /** Flink reads ahead past the end, and expects such a page back untouched. */
  @Override
  public void readBlock(MemorySegment page) throws IOException {
    submit(
        page,
        () -> {
          byte[] bytes = staging(page.size());
          int length = read(bytes, page.size());
          if (length > 0) {
            page.put(0, bytes, 0, length);
          }
        });
  }

  /** For a spill thread. Returns how many bytes the file still had, up to {@code length}. */
  int read(byte[] target, int length) throws IOException {
    return Math.max(0, file.read(target, 0, length));
  }

  /** Starts a bulk read, into pages taken from the end of the list. */
  void readAll(List<MemorySegment> pages, int count) throws IOException {
    for (int requested = 0; requested < count; requested++) {
      readBlock(pages.get(pages.size() - 1));
      pages.remove(pages.size() - 1);
    }
  }

  @Override
  public List<MemorySegment> getFullSegments() {
    if (!isClosed()) {
      throw new IllegalStateException("The pages are complete only once the reader is closed");
    }
    return new ArrayList<>(getReturnQueue());
  }

  @Override
  public void seekToPosition(long uncompressedOffset) throws IOException {
    submit(() -> file.seek(Math.min(uncompressedOffset, file.size())), outcome -> {});
  }

  /** Flink counts pages by this, so it is the uncompressed size. */
  @Override
  public long getSize() {
    return file.size();
  }

  /** A new reader holds no buffer until it reads, and then decodes the current block again. */
  @Override
  void keepToBudget() throws IOException {
    long position = file.tell();
    if (position == file.size()) {
      // A reader gives up its buffer by itself at the end of the file.
      spills.buffers.release(this);
    } else if (!spills.buffers.tryHold(this)) {
      try (BufFileReader unused = file) {
        file = spills.openAgain(getChannelID());
        file.seek(position);
      }
    }
  }

  @Override
  void release(boolean failed) throws IOException {
    spills.buffers.release(this);
    file.close();
  }
}
