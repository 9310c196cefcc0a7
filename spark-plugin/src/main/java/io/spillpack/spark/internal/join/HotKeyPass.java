package io.spillpack.spark.internal.join;

import io.spillpack.spark.internal.rows.RowFiles;
import java.io.IOException;
import java.util.Collection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/**
 * A pass over build rows that no split can part, because they share one key. It loads some of them,
 * and leaves a batch of the others and of the probe rows that must still meet them.
 */
final class HotKeyPass extends Pass {
  private final BatchFile buildFile;
  private final BatchFile deferred;
  private final int depth;

  HotKeyPass(
      JoinDefinition join, boolean buildsLeft, Batch batch, JoinMemory memory, RowFiles files) {
    super(
        join,
        buildsLeft,
        batch.side(buildsLeft),
        batch.side(!buildsLeft),
        memory,
        JoinTable.Indexing.AT_ONCE);
    this.buildFile = batch.side(buildsLeft);
    this.deferred =
        new BatchFile(join, !buildsLeft, files, Split.blockSize(files, memory.reserve()));
    this.depth = batch.depth;
  }

  /**
   * Returns how many bytes of rows a pass loads. They cannot give way to another consumer, so they
   * get a small share. That costs little: every probe row meets all of them, which takes far longer
   * than to write that row again.
   */
  static long tableLimit(JoinMemory memory) {
    return 2 * memory.reserve();
  }

  @Override
  boolean load(UnsafeRow row, long ordinal, boolean hasMatched) {
    if (rows.capacity() < tableLimit(memory) && table.add(buildKey, row, ordinal, hasMatched)) {
      return true;
    }
    buildFile.unread();
    return false;
  }

  @Override
  void finishBuilding() {
    table.seal();
    memory.keepSpare();
  }

  @Override
  boolean mayHold(long code) {
    return code == buildFile.firstCode();
  }

  @Override
  boolean defer(UnsafeRow row, long ordinal, boolean hasMatched) throws IOException {
    boolean decided = hasMatched && !join.kind.returnsPairs();
    if (decided || buildFile.isEmpty() || !mayHold(probeKey.code())) {
      return false;
    }
    deferred.add(probeKey.code(), row, ordinal, hasMatched);
    return true;
  }

  @Override
  void finishProbing() throws IOException {
    deferred.finish();
  }

  @Override
  void giveWay() {}

  @Override
  boolean followsSpill() {
    return true;
  }

  @Override
  void dropFilter() {}

  @Override
  void addBatchesTo(Collection<Batch> waiting) {
    waiting.add(
        buildsLeft ? new Batch(depth, buildFile, deferred) : new Batch(depth, deferred, buildFile));
  }
}
