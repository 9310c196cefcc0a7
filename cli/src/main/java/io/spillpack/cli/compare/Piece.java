package io.spillpack.cli.compare;

import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;

/** Uncompressed bytes from one stream, which are the unit of sampling. */
final class Piece {
  /** Pieces are joined up to this length. No codec here looks back nearly so far. */
  private static final int MAX_STREAM_LENGTH = 32 << 20;

  final Part part;
  final Container container;
  final byte[] bytes;

  /** Whether the piece goes on with the stream of the one before. */
  final boolean continues;

  /** Empty unless the piece continues one of Spark's streams. */
  final LeadIn leadIn;

  /** How many times its own size the piece stands for. */
  double weight = 1;

  Piece(Part part, Container container, byte[] bytes, boolean continues, LeadIn leadIn) {
    this.part = part;
    this.container = container;
    this.bytes = bytes;
    this.continues = continues;
    this.leadIn = leadIn;
  }

  /** Returns the streams that were cut into these pieces, of which none may be missing. */
  static List<Piece> joined(List<Piece> pieces) {
    List<Piece> streams = new ArrayList<>();
    for (int next = 0; next < pieces.size(); ) {
      Piece first = pieces.get(next);
      ByteArrayOutputStream stream = new ByteArrayOutputStream();
      do {
        stream.writeBytes(pieces.get(next++).bytes);
      } while (next < pieces.size()
          && pieces.get(next).continues
          && stream.size() < MAX_STREAM_LENGTH);
      streams.add(new Piece(first.part, first.container, stream.toByteArray(), false, LeadIn.NONE));
    }
    return streams;
  }
}
