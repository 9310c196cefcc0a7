package io.spillpack.spark.internal.usage;

/** Bytes of one kind: before compression, with Spillpack, and with the user's own codec. */
final class Volume {
  final long raw;
  final long stored;

  /** What the user's own codec wrote or would have written, or zero if that is unknown. */
  final long stock;

  Volume(long raw, long stored, long stock) {
    this.raw = raw;
    this.stored = stored;
    this.stock = stock;
  }

  Volume plus(Volume more) {
    return new Volume(raw + more.raw, stored + more.stored, stock + more.stock);
  }

  /** Returns how many bytes fewer Spillpack needs, which may be negative. */
  long saving() {
    return stock == 0 ? 0 : stock - stored;
  }

  /** Returns raw bytes for each stored byte, or zero if nothing was written. */
  double ratio() {
    return stored == 0 ? 0 : (double) raw / stored;
  }
}
