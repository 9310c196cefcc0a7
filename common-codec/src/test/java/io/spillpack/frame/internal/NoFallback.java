package io.spillpack.frame.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Field;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Fails any test in which the row encoder failed, since zstd then takes the block and a round trip
 * shows nothing. JUnit finds it as a service, so it also covers tests that keep no statistics.
 */
public final class NoFallback implements AfterEachCallback {
  @Override
  public void afterEach(ExtensionContext context) {
    assertThat(takeFailure()).as("the row encoder failed on a block; see the log").isFalse();
  }

  /** Returns whether the row encoder has failed since the last call. */
  static boolean takeFailure() {
    try {
      Field logged = RowChooser.class.getDeclaredField("FAILURE_LOGGED");
      logged.setAccessible(true);
      return ((AtomicBoolean) logged.get(null)).getAndSet(false);
    } catch (ReflectiveOperationException failure) {
      throw new LinkageError("RowChooser has changed", failure);
    }
  }
}
