package io.spillpack.cli.race;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.List;

/** Streams to write and read back in memory, 8 KiB at a time, as Spark's shuffle does. */
public final class RoundTrip {
  private static final int CHUNK = 8192;

  private final List<byte[]> streams;
  private final long rawBytes;
  private final Sink[] sinks;
  private final byte[] chunk = new byte[CHUNK];

  /** Keeps the streams, which must not change. */
  public RoundTrip(List<byte[]> streams) {
    this.streams = streams;
    this.rawBytes = streams.stream().mapToLong(stream -> stream.length).sum();
    this.sinks = streams.stream().map(unused -> new Sink()).toArray(Sink[]::new);
  }

  /** Returns the length of all the streams together. */
  public long rawBytes() {
    return rawBytes;
  }

  /** Compresses each stream on its own, and returns the bytes that they took together. */
  public long write(Contender contender) throws IOException {
    long storedBytes = 0;
    for (int index = 0; index < sinks.length; index++) {
      byte[] stream = streams.get(index);
      sinks[index].reset();
      try (OutputStream writer = contender.writer(sinks[index])) {
        for (int offset = 0; offset < stream.length; offset += CHUNK) {
          writer.write(stream, offset, Math.min(CHUNK, stream.length - offset));
        }
      }
      storedBytes += sinks[index].size();
    }
    return storedBytes;
  }

  /** Returns the length of each stream as it was written last. */
  int[] storedLengths() {
    return Arrays.stream(sinks).mapToInt(Sink::size).toArray();
  }

  /** Decompresses what was written last, and returns the number of bytes that came out. */
  public long read(Contender contender) throws IOException {
    long length = 0;
    for (Sink sink : sinks) {
      try (InputStream reader = contender.reader(sink.contents())) {
        for (int count = reader.read(chunk); count >= 0; count = reader.read(chunk)) {
          length += count;
        }
      }
    }
    return length;
  }

  /** Fails unless what was written last decompresses to the streams. */
  public void verify(Contender contender) throws IOException {
    for (int index = 0; index < sinks.length; index++) {
      try (InputStream reader = contender.reader(sinks[index].contents())) {
        if (!Arrays.equals(reader.readAllBytes(), streams.get(index))) {
          throw new IOException(contender.name() + " did not give back the bytes that it took");
        }
      }
    }
  }

  /** Keeps its array from one pass to the next, so that a pass allocates only what a codec does. */
  private static final class Sink extends ByteArrayOutputStream {
    InputStream contents() {
      return new ByteArrayInputStream(buf, 0, count);
    }
  }
}
