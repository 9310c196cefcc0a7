package io.spillpack.cli.toast;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.spillpack.CorruptDataException;
import io.spillpack.cli.io.Conversion;
import io.spillpack.cli.io.Input;
import io.spillpack.cli.io.Output;
import io.spillpack.cli.io.Refusal;
import io.spillpack.cli.io.StandardStreams;
import io.spillpack.codec.pglz.ToastValue;
import io.spillpack.internal.Bytes;
import java.io.IOException;
import java.io.OutputStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The commands on PostgreSQL's compressed values. */
@Command(name = "toast", description = "Reads PostgreSQL's compressed TOAST values.")
public final class ToastCommand {
  @Command(
      name = "decode",
      description =
          "Reads a value, as bytes or as the \\x... that psql prints. Of a TOAST pointer, prints"
              + " the fields.")
  public static final class Decode extends Conversion {
    @Option(
        names = "--chunks",
        description = "IN is the value's chunks from a TOAST table, joined in order.")
    private boolean chunks;

    public Decode(StandardStreams streams) {
      super(streams);
    }

    @Override
    protected void convert(Input input, OutputStream output) throws IOException {
      byte[] given = input.readWhole();
      if (given.length == 0) {
        throw new CorruptDataException(0, "the input is empty");
      }
      PsqlOutput text = PsqlOutput.of(given);
      boolean isValue = chunks && text != null && text.isOtherText();
      byte[] bytes = text == null || isValue ? given : text.value();
      if (ToastPointer.is(bytes)) {
        Output.standard(streams).write(new ToastPointer(bytes).describe().getBytes(UTF_8));
        throw new Refusal(
            input.name()
                + " is a TOAST pointer, not the value. Select the chunks whose chunk_id is its"
                + " value id, and decode those with --chunks");
      }
      if (chunks) {
        decodeChunks(bytes, isValue, input, output);
      } else {
        decodeDatum(bytes, input, output);
      }
    }

    private void decodeChunks(byte[] bytes, boolean isText, Input input, OutputStream output)
        throws IOException {
      if (!ToastChunks.areCompressed(bytes)) {
        streams.say(
            input.name()
                + " holds the chunks of an uncompressed value, which are the value itself"
                + (isText ? " (hex would have to start with \\x)" : ""));
        output.write(bytes);
        return;
      }
      try {
        output.write(ToastValue.fromChunks(bytes).decompress());
      } catch (CorruptDataException damage) {
        throw new CorruptDataException(
            damage.offset(),
            damage.check() + " (if the pointer's method is none, the chunks are the value itself)",
            damage);
      }
    }

    private void decodeDatum(byte[] datum, Input input, OutputStream output) throws IOException {
      int headerLength = uncompressedHeaderLength(datum);
      if (headerLength > 0) {
        streams.say(input.name() + " holds an uncompressed value, so only its header is removed");
        output.write(datum, headerLength, datum.length - headerLength);
      } else {
        output.write(ToastValue.fromDatum(datum).decompress());
      }
    }

    /**
     * Returns 0 unless the datum is an uncompressed value. Its header is then its length times two
     * plus one in a byte, or its length times four in an int.
     */
    private static int uncompressedHeaderLength(byte[] datum) {
      if (datum.length > 0 && (datum[0] & 0xFF) == 2L * datum.length + 1) {
        return 1;
      }
      return datum.length >= Integer.BYTES && Bytes.getInt(datum, 0) == datum.length << 2
          ? Integer.BYTES
          : 0;
    }
  }
}
