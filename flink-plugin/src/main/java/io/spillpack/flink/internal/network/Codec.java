package io.spillpack.flink.internal.network;

import io.spillpack.Statistics;
import io.spillpack.codec.internal.jni.ZstdStream;
import io.spillpack.flink.internal.FlinkSettings;
import io.spillpack.frame.Compression;
import io.spillpack.frame.FrameEncoder;
import io.spillpack.internal.settings.Setting;
import io.spillpack.internal.settings.Settings;
import java.util.Locale;
import java.util.Optional;

/** What a sender may do to a buffer. Each codec can step down to those before it. Immutable. */
final class Codec {
  /** In the order of their cost. */
  enum Level {
    NONE,
    LZ4,
    ZSTD
  }

  final Level strongest;

  /** Whether, at the level of zstd, large buffers may be stored as columns. */
  final boolean triesRows;

  private final boolean verify;

  private Codec(Level strongest, boolean triesRows, boolean verify) {
    this.strongest = strongest;
    this.triesRows = triesRows;
    this.verify = verify;
  }

  /** Returns nothing for a stock network. A dry run that names no codec estimates {@code auto}. */
  static Optional<Codec> of(Settings settings) {
    String name = settings.get(FlinkSettings.NETWORK_CODEC);
    if (!settings.isEnabled() || (name.equals(Settings.STOCK) && !settings.isDryRun())) {
      return Optional.empty();
    }
    Level strongest = name.equals("lz4") ? Level.LZ4 : Level.ZSTD;
    boolean triesRows = strongest == Level.ZSTD && !name.equals("zstd");
    return Optional.of(new Codec(strongest, triesRows, settings.get(Setting.VERIFY)));
  }

  /** Returns the codec for one peer, of which {@code theirs} tells. */
  Codec between(Greeting ours, Greeting theirs) {
    if (ours.sharesZoneWith(theirs)) {
      return new Codec(Level.NONE, false, verify);
    }
    // The row codec gains encodings from release to release. The other methods never change.
    return new Codec(strongest, triesRows && ours.sharesReleaseWith(theirs), verify);
  }

  /** Returns an encoder of frames under one of the names of {@link Compression#of}. */
  FrameEncoder newEncoder(String name, Statistics statistics) {
    return new FrameEncoder(
        Compression.of(name).withZstdLevel(ZstdStream.LEVEL).withVerify(verify), statistics);
  }

  /** Loads both libraries whatever this codec is, since a peer may have another. */
  void load() {
    Compression.of("lz4").load();
    Compression.of("zstd").load();
  }

  @Override
  public String toString() {
    return triesRows ? "auto" : strongest.name().toLowerCase(Locale.ROOT);
  }
}
