package io.spillpack.harness.trial;

/** What compresses the shuffle and the spills of a trial. */
public enum Codec {
  NONE("none"),
  LZ4("stock lz4"),
  /** Flink offers zstd only for its shuffle, so there the spills stay lz4. */
  ZSTD("stock zstd"),
  SPILLPACK("Spillpack");

  private final String label;

  Codec(String label) {
    this.label = label;
  }

  public String label() {
    return label;
  }
}
