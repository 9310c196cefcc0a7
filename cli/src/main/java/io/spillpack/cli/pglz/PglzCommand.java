package io.spillpack.cli.pglz;

import io.spillpack.CorruptDataException;
import io.spillpack.cli.io.Conversion;
import io.spillpack.cli.io.Input;
import io.spillpack.cli.io.Refusal;
import io.spillpack.cli.io.StandardStreams;
import io.spillpack.cli.options.Converters;
import io.spillpack.codec.pglz.Pglz;
import io.spillpack.codec.pglz.PglzStrategy;
import java.io.IOException;
import java.io.OutputStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The commands on bare pglz streams. */
@Command(name = "pglz", description = "Writes and reads PostgreSQL's pglz, with no header.")
public final class PglzCommand {
  @Command(
      name = "encode",
      description = "Writes the bytes that PostgreSQL would, or exits with 1 where it refuses.")
  public static final class Encode extends Conversion {
    @Option(
        names = "--strategy",
        paramLabel = "default|always",
        converter = Converters.Strategy.class,
        description = "default, as TOAST uses, must save 25%%. always must save one byte.")
    private PglzStrategy strategy = PglzStrategy.DEFAULT;

    public Encode(StandardStreams streams) {
      super(streams);
    }

    @Override
    protected void convert(Input input, OutputStream output) throws IOException {
      byte[] raw = input.readWhole();
      byte[] stream = new byte[Pglz.maxCompressedLength(raw.length)];
      int length = Pglz.compress(raw, 0, raw.length, stream, 0, strategy);
      if (length == Pglz.REFUSED) {
        String rule =
            strategy.equals(PglzStrategy.ALWAYS)
                ? "it would not shrink"
                : "the default strategy needs 32 bytes, an early match and a saving of over 25%";
        throw new Refusal("pglz refuses " + input.name() + ": " + rule);
      }
      output.write(stream, 0, length);
    }
  }

  @Command(name = "decode", description = "Reads a pglz stream, whose raw length you must know.")
  public static final class Decode extends Conversion {
    @Option(
        names = "--size",
        paramLabel = "N",
        required = true,
        converter = Converters.Count.class,
        description = "The raw length in bytes.")
    private int size;

    @Option(
        names = "--prefix",
        description = "Stop after N bytes or at the stream's end, whichever comes first.")
    private boolean prefix;

    public Decode(StandardStreams streams) {
      super(streams);
    }

    @Override
    protected void convert(Input input, OutputStream output) throws IOException {
      byte[] stream = input.readWhole();
      long most = Pglz.maxDecompressedLength(stream.length);
      if (size > most && !prefix) {
        throw new CorruptDataException(
            0, "a pglz stream of " + stream.length + " bytes cannot hold " + size + " bytes");
      }
      byte[] raw = new byte[(int) Math.min(size, most)];
      int length = raw.length;
      if (prefix) {
        length = Pglz.decompressPrefix(stream, 0, stream.length, raw, 0, length);
      } else {
        Pglz.decompress(stream, 0, stream.length, raw, 0, length);
      }
      output.write(raw, 0, length);
    }
  }
}
