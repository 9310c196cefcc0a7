package io.spillpack.spark.internal;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import java.io.OutputStream;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.internal.config.package$;
import org.apache.spark.io.CompressionCodec;
import org.apache.spark.scheduler.MapStatus;
import org.apache.spark.scheduler.MapStatus$;
import org.apache.spark.serializer.SerializerManager;
import org.apache.spark.shuffle.ShuffleManager;
import org.apache.spark.shuffle.ShuffleWriter;
import org.apache.spark.shuffle.sort.SortShuffleManager;
import org.apache.spark.storage.BlockId;
import org.apache.spark.storage.BlockInfo;
import org.apache.spark.storage.DiskBlockObjectWriter;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;
import scala.collection.Iterator;

/**
 * Every private field of Spark that the plugin reads or sets, and every method whose signature
 * differs between releases. The members are looked up once, and {@link #fit} says what those that
 * were found allow.
 */
public final class SparkInternals {
  /** How much of the plugin can work on this Spark, from least to most. */
  public enum Fit {
    NOTHING,
    CODEC,
    CODEC_AND_SIZES
  }

  private static final String SPARK = "org.apache.spark.";
  private static final String CRYPTO = "org.apache.commons.crypto.stream.";
  private static final String DISK_WRITER = "storage.DiskBlockObjectWriter";
  private static final String SERIALIZED_WRITER = "shuffle.sort.UnsafeShuffleWriter";
  private static final List<String> MISSING = new ArrayList<>();

  // A Scala lazy value, and the flag that says that it is set.
  private static final Optional<Field> CODEC =
      field("serializer.SerializerManager", "compressionCodec");
  private static final Optional<Field> CODEC_IS_SET =
      field("serializer.SerializerManager", "bitmap$0", SparkInternals::isOnlyLazyFlag);
  private static final boolean CODEC_FITS = CODEC.isPresent() && CODEC_IS_SET.isPresent();

  // Its name and its type differ between releases.
  private static final Optional<Field> MANAGER =
      field("SparkEnv", "shuffleManager", SparkInternals::holdsSortShuffleManager);
  private static final Optional<Field> WRITER_CONF = field(SERIALIZED_WRITER, "sparkConf");
  private static final Optional<Field> SORTER = field(SERIALIZED_WRITER, "sorter");
  private static final Optional<Field> SPILLS =
      field("shuffle.sort.ShuffleExternalSorter", "spills");
  private static final Optional<Field> SPILL_LENGTHS =
      field("shuffle.sort.SpillInfo", "partitionLengths");
  private static final Optional<Method> NEW_STATUS = findStatusFactory();
  private static final boolean SIZES_FIT = managerHasKnownMethods() && MISSING.isEmpty();

  // Without these a sink goes unrecognized. That costs the codec a look at the stack, and a spill
  // its place under the limit.
  private static final Optional<Field> WRITE_METRICS = field(DISK_WRITER, "writeMetrics");
  private static final Optional<Field> SERIALIZER = field(DISK_WRITER, "serializerInstance");
  private static final Optional<Field> OWNING_WRITER =
      field(DISK_WRITER + "$ManualCloseBufferedOutputStream$1", "$outer")
          .filter(unused -> WRITE_METRICS.isPresent() && SERIALIZER.isPresent());
  private static final Optional<Field> CHECKSUMMED_SINK =
      field("io.MutableCheckedOutputStream", "out");

  /**
   * The ways down from an encrypting stream to its sink. Spark 3 has a wrapper that Spark 4 lacks,
   * so none of them counts as missing.
   */
  private static final List<Optional<Field>> BENEATH_ENCRYPTION =
      List.of(
          find(SPARK + "security.CryptoStreamUtils$ErrorHandlingOutputStream", "cipherStream"),
          find(CRYPTO + "CryptoOutputStream", "output"),
          find(CRYPTO + "output.StreamOutput", "out"));

  private SparkInternals() {}

  public static Fit fit() {
    return !CODEC_FITS ? Fit.NOTHING : SIZES_FIT ? Fit.CODEC_AND_SIZES : Fit.CODEC;
  }

  /** Returns the members that this Spark lacks. */
  public static List<String> missing() {
    return List.copyOf(MISSING);
  }

  /** Replaces the codec of shuffles, spills and cached blocks. It needs {@link Fit#CODEC}. */
  public static void setCodec(SerializerManager serializers, CompressionCodec codec) {
    synchronized (serializers) {
      write(CODEC, serializers, codec);
      write(CODEC_IS_SET, serializers, true);
    }
  }

  /** Returns the manager of ordinary shuffles, or null if there is none yet. */
  public static @Nullable Object shuffleManager(SparkEnv spark) {
    return read(MANAGER, spark);
  }

  public static void setShuffleManager(SparkEnv spark, SortShuffleManager manager) {
    write(MANAGER, spark, manager);
  }

  /**
   * Returns a way to learn, once the serialized writer has written, the partitions' lengths in each
   * of its spills. Call it first, as the writer lets go of its sorter. Other writers give null.
   */
  public static @Nullable Supplier<List<long[]>> spillsOf(ShuffleWriter<?, ?> writer) {
    List<?> spills = (List<?>) read(SPILLS, read(SORTER, writer));
    return spills == null
        ? null
        : () -> spills.stream().map(spill -> (long[]) read(SPILL_LENGTHS, spill)).collect(toList());
  }

  /** Replaces the settings by which the serialized writer merges its spills. */
  public static void setMergeSettings(ShuffleWriter<?, ?> writer, SparkConf conf) {
    write(WRITER_CONF, writer, conf);
  }

  /** Returns a status that differs only in its sizes. Newer ones also carry a checksum of rows. */
  public static MapStatus withSizes(MapStatus status, long[] sizes) {
    Method factory = NEW_STATUS.orElseThrow();
    List<Object> arguments = new ArrayList<>(List.of(status.location(), sizes, status.mapId()));
    if (factory.getParameterCount() > arguments.size()) {
      arguments.add(status.checksumValue());
    }
    return (MapStatus) call(factory, MapStatus$.MODULE$, arguments.toArray());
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

  private static Optional<Method> findStatusFactory() {
    boolean hasChecksum = methodsOf(MapStatus.class, "checksumValue").findAny().isPresent();
    Optional<Method> factory =
        methodsOf(MapStatus$.class, "apply")
            .filter(method -> method.getParameterCount() == (hasChecksum ? 4 : 3))
            .findAny();
    expect(factory.isPresent(), "MapStatus.apply");
    return factory;
  }

  /** A method that the plugin's manager did not pass on would act on the wrong object. */
  private static boolean managerHasKnownMethods() {
    Set<String> known =
        Set.of(
            "registerShuffle/2",
            "getWriter/4",
            "getReader/7",
            "unregisterShuffle/1",
            "shuffleBlockResolver/0",
            "stop/0");
    Set<String> found =
        Stream.of(SortShuffleManager.class.getInterfaces())
            .filter(ShuffleManager.class::isAssignableFrom)
            .flatMap(type -> Stream.of(type.getMethods()))
            .filter(method -> Modifier.isAbstract(method.getModifiers()))
            .map(method -> method.getName() + "/" + method.getParameterCount())
            .collect(toSet());
    return expect(found.equals(known), "the usual methods of ShuffleManager");
  }

  /** With a second lazy value in the class, the flag would be a byte. */
  private static boolean isOnlyLazyFlag(Field field) {
    return field.getName().equals("bitmap$0") && field.getType() == boolean.class;
  }

  private static boolean holdsSortShuffleManager(Field field) {
    return ShuffleManager.class.isAssignableFrom(field.getType())
        && field.getType().isAssignableFrom(SortShuffleManager.class);
  }

  private static Optional<Field> field(String owner, String name) {
    return field(owner, name, field -> field.getName().equals(name));
  }

  private static Optional<Field> field(String owner, String name, Predicate<Field> test) {
    Optional<Field> found = find(SPARK + owner, test);
    expect(found.isPresent(), owner + "." + name);
    return found;
  }

  private static Optional<Field> find(String className, String name) {
    return find(className, field -> field.getName().equals(name));
  }

  private static Optional<Field> find(String className, Predicate<Field> test) {
    try {
      Class<?> type = Class.forName(className, false, SparkEnv.class.getClassLoader());
      return Stream.of(type.getDeclaredFields())
          .filter(test)
          .findFirst()
          .filter(Field::trySetAccessible);
    } catch (ClassNotFoundException absent) {
      return Optional.empty();
    }
  }

  private static boolean expect(boolean isThere, String member) {
    if (!isThere) {
      MISSING.add(member);
    }
    return isThere;
  }

  private static Stream<Method> methodsOf(Class<?> owner, String name) {
    return Stream.of(owner.getMethods()).filter(method -> method.getName().equals(name));
  }

  private static Method methodOf(Class<?> owner, String name) {
    return methodsOf(owner, name).findAny().orElseThrow(() -> new NoSuchMethodError(name));
  }

  private static @Nullable Object read(Optional<Field> field, @Nullable Object owner) {
    if (field.isEmpty() || !field.get().getDeclaringClass().isInstance(owner)) {
      return null;
    }
    try {
      return field.get().get(owner);
    } catch (IllegalAccessException impossible) {
      throw new LinkageError("the field was made accessible", impossible);
    }
  }

  private static void write(Optional<Field> field, Object owner, Object value) {
    try {
      field.orElseThrow().set(owner, value);
    } catch (IllegalAccessException impossible) {
      throw new LinkageError("the field was made accessible", impossible);
    }
  }

  private static Object call(Method method, @Nullable Object owner, Object... arguments) {
    try {
      return method.invoke(owner, arguments);
    } catch (ReflectiveOperationException failure) {
      throw new IllegalStateException("cannot call " + method, failure);
    }
  }
}
