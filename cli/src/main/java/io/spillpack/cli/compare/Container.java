package io.spillpack.cli.compare;

import io.spillpack.cli.formats.FlinkBlock;
import io.spillpack.cli.formats.FlinkShuffleFile;
import io.spillpack.cli.formats.FlinkSpillFile;
import io.spillpack.cli.options.Tuning;
import io.spillpack.cli.race.Contender;
import io.spillpack.frame.Compression;
import io.spillpack.stream.SpillpackInputStream;
import io.spillpack.stream.internal.FrameOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;

/** The ways in which an engine stores data, each of which has its own stock codecs. */
enum Container {
  /** A stream of Spark's. It stands in for any data whose engine is unknown. */
  STREAM,

  /** Network buffers with their headers, each of which is compressed alone. */
  FLINK_SHUFFLE,

  /** A spill of Flink's SQL operators, for which stock Flink has only LZ4. */
  FLINK_SPILL,

  /** A spill that stock Flink does not compress. */
  FLINK_RAW_SPILL;

  private interface Rewriter {
    void rewrite(byte[] whole, OutputStream sink) throws IOException;
  }

  /** Returns stock lz4, stock zstd, and then each of Spillpack's codecs. */
  List<Contender> contenders(Tuning tuning) {
    List<Contender> contenders =
        new ArrayList<>(List.of(stock(Contender.STOCK_LZ4), stock(Contender.STOCK_ZSTD)));
    for (String codec : Compression.codecNames()) {
      contenders.add(plugin(tuning.applyTo(Compression.of(codec))));
    }
    return contenders;
  }

  /** Returns what the engine's plugin does here. Only Spark's lets blocks refer to earlier ones. */
  private Contender plugin(Compression compression) {
    switch (this) {
      case STREAM:
        return new Contender(
            compression.codec(),
            sink -> FrameOutputStream.withHistory(sink, compression),
            SpillpackInputStream::new);
      case FLINK_SHUFFLE:
        return ofBuffers(compression.codec(), FlinkShuffleFile.plugin(compression));
      default:
        return Contender.of(compression);
    }
  }

  /** Returns what the engine does here when the user has chosen this codec. */
  private Contender stock(Contender sparks) {
    switch (this) {
      case FLINK_SHUFFLE:
        return ofBuffers(
            sparks.name(),
            FlinkShuffleFile.stock(
                sparks.equals(Contender.STOCK_LZ4) ? FlinkBlock::lz4 : FlinkBlock::zstd));
      case FLINK_SPILL:
        return of(sparks.name(), FlinkSpillFile::compress, FlinkSpillFile::decompress);
      case FLINK_RAW_SPILL:
        return new Contender(sparks.name(), sink -> sink, source -> source);
      default:
        return sparks;
    }
  }

  private static Contender ofBuffers(String name, FlinkShuffleFile.Compressor compressor) {
    return of(
        name,
        (file, sink) -> FlinkShuffleFile.rewrite(file, compressor, sink),
        (file, sink) -> FlinkShuffleFile.rewrite(file, buffer -> null, sink));
  }

  private static Contender of(String name, Rewriter compress, Rewriter decompress) {
    return new Contender(
        name,
        sink ->
            new ByteArrayOutputStream() {
              @Override
              public void close() throws IOException {
                compress.rewrite(toByteArray(), sink);
              }
            },
        source -> {
          ByteArrayOutputStream raw = new ByteArrayOutputStream();
          decompress.rewrite(source.readAllBytes(), raw);
          return new ByteArrayInputStream(raw.toByteArray());
        });
  }
}
