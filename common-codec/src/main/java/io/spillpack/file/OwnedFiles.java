package io.spillpack.file;

import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The files that an owner must still delete, and which of them stands at a caller's path.
 *
 * <p>Callers may delete those behind the owner's back, and only the file system can tell. Asking
 * about every file for each new one would cost the square of their number, so each new file pays
 * for a few questions. Thread-safe.
 */
final class OwnedFiles {
  private static final int CHECKS_PER_CREATION = 8;

  private final DiskSpace space;
  private final Set<BufFile> files = new HashSet<>();
  private final Map<Path, BufFile> byPath = new HashMap<>();
  private int checksSaved;

  OwnedFiles(DiskSpace space) {
    this.space = space;
  }

  synchronized void add(BufFile file, boolean named) {
    files.add(file);
    if (named) {
      byPath.put(keyOf(file.path()), file);
    }
  }

  synchronized void remove(BufFile file) {
    files.remove(file);
    byPath.remove(keyOf(file.path()), file);
  }

  synchronized List<BufFile> all() {
    return List.copyOf(files);
  }

  /** Returns the file that was last created at a path, whatever has become of it since. */
  synchronized @Nullable BufFile createdAt(Path path) {
    return byPath.get(keyOf(path));
  }

  /** Forgets the files that are gone, if that is due or if a new one will take the path of one. */
  synchronized void beforeCreating(Path path) throws IOException {
    checksSaved += CHECKS_PER_CREATION;
    if (checksSaved >= files.size() || createdAt(path) != null) {
      checksSaved = 0;
      space.forgetVanished();
      all().stream().filter(BufFile::isGone).forEach(this::remove);
    }
  }

  private static Path keyOf(Path path) {
    return path.toAbsolutePath().normalize();
  }
}
