package io.spillpack.spark.internal.release;

import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.SparkSessionExtensionsProvider;
import scala.runtime.AbstractFunction1;
import scala.runtime.BoxedUnit;

/**
 * Extends nothing, and only looks for other releases. Spark loads a service from every jar, so this
 * runs even where the plugin itself comes from a release that makes no such check.
 */
public final class ReleaseCheck extends AbstractFunction1<SparkSessionExtensions, BoxedUnit>
    implements SparkSessionExtensionsProvider {
  /** Called by Spark, for each session. */
  public ReleaseCheck() {}

  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    Releases.warnOfOthers();
    return BoxedUnit.UNIT;
  }
}
