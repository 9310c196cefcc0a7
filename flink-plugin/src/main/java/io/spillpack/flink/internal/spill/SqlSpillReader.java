package io.spillpack.flink.internal.spill;

import java.io.IOException;
import org.apache.flink.runtime.io.disk.iomanager.BufferFileReader;
import org.apache.flink.runtime.io.disk.iomanager.RequestDoneCallback;
import org.apache.flink.runtime.io.network.buffer.Buffer;

/** Gives back the blocks that a {@link SqlSpillWriter} took. */
@SuppressWarnings("deprecation") // Flink's readers empty their buffers through the segment too.
final class SqlSpillReader extends ForwardingChannel<SpillReader> implements BufferFileReader {
  private final SqlSpills sql;
  private final int blockLength;
  private final RequestDoneCallback<Buffer> flinksReader;
  private long requestedBytes;
  private boolean started;

  SqlSpillReader(
      SpillReader file, SqlSpills sql, int blockLength, RequestDoneCallback<Buffer> flinksReader) {
    super(file);
    this.sql = sql;
    this.blockLength = blockLength;
    this.flinksReader = flinksReader;
  }

  /** Flink reads ahead past the end, and expects such a buffer back empty. */
  @Override
  public void readInto(Buffer block) throws IOException {
    if (!started) {
      // The reader had no codec yet when it opened the file.
      sql.stopDecompressing(flinksReader);
      started = true;
    }
    requestedBytes += blockLength;
    file.submit(
        () -> block.setSize(file.read(block.getMemorySegment().getArray(), blockLength)),
        failure -> {
          if (failure == null) {
            flinksReader.requestSuccessful(block);
          } else {
            flinksReader.requestFailed(block, file.spills.failures.thrown(failure));
          }
        });
  }

  @Override
  public boolean hasReachedEndOfFile() {
    return requestedBytes >= file.getSize();
  }

  /** None of Flink's readers seeks. */
  @Override
  public void seekToPosition(long position) {
    throw new UnsupportedOperationException();
  }
}
