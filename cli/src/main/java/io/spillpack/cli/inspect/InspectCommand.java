package io.spillpack.cli.inspect;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.spillpack.CorruptDataException;
import io.spillpack.cli.formats.Block;
import io.spillpack.cli.formats.BlockScanner;
import io.spillpack.cli.formats.FlinkShuffleFile;
import io.spillpack.cli.formats.Format;
import io.spillpack.cli.formats.FrameScanner;
import io.spillpack.cli.io.Input;
import io.spillpack.cli.io.Output;
import io.spillpack.cli.io.Progress;
import io.spillpack.cli.io.StandardStreams;
import io.spillpack.cli.text.Figures;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Lists and checks the blocks of a file. */
@Command(
    name = "inspect",
    description = "Lists and checks the blocks of a Spillpack file or of a Flink shuffle file.")
public final class InspectCommand implements Callable<Integer> {
  private final StandardStreams streams;

  @Parameters(paramLabel = "FILE", description = "A file, or - for standard input.")
  private String file = "";

  @Option(names = "--json", description = "Print JSON.")
  private boolean json;

  @Option(names = "--summary", description = "Check every block, but print only the totals.")
  private boolean summary;

  public InspectCommand(StandardStreams streams) {
    this.streams = streams;
  }

  @Override
  public Integer call() throws IOException {
    try (Input input = Input.open(file, streams)) {
      BlockScanner scanner;
      if (Format.of(input) == Format.FLINK_SHUFFLE) {
        scanner = new FlinkShuffleFile(input);
      } else {
        Format.requireNotStock(input);
        scanner = new FrameScanner(input);
      }
      try (Writer output =
          new BufferedWriter(new OutputStreamWriter(Output.standard(streams), UTF_8))) {
        inspect(input, scanner, json ? new JsonListing(output) : new TextListing(output));
      }
    }
    return 0;
  }

  private void inspect(Input input, BlockScanner scanner, Listing listing) throws IOException {
    Progress progress = new Progress(streams);
    Totals totals = new Totals();
    try {
      while (scanner.hasStream()) {
        for (Block block = scanner.next(); block != null; block = scanner.next()) {
          totals.add(block);
          if (!summary) {
            listing.block(block);
          }
          progress.update(() -> describeProgress(input));
        }
        totals.streams++;
      }
    } catch (CorruptDataException damage) {
      totals.damage = damage;
    }
    totals.all.storedBytes = scanner.soundLength();
    listing.finish(totals);
    if (totals.damage != null) {
      throw totals.damage;
    }
  }

  private static String describeProgress(Input input) {
    String whole = input.size() > 0 ? " of " + Figures.whole(input.size()) : "";
    return "checked " + Figures.whole(input.position()) + whole + " bytes";
  }
}
