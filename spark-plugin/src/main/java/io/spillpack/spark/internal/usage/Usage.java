package io.spillpack.spark.internal.usage;

import io.spillpack.Statistics;
import io.spillpack.frame.Compression;
import io.spillpack.internal.settings.Settings;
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
  static final String SHUFFLE_RAW_BYTES = "shuffle.rawBytes";
  static final String SHUFFLE_STORED_BYTES = "shuffle.storedBytes";
  static final String SHUFFLE_STOCK_BYTES = "shuffle.stockBytes";
  static final String SHUFFLE_DRY_RUN_BYTES = "shuffle.dryRunBytes";
  static final String SPILL_RAW_BYTES = "spill.rawBytes";
  static final String SPILL_STORED_BYTES = "spill.storedBytes";
  static final String SPILL_STOCK_BYTES = "spill.stockBytes";
  static final String SPILL_DRY_RUN_BYTES = "spill.dryRunBytes";
  static final String JOIN_SPILLS = "join.spills";
  static final String JOIN_BATCHES = "join.batches";
  static final String JOIN_RAW_BYTES = "join.rawBytes";
  static final String JOIN_STORED_BYTES = "join.storedBytes";
  static final String OTHER_RAW_BYTES = "other.rawBytes";
  static final String OTHER_STORED_BYTES = "other.storedBytes";
  static final String ENCODE_NANOS = "encodeNanos";
  static final String DECODE_NANOS = "decodeNanos";
  static final String PEAK_BUFFER_BYTES = "peakBufferBytes";
  static final String PEAK_DISK_BYTES = "spill.peakDiskBytes";
  static final String FALLBACKS = "fallbacks";

  /** What a figure's name follows in the name of its accumulator. */
  public static final String ACCUMULATOR_PREFIX = "spillpack.";

  public static final Usage NONE = new Usage(Map.of());

  private static final long serialVersionUID = 1;
  private static final String BLOCKS = "blocks.";

  // What dry runs would have saved. These are not published, and keep a total right when only some
  // of its stages are dry runs.
  private static final String SHUFFLE_FORGONE_BYTES = "shuffle.forgoneBytes";
  private static final String SPILL_FORGONE_BYTES = "spill.forgoneBytes";

  private static final Set<String> PEAKS = Set.of(PEAK_BUFFER_BYTES, PEAK_DISK_BYTES);

  private final Map<String, Long> figures;

  private Usage(Map<String, Long> figures) {
    this.figures = figures;
  }

  public static Usage measured(
      Statistics all, Statistics shuffle, Statistics spill, Statistics other, long peakDiskBytes) {
    Map<String, Long> figures = new HashMap<>();
    figures.put(SHUFFLE_RAW_BYTES, shuffle.rawBytes());
    figures.put(SHUFFLE_STORED_BYTES, shuffle.storedBytes());
    figures.put(SPILL_RAW_BYTES, spill.rawBytes());
    figures.put(SPILL_STORED_BYTES, spill.storedBytes());
    figures.put(OTHER_RAW_BYTES, other.rawBytes());
    figures.put(OTHER_STORED_BYTES, other.storedBytes());
    figures.put(ENCODE_NANOS, all.encodeNanos());
    figures.put(DECODE_NANOS, all.decodeNanos());
    figures.put(PEAK_BUFFER_BYTES, all.peakBufferBytes());
    figures.put(PEAK_DISK_BYTES, peakDiskBytes);
    figures.put(FALLBACKS, all.fallbacks());
    all.blocksByMethod().forEach((method, count) -> figures.put(BLOCKS + method, count));
    return of(figures);
  }

  public static Usage ofShuffleEstimates(long stockBytes, long dryRunBytes) {
    return of(Map.of(SHUFFLE_STOCK_BYTES, stockBytes, SHUFFLE_DRY_RUN_BYTES, dryRunBytes));
  }

  public static Usage ofSpillEstimates(long stockBytes, long dryRunBytes) {
    return of(Map.of(SPILL_STOCK_BYTES, stockBytes, SPILL_DRY_RUN_BYTES, dryRunBytes));
  }

  public static Usage ofSpilledJoin(long batches, long rawBytes, long storedBytes) {
    return of(
        Map.of(
            JOIN_SPILLS, 1L,
            JOIN_BATCHES, batches,
            JOIN_RAW_BYTES, rawBytes,
            JOIN_STORED_BYTES, storedBytes));
  }

  /** Returns the usage of one task or one stage, which is a dry run as a whole or not at all. */
  static Usage of(Map<String, Long> published) {
    Map<String, Long> figures = new HashMap<>(published);
    figures.values().removeIf(figure -> figure == 0);
    Usage usage = new Usage(figures);
    usage.deriveForgone(SHUFFLE_FORGONE_BYTES, SHUFFLE_STOCK_BYTES, SHUFFLE_DRY_RUN_BYTES);
    usage.deriveForgone(SPILL_FORGONE_BYTES, SPILL_STOCK_BYTES, SPILL_DRY_RUN_BYTES);
    return usage;
  }

  private void deriveForgone(String forgone, String stock, String dryRun) {
    if (get(dryRun) > 0) {
      figures.put(forgone, get(stock) - get(dryRun));
    }
  }

  /** Returns the name of every figure. */
  public static List<String> names() {
    List<String> names =
        new ArrayList<>(
            List.of(
                SHUFFLE_RAW_BYTES,
                SHUFFLE_STORED_BYTES,
                SHUFFLE_STOCK_BYTES,
                SHUFFLE_DRY_RUN_BYTES,
                SPILL_RAW_BYTES,
                SPILL_STORED_BYTES,
                SPILL_STOCK_BYTES,
                SPILL_DRY_RUN_BYTES,
                JOIN_SPILLS,
                JOIN_BATCHES,
                JOIN_RAW_BYTES,
                JOIN_STORED_BYTES,
                OTHER_RAW_BYTES,
                OTHER_STORED_BYTES,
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

  boolean hasDryRun() {
    return get(SHUFFLE_DRY_RUN_BYTES) + get(SPILL_DRY_RUN_BYTES) > 0;
  }

  Volume shuffle() {
    return new Volume(
        get(SHUFFLE_RAW_BYTES),
        get(SHUFFLE_STORED_BYTES),
        get(SHUFFLE_STOCK_BYTES),
        get(SHUFFLE_FORGONE_BYTES));
  }

  Volume spill() {
    return new Volume(
        get(SPILL_RAW_BYTES),
        get(SPILL_STORED_BYTES),
        get(SPILL_STOCK_BYTES),
        get(SPILL_FORGONE_BYTES));
  }

  Volume shuffleAndSpill() {
    return shuffle().plus(spill());
  }

  Volume other() {
    return new Volume(get(OTHER_RAW_BYTES), get(OTHER_STORED_BYTES), 0, 0);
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
