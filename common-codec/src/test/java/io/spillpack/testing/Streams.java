package io.spillpack.testing;

import io.spillpack.Statistics;
import io.spillpack.frame.Compression;
import io.spillpack.frame.internal.FrameHeader;
import io.spillpack.frame.internal.HistoryBudget;
import io.spillpack.frame.internal.SharedBudget;
import io.spillpack.frame.internal.StreamHistory;
import io.spillpack.stream.SpillpackInputStream;
import io.spillpack.stream.internal.FrameOutputStream;
import io.spillpack.stream.internal.FrameWriter;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Whole streams in memory. */
public final class Streams {
  private Streams() {}

  /** Returns a codec with the smallest blocks, so that little data makes several. */
  public static Compression smallBlocks(String codec) {
    return Compression.of(codec).withBlockSize(Compression.MIN_BLOCK_SIZE);
  }

  /** Compresses, and fails if the row encoder had to fall back. */
  public static byte[] compress(byte[] data, Compression compression) throws IOException {
    return compress(data, compression, null);
  }

  /** As {@link #compress}, with history to be had, as in the Spark plugin. */
  public static byte[] compressLinked(byte[] data, Compression compression) throws IOException {
    HistoryBudget budget = new SharedBudget(1 << 20);
    return compress(data, compression, new StreamHistory(budget, Statistics.disabled()));
  }

  private static byte[] compress(byte[] data, Compression compression, StreamHistory history)
      throws IOException {
    ByteArrayOutputStream sink = new ByteArrayOutputStream();
    Statistics statistics = new Statistics();
    try (OutputStream output =
        new FrameOutputStream(sink, compression, statistics, history, FrameWriter.Listener.NONE)) {
      output.write(data);
    }
    if (statistics.fallbacks() > 0) {
      throw new AssertionError("the row encoder failed on a block");
    }
    return sink.toByteArray();
  }

  public static InputStream open(byte[] stream) {
    return new SpillpackInputStream(new ByteArrayInputStream(stream));
  }

  public static byte[] decompress(byte[] stream) throws IOException {
    try (InputStream input = open(stream)) {
      return input.readAllBytes();
    }
  }

  /** Returns the method of each frame of one stream. */
  public static List<String> methods(byte[] stream) throws IOException {
    List<String> methods = new ArrayList<>();
    List<byte[]> parts = split(stream);
    FrameHeader header = new FrameHeader();
    for (byte[] frame : parts.subList(0, parts.size() - 1)) {
      header.read(ByteBuffer.wrap(frame));
      methods.add(header.methodName());
    }
    return methods;
  }

  /** Splits one stream into its frames and, last, its end mark. */
  public static List<byte[]> split(byte[] stream) throws IOException {
    List<byte[]> parts = new ArrayList<>();
    ByteBuffer rest = ByteBuffer.wrap(stream);
    FrameHeader header = new FrameHeader();
    while (rest.hasRemaining()) {
      int length = rest.remaining();
      if ((rest.get(rest.position()) & 0xFF) != FrameHeader.ESCAPE_MARKER) {
        header.read(rest);
        length = header.frameLength();
      }
      byte[] part = new byte[length];
      rest.get(part);
      parts.add(part);
    }
    return parts;
  }
}
