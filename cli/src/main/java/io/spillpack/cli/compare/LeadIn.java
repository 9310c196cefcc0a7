package io.spillpack.cli.compare;

import io.spillpack.cli.race.Contender;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;

/**
 * The bytes that came just before a piece in its stream. A piece that repeats them costs little in
 * the stream, but much on its own: measured alone, a join's wide rows came out 20 times too large.
 */
final class LeadIn {
  static final LeadIn NONE = new LeadIn(List.of());

  /** Neither stock zstd nor a linked block looks back further. */
  private static final int MAX_LENGTH = 1 << 20;

  /** Keeps the memory in proportion to a small limit. */
  private static final int MAX_PIECES = 8;

  /** Oldest first. The arrays are shared with the pieces themselves. */
  private final List<byte[]> pieces;

  private LeadIn(List<byte[]> pieces) {
    this.pieces = pieces;
  }

  /** Returns the lead-in of whatever follows this piece. */
  LeadIn followedBy(byte[] piece) {
    List<byte[]> longer = new ArrayList<>(pieces);
    longer.add(piece);
    // All but the last piece of a stream have the same length.
    int count = Math.min(Math.min(MAX_PIECES, longer.size()), MAX_LENGTH / piece.length);
    return new LeadIn(
        List.copyOf(longer.subList(longer.size() - Math.max(1, count), longer.size())));
  }

  boolean isEmpty() {
    return pieces.isEmpty();
  }

  /** Returns how many bytes the piece adds to a stream that holds this lead-in. */
  int costOf(byte[] piece, Contender codec) throws IOException {
    return Math.max(1, storedLength(piece, codec) - storedLength(new byte[0], codec));
  }

  private int storedLength(byte[] ending, Contender codec) throws IOException {
    ByteArrayOutputStream stored = new ByteArrayOutputStream();
    try (OutputStream stream = codec.writer(stored)) {
      for (byte[] piece : pieces) {
        int length = Math.min(piece.length, MAX_LENGTH);
        stream.write(piece, piece.length - length, length);
      }
      stream.write(ending);
    }
    return stored.size();
  }
}
