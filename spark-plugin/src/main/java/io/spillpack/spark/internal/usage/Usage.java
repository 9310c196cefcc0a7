package io.spillpack.spark.internal.usage;

import io.spillpack.Statistics;
import io.spillpack.frame.Compression;
import io.spillpack.internal.settings.Settings;
import io.spillpack.spark.internal.dryrun.Estimate;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * The figures of one task or of many, by the names that accumulators and metrics give them.
 * Immutable. A peak of many tasks is that of the highest one.
 */
public final class Usage implements Serializable {
  /** The two kinds of data that are compared with the user's codec. Each has the same figures. */
  public enum Kind {
    SHUFFLE("shuffle."),
    SPILL("spill.");

    private final String rawBytes;
    private final String storedBytes;
    private final String stockBytes;

    /** The part of the stored bytes, and equally of the stock bytes, that dry runs wrote. */
    private final String dryRunStockBytes;

    /** What Spillpack would have stored of that part. */
    private final String dryRunBytes;

    /** What Spark's own zstd would have stored of it. */
    private final String dryRunZstdBytes;

    /** Not published, since it follows from the others for each stage. */
    private final String dryRunRawBytes;

    Kind(String prefix) {
      rawBytes = prefix + "rawBytes";
      storedBytes = prefix + "storedBytes";
      stockBytes = prefix + "stockBytes";
      dryRunStockBytes = prefix + "dryRunStockBytes";
      dryRunBytes = prefix + "dryRunBytes";
      dryRunZstdBytes = prefix + "dryRunZstdBytes";
      dryRunRawBytes = prefix + "dryRunRawBytes";
    }

    /**
     * Returns a task's figures of this kind.
     *
     * @param stock what the user's codec wrote or would have written
     * @param dryRunStock the part of that in a dry run
     * @param dryRun what other codecs would have stored of that part
     */
    public Usage of(Statistics written, long stock, long dryRunStock, Estimate dryRun) {
      return Usage.of(
          Map.of(
              rawBytes,
              written.rawBytes(),
              storedBytes,
              written.storedBytes(),
              stockBytes,
              stock,
              dryRunStockBytes,
              dryRunStock,
              dryRunBytes,
              dryRun.spillpackBytes(),
              dryRunZstdBytes,
              dryRun.zstdBytes()));
    }
  }

  /** The operators that spill by themselves. Each has the same figures. */
  public enum Operator {
    JOIN("join.", "batches"),
    SORT("sort.", "runs");

    /** How often it spilled in a task. */
    final String spills;

    /** Into how many files of its own sort. */
    final String parts;

    final String rawBytes;
    final String storedBytes;

    Operator(String prefix, String parts) {
      this.spills = prefix + "spills";
      this.parts = prefix + parts;
      this.rawBytes = prefix + "rawBytes";
      this.storedBytes = prefix + "storedBytes";
    }

    /** Returns the figures of one such operator in one task. */
    public Usage spilled(long partCount, long raw, long stored) {
      return of(Map.of(spills, 1L, parts, partCount, rawBytes, raw, storedBytes, stored));
    }
  }

  static final String CACHE_RAW_BYTES = "other.rawBytes";
  static final String CACHE_STORED_BYTES = "other.storedBytes";
  static final String PEAK_BUFFER_BYTES = "peakBufferBytes";
  static final String PEAK_DISK_BYTES = "spill.peakDiskBytes";
  static final String FALLBACKS = "fallbacks";

  /** What a figure's name follows in the name of its accumulator. */
  public static final String ACCUMULATOR_PREFIX = "spillpack.";

  public static final Usage NONE = new Usage(Map.of());

  private static final long serialVersionUID = 1;
  private static final String ENCODE_NANOS = "encodeNanos";
  private static final String DECODE_NANOS = "decodeNanos";
  private static final String BLOCKS = "blocks.";
  private static final Set<String> PEAKS = Set.of(PEAK_BUFFER_BYTES, PEAK_DISK_BYTES);

  private final Map<String, Long> figures;

  private Usage(Map<String, Long> figures) {
    this.figures = figures;
  }

  /** Returns a task's figures that are of no {@link Kind}. */
  public static Usage measured(Statistics all, Statistics cache, long peakDiskBytes) {
    Map<String, Long> figures = new HashMap<>();
    figures.put(CACHE_RAW_BYTES, cache.rawBytes());
    figures.put(CACHE_STORED_BYTES, cache.storedBytes());
    figures.put(ENCODE_NANOS, all.encodeNanos());
    figures.put(DECODE_NANOS, all.decodeNanos());
    figures.put(PEAK_BUFFER_BYTES, all.peakBufferBytes());
    figures.put(PEAK_DISK_BYTES, peakDiskBytes);
    figures.put(FALLBACKS, all.fallbacks());
    all.blocksByMethod().forEach((method, count) -> figures.put(BLOCKS + method, count));
    return of(figures);
  }

  /** Returns the usage of one task or one stage. */
  static Usage of(Map<String, Long> published) {
    Usage usage = new Usage(new HashMap<>(published));
    usage.figures.values().removeIf(figure -> figure == 0);
    for (Kind kind : Kind.values()) {
      if (usage.get(kind.dryRunBytes) > 0) {
        // In the event logs of release 0.2.0, a stage is a dry run as a whole or not at all.
        usage.figures.putIfAbsent(kind.dryRunStockBytes, usage.get(kind.stockBytes));
        double share =
            (double) usage.get(kind.dryRunStockBytes) / (double) usage.get(kind.stockBytes);
        usage.figures.put(kind.dryRunRawBytes, Math.round(share * usage.get(kind.rawBytes)));
      }
    }
    return usage;
  }

  /** Returns the name of every figure. */
  public static List<String> names() {
    List<String> names = new ArrayList<>();
    for (Kind kind : Kind.values()) {
      names.addAll(
          List.of(
              kind.rawBytes,
              kind.storedBytes,
              kind.stockBytes,
              kind.dryRunStockBytes,
              kind.dryRunBytes,
              kind.dryRunZstdBytes));
    }
    for (Operator operator : Operator.values()) {
      names.addAll(
          List.of(operator.spills, operator.parts, operator.rawBytes, operator.storedBytes));
    }
    names.addAll(
        List.of(
            CACHE_RAW_BYTES,
            CACHE_STORED_BYTES,
            ENCODE_NANOS,
            DECODE_NANOS,
            PEAK_BUFFER_BYTES,
            PEAK_DISK_BYTES,
            FALLBACKS,
            BLOCKS + Settings.STOCK));
    for (String codec : Compression.codecNames()) {
      // It chooses among the methods, and is none itself.
      if (!codec.equals(Compression.auto().codec())) {
        names.add(BLOCKS + codec);
      }
    }
    return names;
  }

  public long get(String name) {
    return figures.getOrDefault(name, 0L);
  }

  public Usage plus(Usage more) {
    Map<String, Long> sums = new HashMap<>(figures);
    more.figures.forEach(
        (name, figure) -> sums.merge(name, figure, PEAKS.contains(name) ? Long::max : Long::sum));
    return new Usage(sums);
  }

  /** Returns whether any shuffle data or spill was counted. */
  public boolean hasWritten() {
    return rawBytes() > 0;
  }

  /** Returns the bytes of shuffle data and spills before compression. */
  long rawBytes() {
    return get(Kind.SHUFFLE.rawBytes) + get(Kind.SPILL.rawBytes);
  }

  /** Returns all that is on disk, whichever codec wrote it. */
  Volume onDisk(Kind kind) {
    return new Volume(get(kind.rawBytes), get(kind.storedBytes), get(kind.stockBytes));
  }

  /** Returns what was written outside dry runs, whose saving is real. */
  Volume real(Kind kind) {
    return new Volume(
        get(kind.rawBytes) - get(kind.dryRunRawBytes),
        get(kind.storedBytes) - get(kind.dryRunStockBytes),
        get(kind.stockBytes) - get(kind.dryRunStockBytes));
  }

  /** Returns the dry runs as Spillpack would have stored them, whose saving could be had. */
  Volume dryRun(Kind kind) {
    return new Volume(get(kind.dryRunRawBytes), get(kind.dryRunBytes), get(kind.dryRunStockBytes));
  }

  /** Returns the dry runs as Spark's zstd would have stored them, if there is an estimate. */
  Volume dryRunUnderZstd(Kind kind) {
    long zstd = get(kind.dryRunZstdBytes);
    return new Volume(get(kind.dryRunRawBytes), zstd, zstd == 0 ? 0 : get(kind.dryRunStockBytes));
  }

  Volume cache() {
    return new Volume(get(CACHE_RAW_BYTES), get(CACHE_STORED_BYTES), 0);
  }

  SortedMap<String, Long> blocksByMethod() {
    SortedMap<String, Long> blocks = new TreeMap<>();
    figures.forEach(
        (name, count) -> {
          if (name.startsWith(BLOCKS)) {
            blocks.put(name.substring(BLOCKS.length()), count);
          }
        });
    return blocks;
  }
}
