package io.spillpack.stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.spillpack.CorruptDataException;
import io.spillpack.Statistics;
import io.spillpack.frame.Compression;
import io.spillpack.frame.internal.BlockObserver;
import io.spillpack.testing.EveryCodec;
import io.spillpack.testing.Streams;
import io.spillpack.testing.TestData;
import io.spillpack.testing.Threads;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StreamFaultTest {
  private static final byte[] DATA = TestData.rows(5000, 1);
  private static final Compression COMPRESSION = Streams.smallBlocks("auto");

  private final Statistics statistics = new Statistics();

  @AfterEach
  void noBufferIsLeft() {
    assertThat(statistics.bufferBytes()).isZero();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theFirstFailureOfASinkSurvivesWhicheverCallItIs(boolean unchecked) throws IOException {
    FailingSink healthy = new FailingSink(Integer.MAX_VALUE, unchecked);
    writeAndClose(healthy);
    assertThat(healthy.calls).isGreaterThan(10);

    for (int call = 0; call < healthy.calls; call++) {
      FailingSink sink = new FailingSink(call, unchecked);

      Throwable thrown = catchThrowable(() -> writeAndClose(sink));

      assertThat(thrown).as("call %d", call).isSameAs(sink.failures.get(0));
      assertThat(sink.closes).isEqualTo(1);
      assertThat(statistics.bufferBytes()).isZero();
    }
  }

  @Test
  void aFailedStreamStaysFailedAndIsNeverMarkedComplete() throws IOException {
    FailingSink sink = new FailingSink(2, false);
    OutputStream output = new SpillpackOutputStream(sink, COMPRESSION, statistics);
    Throwable first = catchThrowable(() -> output.write(DATA));
    sink.firstFailingCall = Integer.MAX_VALUE;

    assertThatThrownBy(() -> output.write(1)).cause().isSameAs(first);
    assertThatThrownBy(output::flush).cause().isSameAs(first);
    assertThatThrownBy(output::close).cause().isSameAs(first);
    output.close();
    assertThatThrownBy(() -> Streams.decompress(sink.written.toByteArray()))
        .hasMessageContaining("no end mark");
  }

  @Test
  void aFailureOfTheSourceAtAnyByteIsNotCalledDamageAndStays() throws IOException {
    byte[] stream = Streams.compress(DATA, COMPRESSION);
    IOException failure = new IOException("connection reset");
    for (int length = 0; length <= stream.length; length++) {
      InputStream failsOnce =
          new InputStream() {
            private boolean failed;

            @Override
            public int read() throws IOException {
              return read(new byte[1], 0, 1);
            }

            @Override
            public int read(byte[] target, int offset, int count) throws IOException {
              if (failed) {
                return -1;
              }
              failed = true;
              throw failure;
            }
          };
      InputStream source =
          new SequenceInputStream(new ByteArrayInputStream(stream, 0, length), failsOnce);
      InputStream input = new SpillpackInputStream(source, statistics);

      assertThatThrownBy(input::readAllBytes).isSameAs(failure);
      assertThatThrownBy(input::read).isSameAs(failure);
    }
  }

  @EveryCodec
  void isOpenedReadAndClosedByThreeThreads(String codec) throws Exception {
    byte[] stream = Streams.compress(DATA, Streams.smallBlocks(codec));

    InputStream input =
        Threads.onNewThread(
            () -> new SpillpackInputStream(new ByteArrayInputStream(stream), statistics));
    assertThat(Threads.onNewThread(() -> input.readNBytes(3333)))
        .isEqualTo(Arrays.copyOf(DATA, 3333));
    Threads.together(1, unused -> input.close());

    assertThatThrownBy(input::read).hasMessage("stream is closed");
  }

  @Test
  void closingWhileAnotherThreadIsInMidBlockLeavesNoBuffer() throws Exception {
    CountDownLatch reading = new CountDownLatch(1);
    CountDownLatch closed = new CountDownLatch(1);
    InputStream slowSource =
        new ByteArrayInputStream(Streams.compress(DATA, COMPRESSION)) {
          @Override
          public synchronized int read(byte[] target, int offset, int length) {
            reading.countDown();
            try {
              closed.await();
            } catch (InterruptedException interrupted) {
              throw new AssertionError(interrupted);
            }
            return super.read(target, offset, length);
          }
        };
    InputStream input = new SpillpackInputStream(slowSource, statistics);

    Threads.together(
        2,
        number -> {
          if (number == 0) {
            assertThatThrownBy(input::readAllBytes).hasMessage("stream is closed");
          } else {
            reading.await();
            input.close();
            closed.countDown();
          }
        });
  }

  @EveryCodec
  void anInterruptInMidBlockChangesNoByteAndIsKept(String codec) throws Exception {
    Compression plain = Streams.smallBlocks(codec);
    BlockObserver observer = (source, offset, length) -> Thread.currentThread().interrupt();
    Compression interrupting = observer.watch(plain);

    Threads.together(
        1,
        unused -> {
          byte[] stream = Streams.compress(DATA, interrupting);
          assertThat(Streams.decompress(stream)).isEqualTo(DATA);
          assertThat(Thread.interrupted()).isTrue();
          assertThat(stream).isEqualTo(Streams.compress(DATA, plain));
        });
  }

  @Test
  void anInterruptThatClosesTheSourceIsNotCalledDamage(@TempDir Path directory) throws Exception {
    Path file = Files.write(directory.resolve("stream"), Streams.compress(DATA, COMPRESSION));

    Threads.together(
        1,
        unused -> {
          InputStream source = Channels.newInputStream(FileChannel.open(file));
          try (InputStream input = new SpillpackInputStream(source, statistics)) {
            input.skipNBytes(100);
            Thread.currentThread().interrupt();
            assertThatThrownBy(input::readAllBytes)
                .isInstanceOf(ClosedByInterruptException.class)
                .isNotInstanceOf(CorruptDataException.class);
          }
        });
  }

  private void writeAndClose(FailingSink sink) throws IOException {
    try (OutputStream output = new SpillpackOutputStream(sink, COMPRESSION, statistics)) {
      for (int offset = 0; offset < DATA.length; offset += 1000) {
        output.write(DATA, offset, 1000);
        output.flush();
      }
    }
  }

  /** Fails every write, flush and close from some call on, as a full disk does. */
  private static final class FailingSink extends OutputStream {
    final ByteArrayOutputStream written = new ByteArrayOutputStream();
    final List<Exception> failures = new ArrayList<>();
    final boolean unchecked;
    int firstFailingCall;
    int calls;
    int closes;

    FailingSink(int firstFailingCall, boolean unchecked) {
      this.firstFailingCall = firstFailingCall;
      this.unchecked = unchecked;
    }

    @Override
    public void write(int value) throws IOException {
      write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] source, int offset, int length) throws IOException {
      call();
      written.write(source, offset, length);
    }

    @Override
    public void flush() throws IOException {
      call();
    }

    @Override
    public void close() throws IOException {
      closes++;
      call();
    }

    private void call() throws IOException {
      if (calls++ < firstFailingCall) {
        return;
      }
      IOException failure = new IOException("No space left on device");
      if (unchecked) {
        UncheckedIOException wrapped = new UncheckedIOException(failure);
        failures.add(wrapped);
        throw wrapped;
      }
      failures.add(failure);
      throw failure;
    }
  }
}
