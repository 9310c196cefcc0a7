package io.spillpack.flink.internal.shuffle;

import java.util.AbstractSet;
import java.util.HashSet;
import java.util.Iterator;
import java.util.Set;
import java.util.function.Consumer;

/**
 * The set in which Flink keeps the readers of one shuffle file. Flink adds each under its lock,
 * before it reads anything, which is the one moment at which a reader can be changed safely.
 */
final class ReaderSet extends AbstractSet<Object> {
  private final Set<Object> readers = new HashSet<>();
  private final Consumer<Object> onNewReader;

  ReaderSet(Consumer<Object> onNewReader) {
    this.onNewReader = onNewReader;
  }

  @Override
  public boolean add(Object reader) {
    onNewReader.accept(reader);
    return readers.add(reader);
  }

  @Override
  public boolean remove(Object reader) {
    return readers.remove(reader);
  }

  @Override
  public boolean contains(Object reader) {
    return readers.contains(reader);
  }

  @Override
  public Iterator<Object> iterator() {
    return readers.iterator();
  }

  @Override
  public int size() {
    return readers.size();
  }
}
