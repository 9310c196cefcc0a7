package io.spillpack.frame.internal;

import io.spillpack.Statistics;
import io.spillpack.codec.BlockCodec;
import io.spillpack.codec.internal.Codecs;
import io.spillpack.codec.internal.jni.ZstdCodec;
import io.spillpack.codec.internal.rows.RowCodec;
import io.spillpack.codec.internal.rows.column.Shape;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The superclass of {@code Compression}: its values, and the methods that they stand for.
 *
 * @param <C> {@code Compression}, which lies in the layer above
 */
public abstract class Recipe<C extends Recipe<C>> {
  protected static final String AUTO = "auto";

  /** As in zstd itself, level 0 leaves the choice to us. */
  protected static final int DEFAULT_ZSTD_LEVEL = 0;

  /** At level 1, independent blocks are up to 9% larger than the one stream of Spark's zstd. */
  private static final int LEVEL_FOR_BLOCKS = 3;

  /** The text of rows is short, and gains less from a stronger level. */
  private static final int LEVEL_FOR_TEXT = 1;

  /** It builds no Huffman table, which takes a sixth of the time of a 32 KiB block of TPC-H. */
  private static final int LEVEL_FOR_QUICK_TEXT = -1;

  protected final String codec;
  protected final int zstdLevel;
  protected final int blockSize;
  protected final boolean verify;
  protected final BlockObserver observer;

  protected Recipe(
      String codec, int zstdLevel, int blockSize, boolean verify, BlockObserver observer) {
    this.codec = codec;
    this.zstdLevel = zstdLevel;
    this.blockSize = blockSize;
    this.verify = verify;
    this.observer = observer;
  }

  /** Returns a copy that shows each block to {@code observer}, and to no earlier one. */
  protected abstract C observedBy(BlockObserver observer);

  /** Returns a chooser for one stream, which may be known to hold whole rows of one shape. */
  final MethodChooser newChooser(
      @Nullable Shape knownShape, boolean quickText, Statistics statistics) {
    BlockCodec method = plainMethod();
    BlockCodec fast = zstd(LEVEL_FOR_TEXT);
    BlockCodec text = quickText ? zstd(LEVEL_FOR_QUICK_TEXT) : fast;
    if (codec.equals(AUTO)) {
      return new LinkChooser(
          new RowChooser(
              chooser -> new RowCodec(text, knownShape, chooser), method, fast, true, statistics),
          fast,
          blockSize);
    }
    if (codec.equals("rows")) {
      return new RowChooser(
          unused -> new RowCodec(text, knownShape, null), method, fast, false, statistics);
    }
    return candidates -> candidates.offer(method);
  }

  protected final BlockCodec plainMethod() {
    switch (codec) {
      case AUTO:
      case "rows":
      case "zstd":
        return zstd(LEVEL_FOR_BLOCKS);
      default:
        return Objects.requireNonNull(Codecs.installed().byName(codec));
    }
  }

  private BlockCodec zstd(int ownChoice) {
    return new ZstdCodec(zstdLevel == DEFAULT_ZSTD_LEVEL ? ownChoice : zstdLevel);
  }
}
