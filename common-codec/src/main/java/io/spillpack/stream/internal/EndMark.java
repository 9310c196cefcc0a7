package io.spillpack.stream.internal;

import io.spillpack.CorruptDataException;
import io.spillpack.Statistics;
import io.spillpack.frame.internal.FrameHeader;
import io.spillpack.internal.count.Counters;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/**
 * What ends a stream: a marker, then the number of blocks as a varint. The marker shows a cut
 * between blocks, and the number shows that the last blocks were dropped.
 */
public final class EndMark {
  static final int MARKER = FrameHeader.ESCAPE_MARKER;

  private EndMark() {}

  /**
   * Ends a stream of {@code blocks} blocks, and returns the length of the mark. A stream with no
   * blocks has none.
   */
  public static int write(long blocks, OutputStream sink, Statistics statistics)
      throws IOException {
    if (blocks == 0) {
      return 0;
    }
    byte[] mark = of(blocks);
    sink.write(mark);
    Counters.of(statistics).countFraming(mark.length);
    return mark.length;
  }

  private static byte[] of(long blocks) {
    int bits = Long.SIZE - Long.numberOfLeadingZeros(blocks | 1);
    byte[] mark = new byte[1 + (bits + 6) / 7];
    mark[0] = (byte) MARKER;
    for (int index = 1; index < mark.length; index++) {
      int more = index + 1 < mark.length ? 0x80 : 0;
      mark[index] = (byte) (((blocks >>> (7 * (index - 1))) & 0x7F) | more);
    }
    return mark;
  }

  /** Reads and checks what follows the marker, and returns the length of the whole mark. */
  static int read(InputStream source, long blocks) throws IOException {
    byte[] expected = of(blocks);
    for (int index = 1; index < expected.length; index++) {
      int found = source.read();
      if (found < 0) {
        throw new CorruptDataException(0, "truncated end mark");
      }
      if ((byte) found != expected[index] || blocks == 0) {
        throw new CorruptDataException(
            0, "the end mark does not match the " + blocks + " blocks before it");
      }
    }
    return expected.length;
  }
}
