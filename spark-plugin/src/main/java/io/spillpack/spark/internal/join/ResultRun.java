package io.spillpack.spark.internal.join;

import io.spillpack.spark.internal.rows.RowFile;
import io.spillpack.spark.internal.rows.RowFiles;
import java.io.IOException;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.jspecify.annotations.Nullable;

/**
 * Results on disk, in the order of a join that fits in memory. That join follows one side, which
 * leads. It returns each leading row with its partners or on its own, and then the other side's
 * rows that are on their own.
 *
 * <p>Each side has a file, since rows of one shape compress far better. A row's key there is its
 * ordinal, and in the lowest bit whether it has a match.
 */
final class ResultRun implements Result {
  private final JoinDefinition join;
  private final boolean leadsLeft;
  private final RowFile leading;
  private final RowFile following;

  private @Nullable UnsafeRow leadingRow;
  private @Nullable UnsafeRow followingRow;

  // Results are ordered by these two. They are of the last one that was written or read.
  private long major = Long.MIN_VALUE;
  private long minor;

  ResultRun(JoinDefinition join, boolean leadsLeft, RowFiles files, int blockSize) {
    this.join = join;
    this.leadsLeft = leadsLeft;
    this.leading = new RowFile(files, blockSize, join.side(leadsLeft).fields, true);
    this.following = new RowFile(files, blockSize, join.side(!leadsLeft).fields, true);
  }

  /** Compares the results that two runs have read last. */
  static int compare(ResultRun one, ResultRun other) {
    return one.major != other.major
        ? Long.compare(one.major, other.major)
        : Long.compare(one.minor, other.minor);
  }

  /** Adds a result, or returns false if it belongs before the last. */
  boolean add(Result result) throws IOException {
    long resultMajor = majorOf(result);
    long resultMinor = minorOf(result);
    if (resultMajor < major || (resultMajor == major && resultMinor < minor)) {
      return false;
    }
    major = resultMajor;
    minor = resultMinor;
    write(leading, result, leadsLeft);
    write(following, result, !leadsLeft);
    return true;
  }

  void finish() throws IOException {
    leading.finish();
    following.finish();
  }

  /** Moves to the next result. After the last it deletes the files and returns false. */
  boolean next() throws IOException {
    leadingRow = leading.next();
    boolean follows = leadingRow == null || (matched() && join.kind.returnsPairs());
    followingRow = follows ? following.next() : null;
    major = majorOf(this);
    minor = minorOf(this);
    return leadingRow != null || followingRow != null;
  }

  @Override
  public @Nullable UnsafeRow row(boolean left) {
    return left == leadsLeft ? leadingRow : followingRow;
  }

  @Override
  public long ordinal(boolean left) {
    return (left == leadsLeft ? leading : following).key() >>> 1;
  }

  @Override
  public boolean matched() {
    return leadingRow != null && (leading.key() & 1) != 0;
  }

  private long majorOf(Result result) {
    return result.row(leadsLeft) == null ? Long.MAX_VALUE : result.ordinal(leadsLeft);
  }

  private long minorOf(Result result) {
    if (result.row(!leadsLeft) == null) {
      return 0;
    }
    boolean newestFirst = !join.meetsOldestFirst() && result.row(leadsLeft) != null;
    return newestFirst ? -result.ordinal(!leadsLeft) : result.ordinal(!leadsLeft);
  }

  private static void write(RowFile file, Result result, boolean left) throws IOException {
    UnsafeRow row = result.row(left);
    if (row != null) {
      file.write((result.ordinal(left) << 1) | (result.matched() ? 1 : 0), row, false);
    }
  }
}
