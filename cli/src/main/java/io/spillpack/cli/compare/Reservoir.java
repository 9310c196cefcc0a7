package io.spillpack.cli.compare;

import static java.util.Comparator.comparingDouble;
import static java.util.Comparator.comparingInt;
import static java.util.Comparator.comparingLong;

import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.TreeMap;
import net.jpountz.lz4.LZ4Compressor;
import net.jpountz.lz4.LZ4Factory;

/**
 * Keeps a bounded sample of all the pieces that it is offered, and tells how much data each stands
 * for.
 *
 * <p>This is stratified sampling. A stratum holds the pieces of one {@link Part} that LZ4 shrinks
 * about equally, so a little noise is not lost among many rows that shrink to nothing. The size of
 * each stratum is counted, not sampled, and its pieces are spread evenly over it.
 */
final class Reservoir {
  /** How much of each piece LZ4 is tried on. */
  private static final int PROBE_LENGTH = 16 * 1024;

  /**
   * Multiples of this fill the range from 0 to 1 evenly, and in step with no period in the data.
   */
  private static final double GOLDEN_RATIO = 0.6180339887498949;

  /** Pieces are joined up to this length. No codec here looks back nearly so far. */
  private static final int MAX_STREAM_LENGTH = 32 << 20;

  private final LZ4Compressor lz4 = LZ4Factory.fastestInstance().fastCompressor();
  private final byte[] probed = new byte[lz4.maxCompressedLength(PROBE_LENGTH)];
  private final Map<Part, Strata> parts = new TreeMap<>();
  private final List<Stratum> strata = new ArrayList<>();
  private final long limit;
  private long heldBytes;
  private long offered;
  private boolean overflowed;
  private LeadIn nextLeadIn = LeadIn.NONE;

  /** What the current file has added, so that it can be taken back. */
  private final Map<Stratum, Double> addedByFile = new HashMap<>();

  private long firstOfFile;

  /** Uncompressed bytes from one stream. */
  static final class Piece {
    final Part part;
    final Container container;
    byte[] bytes;

    /** How many times its own size the piece stands for. */
    double weight = 1;

    /** Empty unless the piece continues one of Spark's streams. */
    LeadIn leadIn = LeadIn.NONE;

    private final boolean continues;
    private long sequence;
    private double rank;
    private double shrinkage;

    Piece(Part part, Container container, byte[] bytes, boolean continues) {
      this.part = part;
      this.container = container;
      this.bytes = bytes;
      this.continues = continues;
    }

    /** Returns about what LZ4 would make of the piece. */
    private double size() {
      return bytes.length * shrinkage;
    }
  }

  /** The strata of one part, by how well they compress. */
  private static final class Strata {
    final Map<Integer, Stratum> byGrade = new TreeMap<>();
    double size;
    int held;
  }

  private static final class Stratum {
    final Strata siblings;
    final int grade;
    final PriorityQueue<Piece> held =
        new PriorityQueue<>(comparingDouble((Piece piece) -> piece.rank).reversed());
    long heldBytes;
    long offered;
    double size;

    /** The rank of the last piece that had to go. Only lower ones are still taken. */
    double threshold = 1;

    Stratum(Strata siblings, int grade) {
      this.siblings = siblings;
      this.grade = grade;
    }

    void grow(double more) {
      size += more;
      siblings.size += more;
    }

    /**
     * Returns the bytes held for each byte deserved. Within a part, the shares follow the sizes.
     * Between parts they follow the square roots, so that small parts get a fair line too.
     */
    double excess() {
      double excess = heldBytes * Math.sqrt(siblings.size) / size;
      // The last piece of a part goes after every other, and then that of the smallest part first.
      return siblings.held == 1 ? -siblings.size : excess;
    }
  }

  Reservoir(long limit) {
    this.limit = limit;
  }

  /** Returns whether any piece had to be left out. */
  boolean overflowed() {
    return overflowed;
  }

  void startFile() {
    addedByFile.clear();
    firstOfFile = offered;
  }

  /** Takes back all that was offered since {@link #startFile}. */
  void discardFile() {
    addedByFile.forEach(
        (stratum, size) -> {
          stratum.grow(-size);
          for (Piece piece : List.copyOf(stratum.held)) {
            if (piece.sequence >= firstOfFile) {
              remove(stratum, piece);
            }
          }
        });
  }

  void offer(Piece piece) {
    if (piece.continues && piece.container == Container.STREAM) {
      piece.leadIn = nextLeadIn;
    }
    nextLeadIn = piece.leadIn.followedBy(piece.bytes);
    int probeLength = Math.min(PROBE_LENGTH, piece.bytes.length);
    int probeStart = (piece.bytes.length - probeLength) / 2;
    piece.shrinkage =
        (double) lz4.compress(piece.bytes, probeStart, probeLength, probed, 0) / probeLength;
    Stratum stratum = stratumOf(piece);
    piece.sequence = offered++;
    piece.rank = (0.5 + stratum.offered++ * GOLDEN_RATIO) % 1;
    stratum.grow(piece.size());
    addedByFile.merge(stratum, piece.size(), Double::sum);
    if (piece.rank >= stratum.threshold) {
      return;
    }
    stratum.held.add(piece);
    stratum.heldBytes += piece.bytes.length;
    stratum.siblings.held++;
    heldBytes += piece.bytes.length;
    // What is over the limit by less than a piece is left to finish().
    while (heldBytes > limit) {
      overflowed = true;
      Stratum fullest = fullest();
      if (heldBytes - fullest.held.element().bytes.length < limit) {
        break;
      }
      evictFrom(fullest);
    }
  }

  /** Returns the sample in the order of the files. If it is all the data, its streams are whole. */
  List<Piece> finish() {
    if (heldBytes > limit) {
      cutToLimit();
    }
    List<Piece> pieces = new ArrayList<>();
    strata.forEach(stratum -> pieces.addAll(stratum.held));
    pieces.sort(comparingLong(piece -> piece.sequence));
    if (!overflowed) {
      return joined(pieces);
    }
    parts.values().stream().filter(part -> part.held > 0).forEach(Reservoir::weigh);
    return pieces;
  }

  private Stratum stratumOf(Piece piece) {
    // Three grades to each halving.
    int grade = (int) Math.round(3 * Math.log(piece.shrinkage) / Math.log(2));
    Strata siblings = parts.computeIfAbsent(piece.part, unused -> new Strata());
    Stratum stratum = siblings.byGrade.get(grade);
    if (stratum == null) {
      stratum = new Stratum(siblings, grade);
      siblings.byGrade.put(grade, stratum);
      strata.add(stratum);
    }
    return stratum;
  }

  private Stratum fullest() {
    return strata.stream()
        .filter(stratum -> !stratum.held.isEmpty())
        .max(comparingDouble(Stratum::excess))
        .orElseThrow();
  }

  private void evictFrom(Stratum stratum) {
    Piece evicted = stratum.held.element();
    remove(stratum, evicted);
    // An empty stratum starts afresh, as it may yet grow into a large one.
    stratum.threshold = stratum.held.isEmpty() ? 1 : evicted.rank;
  }

  private void remove(Stratum stratum, Piece piece) {
    stratum.held.remove(piece);
    stratum.heldBytes -= piece.bytes.length;
    stratum.siblings.held--;
    heldBytes -= piece.bytes.length;
  }

  /** Shortens a piece, unless that would break a buffer or leave a stub to speak for a stratum. */
  private void cutToLimit() {
    while (heldBytes > limit) {
      Stratum fullest = fullest();
      Piece last = fullest.held.element();
      long length = last.bytes.length - (heldBytes - limit);
      if (length <= 0
          || last.container == Container.FLINK_SHUFFLE
          || (fullest.held.size() == 1 && length < last.bytes.length / 2)) {
        evictFrom(fullest);
      } else {
        last.bytes = Arrays.copyOf(last.bytes, (int) length);
        heldBytes = limit;
      }
    }
  }

  /** A stratum that has kept no piece is counted with the one most like it. */
  private static void weigh(Strata part) {
    List<Stratum> sampled = new ArrayList<>(part.byGrade.values());
    sampled.removeIf(stratum -> stratum.held.isEmpty());
    for (Stratum stratum : part.byGrade.values()) {
      if (stratum.held.isEmpty()) {
        Collections.min(sampled, comparingInt(other -> Math.abs(other.grade - stratum.grade)))
                .size +=
            stratum.size;
      }
    }
    for (Stratum stratum : sampled) {
      double weight = stratum.size / stratum.held.stream().mapToDouble(Piece::size).sum();
      stratum.held.forEach(piece -> piece.weight = weight);
    }
  }

  private static List<Piece> joined(List<Piece> pieces) {
    List<Piece> streams = new ArrayList<>();
    for (int next = 0; next < pieces.size(); ) {
      Piece first = pieces.get(next);
      ByteArrayOutputStream stream = new ByteArrayOutputStream();
      do {
        Piece piece = pieces.get(next++);
        stream.writeBytes(piece.bytes);
        piece.bytes = new byte[0];
        piece.leadIn = LeadIn.NONE;
      } while (next < pieces.size()
          && pieces.get(next).continues
          && stream.size() < MAX_STREAM_LENGTH);
      first.bytes = stream.toByteArray();
      streams.add(first);
    }
    return streams;
  }
}
