package io.spillpack.cli.compress;

import io.spillpack.cli.formats.Format;
import io.spillpack.cli.io.Conversion;
import io.spillpack.cli.io.Input;
import io.spillpack.cli.io.StandardStreams;
import io.spillpack.cli.options.Converters;
import io.spillpack.cli.options.Tuning;
import io.spillpack.frame.Compression;
import io.spillpack.stream.SpillpackInputStream;
import io.spillpack.stream.SpillpackOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Iterator;
import org.apache.commons.io.IOUtils;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The commands that write and read Spillpack streams. */
public final class StreamCommands {
  private StreamCommands() {}

  @Command(name = "compress", description = "Writes a checksummed Spillpack stream.")
  public static final class Compress extends Conversion {
    @Option(
        names = "--codec",
        paramLabel = "CODEC",
        converter = Converters.Codec.class,
        completionCandidates = CodecNames.class,
        description = "One of ${COMPLETION-CANDIDATES}. Default: auto.")
    private Compression compression = Compression.auto();

    @Mixin private Tuning tuning = new Tuning();

    public Compress(StandardStreams streams) {
      super(streams);
    }

    @Override
    protected void convert(Input input, OutputStream output) throws IOException {
      OutputStream stream = new SpillpackOutputStream(output, tuning.applyTo(compression));
      copy(input, stream);
      // Not after a failed read: the end mark would pass off a part of the input as the whole.
      stream.close();
    }
  }

  @Command(name = "decompress", description = "Reads a Spillpack stream of any codec.")
  public static final class Decompress extends Conversion {
    public Decompress(StandardStreams streams) {
      super(streams);
    }

    @Override
    protected void convert(Input input, OutputStream output) throws IOException {
      Format.requireNotStock(input);
      copy(new SpillpackInputStream(input), output);
    }
  }

  static final class CodecNames implements Iterable<String> {
    @Override
    public Iterator<String> iterator() {
      return Compression.codecNames().iterator();
    }
  }

  /** Unlike transferTo, this makes one system call a block. */
  private static void copy(InputStream source, OutputStream target) throws IOException {
    IOUtils.copy(source, target, Compression.MAX_BLOCK_SIZE);
  }
}
