package io.spillpack.cli;

import io.spillpack.CorruptDataException;
import java.io.File;
import java.io.IOException;
import java.nio.file.FileSystemLoopException;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** The uncompressed streams that {@code compare} measures, drawn from files and directories. */
final class Sample {
  /** Spark's indexes and checksums, Hadoop's checksums, and a sample that is being written. */
  private static final Pattern NOT_DATA =
      Pattern.compile("(?s).*\\.(index|checksum(\\.\\w+)?|crc|partial)");

  /** Less than this from a file would cut its streams so short that they compress differently. */
  private static final long LEAST_SHARE = 4 << 20;

  final List<byte[]> streams = new ArrayList<>();
  final Map<Format, Integer> filesByFormat = new EnumMap<>(Format.class);
  long rawBytes;
  int skippedFiles;
  int damagedFiles;

  /** Whether the limit left anything out. */
  boolean limited;

  private final StandardStreams standardStreams;
  private final boolean skipDamaged;
  private final StreamReader reader = new StreamReader(this::add);

  /** By absolute path, so that a file counts once, and the same files give the same sample. */
  private final Map<Path, Source> sources = new TreeMap<>();

  private static final class Source {
    final String name;
    final long size;

    /** A file that the user named must be of a known format. One in a directory need not be. */
    final boolean named;

    Source(String name, boolean named) {
      this.name = name;
      this.size = new File(name).length();
      this.named = named;
    }
  }

  Sample(StandardStreams standardStreams, boolean skipDamaged) {
    this.standardStreams = standardStreams;
    this.skipDamaged = skipDamaged;
  }

  /** Reads up to {@code limit} raw bytes, taking from each file in proportion to its size. */
  void read(List<String> paths, long limit, Progress progress) throws IOException {
    for (String path : paths) {
      find(path);
    }
    List<Source> files = new ArrayList<>(sources.values());
    // Where the limit leaves whole files out, they should not be all those of one stage.
    Collections.shuffle(files, new Random(0));
    double unread = files.stream().mapToLong(file -> file.size).sum();
    for (Source file : files) {
      long room = limit - rawBytes;
      if (room == 0) {
        limited = true;
        break;
      }
      long share = file.size == 0 ? room : (long) Math.ceil(room * (file.size / unread));
      read(file, Math.min(room, Math.max(share, LEAST_SHARE)));
      unread -= file.size;
      progress.update(() -> "reading: " + Figures.whole(rawBytes) + " bytes so far");
    }
  }

  int files() {
    return filesByFormat.values().stream().mapToInt(Integer::intValue).sum();
  }

  private void add(byte[] stream) {
    streams.add(stream);
    rawBytes += stream.length;
  }

  private void find(String argument) throws IOException {
    Path path = Path.of(argument);
    if (argument.equals(StandardStreams.NAME) || !new File(argument).isDirectory()) {
      if (!argument.equals(StandardStreams.NAME) && Files.notExists(path)) {
        throw new FileFailure("read", argument, new NoSuchFileException(argument));
      }
      offer(path, true);
      return;
    }
    Files.walkFileTree(
        path,
        Set.of(FileVisitOption.FOLLOW_LINKS),
        Integer.MAX_VALUE,
        new SimpleFileVisitor<>() {
          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
            if (attributes.isRegularFile()) {
              offer(file, false);
            }
            return FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFileFailed(Path file, IOException failure)
              throws IOException {
            if (failure instanceof NoSuchFileException
                || failure instanceof FileSystemLoopException) {
              return FileVisitResult.CONTINUE;
            }
            throw new FileFailure("read", file.toString(), failure);
          }
        });
  }

  private void offer(Path file, boolean named) {
    if (NOT_DATA.matcher(file.toString()).matches()) {
      skippedFiles++;
    } else {
      sources.putIfAbsent(file.toAbsolutePath().normalize(), new Source(file.toString(), named));
    }
  }

  private void read(Source file, long share) throws IOException {
    int streamsBefore = streams.size();
    long bytesBefore = rawBytes;
    try (Input input = Input.open(file.name, standardStreams)) {
      Format format = Format.of(input);
      if (format != null) {
        limited |= !reader.read(input, format, share);
        filesByFormat.merge(format, 1, Integer::sum);
      } else if (file.named && input.peek(1).length > 0) {
        throw new IOException(
            input.name() + " is neither a Spillpack file nor in Spark's lz4 or zstd format");
      } else {
        skippedFiles++;
      }
    } catch (CorruptDataException damage) {
      if (!skipDamaged) {
        throw new IOException(damage.getMessage() + " (--skip-damaged leaves it out)", damage);
      }
      standardStreams.say("leaving out " + damage.getMessage());
      streams.subList(streamsBefore, streams.size()).clear();
      rawBytes = bytesBefore;
      damagedFiles++;
    } catch (FileFailure failure) {
      // A running job deletes its files as it goes.
      if (file.named || !Files.notExists(Path.of(file.name))) {
        throw failure;
      }
    }
  }
}
