package io.spillpack.flink.internal.network;

import static io.spillpack.flink.internal.network.Connection.network;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillpack.CorruptDataException;
import io.spillpack.flink.internal.network.Packet.Kind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.shaded.netty4.io.netty.buffer.ByteBuf;
import org.apache.flink.shaded.netty4.io.netty.buffer.ByteBufUtil;
import org.apache.flink.shaded.netty4.io.netty.buffer.Unpooled;

/**
 * Gives any bytes to the parsers of a connection. They may refuse them only as damage, and must
 * neither leak nor exceed their budget. The script flink-plugin/fuzz runs this under Jazzer.
 *
 * <p>The first byte says who gets the rest: a new server, a new client, or a client that has shaken
 * hands. For the last, the rest is packets whose checks are put right first, as far as the payload
 * alone allows, since no fuzzer guesses a checksum.
 */
public final class NetworkFuzzer {
  private static final long BUDGET = 16 << 20;
  private static final int TO_SERVER = 0;
  private static final int TO_CLIENT = 1;
  private static final int MENDED = 2;

  private NetworkFuzzer() {}

  /** Writes the seeds into a directory. */
  public static void main(String[] arguments) throws IOException {
    Path corpus = Files.createDirectories(Path.of(arguments[0]));
    for (byte[] seed : seeds()) {
      Files.write(corpus.resolve("seed-" + Arrays.hashCode(seed)), seed);
    }
  }

  public static void fuzzerTestOneInput(byte[] input) {
    isRefused(input);
  }

  static boolean isRefused(byte[] input) {
    if (input.length == 0) {
      return false;
    }
    Network network = network("auto", Greeting.of(null), BUDGET, new Clocks());
    ByteBuf bytes = Unpooled.copiedBuffer(input, 1, input.length - 1);
    List<Throwable> failures;
    try (Connection connection =
        new Connection(network.serverHandlers(), network.clientHandlers())) {
      if (input[0] == TO_SERVER) {
        connection.server.read(bytes);
      } else if (input[0] == TO_CLIENT) {
        connection.client.read(bytes);
      } else {
        connection.request();
        connection.client.readLength = Byte.toUnsignedInt(input[0]) * 100;
        connection.client.read(mend(bytes));
      }
      failures = connection.failures();
      assertThat(network.budget.usedBytes()).isLessThanOrEqualTo(BUDGET);
    }
    assertThat(network.budget.usedBytes()).isZero();
    for (Throwable failure : failures) {
      assertThat(failure).hasCauseInstanceOf(CorruptDataException.class);
    }
    return !failures.isEmpty();
  }

  private static ByteBuf mend(ByteBuf packets) {
    Packet.Checks checks = new Packet.Checks();
    for (int start = 0; start + Packet.HEADER_LENGTH <= packets.writerIndex(); ) {
      int kind = packets.getUnsignedByte(start);
      int length = packets.getUnsignedShort(start + 1);
      int payload = start + Packet.HEADER_LENGTH;
      packets.setShort(start + 3, checks.ofHeader(kind, length));
      boolean isDecodedFirst =
          kind == Kind.FRAME.id || kind == Kind.STREAM.id || kind == Kind.REPEAT.id;
      if (!isDecodedFirst && payload + length <= packets.writerIndex()) {
        checks.add(packets.nioBuffer(payload, length));
        packets.setInt(start + 5, checks.checksum());
      }
      start = payload + length;
    }
    return packets;
  }

  /** Returns real conversations under each codec, as each of the three would get them. */
  static List<byte[]> seeds() {
    List<byte[]> seeds = new ArrayList<>();
    for (String codec : List.of("auto", "zstd", "lz4")) {
      try (Connection connection = Connection.between(network(codec), network(codec))) {
        Records rows = Records.rows();
        connection.request();
        ByteBuf fromClient = connection.client.sent.copy();
        IntStream.of(5000, 300, 300, 0, 5000).forEach(length -> connection.send(rows.next(length)));
        ByteBuf fromServer = connection.server.sent;
        seeds.add(seed(TO_SERVER, fromClient));
        seeds.add(seed(TO_CLIENT, fromServer));
        seeds.add(seed(MENDED, fromServer.skipBytes(Handshake.MARK_LENGTH)));
      }
    }
    return seeds;
  }

  private static byte[] seed(int receiver, ByteBuf bytes) {
    return ByteBufUtil.getBytes(
        Unpooled.buffer().writeByte(receiver).writeBytes(bytes.duplicate()));
  }
}
