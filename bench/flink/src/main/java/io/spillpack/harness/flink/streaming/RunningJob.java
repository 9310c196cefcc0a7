package io.spillpack.harness.flink.streaming;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.common.JobID;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.runtime.minicluster.MiniCluster;

/** A job with no end, which is paused except while it is measured. So two can take turns. */
final class RunningJob implements AutoCloseable {
  /** Long enough for the buffers in flight to drain, or to fill. */
  private static final long TRANSITION_MILLIS = 200;

  private final MiniCluster cluster;
  private final JobID id;
  private final Meter meter;
  private final CompletableFuture<JobResult> result;

  /**
   * What happened in one turn. The figures of the plugin are zero for a job on stock Flink.
   *
   * @param deviceBytes what the loopback device carried, with the headers of TCP and IP
   */
  record Turn(
      double seconds,
      long bids,
      long deviceBytes,
      long rawBytes,
      long sentBytes,
      long buffers,
      long codecMillis,
      double latencyMillis) {
    double bidsPerSecond() {
      return bids / seconds;
    }

    double sentShare() {
      return (double) sentBytes / rawBytes;
    }

    double deviceBytesPerBid() {
      return (double) deviceBytes / bids;
    }

    private Turn since(Turn start, double latencyMillis) {
      return new Turn(
          seconds - start.seconds,
          bids - start.bids,
          deviceBytes - start.deviceBytes,
          rawBytes - start.rawBytes,
          sentBytes - start.sentBytes,
          buffers - start.buffers,
          codecMillis - start.codecMillis,
          latencyMillis);
    }
  }

  RunningJob(MiniCluster cluster, JobID id, Meter meter) {
    this.cluster = cluster;
    this.id = id;
    this.meter = meter;
    this.result = cluster.requestJobResult(id);
  }

  void runUntil(long bids, double bidsPerSecond) throws Exception {
    meter.setRate(bidsPerSecond);
    while (meter.results() < bids) {
      runFor(10);
    }
    meter.setRate(Meter.PAUSED);
  }

  /** Runs for a while unmeasured and then for a turn. Its latency is the 99th percentile. */
  Turn turn(double bidsPerSecond, long settleMillis, long millis) throws Exception {
    meter.setRate(bidsPerSecond);
    runFor(TRANSITION_MILLIS + settleMillis);
    Turn start = totals();
    meter.setTiming(bidsPerSecond != Meter.UNLIMITED);
    runFor(millis);
    meter.setTiming(false);
    Turn turn = totals().since(start, meter.takeLatency(99));
    meter.setRate(Meter.PAUSED);
    return turn;
  }

  private void runFor(long millis) throws Exception {
    Thread.sleep(millis);
    if (result.isDone()) {
      throw new IllegalStateException(
          "The job has ended", result.get().getSerializedThrowable().orElse(null));
    }
  }

  private Turn totals() throws IOException {
    return new Turn(
        System.nanoTime() / 1e9,
        meter.results(),
        Loopback.bytesCarried(),
        StreamingCluster.metric("rawBytes"),
        StreamingCluster.metric("sentBytes"),
        StreamingCluster.metric("buffers"),
        StreamingCluster.metric("encodeCpuMs") + StreamingCluster.metric("decodeCpuMs"),
        0);
  }

  @Override
  public void close() throws Exception {
    if (!result.isDone()) {
      cluster.cancelJob(id).get();
    }
    result.get();
  }
}
