package io.spillpack.harness.trial;

import io.spillpack.harness.workload.Workload;
import java.util.Scanner;

/**
 * One run of one query.
 *
 * @param memoryMiB what the engine may use for sorts and hash tables before it must spill
 */
public record Trial(Workload workload, Codec codec, double scale, int memoryMiB) {
  static Trial parse(String line) {
    Scanner words = new Scanner(line);
    return new Trial(
        Workload.named(words.next()),
        Codec.valueOf(words.next()),
        Double.parseDouble(words.next()),
        Integer.parseInt(words.next()));
  }

  String format() {
    return workload.name() + " " + codec + " " + scale + " " + memoryMiB;
  }

  /** Tells whether a cluster that was started for the other trial can run this one. */
  boolean sharesClusterWith(Trial other) {
    return codec == other.codec && memoryMiB == other.memoryMiB;
  }
}
