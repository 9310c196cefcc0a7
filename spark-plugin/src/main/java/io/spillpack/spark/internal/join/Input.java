package io.spillpack.spark.internal.join;

import io.spillpack.spark.internal.memory.OperatorMemory;
import java.io.IOException;
import java.util.function.Supplier;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.jspecify.annotations.Nullable;

/** The rows of the operator below. The join is idle while it waits for one, and may be spilled. */
final class Input implements RowSource {
  private final Supplier<@Nullable UnsafeRow> rows;
  private final OperatorMemory operator;
  private long ordinal;

  Input(JoinSide side, OperatorMemory operator) {
    this.rows = side.rows;
    this.operator = operator;
  }

  @Override
  public @Nullable UnsafeRow next() throws IOException {
    operator.leave();
    UnsafeRow row = rows.get();
    operator.enter();
    ordinal++;
    return row;
  }

  @Override
  public long ordinal() {
    return ordinal;
  }

  @Override
  public boolean matched() {
    return false;
  }
}
