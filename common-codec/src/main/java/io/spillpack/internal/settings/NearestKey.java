package io.spillpack.internal.settings;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Finds the key that a user meant. A wrong guess misleads, so there may be none. */
final class NearestKey {
  /** A typed key may have one slip for each so many letters. */
  private static final int LETTERS_PER_SLIP = 4;

  private NearestKey() {}

  static Optional<Setting<?>> to(String typed, List<Setting<?>> settings) {
    return settings.stream()
        .filter(setting -> isNear(typed, setting.key()))
        .min(Comparator.comparingInt(setting -> slips(letters(typed), letters(setting.key()))));
  }

  private static boolean isNear(String typed, String key) {
    String typedLetters = letters(typed);
    String keyLetters = letters(key);
    boolean isMistyped = slips(typedLetters, keyLetters) <= keyLetters.length() / LETTERS_PER_SLIP;
    // As "level" is of zstd.level.
    boolean isPart =
        !typedLetters.isEmpty() && Collections.indexOfSubList(words(key), words(typed)) >= 0;
    // As "sample.directory" is of sample.dir.
    boolean isSpelledOut = typed.startsWith(key) && words(typed).size() == words(key).size();
    return isMistyped || isPart || isSpelledOut;
  }

  private static List<String> words(String key) {
    return List.of(key.split("[._-]", -1));
  }

  private static String letters(String key) {
    return String.join("", words(key));
  }

  /** Returns the fewest letters to add, drop, replace or swap with a neighbour. */
  private static int slips(String from, String to) {
    int[][] slips = new int[from.length() + 1][to.length() + 1];
    for (int row = 0; row <= from.length(); row++) {
      for (int column = 0; column <= to.length(); column++) {
        if (row == 0 || column == 0) {
          slips[row][column] = row + column;
          continue;
        }
        boolean isSame = from.charAt(row - 1) == to.charAt(column - 1);
        int fewest = slips[row - 1][column - 1] + (isSame ? 0 : 1);
        fewest = Math.min(fewest, Math.min(slips[row - 1][column], slips[row][column - 1]) + 1);
        if (row > 1
            && column > 1
            && from.charAt(row - 1) == to.charAt(column - 2)
            && from.charAt(row - 2) == to.charAt(column - 1)) {
          fewest = Math.min(fewest, slips[row - 2][column - 2] + 1);
        }
        slips[row][column] = fewest;
      }
    }
    return slips[from.length()][to.length()];
  }
}
