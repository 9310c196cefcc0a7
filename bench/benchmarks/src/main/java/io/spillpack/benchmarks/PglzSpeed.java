package io.spillpack.benchmarks;

import static io.spillpack.benchmarks.Report.number;
import static java.nio.charset.StandardCharsets.US_ASCII;

import io.spillpack.cli.race.CpuTimer;
import io.spillpack.codec.pglz.Pglz;
import io.spillpack.codec.pglz.PglzStrategy;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Function;

/** Our pglz against PostgreSQL's C on the same blocks. The argument is pglz_speed.c, compiled. */
public final class PglzSpeed {
  private static final int BLOCK_SIZE = 8192;
  private static final int BLOCKS = 64;
  private static final int ROUNDS = 5;
  private static final double SECONDS = 0.1;

  private final String name;
  private final String strategyName;
  private final PglzStrategy strategy;
  private final byte[] raw;
  private final byte[][] streams = new byte[BLOCKS][Pglz.maxCompressedLength(BLOCK_SIZE)];
  private final int[] streamLengths = new int[BLOCKS];
  private final byte[] target = new byte[BLOCK_SIZE];

  // The best of the rounds so far, in MB/s.
  private double encode;
  private double decode;
  private double encodeInC;
  private double decodeInC;

  private PglzSpeed(String name, String strategyName, byte[] raw) {
    this.name = name;
    this.strategyName = strategyName;
    this.strategy = strategyName.equals("always") ? PglzStrategy.ALWAYS : PglzStrategy.DEFAULT;
    this.raw = Arrays.copyOf(raw, BLOCKS * BLOCK_SIZE);
  }

  public static void main(String[] arguments) throws IOException, InterruptedException {
    List<PglzSpeed> cases = new ArrayList<>();
    for (String strategy : List.of("default", "always")) {
      cases.add(new PglzSpeed("words", strategy, words()));
      cases.add(new PglzSpeed("JSON", strategy, repeat(PglzSpeed::event)));
      cases.add(
          new PglzSpeed("lineitem rows", strategy, ShuffleData.LINEITEM.rows(BLOCKS * BLOCK_SIZE)));
      cases.add(
          new PglzSpeed("repetitive rows", strategy, ShuffleData.NOTES.rows(BLOCKS * BLOCK_SIZE)));
      cases.add(new PglzSpeed("zeros", strategy, new byte[BLOCKS * BLOCK_SIZE]));
      cases.add(new PglzSpeed("noise", strategy, ShuffleData.noise(BLOCKS * BLOCK_SIZE)));
    }
    for (int round = 0; round < ROUNDS; round++) {
      for (PglzSpeed speed : cases) {
        speed.timeJava();
        speed.timeC(arguments[0]);
      }
    }
    Report report = new Report("pglz", "pglz");
    report.table(
        2,
        List.of(
            "data",
            "strategy",
            "size",
            "encode, MB/s",
            "C",
            "ratio",
            "decode, MB/s",
            "C",
            "ratio"));
    cases.forEach(speed -> report.row(speed.cells()));
    report.write();
  }

  private void timeJava() throws IOException {
    encode = Math.max(encode, CpuTimer.megabytesPerSecond(SECONDS, this::encodeAll));
    decode = Math.max(decode, CpuTimer.megabytesPerSecond(SECONDS, this::decodeAll));
  }

  private void timeC(String program) throws IOException, InterruptedException {
    Process process =
        new ProcessBuilder(program, strategyName, "" + BLOCKS, "" + SECONDS)
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    try (OutputStream input = process.getOutputStream()) {
      input.write(raw);
    }
    String[] figures = new String(process.getInputStream().readAllBytes(), US_ASCII).split(" ", -1);
    if (process.waitFor() != 0 || Long.parseLong(figures[0]) != stored()) {
      throw new IOException(program + " failed on " + name + ", or gave another size");
    }
    encodeInC = Math.max(encodeInC, Double.parseDouble(figures[1]) / 1e6);
    decodeInC = Math.max(decodeInC, Double.parseDouble(figures[2]) / 1e6);
  }

  private long encodeAll() {
    for (int block = 0; block < BLOCKS; block++) {
      streamLengths[block] =
          Pglz.compress(raw, block * BLOCK_SIZE, BLOCK_SIZE, streams[block], 0, strategy);
    }
    return raw.length;
  }

  private long decodeAll() throws IOException {
    long decoded = 0;
    for (int block = 0; block < BLOCKS; block++) {
      if (streamLengths[block] != Pglz.REFUSED) {
        Pglz.decompress(streams[block], 0, streamLengths[block], target, 0, BLOCK_SIZE);
        decoded += BLOCK_SIZE;
      }
    }
    return decoded;
  }

  private long stored() {
    return Arrays.stream(streamLengths).map(length -> length < 0 ? BLOCK_SIZE : length).sum();
  }

  private List<String> cells() {
    boolean refused = stored() == raw.length;
    return List.of(
        name,
        strategyName,
        refused ? "refused" : number(100.0 * stored() / raw.length, 0) + "%",
        number(encode, 0),
        number(encodeInC, 0),
        number(encode / encodeInC, 2),
        refused ? "" : number(decode, 0),
        refused ? "" : number(decodeInC, 0),
        refused ? "" : number(decode / decodeInC, 2));
  }

  private static byte[] words() {
    return repeat(random -> ShuffleData.word(random) + " ");
  }

  private static String event(Random random) {
    return String.format(
        "{\"user\":%d,\"time\":%d,\"page\":\"/%s/%s\",\"status\":%d}%n",
        random.nextInt(100_000),
        1_700_000_000 + random.nextInt(86_400),
        ShuffleData.word(random),
        ShuffleData.word(random),
        random.nextInt(20) == 0 ? 404 : 200);
  }

  private static byte[] repeat(Function<Random, String> piece) {
    Random random = new Random(1);
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    while (text.size() < BLOCKS * BLOCK_SIZE) {
      text.writeBytes(piece.apply(random).getBytes(US_ASCII));
    }
    return text.toByteArray();
  }
}
