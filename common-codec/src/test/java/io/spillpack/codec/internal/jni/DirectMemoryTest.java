package io.spillpack.codec.internal.jni;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillpack.frame.Compression;
import io.spillpack.testing.ChildJvm;
import io.spillpack.testing.Streams;
import io.spillpack.testing.TestData;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DirectMemoryTest {
  @ParameterizedTest
  @CsvSource({
    "-Xmx1g,                                                 77",
    "-XX:MaxDirectMemorySize=268435458,                      268435458",
    "-XX:MaxDirectMemorySize=8m,                             8388608",
    "-XX:MaxDirectMemorySize=3G,                             3221225472",
    "-XX:MaxDirectMemorySize=1t -XX:MaxDirectMemorySize=2K,  2048"
  })
  void theLastOptionGivesTheLimitOrElseTheHeapDoes(String options, long limit) {
    assertThat(DirectMemory.limitIn(List.of(options.split(" ")), 77)).isEqualTo(limit);
  }

  @Test
  void aRefusalLastsOnlyUntilMemoryIsFree(@TempDir Path directory) throws Exception {
    assertThat(
            ChildJvm.run(
                directory, "-XX:MaxDirectMemorySize=8m", "-Xmn128m", Program.class.getName()))
        .isEqualToIgnoringWhitespace("collections while full: 0, direct afterwards: true");
  }

  @Test
  void aLibraryThatRanOutOfMemoryIsLoadedAgain() {
    AtomicInteger attempts = new AtomicInteger();
    Runnable loader =
        () -> {
          if (attempts.incrementAndGet() == 1) {
            throw new OutOfMemoryError();
          }
        };
    NativeLibrary library = new NativeLibrary("library", "java.io.tmpdir", loader);

    assertThatThrownBy(library::require).isInstanceOf(OutOfMemoryError.class);
    library.require();
    assertThat(attempts).hasValue(2);
  }

  static final class Program {
    static final List<ByteBuffer> OTHERS = new ArrayList<>();

    public static void main(String[] arguments) throws Exception {
      Compression.of("zstd").load();
      while (DirectMemory.hasRoomFor(1024)) {
        OTHERS.add(ByteBuffer.allocateDirect(1024));
      }
      roundTrip();
      Thread.sleep(200);
      // Each refusal starts with a collection, which would clear this.
      WeakReference<Object> canary = new WeakReference<>(new Object());
      roundTrip();
      System.out.println("collections while full: " + (canary.get() == null ? 1 : 0) + ",");

      OTHERS.clear();
      while (!DirectMemory.hasRoomFor(7 << 20)) {
        System.gc();
        Thread.sleep(10);
      }
      boolean[] direct = {false};
      OffHeap.run(
          new byte[1],
          0,
          1,
          new byte[1],
          0,
          1,
          (source, target) -> {
            direct[0] = source.isDirect();
            return 0;
          });
      System.out.println("direct afterwards: " + direct[0]);
    }

    private static void roundTrip() throws IOException {
      byte[] text = TestData.text(2000, 1);
      if (!Arrays.equals(
          Streams.decompress(Streams.compress(text, Compression.of("zstd"))), text)) {
        throw new AssertionError("the text has changed");
      }
    }
  }
}
