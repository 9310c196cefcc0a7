package io.spillpack.flink.internal.shuffle;

import io.spillpack.CorruptDataException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.WritableByteChannel;
import java.util.function.Consumer;

/**
 * A shuffle file as one of Flink's readers sees it: each buffer passes {@link StoredBuffers} before
 * the reader gets its header. Not thread-safe.
 *
 * <p>Those readers only set the position and read on from there. They set it to the start of a
 * buffer, or to where it was, and never read past what was written.
 */
final class CheckedFileChannel extends FileChannel {
  private final FileChannel file;
  private final Consumer<CorruptDataException> onDamage;
  private final StoredBuffers buffers = new StoredBuffers();
  private long position;
  private long firstUnchecked;

  /** Damage goes to {@code onDamage}, and is then thrown. */
  CheckedFileChannel(FileChannel file, Consumer<CorruptDataException> onDamage) {
    this.file = file;
    this.onDamage = onDamage;
  }

  @Override
  public long position() {
    return position;
  }

  @Override
  public FileChannel position(long newPosition) {
    if (newPosition != position) {
      position = newPosition;
      firstUnchecked = newPosition;
    }
    return this;
  }

  @Override
  public int read(ByteBuffer target) throws IOException {
    try {
      int count = file.read(target, position);
      if (count < 0) {
        throw StoredBuffers.cutAt(position);
      }
      while (firstUnchecked < position + count) {
        firstUnchecked = buffers.checkAt(file, firstUnchecked);
      }
      position += count;
      return count;
    } catch (CorruptDataException damage) {
      onDamage.accept(damage);
      throw damage;
    }
  }

  @Override
  public long read(ByteBuffer[] targets, int offset, int length) {
    throw unsupported();
  }

  @Override
  public int read(ByteBuffer target, long offset) {
    throw unsupported();
  }

  @Override
  public long size() throws IOException {
    return file.size();
  }

  @Override
  protected void implCloseChannel() throws IOException {
    file.close();
  }

  @Override
  public int write(ByteBuffer source) {
    throw unsupported();
  }

  @Override
  public long write(ByteBuffer[] sources, int offset, int length) {
    throw unsupported();
  }

  @Override
  public int write(ByteBuffer source, long offset) {
    throw unsupported();
  }

  @Override
  public FileChannel truncate(long size) {
    throw unsupported();
  }

  @Override
  public void force(boolean metadata) {
    throw unsupported();
  }

  @Override
  public long transferTo(long offset, long count, WritableByteChannel target) {
    throw unsupported();
  }

  @Override
  public long transferFrom(ReadableByteChannel source, long offset, long count) {
    throw unsupported();
  }

  @Override
  public MappedByteBuffer map(MapMode mode, long offset, long size) {
    throw unsupported();
  }

  @Override
  public FileLock lock(long offset, long size, boolean shared) {
    throw unsupported();
  }

  @Override
  public FileLock tryLock(long offset, long size, boolean shared) {
    throw unsupported();
  }

  private static UnsupportedOperationException unsupported() {
    return new UnsupportedOperationException("A checked shuffle file is only read in sequence");
  }
}
