package io.spillpack.flink.internal;

import java.io.IOException;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.runtime.event.RuntimeEvent;

/**
 * The event that opens every partition written in frames. A TaskManager with the plugin drops it.
 *
 * <p>One without would refuse the frames as corrupt LZ4 and give no hint why. It meets this event
 * first, and if it lacks the jar, all that Flink prints is the name of this class: so the name is
 * the message. It is also part of the format, and must never change.
 */
public final class SpillpackIsMissingOnThisTaskManager extends RuntimeEvent {
  // Static because Flink decodes events on its network threads, with no context.
  private static volatile boolean pluginStarted;

  /** Notes that this process can read frames. */
  public static void pluginStarted() {
    pluginStarted = true;
  }

  @Override
  public void write(DataOutputView out) {}

  @Override
  public void read(DataInputView in) throws IOException {
    if (!pluginStarted) {
      throw new IOException(
          "This shuffle data was written by Spillpack, which is not switched on in this"
              + " TaskManager. Set shuffle-service-factory.class:"
              + " io.spillpack.flink.SpillpackShuffleServiceFactory on every TaskManager, or"
              + " spillpack.shuffle.codec: stock until all of them have it.");
    }
  }
}
