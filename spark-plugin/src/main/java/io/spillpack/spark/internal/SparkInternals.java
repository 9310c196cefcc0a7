package io.spillpack.spark.internal;

import static io.spillpack.spark.internal.Members.call;
import static io.spillpack.spark.internal.Members.read;
import static io.spillpack.spark.internal.Members.write;

import java.io.OutputStream;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.spark.SparkEnv;
import org.apache.spark.internal.config.package$;
import org.apache.spark.io.CompressionCodec;
import org.apache.spark.serializer.SerializerManager;
import org.apache.spark.storage.BlockId;
import org.apache.spark.storage.BlockInfo;
import org.apache.spark.storage.DiskBlockObjectWriter;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;
import scala.collection.Iterator;

/**
 * The private members of Spark that the plugin's codec uses; {@link ShuffleInternals} has those of
 * the shuffle. They are looked up once, and {@link #fit} says what those that were found allow.
 */
public final class SparkInternals {
  /** How much of the plugin can work on this Spark, from least to most. */
  public enum Fit {
    NOTHING,
    CODEC,
    CODEC_AND_SHUFFLE
  }

  private static final String CRYPTO = "org.apache.commons.crypto.stream.";
  private static final String DISK_WRITER = "storage.DiskBlockObjectWriter";
  private static final Members MEMBERS = new Members();

  // A Scala lazy value, and the flag that says that it is set.
  private static final Optional<Field> CODEC =
      MEMBERS.field("serializer.SerializerManager", "compressionCodec");
  private static final Optional<Field> CODEC_IS_SET =
      MEMBERS.field("serializer.SerializerManager", "bitmap$0", SparkInternals::isOnlyLazyFlag);
  private static final boolean CODEC_FITS = CODEC.isPresent() && CODEC_IS_SET.isPresent();

  // Without these a sink goes unrecognized. That costs the codec a look at the stack, and a spill
  // its place under the limit.
  private static final Optional<Field> WRITE_METRICS = MEMBERS.field(DISK_WRITER, "writeMetrics");
  private static final Optional<Field> SERIALIZER =
      MEMBERS.field(DISK_WRITER, "serializerInstance");
  private static final Optional<Field> OWNING_WRITER =
      MEMBERS
          .field(DISK_WRITER + "$ManualCloseBufferedOutputStream$1", "$outer")
          .filter(unused -> WRITE_METRICS.isPresent() && SERIALIZER.isPresent());
  private static final Optional<Field> CHECKSUMMED_SINK =
      MEMBERS.field("io.MutableCheckedOutputStream", "out");

  /**
   * The ways down from an encrypting stream to its sink. Spark 3 has a wrapper that Spark 4 lacks,
   * so none of them counts as missing.
   */
  private static final List<Optional<Field>> BENEATH_ENCRYPTION =
      List.of(
          Members.find(
              Members.SPARK + "security.CryptoStreamUtils$ErrorHandlingOutputStream",
              "cipherStream"),
          Members.find(CRYPTO + "CryptoOutputStream", "output"),
          Members.find(CRYPTO + "output.StreamOutput", "out"));

  private SparkInternals() {}

  public static Fit fit() {
    if (!CODEC_FITS) {
      return Fit.NOTHING;
    }
    return ShuffleInternals.missing().isEmpty() ? Fit.CODEC_AND_SHUFFLE : Fit.CODEC;
  }

  /** Returns the members that this Spark lacks. */
  public static List<String> missing() {
    List<String> missing = new ArrayList<>(MEMBERS.missing());
    missing.addAll(ShuffleInternals.missing());
    return missing;
  }

  /** Replaces the codec of shuffles, spills and cached blocks. It needs {@link Fit#CODEC}. */
  public static void setCodec(SerializerManager serializers, CompressionCodec codec) {
    synchronized (serializers) {
      write(CODEC, serializers, codec);
      write(CODEC_IS_SET, serializers, true);
    }
  }

  /** Returns the writer of the temporary file that a sink leads to, encrypted or not. */
  public static @Nullable DiskBlockObjectWriter diskWriterBehind(OutputStream sink) {
    return (DiskBlockObjectWriter) read(OWNING_WRITER, withoutEncryption(sink));
  }

  public static @Nullable Object metricsOf(DiskBlockObjectWriter writer) {
    return read(WRITE_METRICS, writer);
  }

  public static @Nullable Object serializerOf(DiskBlockObjectWriter writer) {
    return read(SERIALIZER, writer);
  }

  /** Returns what a sink writes to once it has encrypted and checksummed, if it does either. */
  public static Object innermost(OutputStream sink) {
    return beneath(CHECKSUMMED_SINK, withoutEncryption(sink));
  }

  /** Returns whether this JVM has, or is about to get, a cached block that Spark compresses. */
  public static boolean compressesACache(SparkEnv spark) {
    try {
      Object compresses = spark.conf().get(package$.MODULE$.RDD_COMPRESS());
      Iterator<Tuple2<BlockId, BlockInfo>> blocks =
          spark.blockManager().blockInfoManager().entries();
      while (compresses.equals(true) && blocks.hasNext()) {
        if (blocks.next()._1().isRDD()) {
          return true;
        }
      }
      return false;
    } catch (LinkageError changed) {
      return true;
    }
  }

  /** Calls a method of a Scala object, with its defaults for all but the first arguments. */
  public static Object callWithDefaults(Class<?> owner, String name, Object... first) {
    Method method = methodOf(owner, name);
    Object[] arguments = Arrays.copyOf(first, method.getParameterCount());
    for (int index = first.length; index < arguments.length; index++) {
      arguments[index] = call(methodOf(owner, name + "$default$" + (index + 1)), null);
    }
    return call(method, null, arguments);
  }

  private static Object withoutEncryption(OutputStream sink) {
    Object inner = sink;
    for (Optional<Field> wrapped : BENEATH_ENCRYPTION) {
      inner = beneath(wrapped, inner);
    }
    return inner;
  }

  private static Object beneath(Optional<Field> wrapped, Object wrapper) {
    return Objects.requireNonNullElse(read(wrapped, wrapper), wrapper);
  }

  /** With a second lazy value in the class, the flag would be a byte. */
  private static boolean isOnlyLazyFlag(Field field) {
    return field.getName().equals("bitmap$0") && field.getType() == boolean.class;
  }

  private static Method methodOf(Class<?> owner, String name) {
    return Members.publicMethods(owner, name)
        .findAny()
        .orElseThrow(() -> new NoSuchMethodError(name));
  }
}
