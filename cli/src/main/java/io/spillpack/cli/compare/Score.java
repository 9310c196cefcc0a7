package io.spillpack.cli.compare;

import io.spillpack.cli.race.Contender;
import io.spillpack.cli.race.Race;
import io.spillpack.frame.Compression;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** What one codec would make of all the data, going by what it made of the sample. */
final class Score {
  /** The other codecs compress each block on its own, so a lead-in would change nothing. */
  private static final Set<String> LOOKING_BACK =
      Set.of(Contender.STOCK_ZSTD.name(), Compression.auto().codec());

  final String codec;

  /** A part that has no piece in the sample is missing here. */
  final Map<Part, Double> storedBytesByPart = new TreeMap<>();

  private double sampledBytes;
  private double writeMicroseconds;
  private double readMicroseconds;

  Score(String codec) {
    this.codec = codec;
  }

  /** Adds the result of a race over these pieces. */
  void add(Contender contender, Race.Result result, List<Piece> pieces) throws IOException {
    for (int index = 0; index < pieces.size(); index++) {
      Piece piece = pieces.get(index);
      int storedBytes =
          LOOKING_BACK.contains(codec) && !piece.leadIn.isEmpty()
              ? piece.leadIn.costOf(piece.bytes, contender)
              : result.storedBytes(index);
      storedBytesByPart.merge(piece.part, piece.weight * storedBytes, Double::sum);
      sampledBytes += piece.bytes.length;
      writeMicroseconds += piece.bytes.length / result.writeSpeed();
      readMicroseconds += piece.bytes.length / result.readSpeed();
    }
  }

  double storedBytes() {
    return storedBytesByPart.values().stream().mapToDouble(Double::doubleValue).sum();
  }

  double storedBytes(Part part) {
    return storedBytesByPart.getOrDefault(part, 0.0);
  }

  double writeSpeed() {
    return sampledBytes / writeMicroseconds;
  }

  double readSpeed() {
    return sampledBytes / readMicroseconds;
  }
}
