package io.spillpack.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.spillpack.cli.check.CheckCommand;
import io.spillpack.cli.compare.CompareCommand;
import io.spillpack.cli.compress.StreamCommands;
import io.spillpack.cli.inspect.InspectCommand;
import io.spillpack.cli.io.Refusal;
import io.spillpack.cli.io.StandardStreams;
import io.spillpack.cli.pglz.PglzCommand;
import io.spillpack.cli.report.ReportCommand;
import io.spillpack.cli.toast.ToastCommand;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.nio.file.InvalidPathException;
import java.util.Objects;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;

/** The {@code spillpack} command, and how each kind of failure ends it. */
@Command(
    name = "spillpack",
    description = "Compares codecs on shuffle and spill files, and reads and writes their formats.",
    synopsisSubcommandLabel = "COMMAND",
    mixinStandardHelpOptions = true,
    versionProvider = Main.Version.class,
    scope = ScopeType.INHERIT,
    sortOptions = false,
    exitCodeListHeading = "%nExit status:%n",
    exitCodeList = {
      "0:success",
      "1:pglz refuses the input, toast was given a pointer, or check finds something to fix",
      "2:bad usage",
      "3:damaged input or an I/O error"
    })
public final class Main {
  private static final int BAD_USAGE = 2;
  private static final int FAILED = 3;

  private Main() {}

  /** Runs one command, and exits with its status. */
  public static void main(String[] arguments) {
    // Not System.out, which hides a failed write.
    StandardStreams streams =
        new StandardStreams(
            new FileInputStream(FileDescriptor.in),
            new FileOutputStream(FileDescriptor.out),
            System.err,
            System::nanoTime);
    System.exit(run(streams, arguments));
  }

  static int run(StandardStreams streams, String... arguments) {
    try {
      return commandLine(streams).execute(arguments);
    } catch (OutOfMemoryError failure) {
      streams.say("out of memory; give Java more, as in JAVA_OPTS=-Xmx4g");
      return FAILED;
    } catch (Error failure) {
      // Such as a native library that cannot load, or two codecs with one id.
      return fail(streams, failure);
    }
  }

  private static CommandLine commandLine(StandardStreams streams) {
    return new CommandLine(new Main())
        .addSubcommand(new ReportCommand(streams))
        .addSubcommand(new CompareCommand(streams))
        .addSubcommand(new InspectCommand(streams))
        .addSubcommand(new CheckCommand(streams))
        .addSubcommand(new StreamCommands.Compress(streams))
        .addSubcommand(new StreamCommands.Decompress(streams))
        .addSubcommand(
            new CommandLine(new PglzCommand())
                .addSubcommand(new PglzCommand.Encode(streams))
                .addSubcommand(new PglzCommand.Decode(streams)))
        .addSubcommand(
            new CommandLine(new ToastCommand()).addSubcommand(new ToastCommand.Decode(streams)))
        .setExpandAtFiles(false)
        .setOut(new PrintWriter(new OutputStreamWriter(streams.output, UTF_8), true))
        .setParameterExceptionHandler((failure, unused) -> badUsage(streams, failure))
        .setExecutionExceptionHandler((failure, command, parsed) -> fail(streams, failure));
  }

  private static int badUsage(StandardStreams streams, ParameterException failure) {
    String command = failure.getCommandLine().getCommandSpec().qualifiedName();
    streams.say(failure.getMessage() + " (see '" + command + " --help')");
    return BAD_USAGE;
  }

  private static int fail(StandardStreams streams, Throwable failure) {
    boolean foreseen =
        failure instanceof IOException
            || failure instanceof InvalidPathException
            || failure instanceof UnsatisfiedLinkError
            || failure instanceof Refusal;
    String message = failure.getMessage();
    streams.say(foreseen && message != null ? message : failure.toString());
    return failure instanceof Refusal ? Refusal.STATUS : FAILED;
  }

  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() throws IOException {
      try (InputStream text =
          Objects.requireNonNull(Main.class.getResourceAsStream("version.txt"))) {
        return new String[] {new String(text.readAllBytes(), UTF_8).strip()};
      }
    }
  }
}
