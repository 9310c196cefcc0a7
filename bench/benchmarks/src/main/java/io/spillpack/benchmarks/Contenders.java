package io.spillpack.benchmarks;

import io.spillpack.benchmarks.EndToEndOptions.Release;
import io.spillpack.harness.trial.Codec;
import io.spillpack.harness.trial.EngineProcess;
import io.spillpack.harness.trial.Measurement;
import io.spillpack.harness.trial.Trial;
import java.io.IOException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/**
 * One engine, running once for each codec. They take turns without a restart, so each keeps what
 * its JIT has compiled, as a cluster in use does.
 */
final class Contenders implements AutoCloseable {
  private final Release release;
  private final List<String> jvmOptions;
  private final Map<Codec, EngineProcess> processes = new EnumMap<>(Codec.class);

  Contenders(Release release, List<String> jvmOptions) {
    this.release = release;
    this.jvmOptions = jvmOptions;
  }

  String name() throws IOException {
    return processFor(Codec.LZ4).name();
  }

  Measurement run(Trial trial) throws IOException {
    return processFor(trial.codec()).run(trial);
  }

  private EngineProcess processFor(Codec codec) throws IOException {
    EngineProcess process = processes.get(codec);
    if (process == null) {
      process = release.start(jvmOptions);
      processes.put(codec, process);
    }
    return process;
  }

  @Override
  public void close() {
    processes.values().forEach(EngineProcess::close);
  }
}
