package io.spillpack.cli.io;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.nio.file.attribute.PosixFilePermission.GROUP_EXECUTE;
import static java.nio.file.attribute.PosixFilePermission.GROUP_READ;
import static java.nio.file.attribute.PosixFilePermission.GROUP_WRITE;

import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** A temporary file that takes its target's place in one step, or else leaves no trace. */
final class Replacement implements Closeable {
  private final Path target;
  private final Path temporary;
  private final FileChannel channel;

  private Replacement(Path target, Path temporary, FileChannel channel) {
    this.target = target;
    this.temporary = temporary;
    this.channel = channel;
  }

  /** Starts a file beside {@code target}. If that is new, {@code origin} limits who may read it. */
  static Replacement start(Path target, @Nullable Path origin) throws IOException {
    Set<PosixFilePermission> permissions = PosixFilePermissions.fromString("rw-------");
    if (!Files.exists(target)) {
      Set<PosixFilePermission> others = PosixFilePermissions.fromString("---rw-rw-");
      if (origin != null) {
        others.retainAll(Files.getPosixFilePermissions(origin));
      }
      permissions.addAll(others);
    } else if (!Files.isWritable(target)) {
      // A rename would ignore this.
      throw new AccessDeniedException(target.toString());
    }
    Path temporary =
        target.resolveSibling(
            ".spillpack-" + Long.toHexString(ThreadLocalRandom.current().nextLong()));
    // For an interrupt, which skips close.
    temporary.toFile().deleteOnExit();
    try {
      FileChannel channel =
          FileChannel.open(
              temporary,
              Set.of(CREATE_NEW, WRITE),
              PosixFilePermissions.asFileAttribute(permissions));
      return new Replacement(target, temporary, channel);
    } catch (AccessDeniedException denied) {
      throw new FileSystemException(target.toString(), null, "Its directory is not writable");
    }
  }

  OutputStream stream() {
    return Channels.newOutputStream(channel);
  }

  void commit() throws IOException {
    if (Files.exists(target)) {
      copyOwnership();
      // Or a crash could leave neither the old contents nor the new.
      channel.force(false);
    }
    channel.close();
    Files.move(temporary, target, StandardCopyOption.ATOMIC_MOVE);
  }

  @Override
  public void close() throws IOException {
    try (channel) {
      Files.deleteIfExists(temporary);
    }
  }

  private void copyOwnership() throws IOException {
    PosixFileAttributes old = Files.readAttributes(target, PosixFileAttributes.class);
    PosixFileAttributeView view =
        Files.getFileAttributeView(temporary, PosixFileAttributeView.class);
    Set<PosixFilePermission> permissions = old.permissions();
    try {
      view.setGroup(old.group());
      view.setOwner(old.owner());
    } catch (FileSystemException notAllowed) {
      // Only root may give a file away. What the old group could do must not pass to another.
      if (!view.readAttributes().group().equals(old.group())) {
        permissions.removeAll(EnumSet.of(GROUP_READ, GROUP_WRITE, GROUP_EXECUTE));
      }
    }
    if (!view.readAttributes().permissions().equals(permissions)) {
      view.setPermissions(permissions);
    }
  }
}
