package io.spillpack.file;

import io.spillpack.CorruptDataException;
import io.spillpack.Statistics;
import io.spillpack.internal.Cleanup;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** An owner's readers of the files that it did not create. Thread-safe. */
final class ForeignFiles implements Closeable {
  private final Statistics statistics;
  private final Set<BufFileReader> readers = ConcurrentHashMap.newKeySet();

  ForeignFiles(Statistics statistics) {
    this.statistics = statistics;
  }

  /** Reads the file through, to check and index it. The reader holds nothing until it is used. */
  BufFileReader open(Path path) throws IOException {
    Segments segments = new Segments(KnownFile.foreign(path), Segments.UNSEGMENTED, null);
    try (SegmentInput input = new SegmentInput(segments)) {
      BlockIndex index = BlockIndex.scan(input, statistics);
      return new BufFileReader(segments, index, null, statistics, readers);
    } catch (CorruptDataException damage) {
      throw damage.in(path.toString());
    }
  }

  @Override
  public void close() throws IOException {
    Cleanup.forEach(readers, BufFileReader::close);
  }
}
