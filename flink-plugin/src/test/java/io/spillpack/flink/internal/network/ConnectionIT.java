package io.spillpack.flink.internal.network;

import static io.spillpack.flink.internal.network.Connection.network;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.spillpack.CorruptDataException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.flink.runtime.io.network.buffer.Buffer.DataType;
import org.apache.flink.shaded.netty4.io.netty.buffer.ByteBuf;
import org.apache.flink.shaded.netty4.io.netty.buffer.ByteBufUtil;
import org.apache.flink.shaded.netty4.io.netty.buffer.Unpooled;
import org.apache.flink.shaded.netty4.io.netty.channel.DefaultFileRegion;
import org.apache.flink.shaded.netty4.io.netty.channel.FileRegion;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What crosses a connection, and between which peers. */
class ConnectionIT {
  private static final int FULL = 32 * 1024;
  private static final int HEAD = 43;
  private static final int STORED = Packet.HEADER_LENGTH + HEAD;

  private final Network server = network("auto");
  private final Network client = network("auto");

  @ParameterizedTest
  @CsvSource({"auto, 100000", "auto, 1499", "zstd, 65536", "lz4, 777"})
  void everyBufferArrivesAtOnceAndAsItWas(String codec, int readLength) {
    try (Connection connection = Connection.between(network(codec), client)) {
      connection.client.readLength = readLength;
      for (Records records : List.of(Records.rows(), Records.text(), Records.noise())) {
        for (int length :
            new int[] {0, 1, 500, 4096, FULL, Packet.MAX_PART, Packet.MAX_PART + 1, 1 << 20, 9}) {
          connection.send(records.next(length));
          connection.request();
          connection.assertIntact();
        }
      }
    }
  }

  @Test
  void aHandshakeAndPacketsMayArriveByteByByte() {
    try (Connection connection = new Connection(server.serverHandlers(), client.clientHandlers())) {
      connection.server.readLength = 1;
      connection.client.readLength = 1;
      Records records = Records.text();
      for (int buffer = 0; buffer < 3; buffer++) {
        connection.request();
        connection.send(records.next(500));
      }

      connection.assertIntact();
      assertThat(server.traffic.streamedBuffers.sum()).isEqualTo(2);
    }
  }

  @Test
  void autoGivesEachChannelWhatSuitsIt() {
    Records rows = Records.rows();
    Records text = Records.text();
    try (Connection connection = Connection.between(server, client)) {
      for (int buffer = 0; buffer < 40; buffer++) {
        connection.send(1, rows.next(FULL), DataType.DATA_BUFFER, false);
        connection.send(2, text.next(FULL), DataType.DATA_BUFFER, false);
      }

      connection.assertIntact();
      assertThat(server.traffic.frames.blocksByMethod().get("rows")).isBetween(36L, 42L);
      assertThat(server.traffic.streamedBuffers.sum()).isBetween(36L, 40L);
      assertThat(server.traffic.rawBytes.sum()).isEqualTo(connection.server.written.writerIndex());
      assertThat(server.traffic.sentBytes.sum())
          .isEqualTo(connection.server.sent.writerIndex())
          .isLessThan(server.traffic.rawBytes.sum() / 8);
    }
  }

  @Test
  void smallBuffersGainFromThoseBeforeThem() {
    Records records = Records.text();
    try (Connection connection = Connection.between(server, client)) {
      int first = connection.send(records.next(500));
      IntStream.range(0, 100).forEach(unused -> connection.send(records.next(500)));

      assertThat(connection.send(records.next(500))).isLessThan(first / 3);
    }
  }

  @Test
  void aCreditThatComesAgainTakesOneByte() {
    Random random = new Random(1);
    try (Connection connection = Connection.between(server, client)) {
      connection.request();
      int before = connection.client.sent.writerIndex();
      connection.request();
      assertThat(connection.client.sent.writerIndex() - before).isEqualTo(Packet.HEADER_LENGTH + 1);

      // More messages than slots, so that they push each other out.
      for (int message = 0; message < 3000; message++) {
        int length = 30 + random.nextInt(4);
        connection.client.write(ByteBuffer.allocate(length).putInt(random.nextInt(200)).array());
      }
      connection.pump();
      connection.assertIntact();
    }
  }

  @Test
  void eventsAndCompressedBuffersPassAsTheyAre() {
    try (Connection connection = Connection.between(server, client)) {
      byte[] zeros = new byte[FULL];

      assertThat(connection.send(1, zeros, DataType.ALIGNED_CHECKPOINT_BARRIER, false))
          .isEqualTo(STORED + FULL);
      assertThat(connection.send(1, zeros, DataType.DATA_BUFFER, true)).isEqualTo(STORED + FULL);
      connection.send(1, new byte[200_000], DataType.EVENT_BUFFER, false);
      connection.assertIntact();
    }
  }

  @Test
  void dataThatDoesNotShrinkIsSeldomTriedAndHardlyGrows() {
    Network zstd = network("zstd");
    Records noise = Records.noise();
    try (Connection connection = Connection.between(zstd, client)) {
      for (int buffer = 0; buffer < 50; buffer++) {
        assertThat(connection.send(noise.next(FULL))).isLessThan(STORED + FULL + 16);
      }
      assertThat(zstd.traffic.streamedBuffers.sum()).isBetween(1L, 5L);

      IntStream.range(0, 16).forEach(unused -> connection.send(new byte[FULL]));
      assertThat(connection.send(new byte[FULL])).isLessThan(100);
      connection.assertIntact();
    }
  }

  @Test
  void aStreamThatFailsIsEndedAndItsBufferIsStored() throws CorruptDataException {
    OutgoingStream stream = new OutgoingStream(server);
    Compressor compressor = new Compressor(server, server.codec, stream);
    ByteBuf signals = Unpooled.buffer(2 * PacketWriter.SIGNAL_LENGTH);
    PacketWriter writer = new PacketWriter();
    stream.request();
    stream.appendSignals(writer, signals);
    stream.granted(StreamBudget.NARROW);

    ByteBuffer tooShort = ByteBuffer.allocateDirect(4);
    Packet.Kind kind =
        compressor.compress(
            1, ByteBuffer.allocateDirect(HEAD), ByteBuffer.allocateDirect(500), tooShort);
    stream.appendSignals(writer, signals);

    assertThat(kind).isEqualTo(Packet.Kind.STORED);
    assertThat(Packet.Kind.of(signals.getByte(PacketWriter.SIGNAL_LENGTH)))
        .isEqualTo(Packet.Kind.STREAM_END);
    assertThat(server.traffic.fallbacks.sum()).isOne();
    assertThat(server.budget.usedBytes()).isZero();
  }

  @Test
  void aRegionOfAFileIsCheckedTooAndACutFileFailsItsWrite(@TempDir Path directory)
      throws IOException {
    byte[] bytes = Records.noise().next(FULL);
    Path file = Files.write(directory.resolve("partition"), bytes);
    try (Connection connection = Connection.between(server, client)) {
      connection.writeHead(1, FULL - 8);
      connection.server.written.writeBytes(bytes, 8, FULL - 8);
      connection.server.channel.writeOutbound(new DefaultFileRegion(file.toFile(), 8, FULL - 8));
      connection.pump();
      connection.assertIntact();

      connection.writeHead(1, FULL);
      FileRegion cut = new DefaultFileRegion(file.toFile(), 8, FULL);
      assertThat(connection.server.channel.writeAndFlush(cut).cause())
          .isInstanceOf(IOException.class);
      assertThat(cut.refCnt()).isZero();
    }
  }

  @Test
  void aStockClientGetsFlinksBytes() {
    try (Connection connection = new Connection(server.serverHandlers(), List.of())) {
      connection.request();
      connection.send(new byte[FULL]);

      connection.assertIntact();
      assertThat(server.traffic.sentBytes.sum()).isEqualTo(HEAD + FULL);
      assertThat(server.traffic.stockConnections.sum()).isOne();
    }
    assertThat(server.traffic.stockConnections.sum()).isZero();
  }

  /** They are a request to close, which is shorter than a greeting, and a real cancellation. */
  @ParameterizedTest
  @ValueSource(
      strings = {"00000009badc0ffe05", "00000019badc0ffe045370696c6c706c010000000000000000"})
  void aStockClientMayStartWithAnyMessage(String message) {
    try (Connection connection = new Connection(server.serverHandlers(), List.of())) {
      connection.client.write(HexFormat.of().parseHex(message));
      connection.pump();

      connection.assertIntact();
    }
  }

  @Test
  void aStockServerGetsOnlyTheGreetingBesideFlinksBytes() {
    try (Connection connection = new Connection(List.of(), client.clientHandlers())) {
      connection.request();
      connection.send(new byte[FULL]);
      connection.request();

      assertThat(connection.server.received.readSlice(Greeting.LENGTH))
          .isEqualTo(client.greeting.toBytes());
      connection.assertIntact();
    }
  }

  @ParameterizedTest
  @CsvSource({"1, 0.2.9", "7, 5.0.0"})
  void anotherReleaseGetsNoRows(int version, String release) {
    Network other = network("lz4", new Greeting(version, release, null), 1 << 24, new Clocks());
    Records rows = Records.rows();
    try (Connection connection = Connection.between(server, other)) {
      IntStream.range(0, 5).forEach(unused -> connection.send(rows.next(FULL)));

      connection.assertIntact();
      assertThat(server.traffic.frames.blocksByMethod()).containsOnlyKeys("zstd");
      assertThat(server.traffic.streamedBuffers.sum()).isEqualTo(4);
    }
  }

  @ParameterizedTest
  @CsvSource({"east, east, false", "east, west, true", "east, , true", ", east, true", ", , true"})
  void nothingIsCompressedWithinAZone(String here, String there, boolean isCompressed) {
    Network near = network("zstd", Greeting.of(here), 0, new Clocks());
    Network far = network("zstd", Greeting.of(there), 0, new Clocks());
    try (Connection connection = Connection.between(near, far)) {
      assertThat(connection.send(new byte[FULL]) < STORED + FULL).isEqualTo(isCompressed);

      connection.assertIntact();
      assertThat(near.traffic.checkedConnections.sum()).isOne();
      assertThat(near.traffic.steppedDownBytes.sum()).isZero();
    }
  }

  /** Releases talk to each other during an upgrade, so these bytes must never change. */
  @Test
  void versionOneOfTheProtocolIsFixed() {
    String fromClient =
        "00000019badc0ffe045370696c6c706b01f4a7b97a2c5fcd5f" // The greeting.
            + "0000001dbadc0ffe060000000000000000000000000000000000000000" // A message of Flink's.
            + "0000000d53504b4e01524f1e0c" // The mark.
            + "050001039f9dab82fa13"; // STREAM_GRANT
    String fromServer =
        "0000000d53504b4e01f14ed1e8" // The mark.
            + "020045ed55efd597f82b0000008fbadc0ffe000000000000000001ffffffffffffffff00000000" // FRAME
            + "0000000000000000000000000064c5026411e673074c28b52ffd000045000010000001003f012c"
            + "0400013b5978ff47ee13" // STREAM_REQUEST
            + "0300244ccb82d6022d28b52ffd0048dc0000800000008fbadc0ffe0001ff00010064" // STREAM
            + "0005100020f142c85c73e5"
            + "0100035e4bd228f1ed010203" // STORED
            + "060001f21f1cc281e800" // STREAM_END
            + "0800019075072228681e"; // REPEAT
    Network reader = network("lz4", new Greeting(1, "0.3.0", "east"), 1 << 24, new Clocks());
    try (Connection recorded = new Connection(List.of(), reader.clientHandlers());
        Connection stock = new Connection(List.of(), List.of())) {
      stock.send(new byte[100]);
      stock.send(new byte[100]);
      stock.server.write(new byte[] {1, 2, 3});
      stock.server.write(new byte[] {1, 2, 3});
      recorded.request();
      recorded.client.read(Unpooled.wrappedBuffer(HexFormat.of().parseHex(fromServer)));
      recorded.pump();

      assertThat(recorded.failures()).isEmpty();
      assertThat(recorded.client.received).isEqualTo(stock.server.written);
      assertThat(ByteBufUtil.hexDump(recorded.client.sent)).isEqualTo(fromClient);
      assertThat(reader.budget.usedBytes()).isZero();
    }
  }

  @ParameterizedTest
  @CsvSource({"true, 32768", "true, 500", "false, 32768", "false, 500"})
  void aDryRunSendsStocksBytesAndEstimatesTheRealOnes(boolean isRows, int length) {
    Clocks clocks = new Clocks();
    clocks.costOfWork = 1e-6;
    Network dry = network("auto", Greeting.of(null), Long.MAX_VALUE, clocks);
    Records records = isRows ? Records.rows() : Records.text();
    try (Connection real = Connection.between(server, client);
        Connection estimated = new Connection(dry.dryRunHandlers(), dry.dryRunHandlers())) {
      int buffers = 3_000_000 / length;
      for (int buffer = 0; buffer < buffers; buffer++) {
        byte[] bytes = records.next(length);
        real.send(bytes);
        estimated.send(bytes);
        real.request();
        estimated.request();
      }

      estimated.assertIntact();
      assertThat(ByteBufUtil.equals(estimated.server.sent, estimated.server.written)).isTrue();
      assertThat(dry.traffic.dryRunBytes.sum())
          .isCloseTo(
              server.traffic.sentBytes.sum() + client.traffic.sentBytes.sum(),
              withinPercentage(15));
      assertThat(dry.traffic.dryRunNanos.sum())
          .isCloseTo((long) (2 * buffers * clocks.costOfWork * Load.PERIOD), withinPercentage(15));
      estimated.letPass(IdleTimer.PERIOD);
      estimated.letPass(IdleTimer.PERIOD);
      assertThat(dry.budget.usedBytes()).isZero();
    }
  }
}
