package io.spillpack.cli;

import io.spillpack.codec.pglz.ToastValue;
import java.io.IOException;
import java.io.OutputStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The commands on PostgreSQL's compressed values. */
@Command(name = "toast", description = "Reads PostgreSQL's compressed TOAST values.")
final class ToastCommand {
  @Command(
      name = "decode",
      description = "Reads a pglz or lz4 value, as bytes or as the \\x... that psql prints.")
  static final class Decode extends Conversion {
    @Option(
        names = "--chunks",
        description = "IN is the value's chunks from a TOAST table, which lack its first 4 bytes.")
    private boolean chunks;

    Decode(StandardStreams streams) {
      super(streams);
    }

    @Override
    void convert(Input input, OutputStream output) throws IOException {
      byte[] bytes = PsqlHex.decodeIfText(input.readWhole());
      ToastValue value = chunks ? ToastValue.fromChunks(bytes) : ToastValue.fromDatum(bytes);
      output.write(value.decompress());
    }
  }
}
