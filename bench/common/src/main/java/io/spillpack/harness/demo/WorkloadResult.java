package io.spillpack.harness.demo;

import io.spillpack.harness.trial.Codec;
import io.spillpack.harness.trial.Outcome;
import io.spillpack.harness.workload.Workload;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** One workload on one engine, under each of the demo's codecs. */
record WorkloadResult(String engine, Workload workload, Map<Codec, Outcome> outcomes) {
  Outcome under(Codec codec) {
    return Objects.requireNonNull(outcomes.get(codec));
  }

  /** Returns the codecs under which the answer is not the one given under stock lz4. */
  List<Codec> mismatches() {
    return outcomes.keySet().stream()
        .filter(codec -> !under(codec).sameAnswerAs(under(Codec.LZ4)))
        .toList();
  }

  boolean alwaysSpilled() {
    return outcomes.values().stream().allMatch(outcome -> outcome.spillBytes() > 0);
  }
}
