package io.spillpack.harness.demo;

import io.spillpack.harness.trial.Outcome;
import io.spillpack.internal.Sizes;
import java.io.IOException;
import java.io.PrintStream;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * How Spark's hash join fared with too little memory, on stock Spark and with Spillpack.
 *
 * @param stockError in Spark's words, or null if stock Spark finished
 */
record HashJoinResult(String engine, int memoryMiB, @Nullable String stockError, Outcome ours) {
  /** Spark's message depends on which of the table's allocations is the first to fail. */
  private static final Pattern LACK_OF_MEMORY =
      Pattern.compile(
          "Unable to acquire \\d+ bytes of memory"
              + "|Can't acquire \\d+ bytes memory to build hash relation"
              + "|[Nn]ot enough memory to build (the )?hash map");

  /** Returns Spark's message if that is why it failed. Any other failure proves nothing. */
  static Optional<String> lackOfMemoryIn(IOException failure) {
    return LACK_OF_MEMORY
        .matcher(String.valueOf(failure.getMessage()))
        .results()
        .map(MatchResult::group)
        .findFirst();
  }

  void print(PrintStream out) {
    out.printf("%nHASH JOIN of workload A on %s, in %d MiB of memory%n%n", engine, memoryMiB);
    out.printf(
        "stock Spark   %s%n",
        stockError == null
            ? "finishes, since this little data fits: try a larger --scale"
            : "fails: " + stockError);
    out.printf(
        Locale.ROOT,
        "Spillpack     finishes with %,d rows, and spills %s%n",
        ours.rows(),
        Sizes.format(ours.spillBytes()));
  }
}
