package io.spillpack.flink.internal.spill;

import java.io.IOException;
import java.nio.channels.FileChannel;
import org.apache.flink.runtime.io.disk.iomanager.FileIOChannel;

/** A channel that leaves the life of its file to another. */
abstract class ForwardingChannel<C extends FileIOChannel> implements FileIOChannel {
  final C file;

  ForwardingChannel(C file) {
    this.file = file;
  }

  @Override
  public final ID getChannelID() {
    return file.getChannelID();
  }

  @Override
  public long getSize() throws IOException {
    return file.getSize();
  }

  @Override
  public final boolean isClosed() {
    return file.isClosed();
  }

  @Override
  public void close() throws IOException {
    file.close();
  }

  @Override
  public final void deleteChannel() {
    file.deleteChannel();
  }

  @Override
  public final void closeAndDelete() throws IOException {
    file.closeAndDelete();
  }

  @Override
  public final FileChannel getNioFileChannel() {
    return file.getNioFileChannel();
  }
}
