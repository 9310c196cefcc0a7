package io.spillpack.spark.internal.memory;

import org.apache.spark.memory.MemoryConsumer;
import org.apache.spark.unsafe.map.BytesToBytesMap;
import org.apache.spark.util.collection.Spillable;

/** A consumer that does not spill on demand, but spills by itself when it is refused memory. */
public interface CopesWithRefusal {
  /**
   * Returns whether a consumer that is asking for memory on this thread is of that sort. Spark's
   * collections for RDDs are, and so is its aggregation. Its hash join fails instead. Those two ask
   * as the same class of map, so only the stack tells them apart.
   */
  static boolean isAsking(MemoryConsumer requester) {
    return requester instanceof CopesWithRefusal
        || requester instanceof Spillable
        || (requester instanceof BytesToBytesMap
            // Without a group it has nothing to spill, and fails.
            && ((BytesToBytesMap) requester).numKeys() > 0
            && StackWalker.getInstance()
                .walk(frames -> frames.anyMatch(CopesWithRefusal::addsGroup)));
  }

  private static boolean addsGroup(StackWalker.StackFrame frame) {
    return frame.getClassName().endsWith(".UnsafeFixedWidthAggregationMap")
        && frame.getMethodName().startsWith("getAggregationBuffer");
  }
}
