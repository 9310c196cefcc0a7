package io.spillpack.flink;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.io.disk.iomanager.IOManager;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Runs a test's code inside a real task, with the IOManager that Flink's operators get. */
final class InTask extends AbstractStreamOperator<String>
    implements OneInputStreamOperator<Long, String> {
  private static final long serialVersionUID = 1L;
  private static final Map<UUID, Body> BODIES = new ConcurrentHashMap<>();

  /** A failed assertion in here fails the job. */
  interface Body {
    void run(IOManager ioManager) throws Exception;
  }

  private final UUID key = UUID.randomUUID();

  private InTask(Body body) {
    BODIES.put(key, body);
  }

  static Job submit(Job job, Body body) {
    return job.stream(
        environment ->
            environment.fromSequence(1, 1).transform("test", Types.STRING, new InTask(body)));
  }

  /** Waits for success, and fails unless the body ran. */
  static Job run(Job job, Body body) {
    assertThat(submit(job, body).rows()).containsExactly("ran");
    return job;
  }

  @Override
  public void processElement(StreamRecord<Long> unused) throws Exception {
    BODIES.remove(key).run(getContainingTask().getEnvironment().getIOManager());
    output.collect(new StreamRecord<>("ran"));
  }
}
