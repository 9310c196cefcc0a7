package io.spillpack.cli.compare;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.spillpack.CorruptDataException;
import io.spillpack.cli.formats.Format;
import io.spillpack.cli.io.FileFailure;
import io.spillpack.cli.io.FileFinder;
import io.spillpack.cli.io.Input;
import io.spillpack.cli.io.Progress;
import io.spillpack.cli.io.StandardStreams;
import io.spillpack.cli.text.Figures;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * The uncompressed data that {@code compare} measures, drawn from files and directories.
 *
 * <p>It samples twice. Of very many files it reads only some, the same share of each shuffle. Of
 * what it has read, the {@link Reservoir} keeps as much as the limit allows.
 */
final class Sample {
  /** The engines' indexes and checksums, Hadoop's checksums, and a sample that is being written. */
  private static final Pattern NOT_DATA =
      Pattern.compile("(?s).*\\.(index|checksum(\\.\\w+)?|crc|partial)");

  private static final String FLINK_CHANNEL = ".channel";

  /** A file that is read at all is read this far, so that its first bytes do not speak for it. */
  private static final long LEAST_READING = 8 << 20;

  /** The limit is spread over about this many pieces, or over this many for each part. */
  private static final int PIECES = 128;

  private static final int PIECES_A_PART = 4;
  private static final int FEWEST_PIECES = 8;
  private static final int MAX_PIECE_LENGTH = 8 << 20;

  final Map<Format, Integer> filesByFormat = new EnumMap<>(Format.class);

  /** The uncompressed size of each part, which is an estimate if not all its files were read. */
  final SortedMap<Part, Double> rawBytesByPart = new TreeMap<>();

  final Set<Path> unreadable = new HashSet<>();
  int skippedFiles;
  int damagedFiles;

  /** Whether anything was left out for its size. */
  boolean limited;

  private final StandardStreams streams;
  private final boolean skipDamaged;
  private final long limit;
  private final int blockSize;
  private final Reservoir reservoir;
  private List<Piece> pieces = List.of();
  private LeadIn leadIn = LeadIn.NONE;
  private long decodedBytes;

  /** By absolute path, so that a file counts once, and the same files give the same sample. */
  private final Map<Path, Source> sources = new TreeMap<>();

  private static final class Source {
    final Path path;
    final long size;

    /** A file that the user named must be of a known format. One in a directory need not be. */
    final boolean named;

    Source(Path path, boolean named) {
      this.path = path;
      this.size = new File(path.toString()).length();
      this.named = named;
    }
  }

  Sample(StandardStreams streams, boolean skipDamaged, long limit, int blockSize) {
    this.streams = streams;
    this.skipDamaged = skipDamaged;
    this.limit = limit;
    this.blockSize = blockSize;
    this.reservoir = new Reservoir(limit);
  }

  /** Draws the sample, and reads about {@code readingBudget} bytes of the files at most. */
  void read(List<String> paths, long readingBudget, Progress progress) throws IOException {
    for (String argument : paths) {
      Path path = FileFinder.existing(argument);
      if (!argument.equals(StandardStreams.NAME) && Files.isDirectory(path)) {
        FileFinder.search(path, file -> offer(file, false), this::leaveOut);
      } else {
        offer(path, true);
      }
    }
    Map<Part, List<Source>> groups =
        sources.values().stream()
            .collect(groupingBy(file -> Part.of(file.path), TreeMap::new, toList()));
    double share = (double) readingBudget / sizeOf(List.copyOf(sources.values()));
    StreamReader reader = new StreamReader(pieceLength(groups.size()));
    Map<Part, Double> scales = new HashMap<>();
    for (List<Source> files : groups.values()) {
      Map<Part, Long> rawBytes = new HashMap<>();
      double scale = readShare(files, share, reader, rawBytes, progress);
      limited |= scale != 1;
      rawBytes.forEach(
          (part, bytes) -> {
            scales.put(part, scale);
            rawBytesByPart.merge(part, bytes * scale, Double::sum);
          });
    }
    pieces = reservoir.overflowed() ? reservoir.drain() : Piece.joined(reservoir.drain());
    pieces.forEach(piece -> piece.weight *= scales.getOrDefault(piece.part, 1.0));
    limited |= reservoir.overflowed();
  }

  List<Piece> pieces() {
    return pieces;
  }

  long rawBytes() {
    return pieces.stream().mapToLong(piece -> piece.bytes.length).sum();
  }

  int files() {
    return filesByFormat.values().stream().mapToInt(Integer::intValue).sum();
  }

  /** A piece is a whole number of blocks if the limit allows, since a short block packs worse. */
  private int pieceLength(int parts) {
    long length = Math.min(MAX_PIECE_LENGTH, limit / Math.max(PIECES, PIECES_A_PART * parts));
    long inBlocks = Math.max(1, length / blockSize) * blockSize;
    return (int) Math.max(1, Math.min(inBlocks, limit / FEWEST_PIECES));
  }

  private void offer(Path file, boolean named) {
    if (NOT_DATA.matcher(file.toString()).matches()) {
      skippedFiles++;
    } else {
      sources.putIfAbsent(file.toAbsolutePath().normalize(), new Source(file, named));
    }
  }

  private void leaveOut(Path path, FileFailure failure) {
    if (unreadable.add(path.toAbsolutePath().normalize())) {
      streams.say(String.valueOf(failure.getMessage()));
    }
  }

  /**
   * Reads a share of the files' bytes, and so chooses each file in proportion to its size.
   *
   * @return how many bytes of the files each byte that was read stands for
   */
  private double readShare(
      List<Source> files,
      double share,
      StreamReader reader,
      Map<Part, Long> rawBytes,
      Progress progress)
      throws IOException {
    Collections.shuffle(files, new Random(0));
    double due = 0;
    long covered = 0;
    for (Source file : files) {
      due += Math.min(share, 1) * file.size;
      if (share >= 1 || file.size == 0 || due > covered) {
        long wanted = Math.max(LEAST_READING, (long) Math.ceil(due - covered));
        covered +=
            read(file, wanted >= file.size ? Long.MAX_VALUE : wanted, reader, rawBytes, progress);
      }
    }
    return covered == 0 ? 1 : (double) sizeOf(files) / covered;
  }

  /** Reads a file as far as {@code end}, and returns how much of its size is accounted for. */
  private long read(
      Source file, long end, StreamReader reader, Map<Part, Long> rawBytes, Progress progress)
      throws IOException {
    Runnable takeBack = () -> {};
    try (Input input = Input.open(file.path, streams)) {
      boolean isChannel = input.name().endsWith(FLINK_CHANNEL) && input.peek(1).length > 0;
      Format format = isChannel ? Format.ofChannel(input) : Format.of(input);
      if (format == null) {
        skip(file, input);
        return Math.min(end, file.size);
      }
      Container container = containerOf(format, isChannel);
      Part part = Part.of(file.path, container);
      takeBack = reservoir.mark(part);
      long decodedBefore = decodedBytes;
      reader.read(
          input,
          format,
          end,
          (bytes, continues) -> {
            LeadIn before = continues && container == Container.STREAM ? leadIn : LeadIn.NONE;
            reservoir.offer(new Piece(part, container, bytes, continues, before));
            leadIn = before.followedBy(bytes);
            decodedBytes += bytes.length;
            progress.update(() -> "reading: " + Figures.whole(decodedBytes) + " bytes so far");
          });
      rawBytes.merge(part, decodedBytes - decodedBefore, Long::sum);
      filesByFormat.merge(format, 1, Integer::sum);
      return input.position() < end ? file.size : Math.min(input.position(), file.size);
    } catch (CorruptDataException damage) {
      if (!skipDamaged) {
        throw new IOException(damage.getMessage() + " (--skip-damaged leaves it out)", damage);
      }
      streams.say("leaving out " + damage.getMessage());
      damagedFiles++;
    } catch (FileFailure failure) {
      if (file.named) {
        throw failure;
      }
      // A running job deletes its files as it goes.
      if (!Files.notExists(file.path)) {
        leaveOut(file.path, failure);
      }
    }
    takeBack.run();
    return Math.min(end, file.size);
  }

  private void skip(Source file, Input input) throws IOException {
    if (file.named && input.peek(1).length > 0) {
      throw new IOException(
          input.name()
              + " is neither a Spillpack file, nor in Spark's lz4 or zstd format, nor Flink's");
    }
    skippedFiles++;
  }

  private static Container containerOf(Format format, boolean isChannel) {
    if (format == Format.FLINK_SHUFFLE) {
      return Container.FLINK_SHUFFLE;
    }
    if (format == Format.FLINK_RAW_SPILL) {
      return Container.FLINK_RAW_SPILL;
    }
    return format == Format.FLINK_SPILL || isChannel ? Container.FLINK_SPILL : Container.STREAM;
  }

  private static long sizeOf(List<Source> files) {
    return files.stream().mapToLong(file -> file.size).sum();
  }
}
