package io.spillpack.cli.report;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import com.ning.compress.lzf.LZFInputStream;
import com.ning.compress.lzf.util.ChunkDecoderFactory;
import io.spillpack.cli.formats.Format;
import io.spillpack.cli.io.FileFailure;
import io.spillpack.cli.io.Input;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import net.jpountz.lz4.LZ4BlockInputStream;
import net.jpountz.lz4.LZ4Factory;
import org.xerial.snappy.SnappyError;
import org.xerial.snappy.SnappyInputStream;

/** The event log of one attempt of a Spark application: one file, or the files of a rolling log. */
final class EventLog {
  private static final Pattern ROLLED = Pattern.compile("events_(\\d{1,18})_([^.]+)(\\..*)?");
  private static final Pattern STATUS = Pattern.compile("appstatus_([^.]+)(\\..*)?");

  /** Databricks writes to "eventlog", and from time to time moves it to a name with the date. */
  private static final Pattern DATABRICKS =
      Pattern.compile("eventlog(?:-(\\d{4}-\\d\\d-\\d\\d--\\d\\d-\\d\\d))?(\\.gz)?");

  private static final String ZIP_MAGIC = "PK\3\4";
  private static final String IN_PROGRESS = ".inprogress";
  private static final String COMPACTED = ".compact";

  /** The file, or the directory of a rolling log. */
  final String path;

  private final NavigableMap<Long, LogFile> files = new TreeMap<>();
  private boolean inProgress;

  /** Whether the keys of the files are their dates. Otherwise they count from one. */
  private boolean dated;

  /** The number of the file that stands for all those before it. */
  private long first = 1;

  private boolean compacted;

  private EventLog(String path) {
    this.path = path;
  }

  static boolean isPartOfRollingLog(String path) {
    String name = LogFile.nameOf(path);
    return Stream.of(ROLLED, STATUS, DATABRICKS).anyMatch(part -> part.matcher(name).matches());
  }

  /** Goes by the first bytes, since a download from the history server may have any name. */
  static boolean isZip(Path file) {
    if (!Files.isRegularFile(file)) {
      return false;
    }
    try (InputStream start = Files.newInputStream(file)) {
      return new String(start.readNBytes(ZIP_MAGIC.length()), ISO_8859_1).equals(ZIP_MAGIC);
    } catch (IOException reportedWhenItIsRead) {
      return false;
    }
  }

  /** Adds a file to the log that it belongs to, which is new unless it is a rolling one. */
  static void collect(LogFile file, Map<String, EventLog> logs) {
    String name = file.name();
    if (name.endsWith(COMPACTED + IN_PROGRESS)) {
      // Until a compaction is whole, the files that it will replace are all still there.
      return;
    }
    Matcher rolled = ROLLED.matcher(name);
    Matcher status = STATUS.matcher(name);
    Matcher databricks = DATABRICKS.matcher(name);
    EventLog log;
    if (rolled.matches()) {
      log = rolling(file, "events_" + rolled.group(2), logs);
      log.add(Long.parseLong(rolled.group(1)), file);
    } else if (status.matches()) {
      log = rolling(file, "events_" + status.group(1), logs);
    } else if (databricks.matches()) {
      String date = databricks.group(1);
      log = rolling(file, "eventlog", logs);
      log.dated = true;
      log.inProgress |= date == null;
      log.add(date == null ? Long.MAX_VALUE : Long.parseLong(date.replace("-", "")), file);
    } else {
      log = logs.computeIfAbsent(file.canonical, unused -> new EventLog(file.shown));
      log.add(1, file);
    }
    log.inProgress |= name.endsWith(IN_PROGRESS);
  }

  private static EventLog rolling(LogFile file, String key, Map<String, EventLog> logs) {
    return logs.computeIfAbsent(
        LogFile.directoryOf(file.canonical) + "/" + key,
        unused -> new EventLog(LogFile.directoryOf(file.shown)));
  }

  Application newApplication(boolean keepsQueries) {
    return new Application(path, compacted, keepsQueries);
  }

  /** Gives the application one event at a time, and asks after each whether to go on. */
  void read(Application application, BooleanSupplier goesOn) throws IOException {
    long expected = first;
    for (Map.Entry<Long, LogFile> file : files.tailMap(first, true).entrySet()) {
      if (!dated && file.getKey() != expected++) {
        throw new IOException("its file events_" + (expected - 1) + " is missing");
      }
      try (Input input = file.getValue().opener.open()) {
        if (!read(
            input, inProgress && file.getKey().equals(files.lastKey()), application, goesOn)) {
          return;
        }
      }
    }
    if (!application.hasEvents() && !inProgress) {
      throw new IOException("it holds no events");
    }
  }

  private void add(long number, LogFile file) {
    if (file.name().endsWith(COMPACTED)) {
      files.put(number, file);
      first = Math.max(first, number);
      compacted = true;
    } else {
      files.putIfAbsent(number, file);
    }
  }

  /**
   * A file that is {@code growing} may end anywhere, even within a block of its codec. Returns
   * false if the rest of the log is not wanted.
   */
  private boolean read(
      Input input, boolean growing, Application application, BooleanSupplier goesOn)
      throws IOException {
    if (new String(input.peek(ZIP_MAGIC.length()), ISO_8859_1).equals(ZIP_MAGIC)) {
      throw new IOException(
          "it is a zip in a pipe, in another zip or behind a URL; save it as a local file");
    }
    long line = 1;
    boolean inWholeLine = false;
    try (Lines lines = new Lines(new InputStreamReader(decompressed(input, growing), UTF_8))) {
      for (; lines.next(); line++) {
        try {
          application.add(Event.parse(lines));
        } catch (IOException | RuntimeException failure) {
          inWholeLine = lines.skipToLineBreak();
          throw failure;
        }
        if (!goesOn.getAsBoolean()) {
          return false;
        }
      }
      return true;
    } catch (FileFailure unreadable) {
      throw unreadable;
    } catch (IOException | RuntimeException | SnappyError failure) {
      if (growing && input.isExhausted() && !inWholeLine) {
        return true;
      }
      String place = files.size() > 1 ? " of " + input.name() : "";
      if (failure instanceof Event.Unusable) {
        throw new IOException("at line " + line + place + ", " + failure.getMessage(), failure);
      }
      throw new IOException(
          line == 1 && !application.hasEvents()
              ? "it is no Spark event log, or is damaged from its start"
              : "it is damaged or cut short at line " + line + place,
          failure);
    }
  }

  /** Goes by the first bytes, which stay right when a file is renamed. */
  private static InputStream decompressed(Input input, boolean growing) throws IOException {
    String start = new String(input.peek(8), ISO_8859_1);
    if (start.startsWith(Format.ZSTD_MAGIC)) {
      return new ZstdInputStreamNoFinalizer(input).setContinuous(growing);
    }
    if (start.startsWith(Format.LZ4_MAGIC)) {
      return LZ4BlockInputStream.newBuilder()
          .withDecompressor(LZ4Factory.fastestInstance().safeDecompressor())
          .withStopOnEmptyBlock(false)
          .build(input);
    }
    if (start.startsWith("ZV")) {
      return new LZFInputStream(ChunkDecoderFactory.safeInstance(), input);
    }
    if (start.startsWith("\u0082SNAPPY")) {
      return new SnappyInputStream(input);
    }
    return start.startsWith("\u001F\u008B") ? new GZIPInputStream(input) : input;
  }
}
