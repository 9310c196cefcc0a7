package io.spillpack.flink.internal.spill;

import io.spillpack.flink.internal.Compatibility;
import io.spillpack.flink.internal.PrivateField;
import org.apache.flink.runtime.io.disk.iomanager.IOManager;
import org.apache.flink.runtime.taskmanager.Task;

/** What spills need of Flink's private parts. An instance exists only if this Flink has it. */
public final class SpillInternals {
  private final PrivateField<IOManager> ioManager =
      PrivateField.of(Task.class, "ioManager", IOManager.class);

  final SqlSpills sql = new SqlSpills();

  public SpillInternals() {
    Compatibility.requireOverridden(IOManager.class, SpillIOManager.class);
  }

  IOManager ioManagerOf(Task task) {
    return ioManager.require(task);
  }

  void setIoManager(Task task, IOManager replacement) {
    ioManager.set(task, replacement);
  }
}
