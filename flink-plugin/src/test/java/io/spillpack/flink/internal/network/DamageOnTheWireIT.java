package io.spillpack.flink.internal.network;

import static io.spillpack.flink.internal.network.Connection.network;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillpack.CorruptDataException;
import io.spillpack.codec.internal.jni.ZstdStream;
import io.spillpack.flink.internal.network.Packet.Kind;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.flink.runtime.io.network.buffer.Buffer.DataType;
import org.apache.flink.shaded.netty4.io.netty.buffer.ByteBuf;
import org.apache.flink.shaded.netty4.io.netty.buffer.Unpooled;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Damage fails the connection with its cause, and Flink never gets a wrong byte of a packet. */
class DamageOnTheWireIT {
  private static final String CAUSE = "Spillpack found damage on the connection";

  private final Network server = network("zstd");
  private final Network client = network("zstd");

  /** Has every kind of packet that a quiet connection has. */
  private static void converse(Connection connection) {
    connection.request();
    connection.send(new byte[60]);
    connection.send(new byte[60]);
    connection.send(1, new byte[4], DataType.EVENT_BUFFER, false);
    connection.request();
    connection.request();
    connection.letPass(ServerHandshake.PATIENCE);
    connection.letPass(IdleTimer.PERIOD);
  }

  private Connection connect() {
    return new Connection(server.serverHandlers(), client.clientHandlers());
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void everyFlippedBitIsFound(boolean fromServer) {
    int length;
    try (Connection sound = connect()) {
      converse(sound);
      sound.assertIntact();
      length = (fromServer ? sound.server : sound.client).sent.writerIndex();
    }
    // Before the greeting's fields, a flip makes it Flink's own message, and the connection stock.
    for (int bit = fromServer ? 0 : 16 * 8; bit < 8 * length; bit++) {
      try (Connection connection = connect()) {
        (fromServer ? connection.server : connection.client).bitToFlip = bit;
        converse(connection);

        assertThat(connection.failures()).as("bit %d", bit).isNotEmpty();
        assertThat(connection.failures().get(0))
            .hasMessageContaining(CAUSE)
            .hasCauseInstanceOf(CorruptDataException.class);
        ByteBuf received = connection.client.received;
        assertThat(received).isEqualTo(connection.server.written.slice(0, received.writerIndex()));
      }
    }
    assertThat(server.budget.usedBytes() + client.budget.usedBytes()).isZero();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 2})
  void aPacketThatIsLostOrRepeatedIsFound(int copies) {
    try (Connection connection = Connection.between(server, client)) {
      connection.write(1, new byte[10], DataType.EVENT_BUFFER, false);
      ByteBuf packet = connection.server.takeOutput();
      IntStream.range(0, copies).forEach(unused -> connection.client.read(packet.duplicate()));
      connection.send(new byte[10]);

      assertThat(connection.failures()).singleElement().asString().contains("packet header");
      assertThat(client.traffic.damagedConnections.sum()).isOne();
    }
  }

  /** The checks are right here, so only the parser's own bounds can refuse these. */
  @ParameterizedTest
  @CsvSource({
    "STREAM, 28b52ffd00a8, agreed header",
    "STREAM, 28b52ffd0048010000, stream ends",
    "STREAM, 28b52ffd004802001000, too many bytes",
    "STREAM_REQUEST, 13, second stream",
    "STREAM_GRANT, 13, not requested",
    "REPEAT, 00, no message to repeat",
    "FRAME, ff0102, leaves no frame"
  })
  void aWellFormedPacketCannotAskForMore(Kind kind, String payload, String cause) {
    try (Connection connection = Connection.between(server, client)) {
      PacketWriter writer = new PacketWriter();
      ByteBuf packets = Unpooled.buffer(100);
      writer.signal(packets, Kind.STREAM_REQUEST, 255);
      writer.end(packets, kind, writer.begin(packets).put(HexFormat.of().parseHex(payload)));
      connection.client.read(packets);

      assertThat(connection.client.failures).singleElement().asString().contains(cause);
      assertThat(client.budget.usedBytes()).isEqualTo(ZstdStream.readerBytes(StreamBudget.WIDE));
    }
  }

  @Test
  void mutatedConversationsFailOnlyAsDamage() {
    Random random = new Random(24);
    List<byte[]> seeds = NetworkFuzzer.seeds();
    long damaged = 0;
    for (int round = 0; round < 2000; round++) {
      byte[] input = seeds.get(round % seeds.size()).clone();
      for (int edits = 1 + random.nextInt(4); edits > 0; edits--) {
        input[random.nextInt(input.length)] = (byte) (random.nextInt() >> random.nextInt(32));
      }
      int length = random.nextBoolean() ? input.length : random.nextInt(input.length);
      damaged += NetworkFuzzer.isRefused(Arrays.copyOf(input, length)) ? 1 : 0;
    }

    assertThat(seeds).noneMatch(NetworkFuzzer::isRefused);
    assertThat(damaged).isBetween(500L, 1999L);
  }
}
