package io.spillpack.spark.internal.usage;

import static java.util.stream.Collectors.joining;

import io.spillpack.spark.internal.usage.Usage.Kind;
import java.util.Locale;
import org.apache.spark.util.Utils;

/** Writes figures for people. One that was not measured is a dash, never a zero. */
public final class Figures {
  private static final String UNMEASURED = "-";

  private Figures() {}

  /**
   * Returns one line. It has no time in the codec, since stock's codec and writer take time too,
   * and only a run without the plugin can tell how much.
   */
  public static String summary(Usage usage, Status status) {
    return String.format(
        "%s In detail: shuffle %s; spill %s; cache %s; blocks %s; peaks of one task:"
            + " buffers %s, spills on disk %s; row encoder fall-backs %s. %s",
        saving(usage),
        volume(usage.onDisk(Kind.SHUFFLE)),
        volume(usage.onDisk(Kind.SPILL)),
        volume(usage.cache()),
        blocks(usage),
        bytes(usage.get(Usage.PEAK_BUFFER_BYTES)),
        bytes(usage.get(Usage.PEAK_DISK_BYTES)),
        usage.get(Usage.FALLBACKS),
        status);
  }

  /** Returns a sentence on what Spillpack saved, and one on what it could have in dry runs. */
  static String saving(Usage usage) {
    Volume real = usage.real(Kind.SHUFFLE).plus(usage.real(Kind.SPILL));
    Volume dryRun = usage.dryRun(Kind.SHUFFLE).plus(usage.dryRun(Kind.SPILL));
    String saved = comparison("Spillpack", real, "would have written");
    if (dryRun.stock == 0) {
      return real.stock == 0 ? "There is no estimate of a saving." : saved;
    }
    if (real.saving() == 0) {
      return comparison("Dry run: Spillpack would have", dryRun, "wrote") + underZstd(usage);
    }
    return saved
        + comparison(" In the stages that were dry runs, it would have", dryRun, "wrote")
        + underZstd(usage);
  }

  private static String underZstd(Usage usage) {
    Volume zstd = usage.dryRunUnderZstd(Kind.SHUFFLE).plus(usage.dryRunUnderZstd(Kind.SPILL));
    if (zstd.stock == 0) {
      return "";
    }
    return zstd.saving() <= 0
        ? " Plain zstd would have saved nothing."
        : " Plain zstd would have saved an estimated " + percent(zstd) + ".";
  }

  private static String comparison(String subject, Volume volume, String stockVerb) {
    return String.format(
        Locale.ROOT,
        "%s %s an estimated %s, or %d%% of the %s that your own codec %s.",
        subject,
        volume.saving() >= 0 ? "saved" : "added",
        Utils.bytesToString(Math.abs(volume.saving())),
        Math.abs(percentSaved(volume)),
        bytes(volume.stock),
        stockVerb);
  }

  static String percent(Volume volume) {
    return volume.stock == 0 ? UNMEASURED : percentSaved(volume) + "%";
  }

  static long percentSaved(Volume volume) {
    return volume.stock == 0 ? 0 : Math.round(100.0 * volume.saving() / volume.stock);
  }

  public static String bytes(long bytes) {
    return bytes == 0 ? UNMEASURED : Utils.bytesToString(bytes);
  }

  static String ratio(Volume volume) {
    return volume.stored == 0 ? UNMEASURED : String.format(Locale.ROOT, "%.2f", volume.ratio());
  }

  static String blocks(Usage usage) {
    String counts =
        usage.blocksByMethod().entrySet().stream()
            .map(method -> method.getKey() + " " + method.getValue())
            .collect(joining(", "));
    return counts.isEmpty() ? UNMEASURED : counts;
  }

  private static String volume(Volume volume) {
    return volume.stored == 0
        ? "none"
        : bytes(volume.raw) + " raw, " + bytes(volume.stored) + " stored, ratio " + ratio(volume);
  }
}
