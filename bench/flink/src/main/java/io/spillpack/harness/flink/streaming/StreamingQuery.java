package io.spillpack.harness.flink.streaming;

import java.io.IOException;
import java.util.Objects;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.jspecify.annotations.Nullable;

/** A job that sends every bid to the task of its auction, and has one result for each. */
public enum StreamingQuery {
  /** Whole rows, as in Nexmark's query 18. */
  LATEST_BID(
      "SQL, latest bid, padded",
      true,
      """
      SELECT `dateTime`, auction, bidder, price, channel, url, extra FROM (
        SELECT *, ROW_NUMBER() OVER (PARTITION BY auction ORDER BY PROCTIME() DESC) AS place FROM bid)
      WHERE place = 1
      """),

  /** Only the numbers cross the network, as in query 17. */
  AUCTION_STATISTICS(
      "SQL, auction statistics",
      false,
      """
      SELECT LAST_VALUE(`dateTime`), auction, COUNT(*), MIN(price), MAX(price), MAX(bidder)
      FROM bid GROUP BY auction
      """),

  HIGHEST_BID_PADDED("DataStream, highest bid, padded", true, ""),
  HIGHEST_BID("DataStream, highest bid", false, "");

  private final String label;

  /** Whether each bid ends with 54 to 81 random letters, as Nexmark's do. */
  private final boolean isPadded;

  private final String sql;

  StreamingQuery(String label, boolean isPadded, String sql) {
    this.label = label;
    this.isPadded = isPadded;
    this.sql = sql;
  }

  public String label() {
    return label;
  }

  void addTo(StreamExecutionEnvironment environment, Meter meter) {
    DataStream<Bid> bids =
        environment.fromSequence(0, Long.MAX_VALUE).map(new BidGenerator(meter, isPadded));
    DataStream<Long> times =
        sql.isEmpty()
            ? bids.keyBy(bid -> bid.auction, Types.LONG).map(new HighestBid())
            : query(StreamTableEnvironment.create(environment), bids);
    int meterId = meter.id;
    times.map(time -> Meter.withId(meterId).count(time)).sinkTo(new DiscardingSink<>());
  }

  private DataStream<Long> query(StreamTableEnvironment tables, DataStream<Bid> bids) {
    tables.createTemporaryView("bid", bids);
    return tables
        .toChangelogStream(tables.sqlQuery(sql), Schema.derived(), ChangelogMode.upsert())
        .map(row -> row.<Long>getFieldAs(0), Types.LONG);
  }

  private static final class HighestBid extends RichMapFunction<Bid, Long> {
    private transient @Nullable ValueState<Bid> highest;

    @Override
    public void open(OpenContext context) {
      highest = getRuntimeContext().getState(new ValueStateDescriptor<>("highest", Bid.class));
    }

    @Override
    public Long map(Bid bid) throws IOException {
      ValueState<Bid> state = Objects.requireNonNull(highest);
      Bid before = state.value();
      if (before == null || bid.price > before.price) {
        state.update(bid);
      }
      return bid.dateTime;
    }
  }
}
