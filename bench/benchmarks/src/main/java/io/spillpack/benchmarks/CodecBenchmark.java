package io.spillpack.benchmarks;

import io.spillpack.cli.race.Contender;
import io.spillpack.cli.race.RoundTrip;
import io.spillpack.frame.Compression;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** Writes and reads streams of 1 MB under one codec. An operation is one stream. */
@State(Scope.Thread)
@OperationsPerInvocation(CodecBenchmark.STREAMS)
public class CodecBenchmark {
  static final int STREAMS = 4;
  static final int STREAM_LENGTH = 1_000_000;

  @Param("auto")
  public String codec = "auto";

  /** Where {@link #save} put the streams, or empty for lineitem, which takes seconds to make. */
  @Param("")
  public String directory = "";

  private Contender contender = Contender.STOCK_LZ4;
  private RoundTrip roundTrip = new RoundTrip(List.of());

  /** Returns the stock codecs, lz4 and zstd first, and then Spillpack's. */
  static List<Contender> contenders() {
    List<Contender> contenders =
        new ArrayList<>(
            List.of(
                Contender.STOCK_LZ4,
                Contender.STOCK_ZSTD,
                Contender.stockZstd("stock zstd 3", 3),
                Contender.STOCK_SNAPPY));
    Compression.codecNames().forEach(name -> contenders.add(Contender.of(Compression.of(name))));
    return contenders;
  }

  static void save(List<byte[]> streams, Path directory) throws IOException {
    Files.createDirectories(directory);
    for (int index = 0; index < STREAMS; index++) {
      Files.write(directory.resolve("stream-" + index), streams.get(index));
    }
  }

  private List<byte[]> load() throws IOException {
    List<byte[]> streams = new ArrayList<>();
    for (int index = 0; index < STREAMS; index++) {
      streams.add(Files.readAllBytes(Path.of(directory, "stream-" + index)));
    }
    return streams;
  }

  @Setup
  public void setUp() throws IOException {
    contender =
        contenders().stream().filter(each -> each.name().equals(codec)).findAny().orElseThrow();
    roundTrip =
        new RoundTrip(
            directory.isEmpty() ? ShuffleData.LINEITEM.streams(STREAM_LENGTH, STREAMS) : load());
    roundTrip.write(contender);
    roundTrip.verify(contender);
  }

  @Benchmark
  public long write() throws IOException {
    return roundTrip.write(contender);
  }

  @Benchmark
  public long read() throws IOException {
    return roundTrip.read(contender);
  }
}
