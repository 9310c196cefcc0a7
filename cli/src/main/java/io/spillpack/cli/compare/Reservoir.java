package io.spillpack.cli.compare;

import static java.util.Comparator.comparingDouble;
import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.toList;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.TreeMap;
import net.jpountz.lz4.LZ4Compressor;
import net.jpountz.lz4.LZ4Factory;

/**
 * Keeps a bounded sample of the pieces that it is offered, and tells how much data each stands for.
 *
 * <p>Stored bytes come mostly from the pieces that compress badly, and those may be few. So a
 * piece's chance follows what LZ4 leaves of it. Its priority is that share over a number between 0
 * and 1, and each {@link Part} keeps its highest priorities. A piece that had one chance in ten
 * then counts ten times. This is known as priority sampling. With equal chances instead, a shuffle
 * in which one byte in 200 was noise came out up to 37% too large.
 */
final class Reservoir {
  /** How much of each piece LZ4 is tried on. */
  private static final int PROBE_LENGTH = 16 * 1024;

  /** Multiples of this fill the range from 0 to 1 more evenly than random numbers do. */
  private static final double GOLDEN_RATIO = 0.6180339887498949;

  private final LZ4Compressor lz4 = LZ4Factory.fastestInstance().fastCompressor();
  private final byte[] probed = new byte[lz4.maxCompressedLength(PROBE_LENGTH)];
  private final Map<Part, Pool> pools = new TreeMap<>();
  private final long limit;
  private long heldBytes;
  private long offered;
  private boolean overflowed;

  private static final class Entry {
    final Piece piece;
    final long sequence;
    final double shareLeft;
    final double priority;

    Entry(Piece piece, long sequence, double shareLeft) {
      this.piece = piece;
      this.sequence = sequence;
      this.shareLeft = shareLeft;
      this.priority = shareLeft / (1 - (0.5 + sequence * GOLDEN_RATIO) % 1);
    }

    double lz4Bytes() {
      return piece.bytes.length * shareLeft;
    }
  }

  /** The sample of one part. */
  private static final class Pool {
    final PriorityQueue<Entry> held = new PriorityQueue<>(comparingDouble(entry -> entry.priority));
    long heldBytes;

    /** What LZ4 would make of all the pieces, held or not. */
    double lz4Bytes;

    /** The highest priority that had to go. */
    double threshold;

    /**
     * Returns the bytes held for each byte deserved. The parts share the limit by the square roots
     * of their sizes, so that a small one gets a fair line too. Its last piece goes after any
     * other, and then the smallest part's first.
     */
    double excess() {
      if (held.isEmpty()) {
        return Double.NEGATIVE_INFINITY;
      }
      return held.size() == 1 ? -lz4Bytes : heldBytes / Math.sqrt(lz4Bytes);
    }

    /** Scales the weights so that they add up to the part's size, which is counted, not sampled. */
    void weigh() {
      double sampled = 0;
      for (Entry entry : held) {
        entry.piece.weight = Math.max(1, threshold / entry.shareLeft);
        sampled += entry.piece.weight * entry.lz4Bytes();
      }
      for (Entry entry : held) {
        entry.piece.weight *= lz4Bytes / sampled;
      }
    }
  }

  Reservoir(long limit) {
    this.limit = limit;
  }

  /** Returns whether any piece had to be left out. */
  boolean overflowed() {
    return overflowed;
  }

  void offer(Piece piece) {
    Entry entry = new Entry(piece, offered++, shareLeftByLz4(piece.bytes));
    Pool pool = pools.computeIfAbsent(piece.part, unused -> new Pool());
    pool.lz4Bytes += entry.lz4Bytes();
    // An empty pool takes any piece, or a part that turns out large could go unmeasured.
    if (pool.held.isEmpty()) {
      pool.threshold = 0;
    }
    if (entry.priority > pool.threshold) {
      pool.held.add(entry);
      pool.heldBytes += piece.bytes.length;
      heldBytes += piece.bytes.length;
    }
    while (heldBytes > limit) {
      overflowed = true;
      Pool fullest = Collections.max(pools.values(), comparingDouble(Pool::excess));
      Entry lowest = fullest.held.element();
      fullest.threshold = lowest.priority;
      remove(fullest, lowest);
    }
  }

  /** Returns an action that takes back all that is offered of this part from now on. */
  Runnable mark(Part part) {
    Pool pool = pools.computeIfAbsent(part, unused -> new Pool());
    double lz4Bytes = pool.lz4Bytes;
    long first = offered;
    return () -> {
      pool.lz4Bytes = lz4Bytes;
      for (Entry entry : List.copyOf(pool.held)) {
        if (entry.sequence >= first) {
          remove(pool, entry);
        }
      }
    };
  }

  /** Hands over the sample, weighed, in the order in which it was offered. */
  List<Piece> drain() {
    if (overflowed) {
      pools.values().forEach(Pool::weigh);
    }
    List<Piece> pieces =
        pools.values().stream()
            .flatMap(pool -> pool.held.stream())
            .sorted(comparingLong(entry -> entry.sequence))
            .map(entry -> entry.piece)
            .collect(toList());
    pools.clear();
    return pieces;
  }

  private double shareLeftByLz4(byte[] bytes) {
    int length = Math.min(PROBE_LENGTH, bytes.length);
    return (double) lz4.compress(bytes, (bytes.length - length) / 2, length, probed, 0) / length;
  }

  private void remove(Pool pool, Entry entry) {
    pool.held.remove(entry);
    pool.heldBytes -= entry.piece.bytes.length;
    heldBytes -= entry.piece.bytes.length;
  }
}
