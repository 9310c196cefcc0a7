package io.spillpack.codec.internal.jni;

import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The JVM's limit on direct memory, which no API gives. Loading this class reads the options. */
final class DirectMemory {
  private static final Pattern OPTION =
      Pattern.compile("-XX:MaxDirectMemorySize=(\\d+)([kmgtKMGT]?)");

  static final long LIMIT =
      limitIn(
          ManagementFactory.getRuntimeMXBean().getInputArguments(),
          Runtime.getRuntime().maxMemory());

  private DirectMemory() {}

  /** Returns whether the JVM's buffers leave this much below the limit, with no collection. */
  static boolean hasRoomFor(int length) {
    return Pools.ALL.stream()
        .anyMatch(
            pool -> pool.getName().equals("direct") && pool.getTotalCapacity() + length <= LIMIT);
  }

  /** Returns what the last such option says, or else the size of the heap, as the JVM does. */
  static long limitIn(List<String> options, long heap) {
    long limit = heap;
    for (String option : options) {
      Matcher size = OPTION.matcher(option);
      if (size.matches()) {
        String unit = size.group(2).toLowerCase(Locale.ROOT);
        int power = unit.isEmpty() ? 0 : "kmgt".indexOf(unit) + 1;
        limit = Long.parseUnsignedLong(size.group(1)) << (10 * power);
      }
    }
    return limit;
  }

  /** Kept apart because it is slow to load, and needed only after a refusal. */
  private static final class Pools {
    static final List<BufferPoolMXBean> ALL =
        ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class);
  }
}
