package io.spillpack.spark.internal.shuffle;

import java.io.IOException;
import java.io.OutputStream;

/**
 * The frames of every partition until the data file is written: the newest in memory, and the
 * others in spills. They are only ever copied.
 */
final class FinishedFrames {
  /** Moves the frames that are in memory to a spill. */
  interface Overflow {
    void spill() throws IOException;
  }

  /** Used even if Spark grants none, or each spill would hold a handful of frames. */
  private static final long LEAST_BYTES = 1 << 20;

  private static final long MOST_BYTES = 32 << 20;
  private static final int COPIED_AT_ONCE = 4 * PartitionChains.LONGEST_CHUNK;

  private final PartitionChains chains;
  private final SpillRuns runs;
  private final Overflow overflow;
  private final byte[] buffer = new byte[COPIED_AT_ONCE];

  FinishedFrames(ShuffleMemory memory, int partitions, SpillRuns runs, Overflow overflow) {
    long chunkLength = LEAST_BYTES / partitions;
    this.chains = new PartitionChains(memory, partitions, chunkLength, LEAST_BYTES, MOST_BYTES);
    this.runs = runs;
    this.overflow = overflow;
  }

  /** Returns where a partition's next frames go. A frame may end up split between two spills. */
  OutputStream sinkOf(int partition) {
    return new OutputStream() {
      @Override
      public void write(int value) throws IOException {
        write(new byte[] {(byte) value});
      }

      @Override
      public void write(byte[] source, int offset, int length) throws IOException {
        for (int done = 0; done < length; ) {
          int count = Math.min(length - done, COPIED_AT_ONCE);
          if (chains.append(partition, source, offset + done, count)) {
            done += count;
          } else {
            overflow.spill();
          }
        }
      }
    };
  }

  /** Moves those of a partition's frames that are in memory, and returns their bytes. */
  long moveFromMemory(int partition, OutputStream sink) throws IOException {
    long moved = chains.length(partition);
    while (chains.length(partition) > 0) {
      sink.write(buffer, 0, chains.take(partition, buffer));
    }
    return moved;
  }

  /** Moves all of a partition's frames, and returns their bytes. Partitions must rise. */
  long moveAll(int partition, OutputStream sink) throws IOException {
    return runs.copy(partition, sink, buffer) + moveFromMemory(partition, sink);
  }

  boolean isAtCap() {
    return chains.isAtCap();
  }

  /** Gives back all memory, with any frames in it. It can be filled again. */
  void free() {
    chains.free();
  }
}
