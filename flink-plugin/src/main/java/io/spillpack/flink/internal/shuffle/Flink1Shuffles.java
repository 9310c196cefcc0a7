package io.spillpack.flink.internal.shuffle;

import io.spillpack.flink.internal.Compatibility;
import io.spillpack.flink.internal.PrivateField;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import org.apache.flink.runtime.io.network.partition.BoundedBlockingResultPartition;
import org.apache.flink.runtime.io.network.partition.ResultPartition;
import org.apache.flink.runtime.io.network.partition.ResultSubpartition;
import org.jspecify.annotations.Nullable;

/** The private fields of the hash shuffle and the legacy hybrid shuffle, which Flink 2 dropped. */
final class Flink1Shuffles {
  private static final String PACKAGE = ResultPartition.class.getPackageName();
  private static final String LEGACY_PARTITION = PACKAGE + ".hybrid.HsResultPartition";

  private final PrivateField<?> hashData =
      PrivateField.of(find("BoundedBlockingSubpartition"), "data", find("BoundedData"));
  private final List<PrivateField<Path>> hashPaths =
      List.of(
          PrivateField.of(find("FileChannelBoundedData"), "filePath", Path.class),
          PrivateField.of(find("FileChannelMemoryMappedBoundedData"), "filePath", Path.class));

  private final PrivateField<Integer> legacyBufferSize =
      PrivateField.of(find("hybrid.HsResultPartition"), "networkBufferSize", int.class);
  private final PrivateField<?> legacyFile =
      PrivateField.of(
          find("hybrid.HsResultPartition"), "fileDataManager", find("hybrid.HsFileDataManager"));

  @SuppressWarnings("rawtypes") // A field's class has no type arguments.
  private final PrivateField<Set> legacyReaders =
      PrivateField.of(find("hybrid.HsFileDataManager"), "allReaders", Set.class);

  private final PrivateField<FileChannel> legacyChannel =
      PrivateField.of(
          find("hybrid.HsSubpartitionFileReaderImpl"), "dataFileChannel", FileChannel.class);

  private Flink1Shuffles() {}

  /** Returns null in Flink 2. */
  static @Nullable Flink1Shuffles ifPresent() {
    return Compatibility.findClass(LEGACY_PARTITION).isPresent() ? new Flink1Shuffles() : null;
  }

  /** Returns the file of each subpartition, or null if this is not the hash shuffle. */
  @Nullable IntFunction<Path> hashFilesOf(ResultPartition partition) {
    if (!(partition instanceof BoundedBlockingResultPartition)) {
      return null;
    }
    ResultSubpartition[] subpartitions =
        ((BoundedBlockingResultPartition) partition).getAllPartitions();
    return index -> {
      Object data = hashData.require(subpartitions[index]);
      return hashPaths.stream()
          .filter(path -> path.isIn(data))
          .findAny()
          .orElseThrow()
          .require(data);
    };
  }

  /** Prepares the legacy hybrid shuffle. The hash shuffle goes by the size of its segments. */
  void prepare(ResultPartition partition, FrameRoom room, ServedPartition served) {
    if (legacyFile.isIn(partition)) {
      legacyBufferSize.set(partition, room.usableSize);
      legacyReaders.set(
          legacyFile.require(partition),
          new ReaderSet(
              reader ->
                  legacyChannel.replace(
                      reader, file -> new CheckedFileChannel(file, served::reportDamage))));
    }
  }

  private static Class<?> find(String name) {
    return Compatibility.requireClass(PACKAGE + "." + name);
  }
}
