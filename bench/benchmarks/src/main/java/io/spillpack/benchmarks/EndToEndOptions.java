package io.spillpack.benchmarks;

import io.spillpack.harness.trial.Engine;
import io.spillpack.harness.trial.EngineProcess;
import io.spillpack.harness.workload.Workload;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** What to run end to end. Each part gives its defaults first, and a later option wins. */
record EndToEndOptions(
    List<Release> engines, List<Workload> workloads, double scale, int warmUps, int rounds) {
  private static final Set<String> NAMES =
      Set.of("--engines", "--workloads", "--scale", "--warm-ups", "--rounds");

  /** An engine, in the project's usual version if {@code version} is empty. */
  record Release(Engine engine, String version) {
    /** Takes {@code flink} or {@code flink-1.20.3}. */
    static Release parse(String text) {
      String[] parts = text.split("-", 2);
      return new Release(Engine.named(parts[0]), parts.length == 1 ? "" : parts[1]);
    }

    EngineProcess start(List<String> jvmOptions) throws IOException {
      return engine.start(Path.of(""), version, jvmOptions);
    }
  }

  static EndToEndOptions parse(List<String> arguments) {
    Map<String, String> values = new HashMap<>();
    for (int index = 0; index < arguments.size(); index += 2) {
      if (!NAMES.contains(arguments.get(index)) || index + 1 == arguments.size()) {
        throw new IllegalArgumentException(
            "expected --engines, --workloads, --scale, --warm-ups or --rounds and a value, at "
                + arguments.get(index));
      }
      values.put(arguments.get(index), arguments.get(index + 1));
    }
    String workloads = value(values, "--workloads");
    double scale = Double.parseDouble(value(values, "--scale"));
    int rounds = Integer.parseInt(value(values, "--rounds"));
    int warmUps = Integer.parseInt(value(values, "--warm-ups"));
    if (!(scale >= 0.01) || warmUps < 0 || rounds < 1) {
      throw new IllegalArgumentException(
          "--scale must be at least 0.01, --warm-ups at least 0, and --rounds at least 1");
    }
    return new EndToEndOptions(
        Arrays.stream(value(values, "--engines").split(",")).map(Release::parse).toList(),
        workloads.equals("all")
            ? Workload.all()
            : Arrays.stream(workloads.split(",")).map(Workload::named).toList(),
        scale,
        warmUps,
        rounds);
  }

  private static String value(Map<String, String> values, String name) {
    return Objects.requireNonNull(values.get(name), name);
  }
}
