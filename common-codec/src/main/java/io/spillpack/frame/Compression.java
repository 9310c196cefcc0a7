package io.spillpack.frame;

import io.spillpack.codec.internal.Codecs;
import io.spillpack.frame.internal.BlockObserver;
import io.spillpack.frame.internal.FrameHeader;
import io.spillpack.frame.internal.Recipe;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** How to write blocks. Immutable. A reader needs none of this, as each frame names its method. */
public final class Compression extends Recipe<Compression> {
  /** The smallest block size. */
  public static final int MIN_BLOCK_SIZE = 1024;

  /** The largest block size, and the most that one frame holds. */
  public static final int MAX_BLOCK_SIZE = FrameHeader.LONGEST_BLOCK;

  /** The fastest zstd level. */
  public static final int MIN_ZSTD_LEVEL = -7;

  /** The strongest zstd level. */
  public static final int MAX_ZSTD_LEVEL = 22;

  /** The largest block size that fits the 200 streams of a Spark task into 32 MiB. */
  private static final int DEFAULT_BLOCK_SIZE = 128 * 1024;

  private Compression(
      String codec, int zstdLevel, int blockSize, boolean verify, BlockObserver observer) {
    super(codec, zstdLevel, blockSize, verify, observer);
  }

  /** Returns the codec {@code auto} with default settings. */
  public static Compression auto() {
    return new Compression(AUTO, DEFAULT_ZSTD_LEVEL, DEFAULT_BLOCK_SIZE, false, BlockObserver.NONE);
  }

  /**
   * Returns a codec with default settings.
   *
   * @param codec one of {@link #codecNames}, in any letter case; {@code no} means {@code none}
   * @throws IllegalArgumentException if there is no such codec
   */
  public static Compression of(String codec) {
    String name = codec.strip().toLowerCase(Locale.ROOT);
    if (name.equals("no")) {
      name = Codecs.STORED.name();
    }
    if (!codecNames().contains(name)) {
      throw new IllegalArgumentException(
          "unknown codec '" + codec + "'; valid codecs are " + String.join(", ", codecNames()));
    }
    return new Compression(name, DEFAULT_ZSTD_LEVEL, DEFAULT_BLOCK_SIZE, false, BlockObserver.NONE);
  }

  /** Returns the names of the codecs, those from other jars included. */
  public static List<String> codecNames() {
    List<String> names = new ArrayList<>(List.of(AUTO));
    names.addAll(Codecs.installed().names());
    return List.copyOf(names);
  }

  /**
   * Returns a copy that uses this level wherever it uses zstd. The default, 0, means level 3 for
   * whole blocks and level 1 for the text of rows.
   */
  public Compression withZstdLevel(int zstdLevel) {
    checkRange("zstd level", zstdLevel, MIN_ZSTD_LEVEL, MAX_ZSTD_LEVEL);
    return new Compression(codec, zstdLevel, blockSize, verify, observer);
  }

  /** Returns a copy under which streams and files put at most this many bytes in a block. */
  public Compression withBlockSize(int blockSize) {
    checkRange("block size", blockSize, MIN_BLOCK_SIZE, MAX_BLOCK_SIZE);
    return new Compression(codec, zstdLevel, blockSize, verify, observer);
  }

  /** Returns a copy that does, or does not, decode and compare each block before it is written. */
  public Compression withVerify(boolean verify) {
    return new Compression(codec, zstdLevel, blockSize, verify, observer);
  }

  @Override
  protected Compression observedBy(BlockObserver observer) {
    return new Compression(codec, zstdLevel, blockSize, verify, observer);
  }

  /** Returns the codec's name, as in {@link #codecNames}. */
  public String codec() {
    return codec;
  }

  /** Returns the zstd level. */
  public int zstdLevel() {
    return zstdLevel;
  }

  /** Returns the most bytes that a stream or file puts in one block. */
  public int blockSize() {
    return blockSize;
  }

  /** Returns whether each block is decoded and compared before it is written. */
  public boolean verify() {
    return verify;
  }

  /**
   * Loads the codec's native library now, so that a failure shows at start-up.
   *
   * @throws UnsatisfiedLinkError with a message that names the fix
   */
  public void load() {
    plainMethod().load();
  }

  private static void checkRange(String what, int value, int least, int most) {
    if (value < least || value > most) {
      throw new IllegalArgumentException(
          what + " " + value + " is outside " + least + " to " + most);
    }
  }

  @Override
  public String toString() {
    return codec
        + " (blocks of "
        + blockSize
        + " bytes, zstd level "
        + zstdLevel
        + (verify ? ", verified)" : ")");
  }
}
