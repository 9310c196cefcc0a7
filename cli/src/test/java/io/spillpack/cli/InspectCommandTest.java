package io.spillpack.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import io.spillpack.cli.race.Contender;
import io.spillpack.frame.Compression;
import java.io.IOException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class InspectCommandTest extends CommandTest {
  /** Two streams: three blocks that lz4 shrinks, and one that it cannot. */
  private byte[] file;

  @BeforeEach
  void writeFile() throws IOException {
    byte[] noise = new byte[100];
    new Random(1).nextBytes(noise);
    file = compress(Contender.of(Compression.of("lz4").withBlockSize(4096)), rows(300), noise);
  }

  @Test
  void listsEachBlockAndAddsUpToTheFile() {
    JsonObject report = pipe(file, "inspect", "--json", "-").succeeded().json();

    assertThat(report.getAsJsonArray("blocks"))
        .map(block -> fields(block.getAsJsonObject(), "stream", "block", "method", "rawBytes"))
        .containsExactly("0 0 lz4 4096", "0 1 lz4 4096", "0 2 lz4 2608", "1 0 none 100");
    assertThat(fields(report.getAsJsonObject("total"), "blocks", "rawBytes", "storedBytes"))
        .isEqualTo("4 10900 " + file.length);
    assertThat(report.getAsJsonObject("methods").keySet()).containsExactly("lz4", "none");
    assertThat(report.get("streams").getAsInt()).isEqualTo(2);
    assertThat(report.get("damage").isJsonNull()).isTrue();
  }

  @Test
  void checksBlocksThatReferToEarlierOnes() throws IOException {
    assertThat(pipe(linked(distantRepeats()), "inspect", "-").succeeded().text())
        .containsPattern("\nlinked +[1-9]")
        .contains("1,600,000", "every checksum matches");
  }

  /** it/compare.sh inspects the files of a real Flink. */
  @Test
  void listsTheBuffersOfAFlinkShuffleFileUpToDamage() {
    String lz4 = "0500 0100 0c000000 04000000 03000000 30616263";
    String raw = "0000 0000 02000000 6465";
    String endOfPartition = "0400 0000 04000000 00000000";
    byte[] buffers = HexFormat.of().parseHex((lz4 + raw + endOfPartition).replace(" ", ""));

    assertThat(pipe(buffers, "inspect", "--json", "-").succeeded().json().getAsJsonArray("blocks"))
        .map(block -> fields(block.getAsJsonObject(), "method", "rawBytes"))
        .containsExactly("LZ4 3", "raw 2", "event 4");
    assertThat(pipe(buffers, "inspect", "-").text()).contains("no checksum on 2 blocks");
    pipe(Arrays.copyOf(buffers, buffers.length - 1), "inspect", "-")
        .failed(3, "offset 30", "truncated");
  }

  @Test
  void printsATableOrOnlyItsTotals() {
    String table = pipe(file, "inspect", "-").succeeded().text();
    String summary = pipe(file, "inspect", "--summary", "-").succeeded().text();
    assertThat(table).containsPattern("1 +0 +\\d+ +none +100 +108 +0.93").endsWith(summary);
    assertThat(summary)
        .containsPattern("lz4 +3 +10,800 ")
        .doesNotContain("offset")
        .endsWith("2 streams; every checksum matches.\n");
  }

  @Test
  void aRowBlockShowsItsLayoutAndEachColumn() throws IOException {
    byte[] stream = compress(Contender.of(Compression.of("rows")), rows(1000));
    JsonObject report = pipe(stream, "inspect", "--json", "-").succeeded().json();

    JsonObject block = report.getAsJsonArray("blocks").get(0).getAsJsonObject();
    assertThat(fields(block, "method", "records")).isEqualTo("rows 1000");
    int bytes = block.get("storedTextBytes").getAsInt();
    for (JsonElement column : block.getAsJsonArray("columns")) {
      bytes += column.getAsJsonObject().get("bytes").getAsInt();
    }
    // The rest is the frame's header and a few counts.
    assertThat(block.get("storedBytes").getAsInt()).isBetween(bytes, bytes + 32);
    assertThat(pipe(stream, "inspect", "-").succeeded().text())
        .contains("1,000 records of layout " + block.get("layout").getAsString())
        .containsPattern("field 0 +\\d+ +0 +\\w+")
        .containsPattern("field 1 +[\\d,]+ +\\d+ +\\w+\\(");
  }

  @Test
  void saysWhereDamageStartsAndListsWhatCameBefore() {
    JsonArray blocks = pipe(file, "inspect", "--json", "-").json().getAsJsonArray("blocks");
    int offset = blocks.get(2).getAsJsonObject().get("offset").getAsInt();
    // The last byte of the header, which is in the checksum.
    file[offset + 9] ^= 1;

    JsonObject report = pipe(file, "inspect", "--json", "-").failed(3, "offset " + offset).json();
    assertThat(report.getAsJsonArray("blocks")).hasSize(2);
    assertThat(fields(report.getAsJsonObject("damage"), "offset", "check"))
        .startsWith(offset + " checksum mismatch");
    assertThat(pipe(file, "inspect", "-").failed(3, "checksum").text())
        .contains("Damage starts at offset " + offset);
  }

  @Test
  void aCutBetweenBlocksIsDamage() {
    int length = file.length - 2;
    pipe(Arrays.copyOf(file, length), "inspect", "-").failed(3, "offset " + length, "no end mark");
  }

  @Test
  void anEmptyFileIsSound() {
    assertThat(run("inspect", "-").succeeded().text()).contains("0 streams");
    assertThat(run("inspect", "--json", "-").succeeded().json().getAsJsonArray("blocks")).isEmpty();
  }

  @Test
  void longWorkShowsProgressOnStandardErrorAlone() throws IOException {
    AtomicLong nanos = new AtomicLong();
    clock = () -> nanos.addAndGet(1_000_000_000);
    Outcome outcome = run("inspect", "--json", file("file", file));
    assertThat(outcome.errors).hasLineCount(2).containsPattern("checked [\\d,]+ of [\\d,]+ bytes");
    assertThat(outcome.json().getAsJsonArray("blocks")).hasSize(4);
  }

  private static String fields(JsonObject object, String... names) {
    return String.join(
        " ", Arrays.stream(names).map(name -> object.get(name).getAsString()).toList());
  }
}
