package io.spillpack.spark.internal;

import static io.spillpack.spark.internal.Members.call;
import static io.spillpack.spark.internal.Members.read;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.scheduler.MapStatus;
import org.apache.spark.scheduler.MapStatus$;
import org.apache.spark.serializer.Serializer;
import org.apache.spark.shuffle.ShuffleManager;
import org.apache.spark.shuffle.ShuffleReader;
import org.apache.spark.shuffle.ShuffleWriter;
import org.apache.spark.shuffle.api.ShuffleExecutorComponents;
import org.apache.spark.shuffle.sort.SortShuffleManager;
import org.apache.spark.storage.BlockId;
import org.apache.spark.storage.BlockManagerId;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;
import scala.Tuple3;
import scala.collection.Iterator;
import scala.collection.Seq;

/**
 * The private members of Spark's shuffle that the plugin uses, and those that differ between
 * releases. All but {@link #shuffleManager} need {@link SparkInternals.Fit#CODEC_AND_SHUFFLE}.
 */
public final class ShuffleInternals {
  private static final String ROW_SERIALIZER = "sql.execution.UnsafeRowSerializer";
  private static final String READER = "shuffle.BlockStoreShuffleReader";
  private static final String FETCHER_PARAMETERS =
      "TaskContext BlockStoreClient BlockManager MapOutputTracker Iterator Function2 long int int"
          + " long int boolean boolean boolean String ShuffleReadMetricsReporter boolean Clock";

  private static final Members MEMBERS = new Members();

  // Its name and its type differ between releases.
  private static final Optional<Field> MANAGER =
      MEMBERS.field("SparkEnv", "shuffleManager", ShuffleInternals::holdsSortShuffleManager);
  private static final Optional<Method> STORAGE =
      MEMBERS.method("shuffle.sort.SortShuffleManager", "shuffleExecutorComponents", 0);
  private static final Optional<Field> WRITER_CONF =
      MEMBERS.field("shuffle.sort.UnsafeShuffleWriter", "sparkConf");
  private static final Optional<Field> BLOCKS = MEMBERS.field(READER, "blocksByAddress");
  private static final Optional<Method> FETCHES_IN_BATCHES =
      MEMBERS.method(READER, "fetchContinuousBlocksInBatch", 0);

  // A program may embed Spark without SQL, and then lacks nothing that it needs.
  private static final boolean HAS_SQL = Members.load(Members.SPARK + ROW_SERIALIZER).isPresent();
  private static final Optional<Field> FIELDS =
      HAS_SQL ? MEMBERS.field(ROW_SERIALIZER, "numFields") : Optional.empty();
  private static final Optional<Field> DATA_SIZE =
      HAS_SQL ? MEMBERS.field(ROW_SERIALIZER, "dataSize") : Optional.empty();

  private static final boolean HAS_ROW_CHECKSUMS =
      Members.publicMethods(MapStatus.class, "checksumValue").findAny().isPresent();
  private static final Optional<Method> NEW_STATUS =
      MEMBERS.method("scheduler.MapStatus$", "apply", HAS_ROW_CHECKSUMS ? 4 : 3);

  static {
    MEMBERS.expect(managerHasKnownMethods(), "the usual methods of ShuffleManager");
    MEMBERS.expect(fetcherHasKnownConstructor(), "the usual ShuffleBlockFetcherIterator");
    if (HAS_ROW_CHECKSUMS) {
      MEMBERS.expect(
          Members.publicMethods(ShuffleDependency.class, "rowBasedChecksums").findAny().isPresent(),
          "ShuffleDependency.rowBasedChecksums");
    }
  }

  private ShuffleInternals() {}

  static List<String> missing() {
    return MEMBERS.missing();
  }

  /** Returns the manager of ordinary shuffles, or null if there is none yet. */
  public static @Nullable Object shuffleManager(SparkEnv spark) {
    return read(MANAGER, spark);
  }

  public static void setShuffleManager(SparkEnv spark, SortShuffleManager manager) {
    Members.write(MANAGER, spark, manager);
  }

  /** Returns the manager's own components. Loading others would start the user's plugin twice. */
  public static ShuffleExecutorComponents storageOf(SortShuffleManager manager) {
    return (ShuffleExecutorComponents) call(STORAGE.orElseThrow(), manager);
  }

  /** Replaces the settings by which the serialized writer merges its spills. */
  public static void setMergeSettings(ShuffleWriter<?, ?> writer, SparkConf conf) {
    Members.write(WRITER_CONF, writer, conf);
  }

  /** Returns how many fields a serializer's rows have, or null unless it is exactly SQL's own. */
  public static @Nullable Integer fieldsOfRows(Serializer serializer) {
    return (Integer)
        read(
            FIELDS.filter(field -> field.getDeclaringClass() == serializer.getClass()), serializer);
  }

  /** Returns the SQL metric to which the serializer would add each row's size, if it has one. */
  public static @Nullable Object dataSizeOf(Serializer serializer) {
    return read(DATA_SIZE, serializer);
  }

  public static boolean hasRowChecksums() {
    return HAS_ROW_CHECKSUMS;
  }

  public static MapStatus newStatus(
      BlockManagerId location, long[] sizes, long mapId, long rowChecksum) {
    Method factory = NEW_STATUS.orElseThrow();
    return (MapStatus)
        (HAS_ROW_CHECKSUMS
            ? call(factory, MapStatus$.MODULE$, location, sizes, mapId, rowChecksum)
            : call(factory, MapStatus$.MODULE$, location, sizes, mapId));
  }

  /** Returns the blocks that one of Spark's readers would fetch. It can then no longer read. */
  @SuppressWarnings("unchecked")
  public static Iterator<Tuple2<BlockManagerId, Seq<Tuple3<BlockId, Object, Object>>>> blocksOf(
      ShuffleReader<?, ?> reader) {
    return (Iterator<Tuple2<BlockManagerId, Seq<Tuple3<BlockId, Object, Object>>>>)
        Objects.requireNonNull(read(BLOCKS, reader));
  }

  public static boolean fetchesInBatches(ShuffleReader<?, ?> reader) {
    return (Boolean) call(FETCHES_IN_BATCHES.orElseThrow(), reader);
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
    return Stream.of(SortShuffleManager.class.getInterfaces())
        .filter(ShuffleManager.class::isAssignableFrom)
        .flatMap(type -> Stream.of(type.getMethods()))
        .filter(method -> Modifier.isAbstract(method.getModifiers()))
        .map(method -> method.getName() + "/" + method.getParameterCount())
        .collect(toSet())
        .equals(known);
  }

  private static boolean fetcherHasKnownConstructor() {
    return Members.load(Members.SPARK + "storage.ShuffleBlockFetcherIterator").stream()
        .flatMap(type -> Stream.of(type.getConstructors()))
        .map(constructor -> Stream.of(constructor.getParameterTypes()).map(Class::getSimpleName))
        .anyMatch(names -> names.collect(joining(" ")).equals(FETCHER_PARAMETERS));
  }

  private static boolean holdsSortShuffleManager(Field field) {
    return ShuffleManager.class.isAssignableFrom(field.getType())
        && field.getType().isAssignableFrom(SortShuffleManager.class);
  }
}
