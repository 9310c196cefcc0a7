package io.spillpack.spark.internal.join;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillpack.Statistics;
import io.spillpack.file.TempFileOwner;
import io.spillpack.frame.Compression;
import io.spillpack.spark.internal.memory.CopesWithRefusal;
import io.spillpack.spark.internal.rows.RowFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import java.util.function.UnaryOperator;
import org.apache.spark.SparkConf;
import org.apache.spark.memory.MemoryConsumer;
import org.apache.spark.memory.TaskMemoryManager;
import org.apache.spark.memory.UnifiedMemoryManager;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.codegen.UnsafeRowWriter;
import org.apache.spark.unsafe.types.UTF8String;

/** A task's memory and files without Spark around them, and a nested loop to compare with. */
final class JoinRig implements AutoCloseable {
  static {
    // Spark then overwrites each page that is freed, so a row that is read too late is seen.
    System.setProperty("spark.memory.debugFill", "true");
  }

  /** A row's id is its place in its list. Its padding follows from the id. */
  record Row(int id, Long key, int padding) {}

  enum KeyForm {
    COLUMN,
    NUMBER,
    BYTES
  }

  /** A condition on the ids of a left and a right row. */
  enum Condition {
    NONE(null),
    ON_LEFT((left, right) -> left % 3 != 0),
    HALF((left, right) -> (left + right) % 2 == 0),
    RARE((left, right) -> (left * 31 + right) % 701 == 0);

    @SuppressWarnings("ImmutableEnumChecker") // The lambdas have no state.
    final BiPredicate<Integer, Integer> test;

    Condition(BiPredicate<Integer, Integer> test) {
      this.test = test;
    }
  }

  /** Another operator of the task, which cannot spill. */
  class Rival extends MemoryConsumer {
    Rival() {
      super(manager, manager.getTungstenMemoryMode());
    }

    @Override
    public long spill(long size, MemoryConsumer trigger) {
      return 0;
    }

    void freeAll() {
      freeMemory(getUsed());
    }
  }

  /** A rival that would spill by itself if it were refused. */
  final class Aggregation extends Rival implements CopesWithRefusal {}

  private static final int ALONE = -1;

  final TaskMemoryManager manager;
  final Statistics statistics = new Statistics();
  final Path directory;

  JoinKind kind = JoinKind.INNER;
  boolean buildsLeft;
  StockJoin replaces = StockJoin.HASH;
  boolean keepsOrder;
  KeyForm keyForm = KeyForm.COLUMN;
  Condition condition = Condition.NONE;
  Compression compression = Compression.of("lz4");
  long diskLimit = -1;
  List<Row> left = List.of();
  List<Row> right = List.of();
  Runnable onInput = () -> {};
  Runnable onResult = () -> {};
  Runnable onFileRead = () -> {};

  HybridHashJoin join;

  JoinRig(Path directory, long memory, boolean offHeap) {
    SparkConf conf =
        new SparkConf(false)
            .set("spark.memory.offHeap.enabled", Boolean.toString(offHeap))
            .set("spark.memory.offHeap.size", Long.toString(memory))
            .set("spark.memory.storageFraction", "0")
            .set("spark.buffer.pageSize", "32k");
    this.manager = new TaskMemoryManager(new UnifiedMemoryManager(conf, memory, 0, 1), 0);
    this.directory = directory;
  }

  static List<Row> rows(int count, IntFunction<Long> key, int padding) {
    List<Row> rows = new ArrayList<>();
    for (int id = 0; id < count; id++) {
      rows.add(new Row(id, key.apply(id), padding));
    }
    return rows;
  }

  HybridHashJoin start() {
    TempFileOwner owner =
        TempFileOwner.builder()
            .directories(List.of(directory))
            .statistics(statistics)
            .tempFileLimit(diskLimit)
            .build();
    JoinDefinition definition =
        new JoinDefinition(
            kind,
            side(left),
            side(right),
            condition.test == null
                ? null
                : (leftRow, rightRow) -> condition.test.test(leftRow.getInt(0), rightRow.getInt(0)),
            condition == Condition.HALF || condition == Condition.RARE,
            replaces,
            keepsOrder);
    RowFiles files = new RowFiles(owner::create, compression, () -> onFileRead.run());
    join = new HybridHashJoin(definition, buildsLeft, manager, files);
    return join;
  }

  /** Runs the join to its end, and checks its answer and that it has left nothing behind. */
  void check() throws IOException {
    start();
    List<Long> found = new ArrayList<>();
    while (join.next()) {
      onResult.run();
      int rightId = idOf(join.right(), right);
      if (kind == JoinKind.EXISTENCE) {
        rightId = join.matched() ? 1 : 0;
      }
      found.add(pack(idOf(join.left(), left), rightId));
    }
    assertThat(join.next()).isFalse();
    long[] expected = sorted(nestedLoop());
    assertThat(found.size()).isEqualTo(expected.length);
    assertThat(Arrays.mismatch(sorted(found), expected)).as("first difference").isEqualTo(-1);
    if (keepsOrder) {
      List<Long> ordered = found.stream().sorted(orderInMemory()).toList();
      assertThat(found.equals(ordered)).as("the order of a join that fits").isTrue();
    }
    assertThat(directory).isEmptyDirectory();
    assertThat(statistics.fallbacks()).isZero();
  }

  @Override
  public void close() throws IOException {
    if (join != null) {
      join.close();
    }
    assertThat(directory).isEmptyDirectory();
    assertThat(manager.cleanUpAllAllocatedMemory()).as("leaked memory").isZero();
  }

  /** Build rows without a key, then each probe row with its partners, then other build rows. */
  private Comparator<Long> orderInMemory() {
    ToIntFunction<Long> leftId = result -> (int) (result >> 32);
    ToIntFunction<Long> rightId = result -> kind.returnsPairs() ? result.intValue() : ALONE;
    ToIntFunction<Long> buildId = buildsLeft ? leftId : rightId;
    ToIntFunction<Long> probeId = buildsLeft ? rightId : leftId;
    List<Row> built = buildsLeft ? left : right;
    return Comparator.<Long>comparingInt(
            result -> {
              if (probeId.applyAsInt(result) != ALONE) {
                return probeId.applyAsInt(result);
              }
              return built.get(buildId.applyAsInt(result)).key == null ? -1 : Integer.MAX_VALUE;
            })
        .thenComparingInt(
            result ->
                replaces == StockJoin.HASH && probeId.applyAsInt(result) != ALONE
                    ? -buildId.applyAsInt(result)
                    : buildId.applyAsInt(result));
  }

  private List<Long> nestedLoop() {
    List<Long> results = new ArrayList<>();
    boolean[] rightMatched = new boolean[right.size()];
    for (Row leftRow : left) {
      boolean matched = false;
      for (Row rightRow : right) {
        if (leftRow.key != null
            && leftRow.key.equals(rightRow.key)
            && (condition.test == null || condition.test.test(leftRow.id, rightRow.id))) {
          matched = true;
          rightMatched[rightRow.id] = true;
          if (kind != JoinKind.SEMI && kind != JoinKind.ANTI && kind != JoinKind.EXISTENCE) {
            results.add(pack(leftRow.id, rightRow.id));
          }
        }
      }
      boolean alone =
          switch (kind) {
            case SEMI -> matched;
            case ANTI, LEFT_OUTER, LEFT_SINGLE, FULL_OUTER -> !matched;
            case INNER, RIGHT_OUTER, EXISTENCE -> false;
          };
      if (alone) {
        results.add(pack(leftRow.id, ALONE));
      } else if (kind == JoinKind.EXISTENCE) {
        results.add(pack(leftRow.id, matched ? 1 : 0));
      }
    }
    for (Row rightRow : right) {
      if (!rightMatched[rightRow.id]
          && (kind == JoinKind.RIGHT_OUTER || kind == JoinKind.FULL_OUTER)) {
        results.add(pack(ALONE, rightRow.id));
      }
    }
    return results;
  }

  /** Like Spark's readers, it overwrites each row with the next. */
  private JoinSide side(List<Row> rows) {
    Iterator<Row> remaining = rows.iterator();
    UnsafeRowWriter writer = new UnsafeRowWriter(3);
    Supplier<UnsafeRow> source =
        () -> {
          onInput.run();
          if (!remaining.hasNext()) {
            return null;
          }
          Row row = remaining.next();
          writer.reset();
          writer.zeroOutNullBytes();
          writer.write(0, row.id);
          if (row.key == null) {
            writer.setNullAt(1);
          } else {
            writer.write(1, (long) row.key);
          }
          byte[] padding = new byte[row.padding];
          Arrays.fill(padding, (byte) row.id);
          writer.write(2, padding);
          return writer.getRow();
        };
    return new JoinSide(source, 3, key());
  }

  private JoinKey key() {
    UnsafeRowWriter writer = new UnsafeRowWriter(1);
    UnaryOperator<UnsafeRow> projection =
        row -> {
          writer.reset();
          writer.zeroOutNullBytes();
          if (row.isNullAt(1)) {
            writer.setNullAt(0);
          } else if (keyForm == KeyForm.NUMBER) {
            writer.write(0, ~row.getLong(1));
          } else {
            writer.write(0, UTF8String.fromString("key " + row.getLong(1)));
          }
          return writer.getRow();
        };
    return switch (keyForm) {
      case COLUMN -> JoinKey.ofColumn(1, Long.BYTES);
      case NUMBER -> JoinKey.ofNumber(projection, Long.BYTES);
      case BYTES -> JoinKey.ofBytes(projection);
    };
  }

  /** Returns a result row's id, having checked the rest of it. */
  private static int idOf(UnsafeRow found, List<Row> rows) {
    if (found == null) {
      return ALONE;
    }
    Row row = rows.get(found.getInt(0));
    UTF8String padding = found.getUTF8String(2);
    boolean intact =
        (row.key == null ? found.isNullAt(1) : row.key == found.getLong(1))
            && padding.numBytes() == row.padding;
    for (int index = row.padding - 1; intact && index >= 0; index -= 1 + row.padding / 8) {
      intact = padding.getByte(index) == (byte) row.id;
    }
    if (!intact) {
      throw new AssertionError("the bytes of " + row + " have changed");
    }
    return row.id;
  }

  private static long pack(int leftId, int rightId) {
    return ((long) leftId << 32) | Integer.toUnsignedLong(rightId);
  }

  private static long[] sorted(List<Long> results) {
    return results.stream().mapToLong(Long::longValue).sorted().toArray();
  }
}
