package io.spillpack.file;

import io.spillpack.Statistics;
import io.spillpack.internal.Cleanup;
import io.spillpack.internal.count.Counters;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One owner's directories, and its account of the bytes on disk. The account is kept by adding up
 * writes, so the file system is asked only which files are gone.
 *
 * <p>Thread-safe. Its lock is the innermost, so that one file can make room by forgetting another.
 */
final class DiskSpace {
  private static final Logger LOG = LoggerFactory.getLogger(TempFileOwner.class);

  private final List<Path> directories;
  private final long limit;
  private final String limitKey;
  private final long logFrom;
  private final Statistics statistics;

  private final Map<Segments, Long> sizes = new HashMap<>();
  private final TrackedFiles tracked = new TrackedFiles(Files::notExists);
  private long total;
  private int nextDirectory;

  DiskSpace(
      List<Path> directories, long limit, String limitKey, long logFrom, Statistics statistics) {
    this.directories = directories;
    this.limit = limit;
    this.limitKey = limitKey;
    this.logFrom = logFrom;
    this.statistics = statistics;
    // Many owners with one small file each must not all pick the first directory.
    this.nextDirectory = ThreadLocalRandom.current().nextInt(directories.size());
  }

  /** Creates an empty file, which only this user may read, in the directory whose turn it is. */
  KnownFile createSegment() throws IOException {
    Path directory = nextDirectory();
    try {
      return KnownFile.createIn(directory);
    } catch (IOException cause) {
      throw Segments.failure("create a temporary file in", directory, cause);
    }
  }

  synchronized void register(Segments file) {
    sizes.put(file, 0L);
    Counters.of(statistics).countFile();
  }

  synchronized boolean knows(Segments file) {
    return sizes.containsKey(file);
  }

  /** Starts or goes on counting a file that somebody else writes and deletes. */
  synchronized TrackedFiles.Entry track(@Nullable Path path) {
    TrackedFiles.Entry continued = tracked.continued(path);
    if (continued != null) {
      return continued;
    }
    count(-tracked.forgetVanishedIfDue());
    return tracked.add(path);
  }

  synchronized void forgetTracked() {
    count(-tracked.clear());
  }

  /** Counts bytes that are about to be written. Reaching the limit exactly is allowed. */
  synchronized void charge(Segments file, int length) throws IOException {
    makeRoom(length);
    if (!knows(file)) {
      throw new IOException("cannot write " + file.first() + ": it has been deleted");
    }
    reserve(file.first(), length);
    sizes.merge(file, (long) length, Long::sum);
  }

  synchronized void charge(TrackedFiles.Entry file, int length) throws IOException {
    makeRoom(length);
    reserve(file, length);
    file.bytes += length;
  }

  /** Gives back the space of the files that somebody else has deleted, moved or replaced. */
  synchronized void forgetVanished() {
    for (Segments file : List.copyOf(sizes.keySet())) {
      if (file.files().stream().allMatch(KnownFile::isGone)) {
        forget(file);
      }
    }
  }

  /** Deletes all segments that it can, and throws the first failure. */
  void delete(Segments file) throws IOException {
    // Once a file is forgotten, whatever is at its path belongs to somebody else.
    if (forget(file)) {
      Cleanup.forEach(file.files(), KnownFile::delete);
    }
  }

  private synchronized boolean forget(Segments file) {
    Long size = sizes.remove(file);
    if (size == null) {
      return false;
    }
    count(-size);
    if (logFrom >= 0 && size >= logFrom) {
      LOG.info("Temporary file {} had {} bytes", file.first(), size);
    }
    return true;
  }

  private void makeRoom(int length) {
    if (exceedsLimit(length)) {
      count(-tracked.forgetVanished(total + length - limit));
    }
    if (exceedsLimit(length)) {
      forgetVanished();
    }
  }

  private void reserve(Object file, int length) throws TempFileLimitException {
    if (exceedsLimit(length)) {
      throw new TempFileLimitException(file, total + length, limitKey, limit);
    }
    count(length);
  }

  private void count(long change) {
    total += change;
    Counters.of(statistics).countDisk(change);
  }

  private boolean exceedsLimit(int length) {
    return limit >= 0 && total + length > limit;
  }

  private synchronized Path nextDirectory() {
    nextDirectory = (nextDirectory + 1) % directories.size();
    return directories.get(nextDirectory);
  }
}
