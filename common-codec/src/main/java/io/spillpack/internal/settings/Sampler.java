package io.spillpack.internal.settings;

import io.spillpack.frame.Compression;
import io.spillpack.frame.internal.BlockObserver;
import io.spillpack.stream.SpillpackOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a uniform sample of the blocks that this JVM writes, for the setting {@code sample.dir}.
 *
 * <p>The sample is a reservoir on disk, of one file a block. The first blocks fill it, and block n
 * then replaces a random file with a chance of {@link #BLOCKS} in n. So it is complete and evenly
 * spread whenever the job ends or dies, and a million blocks cost about 2,400 small writes.
 */
final class Sampler implements BlockObserver {
  /** The most blocks kept of each kind of data. */
  static final int BLOCKS = 256;

  private static final Logger LOG = LoggerFactory.getLogger(Sampler.class);

  /** Shared, because an engine reads the settings again for each task or query. */
  private static final Map<Path, Sampler> SAMPLERS = new ConcurrentHashMap<>();

  private final Path directory;
  private final String namePrefix;
  private final AtomicLong seen = new AtomicLong();
  private final AtomicBoolean warned = new AtomicBoolean();
  private volatile boolean started;

  private Sampler(Path directory, String kind) {
    this.directory = directory;
    // Several JVMs may share the directory.
    this.namePrefix = kind + "-" + UUID.randomUUID().toString().substring(0, 8);
  }

  /** Returns this JVM's sampler of one kind of data, which starts afresh if its files are gone. */
  static Sampler of(Path directory, String kind) {
    Path absolute = directory.toAbsolutePath().normalize();
    Sampler sampler =
        SAMPLERS.computeIfAbsent(absolute.resolve(kind), unused -> new Sampler(absolute, kind));
    if (sampler.started && Files.notExists(sampler.fileFor(0))) {
      sampler.started = false;
      sampler.seen.set(0);
    }
    return sampler;
  }

  @Override
  public void observe(byte[] source, int offset, int length) {
    long index = seen.getAndIncrement();
    long slot = index < BLOCKS ? index : ThreadLocalRandom.current().nextLong(index + 1);
    if (slot >= BLOCKS) {
      return;
    }
    try {
      replace(fileFor(slot), source, offset, length);
      if (slot == 0) {
        started = true;
      }
    } catch (IOException | RuntimeException failure) {
      if (!warned.getAndSet(true)) {
        LOG.warn("Cannot write samples to {}; the job goes on: {}", directory, failure.toString());
      }
    }
  }

  private Path fileFor(long slot) {
    return directory.resolve(String.format(Locale.ROOT, "%s-%03d.spillpack", namePrefix, slot));
  }

  private void replace(Path file, byte[] source, int offset, int length) throws IOException {
    createDirectory();
    // A temporary file is readable by its owner alone from the moment that it exists.
    Path partial = Files.createTempFile(directory, ".", ".partial");
    try {
      Compression oneBlock = Compression.of("none").withBlockSize(Compression.MAX_BLOCK_SIZE);
      try (OutputStream output =
          new SpillpackOutputStream(new FileOutputStream(partial.toFile()), oneBlock)) {
        output.write(source, offset, length);
      }
      Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(partial);
    }
  }

  private void createDirectory() throws IOException {
    if (Files.isDirectory(directory)) {
      return;
    }
    if (directory.getFileSystem().supportedFileAttributeViews().contains("posix")) {
      Files.createDirectories(
          directory,
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    } else {
      Files.createDirectories(directory);
    }
  }
}
