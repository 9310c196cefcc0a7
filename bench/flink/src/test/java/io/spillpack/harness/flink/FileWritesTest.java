package io.spillpack.harness.flink;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileWritesTest {
  @Test
  void countsWhatEndsUpInAFileByEveryKindOfWrite(@TempDir Path directory) throws IOException {
    Path first = directory.resolve("first");
    Path second = directory.resolve("second");
    try (FileWrites writes = new FileWrites();
        FileChannel channel = FileChannel.open(first, CREATE, WRITE);
        RandomAccessFile file = new RandomAccessFile(second.toFile(), "rw")) {
      // Newer JDKs record only a sample of so many writes, unless they are told otherwise.
      for (int count = 0; count < 5000; count++) {
        channel.write(ByteBuffer.allocate(10));
      }
      channel.write(new ByteBuffer[] {ByteBuffer.allocate(200), ByteBuffer.allocateDirect(300)});
      channel.write(ByteBuffer.allocate(4000), channel.size());
      file.write(new byte[7]);
      file.getChannel().write(ByteBuffer.allocateDirect(70));

      assertThat(writes.stop())
          .containsEntry(first.toString(), Files.size(first))
          .containsEntry(second.toString(), Files.size(second));
    }
  }
}
