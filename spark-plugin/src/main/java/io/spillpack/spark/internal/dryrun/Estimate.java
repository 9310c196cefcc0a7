package io.spillpack.spark.internal.dryrun;

/** What the two alternatives to the user's codec would store of the same bytes. Immutable. */
public final class Estimate {
  public static final Estimate NONE = new Estimate(0, 0);

  private final double spillpack;
  private final double zstd;

  Estimate(double spillpack, double zstd) {
    this.spillpack = spillpack;
    this.zstd = zstd;
  }

  public long spillpackBytes() {
    return Math.round(spillpack);
  }

  /** Returns the bytes under Spark's own zstd, which the user could have without any plugin. */
  public long zstdBytes() {
    return Math.round(zstd);
  }

  Estimate plus(Estimate more) {
    return new Estimate(spillpack + more.spillpack, zstd + more.zstd);
  }

  Estimate scaled(long numerator, long denominator) {
    double factor = (double) numerator / (double) denominator;
    return new Estimate(spillpack * factor, zstd * factor);
  }
}
