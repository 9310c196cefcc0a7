package io.spillpack.examples.flink;

import java.util.List;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * A DataStream job in batch mode. Flink sorts the input of a keyed operator, and on its own never
 * compresses the spills of that sort. On a cluster with Spillpack the job needs no change.
 */
public final class VisitsByPage {
  private static final int PAGES = 5;
  private static final long VISITS = 1_000_000;

  private VisitsByPage() {}

  public static void main(String[] arguments) throws Exception {
    Configuration configuration = new Configuration();
    // Optional, and the same as `flink run -Dspillpack.spill.codec=zstd`.
    configuration.setString("spillpack.spill.codec", "zstd");
    StreamExecutionEnvironment environment =
        StreamExecutionEnvironment.getExecutionEnvironment(configuration);
    environment.setRuntimeMode(RuntimeExecutionMode.BATCH);

    List<Tuple2<String, Long>> totals =
        environment
            .fromSequence(1, VISITS)
            .map(visit -> Tuple2.of("/products/" + visit % PAGES, 1L))
            .returns(Types.TUPLE(Types.STRING, Types.LONG))
            .keyBy(visit -> visit.f0, Types.STRING)
            .sum(1)
            .executeAndCollect("Visits by page", PAGES);
    totals.forEach(total -> System.out.println(total.f0 + ": " + total.f1 + " visits"));
  }
}
