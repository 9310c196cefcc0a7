package io.spillpack.flink.internal.network;

import static io.spillpack.flink.internal.network.Connection.network;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillpack.codec.internal.jni.ZstdStream;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What connections do when memory or CPU is short. */
class BudgetAndLoadIT {
  private static final long BUDGET = 48 << 20;

  private final Clocks senders = new Clocks();
  private final Clocks readers = new Clocks();
  private final Network server = network("zstd", Greeting.of(null), BUDGET, senders);
  private final Network client = network("zstd", Greeting.of(null), BUDGET, readers);
  private final Records records = Records.text();

  @Test
  void fiveHundredPeersStayWithinTheBudgetAndAllGetCompressedData() {
    List<Connection> connections = new ArrayList<>();
    for (int peer = 0; peer < 500; peer++) {
      Network other = network("zstd");
      connections.add(Connection.between(server, other));
      connections.add(Connection.between(other, server));
    }
    for (Connection connection : connections) {
      connection.send(records.next(2000));
      assertThat(connection.send(records.next(2000))).isLessThan(1200);
      connection.assertIntact();
    }

    assertThat(server.budget.usedBytes()).isBetween(BUDGET * 98 / 100, BUDGET);
    assertThat(server.traffic.streamedBuffers.sum()).isBetween(80L, 120L);
    connections.forEach(Connection::close);
    assertThat(server.budget.usedBytes()).isZero();
    assertThat(server.traffic.checkedConnections.sum()).isZero();
  }

  @Test
  void theBudgetThatTheManualGivesHasAStreamForEachOfFiveHundredPeers() {
    StreamBudget budget = new StreamBudget(352 << 20);
    for (int peer = 0; peer < 500; peer++) {
      assertThat(budget.newWritersShare().take(StreamBudget.WIDE)).isPositive();
      assertThat(budget.newReadersShare().take(StreamBudget.WIDE)).isPositive();
    }
  }

  @Test
  void anIdleConnectionLeavesItsMemoryToOneThatWasRefused() {
    long forOneStream = 2 * ZstdStream.readerBytes(StreamBudget.NARROW);
    Network small = network("zstd", Greeting.of(null), forOneStream, readers);
    try (Connection first = Connection.between(server, small);
        Connection second = Connection.between(server, small)) {
      assertThat(streamedOf(3, first)).isEqualTo(2);
      assertThat(streamedOf(3, second)).isZero();
      assertThat(server.budget.usedBytes()).isEqualTo(ZstdStream.writerBytes(StreamBudget.NARROW));

      first.letPass(IdleTimer.PERIOD);
      assertThat(small.budget.usedBytes()).isPositive();
      first.letPass(IdleTimer.PERIOD);
      assertThat(server.budget.usedBytes() + small.budget.usedBytes()).isZero();

      senders.skip(OutgoingStream.RETRY);
      assertThat(streamedOf(3, second)).isEqualTo(2);
      assertThat(streamedOf(3, first)).isZero();
    }
  }

  @Test
  void aBusyThreadStepsDownToLz4AndToNoneAndComesBack() {
    try (Connection connection = Connection.between(server, client)) {
      run(connection, 20, () -> senders.tick(0.6, 1, 0.5));
      assertThat(server.traffic.steppedDownBytes.sum()).isZero();

      run(connection, 8, () -> senders.tick(0.95, 1, 0.5));
      long lz4Before = server.traffic.frames.blocksByMethod().get("lz4");
      assertThat(streamedOf(8, connection)).isZero();
      assertThat(server.traffic.frames.blocksByMethod().get("lz4")).isEqualTo(lz4Before + 8);

      run(connection, 8, () -> senders.tick(0.95, 1, 0.5));
      assertThat(connection.send(new byte[1000])).isGreaterThan(1000);

      run(connection, 32, () -> senders.tick(0.1, 1, 0.5));
      assertThat(streamedOf(8, connection)).isEqualTo(8);
    }
  }

  @Test
  void aBusyReaderMakesItsSenderStepDown() {
    try (Connection connection = Connection.between(server, client)) {
      run(
          connection,
          12,
          () -> {
            senders.tick(0.1, 0.1, 0.1);
            readers.tick(0.95, 1, 0.5);
          });

      assertThat(streamedOf(8, connection)).isZero();
    }
  }

  /** The columns: the codec's CPU, the JVM's, how busy the machine is, and for how many periods. */
  @ParameterizedTest
  @CsvSource({
    "0.2, 2, 1, 24, true",
    "0.2, 2, 1, 8, false",
    "0.2, 1, 0.7, 24, false",
    "0.2, 4, 1, 24, false",
    "0.02, 0.1, 1, 24, false"
  })
  void aBusyMachineMattersOnlyIfTheCodecTakesItsTimeFromTheTasks(
      double codec, double process, double machine, int periods, boolean stepsDown) {
    senders.costOfWork = codec;
    try (Connection connection = Connection.between(server, client)) {
      run(connection, periods, () -> senders.tick(0, process, machine));

      assertThat(server.traffic.steppedDownBytes.sum() > 0).isEqualTo(stepsDown);
    }
  }

  private void run(Connection connection, int periods, Runnable tick) {
    for (int period = 0; period < periods; period++) {
      tick.run();
      connection.send(records.next(2000));
    }
    connection.assertIntact();
  }

  private long streamedOf(int buffers, Connection connection) {
    long before = server.traffic.streamedBuffers.sum();
    run(connection, buffers, () -> {});
    return server.traffic.streamedBuffers.sum() - before;
  }
}
