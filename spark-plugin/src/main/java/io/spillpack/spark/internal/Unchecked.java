package io.spillpack.spark.internal;

import org.apache.spark.unsafe.Platform;

/** Scala has no checked exceptions, so Spark expects them unwrapped from any method. */
public final class Unchecked {
  private Unchecked() {}

  /** Throws the failure. It never returns, but lets the caller write {@code throw}. */
  public static AssertionError asScalaThrows(Throwable failure) {
    Platform.throwException(failure);
    return new AssertionError(failure);
  }
}
