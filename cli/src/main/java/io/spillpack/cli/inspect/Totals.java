package io.spillpack.cli.inspect;

import io.spillpack.CorruptDataException;
import io.spillpack.cli.formats.Block;
import io.spillpack.cli.formats.FlinkShuffleFile;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What {@code inspect} found in a file, up to any damage. */
final class Totals {
  /** Its stored bytes include the end marks, which belong to no method. */
  final Tally all = new Tally();

  final Map<String, Tally> byMethod = new TreeMap<>();
  long streams;

  /** The buffers of data in a Flink shuffle file that are not frames, and so have no checksum. */
  long uncheckedBlocks;

  @Nullable CorruptDataException damage;

  static final class Tally {
    long blocks;
    long rawBytes;
    long storedBytes;

    double ratio() {
      return storedBytes == 0 ? 1 : (double) rawBytes / storedBytes;
    }

    private void add(Block block) {
      blocks++;
      rawBytes += block.raw.length;
      storedBytes += block.storedLength;
    }
  }

  void add(Block block) {
    all.add(block);
    uncheckedBlocks += FlinkShuffleFile.isUnchecked(block) ? 1 : 0;
    byMethod.computeIfAbsent(block.method, unused -> new Tally()).add(block);
  }
}
