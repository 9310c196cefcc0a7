package io.spillpack.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class CleanupTest {
  private final List<String> done = new ArrayList<>();

  static Stream<Throwable> failures() {
    return Stream.of(new IOException(), new IllegalStateException(), new NoClassDefFoundError());
  }

  @ParameterizedTest
  @MethodSource("failures")
  void everyStepRunsAndTheFirstFailureIsThrown(Throwable first) {
    List<Throwable> later = failures().toList();

    assertThatThrownBy(
            () ->
                Cleanup.all(
                    () -> done.add("before"),
                    throwing(first),
                    throwing(later.get(0)),
                    throwing(later.get(1)),
                    throwing(later.get(2)),
                    throwing(first),
                    () -> done.add("after")))
        .isSameAs(first);
    assertThat(done).containsExactly("before", "after");
    assertThat(first.getSuppressed()).containsExactlyElementsOf(later);
  }

  @Test
  void anUncheckedFailureDoesNotHideTheOneThatCausedTheCleanUp() {
    IOException cause = new IOException();
    IllegalStateException second = new IllegalStateException();

    Cleanup.after(cause, throwing(second));

    assertThat(cause.getSuppressed()).containsExactly(second);
  }

  private static Closeable throwing(Throwable failure) {
    return () -> {
      if (failure instanceof IOException checked) {
        throw checked;
      }
      if (failure instanceof Error error) {
        throw error;
      }
      throw (RuntimeException) failure;
    };
  }
}
