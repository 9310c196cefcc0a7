package io.spillpack;

import io.spillpack.internal.count.Counted;
import io.spillpack.internal.count.Counters;
import io.spillpack.internal.pool.ScratchAccount;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Counts the work of any number of streams and files, block by block. Thread-safe.
 *
 * <p>The caller chooses the scope, such as the spills of one task, by handing the same instance to
 * everything in it. What an instance counts, its parent counts too.
 */
public final class Statistics extends Counted {
  private static final Statistics DISABLED = new Statistics(Counters.DISABLED);

  /** Starts from zero. */
  public Statistics() {
    this(DISABLED);
  }

  /** Starts from zero, and passes every count on to {@code parent}. */
  public Statistics(Statistics parent) {
    this(Counters.of(parent).newChild());
  }

  private Statistics(Counters counters) {
    super(counters);
  }

  /** Returns the instance that counts nothing. */
  public static Statistics disabled() {
    return DISABLED;
  }

  /**
   * Returns about how many bytes of scratch space this JVM has now, on the heap and off it. All
   * streams share that space, so no instance counts it. Once they are idle, a garbage collection
   * brings it below 32 MiB.
   */
  public static long scratchBytes() {
    return ScratchAccount.bytes();
  }

  /** Returns the bytes written, before compression. */
  public long rawBytes() {
    return Counters.of(this).rawBytes.get();
  }

  /** Returns the bytes written, after compression and with all framing. */
  public long storedBytes() {
    return Counters.of(this).storedBytes.get();
  }

  /** Returns the elapsed time spent compressing and checksumming, without I/O. */
  public long encodeNanos() {
    return Counters.of(this).encodeNanos.get();
  }

  /** Returns the elapsed time spent decompressing and checking, without I/O. */
  public long decodeNanos() {
    return Counters.of(this).decodeNanos.get();
  }

  /** Returns how many files were created. */
  public long files() {
    return Counters.of(this).files.get();
  }

  /** Returns how many blocks the row encoder failed on, and left to zstd. Each is a bug of ours. */
  public long fallbacks() {
    return Counters.of(this).fallbacks.get();
  }

  /** Returns the bytes that temporary files have on disk now. */
  public long diskBytes() {
    return Counters.of(this).disk.current.get();
  }

  /** Returns the most bytes that temporary files had on disk at once. */
  public long peakDiskBytes() {
    return Counters.of(this).disk.peak.get();
  }

  /** Returns the bytes of block buffers held now. An abandoned stream's buffer stays counted. */
  public long bufferBytes() {
    return Counters.of(this).buffers.current.get();
  }

  /** Returns the most bytes of block buffers held at once. It leaves out {@link #scratchBytes}. */
  public long peakBufferBytes() {
    return Counters.of(this).buffers.peak.get();
  }

  /** Returns how many blocks each method wrote, by its name. */
  public SortedMap<String, Long> blocksByMethod() {
    SortedMap<String, Long> counts = new TreeMap<>();
    Counters.of(this).blocks.forEach((method, count) -> counts.put(method, count.get()));
    return counts;
  }
}
