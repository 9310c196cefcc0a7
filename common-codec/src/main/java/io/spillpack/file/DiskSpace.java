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
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One owner's account of the bytes on disk. The account is kept by adding up writes, so the file
 * system is asked only which files are gone.
 *
 * <p>Thread-safe. Its lock is the innermost, so that one file can make room by forgetting another.
 */
final class DiskSpace {
  private static final Logger LOG = LoggerFactory.getLogger(TempFileOwner.class);

  private final long limit;
  private final String limitKey;
  private final long logFrom;
  private final Statistics statistics;

  private final Map<Segments, Long> sizes = new HashMap<>();
  private final TrackedFiles tracked = new TrackedFiles(Files::notExists);
  private final Set<KnownFile> leftovers = ConcurrentHashMap.newKeySet();
  private long total;

  DiskSpace(long limit, String limitKey, long logFrom, Statistics statistics) {
    this.limit = limit;
    this.limitKey = limitKey;
    this.logFrom = logFrom;
    this.statistics = statistics;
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
  synchronized void forgetVanished() throws IOException {
    for (Segments file : List.copyOf(sizes.keySet())) {
      if (file.files().stream().allMatch(KnownFile::isGone)) {
        forget(file);
        Cleanup.forEach(file.files(), KnownFile::unseal);
      }
    }
  }

  /** Deletes all segments that it can, and throws the first failure. */
  void delete(Segments file) throws IOException {
    // Once a file is forgotten, whatever is at its path belongs to somebody else.
    if (forget(file)) {
      Cleanup.forEach(file.files(), this::deleteOrRemember);
    }
  }

  /** Tries once more to delete what could not be, as when the process had no descriptor left. */
  void deleteLeftovers() throws IOException {
    List<KnownFile> files = List.copyOf(leftovers);
    files.forEach(leftovers::remove);
    Cleanup.forEach(files, KnownFile::delete);
  }

  private void deleteOrRemember(KnownFile file) throws IOException {
    try {
      file.delete();
    } catch (IOException failure) {
      leftovers.add(file);
      throw failure;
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

  private void makeRoom(int length) throws IOException {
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
}
