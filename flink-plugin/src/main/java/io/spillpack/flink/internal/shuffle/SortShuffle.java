package io.spillpack.flink.internal.shuffle;

import io.spillpack.flink.internal.Compatibility;
import io.spillpack.flink.internal.PrivateField;
import java.nio.channels.FileChannel;
import java.util.Set;
import org.apache.flink.runtime.io.network.partition.SortMergeResultPartition;

/** The private fields of the sort shuffle, which keeps a partition in one file. */
final class SortShuffle {
  private final PrivateField<Integer> bufferSize =
      PrivateField.of(SortMergeResultPartition.class, "networkBufferSize", int.class);
  private final PrivateField<?> scheduler =
      PrivateField.of(
          SortMergeResultPartition.class,
          "readScheduler",
          find("SortMergeResultPartitionReadScheduler"));

  @SuppressWarnings("rawtypes") // A field's class has no type arguments.
  private final PrivateField<Set> readers =
      PrivateField.of(find("SortMergeResultPartitionReadScheduler"), "allReaders", Set.class);

  private final PrivateField<?> fileReader =
      PrivateField.of(
          find("SortMergeSubpartitionReader"), "fileReader", find("PartitionedFileReader"));
  private final PrivateField<FileChannel> channel =
      PrivateField.of(find("PartitionedFileReader"), "dataFileChannel", FileChannel.class);

  /** Has the partition leave room for frames, and check its file as it reads. */
  void prepare(SortMergeResultPartition partition, FrameRoom room, ServedPartition served) {
    bufferSize.set(partition, room.usableSize);
    readers.set(
        scheduler.require(partition),
        new ReaderSet(
            reader ->
                channel.replace(
                    fileReader.require(reader),
                    file -> new CheckedFileChannel(file, served::reportDamage))));
  }

  private static Class<?> find(String name) {
    return Compatibility.requireClass(SortMergeResultPartition.class.getPackageName() + "." + name);
  }
}
