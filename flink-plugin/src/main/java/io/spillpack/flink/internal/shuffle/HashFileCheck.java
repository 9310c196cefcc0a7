package io.spillpack.flink.internal.shuffle;

import io.spillpack.CorruptDataException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.function.Function;
import org.apache.flink.runtime.io.network.buffer.Buffer.DataType;
import org.apache.flink.runtime.io.network.partition.PartitionException;
import org.jspecify.annotations.Nullable;

/**
 * Checks a file of Flink 1.20's hash shuffle, a few buffers ahead of one consumer. Flink maps such
 * a file or has the kernel send it, so no {@link CheckedFileChannel} can stand in between.
 *
 * <p>Each run checks one more buffer. Two runs come before the first read, which keeps it ahead of
 * a reader that holds two buffers. The file is open only during a run, because this shuffle is
 * short of file handles already.
 */
final class HashFileCheck implements ServedView.Check {
  private final Path path;
  private final Function<IOException, PartitionException> blame;
  private final StoredBuffers buffers = new StoredBuffers();
  private long checkedLength;
  private boolean ended;
  private @Nullable PartitionException failure;

  HashFileCheck(Path path, Function<IOException, PartitionException> blame) {
    this.path = path;
    this.blame = blame;
  }

  @Override
  public synchronized @Nullable PartitionException run() {
    if (failure != null) {
      return failure;
    }
    try (FileChannel file = FileChannel.open(path)) {
      if (!ended) {
        checkedLength = buffers.checkAt(file, checkedLength);
        ended = buffers.lastType() == DataType.END_OF_PARTITION;
      }
      if (file.size() < checkedLength) {
        throw StoredBuffers.cutAt(file.size());
      }
    } catch (CorruptDataException damage) {
      failure = blame.apply(damage.in(path.toString()));
    } catch (IOException notDamage) {
      // Flink reports a file that is missing, and one that it has open may still be readable.
      return null;
    }
    return failure;
  }
}
