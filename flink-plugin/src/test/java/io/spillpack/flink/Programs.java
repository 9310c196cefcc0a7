package io.spillpack.flink;

import java.util.List;
import java.util.stream.LongStream;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** DataStream jobs over numbered texts. They start faster than SQL, which needs the planner. */
final class Programs {
  private Programs() {}

  static String text(long row) {
    return new Tables.Filler().eval(row, 150);
  }

  /** Returns the sorted rows that each of these programs gives. */
  static List<String> texts() {
    return LongStream.rangeClosed(1, Tables.ROWS).mapToObj(Programs::text).sorted().toList();
  }

  /** Two producers and one consumer: in a cluster of two slots, one is read over the network. */
  static DataStream<String> gather(StreamExecutionEnvironment environment) {
    return source(environment, 2).rebalance().map(text -> text, Types.STRING).setParallelism(1);
  }

  /** A shuffle, and then a sort that spills. */
  static DataStream<String> sort(StreamExecutionEnvironment environment) {
    return source(environment, 1).keyBy(text -> text, Types.STRING).reduce((left, right) -> left);
  }

  static DataStream<String> source(StreamExecutionEnvironment environment, int parallelism) {
    return environment
        .fromSequence(1, Tables.ROWS)
        .setParallelism(parallelism)
        .map(Programs::text, Types.STRING)
        .setParallelism(parallelism);
  }
}
