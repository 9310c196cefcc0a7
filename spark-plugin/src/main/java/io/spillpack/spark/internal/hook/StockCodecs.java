package io.spillpack.spark.internal.hook;

import io.spillpack.stream.internal.SizeEstimator;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.SparkConf;
import org.apache.spark.io.CompressionCodec;
import org.apache.spark.io.CompressionCodec$;
import org.apache.spark.io.LZ4CompressionCodec;
import org.apache.spark.io.LZFCompressionCodec;
import org.apache.spark.io.SnappyCompressionCodec;
import org.apache.spark.io.ZStdCompressionCodec;
import org.jspecify.annotations.Nullable;

/** The codecs that Spark would use without Spillpack. Each is made only when it is needed. */
public final class StockCodecs {
  /** The key of Spark's codec. */
  private static final String CODEC_KEY = "spark.io.compression.codec";

  /** The value of {@link #CODEC_KEY} that names Spillpack's codec. */
  static final String OUR_NAME = "io.spillpack.spark.SpillpackCodec";

  /**
   * The user's own codec where {@link #CODEC_KEY} names ours. Release 0.1.0 set both keys, and a
   * DStream checkpoint that it wrote restores them.
   */
  private static final String REPLACED_KEY = CODEC_KEY + ".beforeSpillpack";

  private static final String FAST_MERGE_KEY = "spark.shuffle.unsafe.fastMergeEnabled";

  /** The length of the longest signature. */
  static final int SIGNATURE_LENGTH = 4;

  private static final Map<String, byte[]> SIGNATURES =
      Map.of(
          "lz4", new byte[] {'L', 'Z', '4', 'B'},
          "zstd", new byte[] {0x28, (byte) 0xB5, 0x2F, (byte) 0xFD},
          "snappy", new byte[] {(byte) 0x82, 'S', 'N', 'A'},
          "lzf", new byte[] {'Z', 'V'});

  private static final List<Class<?>> BUILT_IN =
      List.of(
          LZ4CompressionCodec.class,
          ZStdCompressionCodec.class,
          SnappyCompressionCodec.class,
          LZFCompressionCodec.class);

  private final SparkConf conf;
  private final Map<String, CompressionCodec> byName = new ConcurrentHashMap<>();
  private volatile @Nullable CompressionCodec users;

  public StockCodecs(SparkConf conf) {
    this.conf = conf;
  }

  /** Returns whether Spark's own setting names Spillpack's codec. */
  static boolean namesOurs(SparkConf conf) {
    return conf.get(CODEC_KEY, "").equals(OUR_NAME);
  }

  /** Returns the codec that the application would have without Spillpack. */
  CompressionCodec users() {
    CompressionCodec codec = users;
    if (codec == null) {
      codec = named(usersName());
      users = codec;
    }
    return codec;
  }

  /** Returns whether the user's codec is a third party's, whose streams have no known signature. */
  boolean isThirdParty() {
    return !BUILT_IN.contains(users().getClass());
  }

  /** Returns what measures the bytes that Spark would spill, with or without compression. */
  public SizeEstimator.Codec spillCodec() {
    return conf.getBoolean("spark.shuffle.spill.compress", true)
        ? CountingSink.measuring(users()::compressedOutputStream)
        : (source, offset, length) -> length;
  }

  /** Returns what measures Spark's zstd, which is loaded only when it gets its first sample. */
  SizeEstimator.Codec zstd() {
    return CountingSink.measuring(sink -> named("zstd").compressedOutputStream(sink));
  }

  /** Returns an estimator of what the user's codec would write. */
  SizeEstimator newEstimator() {
    CompressionCodec codec = users();
    long sliceLength = Integer.MAX_VALUE;
    if (codec.getClass() == LZ4CompressionCodec.class) {
      sliceLength = conf.getSizeAsBytes("spark.io.compression.lz4.blockSize", "32k");
    } else if (codec.getClass() == SnappyCompressionCodec.class) {
      sliceLength = conf.getSizeAsBytes("spark.io.compression.snappy.blockSize", "32k");
    }
    return new SizeEstimator(
        CountingSink.measuring(codec::compressedOutputStream), (int) sliceLength);
  }

  /**
   * Returns whether the serialized shuffle writer would decode its spills with the user's codec,
   * which it makes from the settings itself. That is Spark's slow merge.
   */
  boolean decodesSpillsToMerge() {
    return !namesOurs(conf)
        && !(conf.getBoolean(FAST_MERGE_KEY, true)
            && CompressionCodec$.MODULE$.supportsConcatenationOfSerializedStreams(users()));
  }

  /** Returns settings under which the slow merge uses Spillpack's codec. */
  SparkConf slowMergeWithOurs() {
    return conf.clone()
        .set(REPLACED_KEY, usersName())
        .set(CODEC_KEY, OUR_NAME)
        .set(FAST_MERGE_KEY, "false");
  }

  /** Returns the built-in codec whose streams start with these bytes, if there is one. */
  @Nullable CompressionCodec withSignature(byte[] start) {
    for (Map.Entry<String, byte[]> codec : SIGNATURES.entrySet()) {
      byte[] signature = codec.getValue();
      int length = Math.min(start.length, signature.length);
      if (Arrays.equals(start, 0, length, signature, 0, signature.length)) {
        return named(codec.getKey());
      }
    }
    return null;
  }

  private String usersName() {
    return conf.get(namesOurs(conf) ? REPLACED_KEY : CODEC_KEY, "lz4");
  }

  private CompressionCodec named(String name) {
    return byName.computeIfAbsent(name, unused -> CompressionCodec.createCodec(conf, name));
  }
}
