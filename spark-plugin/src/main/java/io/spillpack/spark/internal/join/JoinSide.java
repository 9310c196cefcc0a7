package io.spillpack.spark.internal.join;

import java.util.function.Supplier;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.jspecify.annotations.Nullable;

/** One input of a join: its rows, how many fields they have, and their key. */
public final class JoinSide {
  final Supplier<@Nullable UnsafeRow> rows;
  final int fields;
  final JoinKey key;

  /** Each of {@code rows} is valid until the next is asked for, and null is their end. */
  public JoinSide(Supplier<@Nullable UnsafeRow> rows, int fields, JoinKey key) {
    this.rows = rows;
    this.fields = fields;
    this.key = key;
  }
}
