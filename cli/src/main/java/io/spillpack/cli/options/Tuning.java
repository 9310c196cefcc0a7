package io.spillpack.cli.options;

import io.spillpack.frame.Compression;
import picocli.CommandLine.Option;

/** The options that stand for the settings {@code zstd.level} and {@code block-size}. */
public final class Tuning {
  @Option(
      names = "--zstd-level",
      paramLabel = "N",
      converter = Converters.ZstdLevel.class,
      description = "As the setting zstd.level. Default: ${DEFAULT-VALUE}.")
  private int zstdLevel = Compression.auto().zstdLevel();

  @Option(
      names = "--block-size",
      paramLabel = "SIZE",
      converter = Converters.BlockSize.class,
      description = "As the setting block-size, such as 64k. Default: ${DEFAULT-VALUE}.")
  private int blockSize = Compression.auto().blockSize();

  public int blockSize() {
    return blockSize;
  }

  public Compression applyTo(Compression compression) {
    return compression.withZstdLevel(zstdLevel).withBlockSize(blockSize);
  }
}
