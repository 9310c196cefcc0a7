package io.spillpack.harness.flink.streaming;

import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;

/**
 * Makes bids as fast as its job's {@link Meter} allows. As in Nexmark, half of the bids are for one
 * hot auction, three quarters come from one hot bidder, and half come through four of ten thousand
 * channels, each of which has its URL. Prices are spread evenly over six powers of ten.
 */
final class BidGenerator extends RichMapFunction<Long, Bid> {
  private static final int BIDS_PER_MILLISECOND = 10;

  /** The ids of the auctions start again after this many, which bounds the jobs' state. */
  private static final int AUCTIONS = 20_000;

  private static final long EPOCH = 1_700_000_000_000L;
  private static final int HOT_CHANNELS = 4;
  private static final List<String> CHANNELS =
      IntStream.range(0, 10_000).mapToObj(channel -> "channel-" + channel).toList();
  private static final List<String> URLS =
      IntStream.range(0, CHANNELS.size()).mapToObj(BidGenerator::urlOf).toList();

  private final int meterId;
  private final boolean isPadded;
  private transient SplittableRandom random;
  private transient Meter.Pace pace;
  private int subtask;
  private long count;

  BidGenerator(Meter meter, boolean isPadded) {
    this.meterId = meter.id;
    this.isPadded = isPadded;
    this.random = new SplittableRandom(0);
    this.pace = meter.newPace();
  }

  @Override
  public void open(OpenContext context) {
    subtask = getRuntimeContext().getTaskInfo().getIndexOfThisSubtask();
    random = new SplittableRandom(subtask);
    pace = Meter.withId(meterId).newPace();
  }

  @Override
  public Bid map(Long unused) throws InterruptedException {
    Bid bid = new Bid();
    // No two subtasks share a millisecond, so the time of a bid tells when it was due.
    bid.dateTime = EPOCH + count / BIDS_PER_MILLISECOND * StreamingCluster.TASK_MANAGERS + subtask;
    pace.await(bid.dateTime);
    bid.auction = 1000 + recent(count / 15, 2, 100) % AUCTIONS;
    bid.bidder = 1000 + recent(count / 46, 4, 1000);
    bid.price = Math.round(100 * Math.pow(10, 6 * random.nextDouble()));
    int channel = random.nextInt(random.nextBoolean() ? HOT_CHANNELS : CHANNELS.size());
    bid.channel = CHANNELS.get(channel);
    bid.url = URLS.get(channel);
    bid.extra = isPadded ? letters(random, random.nextInt(54, 82)) : "";
    count++;
    return bid;
  }

  /** Returns the hot one of the latest hundred ids, or now and then any of the latest few. */
  private long recent(long newest, int coldOneIn, int few) {
    return random.nextInt(coldOneIn) == 0
        ? Math.max(0, newest - random.nextInt(few))
        : newest - newest % 100;
  }

  private static String urlOf(int channel) {
    SplittableRandom random = new SplittableRandom(channel);
    return "https://www.nexmark.com/%s/%s/%s/item.htm?query=1&channel_id=%d"
        .formatted(
            letters(random, 4),
            letters(random, 3),
            letters(random, 4),
            random.nextInt(Integer.MAX_VALUE));
  }

  private static String letters(SplittableRandom random, int length) {
    char[] letters = new char[length];
    for (int index = 0; index < length; index++) {
      letters[index] = (char) ('a' + random.nextInt(26));
    }
    return new String(letters);
  }
}
