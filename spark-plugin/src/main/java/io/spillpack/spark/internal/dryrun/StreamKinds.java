package io.spillpack.spark.internal.dryrun;

import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Adds up the closed streams of a task. One that was not sampled is taken to gain as much over the
 * user's codec as the sampled streams of the nearest kind. Streams are of one kind if they are
 * about as long and that codec shrank them about as far. Not thread-safe.
 */
final class StreamKinds {
  private static final int LENGTHS_PER_DOUBLING = 2;
  private static final int RATIOS_PER_DOUBLING = 4;

  /** The ratio tells more of what is in a stream than its length does. */
  private static final int WEIGHT_OF_RATIO = 2;

  private final Map<Long, Kind> kinds = new LinkedHashMap<>();
  private long emptyStockBytes;

  /** Spillpack writes nothing for a stream that holds nothing. */
  void addEmpty(long stockBytes) {
    emptyStockBytes += stockBytes;
  }

  void addSampled(long rawBytes, long stockBytes, Estimate estimate) {
    Kind kind = kindOf(rawBytes, stockBytes);
    kind.sampledStockBytes += stockBytes;
    kind.estimate = kind.estimate.plus(estimate);
  }

  void addUnsampled(long rawBytes, long stockBytes) {
    if (stockBytes > 0) {
      kindOf(rawBytes, stockBytes).unsampledStockBytes += stockBytes;
    }
  }

  /** Returns what the user's codec wrote. */
  long stockBytes() {
    return emptyStockBytes
        + kinds.values().stream()
            .mapToLong(kind -> kind.sampledStockBytes + kind.unsampledStockBytes)
            .sum();
  }

  /** With no sample at all, it claims no saving. */
  Estimate estimate() {
    Estimate sum = Estimate.NONE;
    for (Kind kind : kinds.values()) {
      Kind model = Collections.min(kinds.values(), Comparator.comparingInt(kind::distanceTo));
      long unsampled = kind.unsampledStockBytes;
      Estimate inferred =
          model.isSampled()
              ? model.estimate.scaled(unsampled, model.sampledStockBytes)
              : new Estimate((double) unsampled, (double) unsampled);
      sum = sum.plus(kind.estimate).plus(inferred);
    }
    return sum;
  }

  private Kind kindOf(long rawBytes, long stockBytes) {
    int length = step((double) rawBytes, LENGTHS_PER_DOUBLING);
    int ratio = step((double) rawBytes / (double) Math.max(1, stockBytes), RATIOS_PER_DOUBLING);
    return kinds.computeIfAbsent(
        ((long) length << Integer.SIZE) + ratio, unused -> new Kind(length, ratio));
  }

  private static int step(double value, int stepsPerDoubling) {
    return Math.getExponent(Math.pow(value, stepsPerDoubling));
  }

  private static final class Kind {
    final int length;
    final int ratio;
    long sampledStockBytes;
    long unsampledStockBytes;
    Estimate estimate = Estimate.NONE;

    Kind(int length, int ratio) {
      this.length = length;
      this.ratio = ratio;
    }

    boolean isSampled() {
      return sampledStockBytes > 0;
    }

    int distanceTo(Kind model) {
      return model.isSampled()
          ? Math.abs(length - model.length) + WEIGHT_OF_RATIO * Math.abs(ratio - model.ratio)
          : Integer.MAX_VALUE;
    }
  }
}
