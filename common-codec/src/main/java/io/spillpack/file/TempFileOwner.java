package io.spillpack.file;

import io.spillpack.CorruptDataException;
import io.spillpack.Statistics;
import io.spillpack.frame.Compression;
import io.spillpack.internal.Cleanup;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Creates {@link BufFile}s for one unit of work, such as a task. It caps the bytes that they have
 * on disk together, and deletes them all when it closes. Thread-safe.
 *
 * <p>Files may be deleted without its knowledge. It looks for those before it refuses a write, and
 * now and then as it creates files; until then they count as being on disk. A file that is moved
 * away counts as deleted, and the owner neither changes nor deletes what takes its place.
 */
public final class TempFileOwner implements Closeable {
  // What its files share.
  final FileMaker maker;
  final DiskSpace space;
  final OwnedFiles files;

  private final Statistics statistics;
  private final ForeignFiles foreign;
  private final long segmentSize;
  private boolean closed;

  private TempFileOwner(Builder builder) {
    this.statistics = builder.statistics;
    this.maker = new FileMaker(builder.directories, builder.sealer);
    this.space = new DiskSpace(builder.limit, builder.limitKey, builder.logFrom, statistics);
    this.files = new OwnedFiles(space);
    this.foreign = new ForeignFiles(statistics);
    this.segmentSize = builder.segmentSize;
  }

  /** Starts on an owner that uses {@code java.io.tmpdir}, has no limit and logs nothing. */
  public static Builder builder() {
    return new Builder();
  }

  /** Returns where the owner's files are counted. */
  public Statistics statistics() {
    return statistics;
  }

  /** Creates a file whose segments go to the owner's directories in turn. Closing deletes it. */
  public synchronized BufFile create(Compression compression) throws IOException {
    Objects.requireNonNull(compression, "compression");
    checkOpen();
    return adopt(new Segments(maker.createSegment(), segmentSize, null), false, compression);
  }

  /**
   * Creates a file like {@link #create(Compression)}, whose blocks are encrypted after they are
   * compressed. The cipher is AES-256 in counter mode. The key is random, serves this file alone
   * and never leaves memory, so only the file's own readers can read it.
   */
  public synchronized BufFile createEncrypted(Compression compression) throws IOException {
    Objects.requireNonNull(compression, "compression");
    checkOpen();
    FileCipher cipher = new FileCipher();
    return adopt(new Segments(maker.createSegment(), segmentSize, cipher), false, compression);
  }

  /**
   * Creates an unsegmented file at the caller's path, which only this user may read. Closing it
   * leaves it there, for {@link #openReader} and {@link #reopen}, until it is deleted or this owner
   * closes.
   *
   * @throws IOException also if something is at that path already
   */
  public synchronized BufFile create(Path path, Compression compression) throws IOException {
    Objects.requireNonNull(compression, "compression");
    checkOpen();
    files.beforeCreating(path);
    return adopt(new Segments(maker.createAt(path), Segments.UNSEGMENTED, null), true, compression);
  }

  /**
   * Opens the file at a path for reading.
   *
   * <p>It may also be one that this owner did not create: a closed BufFile, or any Spillpack
   * streams laid end to end. That is read through once now, to check and index it, and is never
   * counted or deleted. In a run of linked blocks, which only the Spark plugin writes, a seek
   * backwards decodes the run again from its start.
   *
   * @throws CorruptDataException if the file is seen to be cut or damaged
   */
  public BufFileReader openReader(Path path) throws IOException {
    BufFile file = find(path);
    if (file != null) {
      return file.newReader();
    }
    BufFileReader reader = foreign.open(path);
    // A close during the scan found no reader to close.
    checkOpen();
    return reader;
  }

  /** Opens a closed file that this owner created at {@code path}, to append with the same codec. */
  public BufFile reopen(Path path) throws IOException {
    BufFile file = find(path);
    if (file == null) {
      throw new IOException("cannot reopen " + path + ": this owner has no such file");
    }
    file.reopen();
    return file;
  }

  /**
   * Counts a file that the caller writes and deletes toward this owner's limit, until the file is
   * gone or the owner closes. The owner neither logs nor deletes it.
   *
   * @param sink the stream that writes the file
   * @param path the file's path, or null if that is unknown: its bytes then count to the end
   * @return a stream that passes everything on to {@code sink}, or throws {@link
   *     TempFileLimitException}
   */
  public OutputStream track(OutputStream sink, @Nullable Path path) {
    return new TrackedOutput(Objects.requireNonNull(sink, "sink"), space.track(path), space);
  }

  /** Deletes the file that this owner created at {@code path}, if there is one. */
  public void delete(Path path) throws IOException {
    BufFile file = files.createdAt(path);
    if (file != null) {
      file.delete();
    }
  }

  /**
   * Closes every reader and deletes every file, even if some of that fails. Closing again does
   * nothing.
   */
  @Override
  public void close() throws IOException {
    synchronized (this) {
      closed = true;
    }
    space.forgetTracked();
    Cleanup.all(
        () -> Cleanup.forEach(files.all(), BufFile::delete), foreign, space::deleteLeftovers);
  }

  private BufFile adopt(Segments segments, boolean named, Compression compression) {
    BufFile file = new BufFile(this, segments, named, compression);
    space.register(segments);
    files.add(file, named);
    return file;
  }

  private @Nullable BufFile find(Path path) throws IOException {
    checkOpen();
    BufFile file = files.createdAt(path);
    return file == null || file.isReplaced() ? null : file;
  }

  private synchronized void checkOpen() throws IOException {
    if (closed) {
      throw new IOException("the owner of these temporary files is closed");
    }
  }

  /** The choices for one owner. */
  public static final class Builder {
    private List<Path> directories = List.of(Path.of(System.getProperty("java.io.tmpdir")));
    private long segmentSize = 1L << 30;
    private long limit = -1;
    private String limitKey = "temp-file-limit";
    private long logFrom = -1;
    private Statistics statistics = Statistics.disabled();
    private Seal.Maker sealer = Seal::best;

    private Builder() {}

    /** Spreads segments over these directories, which must exist. */
    public Builder directories(List<Path> directories) {
      if (directories.isEmpty()) {
        throw new IllegalArgumentException("an owner needs at least one directory");
      }
      this.directories = List.copyOf(directories);
      return this;
    }

    /** Sets the stored bytes in a full segment. The default is 1 GiB. */
    public Builder segmentSize(long bytes) {
      if (bytes <= 0) {
        throw new IllegalArgumentException("segment size " + bytes + " is not positive");
      }
      this.segmentSize = bytes;
      return this;
    }

    /** Caps the stored bytes of all the owner's files together. A negative number sets no cap. */
    public Builder tempFileLimit(long bytes) {
      this.limit = bytes;
      return this;
    }

    /** Sets the limit, and the name by which an error calls it, such as that of your setting. */
    public Builder tempFileLimit(long bytes, String name) {
      this.limitKey = Objects.requireNonNull(name, "name");
      return tempFileLimit(bytes);
    }

    /**
     * Logs each file of at least this many stored bytes, at level INFO, when it is deleted. A
     * negative number logs none.
     */
    public Builder logTempFiles(long bytes) {
      this.logFrom = bytes;
      return this;
    }

    /** Counts the owner's files in {@code statistics}. By default nothing is counted. */
    public Builder statistics(Statistics statistics) {
      this.statistics = Objects.requireNonNull(statistics, "statistics");
      return this;
    }

    /** Lets a test stand in for a file system that allows only this way. */
    Builder sealer(Seal.Maker sealer) {
      this.sealer = sealer;
      return this;
    }

    /** Returns a new owner. It touches the disk only when it creates a file. */
    public TempFileOwner build() {
      return new TempFileOwner(this);
    }
  }
}
