package io.spillpack.cli.io;

import io.spillpack.CorruptDataException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.apache.commons.io.output.CloseShieldOutputStream;
import picocli.CommandLine.Parameters;

/** A command that turns IN into OUT. The two may be one file. */
public abstract class Conversion implements Callable<Integer> {
  protected final StandardStreams streams;

  @Parameters(index = "0", paramLabel = "IN", description = "A file, or - for standard input.")
  private String in = "";

  @Parameters(
      index = "1",
      paramLabel = "OUT",
      description = "A file, which is replaced only on success, or - for standard output.")
  private String out = "";

  protected Conversion(StandardStreams streams) {
    this.streams = streams;
  }

  protected abstract void convert(Input input, OutputStream output) throws IOException;

  @Override
  public Integer call() throws IOException {
    try (Input input = Input.open(in, streams)) {
      boolean isFile = !in.equals(StandardStreams.NAME) && Files.isRegularFile(Path.of(in));
      try (Output output = Output.open(out, isFile ? Path.of(in) : null, streams)) {
        // A command may close its own stream over the output, before that is committed.
        convert(input, CloseShieldOutputStream.wrap(output));
        output.commit();
      } catch (CorruptDataException damage) {
        throw damage.in(input.name());
      }
    }
    return 0;
  }
}
