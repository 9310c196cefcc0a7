package io.spillpack.spark.internal.usage;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.spark.sql.execution.ui.SQLExecutionUIData;
import org.apache.spark.status.ApplicationEnvironmentInfoWrapper;
import org.apache.spark.status.JobDataWrapper;
import org.apache.spark.status.StageDataWrapper;
import org.apache.spark.status.api.v1.AccumulableInfo;
import org.apache.spark.status.api.v1.StageData;
import org.apache.spark.ui.SparkUI;
import org.apache.spark.util.kvstore.KVStore;
import org.apache.spark.util.kvstore.KVStoreIterator;
import scala.Tuple2;
import scala.collection.Iterator;

/** Reads what Spark keeps for its own pages, on the driver and in the history server alike. */
final class UiStore {
  private final KVStore store;

  UiStore(SparkUI ui) {
    this.store = ui.store().store();
  }

  /** Returns the retained stages, newest first, with the figures in their accumulators. */
  List<StageUsage> stages() {
    TreeMap<Integer, StageUsage> stages = new TreeMap<>();
    forEach(
        StageDataWrapper.class,
        wrapper -> {
          StageData stage = wrapper.info();
          String name = stage.description().isDefined() ? stage.description().get() : stage.name();
          // An attempt's accumulators include those of the attempts before it.
          stages.merge(
              stage.stageId(),
              new StageUsage(stage.stageId(), stage.attemptId(), name, usageOf(stage)),
              (one, other) -> one.attempt > other.attempt ? one : other);
        });
    return List.copyOf(stages.descendingMap().values());
  }

  Status status() {
    Map<String, String> settings = new HashMap<>();
    forEach(
        ApplicationEnvironmentInfoWrapper.class,
        environment -> {
          Iterator<Tuple2<String, String>> all = environment.info().sparkProperties().iterator();
          while (all.hasNext()) {
            Tuple2<String, String> setting = all.next();
            settings.put(setting._1(), setting._2());
          }
        });
    return Status.logged(key -> settings.getOrDefault(key, ""));
  }

  /** Returns the SQL query of each stage that has one, as far as Spark still remembers. */
  Map<Integer, Query> queriesByStage() {
    Map<Long, Query> byId = new HashMap<>();
    Map<Integer, Long> idsByStage = new HashMap<>();
    forEach(
        JobDataWrapper.class,
        job -> {
          if (job.sqlExecutionId().isDefined()) {
            long id = ((Number) job.sqlExecutionId().get()).longValue();
            for (Iterator<Object> stages = job.info().stageIds().iterator(); stages.hasNext(); ) {
              idsByStage.putIfAbsent((Integer) stages.next(), id);
            }
          }
        });
    // Only then is Spark SQL sure to be on the class path.
    if (!idsByStage.isEmpty()) {
      forEach(
          SQLExecutionUIData.class,
          query ->
              byId.put(query.executionId(), new Query(query.executionId(), query.description())));
    }
    Map<Integer, Query> byStage = new HashMap<>();
    idsByStage.forEach(
        (stage, id) -> {
          if (byId.containsKey(id)) {
            byStage.put(stage, byId.get(id));
          }
        });
    return byStage;
  }

  private static Usage usageOf(StageData stage) {
    Map<String, Long> figures = new HashMap<>();
    List<String> names = Usage.names();
    for (Iterator<AccumulableInfo> all = stage.accumulatorUpdates().iterator(); all.hasNext(); ) {
      AccumulableInfo accumulator = all.next();
      String name = String.valueOf(accumulator.name());
      if (name.startsWith(Usage.ACCUMULATOR_PREFIX)) {
        String figure = name.substring(Usage.ACCUMULATOR_PREFIX.length());
        if (names.contains(figure)) {
          figures.put(figure, Long.parseLong(accumulator.value()));
        }
      }
    }
    return Usage.of(figures);
  }

  private <T> void forEach(Class<T> type, Consumer<T> action) {
    try (KVStoreIterator<T> records = store.view(type).closeableIterator()) {
      records.forEachRemaining(action);
    } catch (Exception failure) {
      throw new IllegalStateException("cannot read Spark's store", failure);
    }
  }

  /** A query as the SQL tab lists it. */
  static final class Query {
    final long id;

    /** The user's own text. */
    final String description;

    Query(long id, String description) {
      this.id = id;
      this.description = description;
    }
  }
}
