package io.spillpack.examples.flink;

import java.util.List;
import java.util.SplittableRandom;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * A streaming job. Every bid goes to the task of its auction, and stock Flink sends it there
 * uncompressed. On a cluster with {@code spillpack.network.codec: auto} the job needs no change.
 */
public final class HighestBids {
  private static final int AUCTIONS = 5;
  private static final long BIDS_PER_AUCTION = 200_000;

  /** A POJO, in Flink's sense. */
  public static final class Bid {
    public int auction;
    public long price;
    public String url = "";
  }

  private HighestBids() {}

  public static void main(String[] arguments) throws Exception {
    StreamExecutionEnvironment environment = StreamExecutionEnvironment.getExecutionEnvironment();
    List<Bid> winners =
        environment
            .fromSequence(1, AUCTIONS * BIDS_PER_AUCTION)
            .map(HighestBids::bidOf)
            .keyBy(bid -> bid.auction, Types.INT)
            .countWindow(BIDS_PER_AUCTION)
            .maxBy("price")
            .executeAndCollect("Highest bids", AUCTIONS);
    winners.forEach(bid -> System.out.println("auction " + bid.auction + " went for " + bid.price));
  }

  private static Bid bidOf(long number) {
    SplittableRandom random = new SplittableRandom(number);
    Bid bid = new Bid();
    bid.auction = (int) (number % AUCTIONS);
    bid.price = random.nextInt(1, 1001);
    bid.url = "https://auctions.example/items/" + bid.auction + "?campaign=" + random.nextInt(20);
    return bid;
  }
}
