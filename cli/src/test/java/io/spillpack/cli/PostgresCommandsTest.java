package io.spillpack.cli;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillpack.cli.io.Input;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PostgresCommandsTest extends CommandTest {
  private static final Path RAW = VECTORS.resolve("text-3k.raw");
  private static final Path STREAM = VECTORS.resolve("text-3k.pglz");

  @ParameterizedTest
  @CsvSource({"default, text-3k.pglz", "ALWAYS, text-3k.always"})
  void encodesAsPostgresDoes(String strategy, String expected) throws IOException {
    assertThat(run("pglz", "encode", "--strategy", strategy, RAW, "-").succeeded().output)
        .isEqualTo(vector(expected));
  }

  @Test
  void aRefusalExitsWithOneAndLeavesOutAlone() throws IOException {
    Path out = file("out", "old".getBytes(UTF_8));
    run("pglz", "encode", VECTORS.resolve("refused-saves-20pct.raw"), out).failed(1, "25%");
    run("pglz", "encode", "--strategy", "always", "-", out).failed(1, "would not shrink");
    assertThat(out).hasContent("old");
    assertThat(fileNames()).containsExactly("out");
  }

  @Test
  void decodesAStreamOrItsPrefix() throws IOException {
    byte[] raw = vector("text-3k.raw");
    assertThat(run("pglz", "decode", "--size", raw.length, STREAM, "-").succeeded().output)
        .isEqualTo(raw);
    assertThat(run("pglz", "decode", "--prefix", "--size", 10, STREAM, "-").succeeded().output)
        .isEqualTo(Arrays.copyOf(raw, 10));
    assertThat(run("pglz", "decode", "--prefix", "--size", Integer.MAX_VALUE, STREAM, "-").output)
        .isEqualTo(raw);
  }

  @ParameterizedTest
  @CsvSource({
    "100, goes on after the 100 bytes",
    "3237, 'holds 3236 bytes, expected 3237'",
    "2147483647, cannot hold 2147483647"
  })
  void aWrongSizeIsDamage(int size, String cause) {
    Outcome outcome = run("pglz", "decode", "--size", size, STREAM, "-");
    assertThat(outcome.failed(3, STREAM.toString(), cause).output).isEmpty();
  }

  @Test
  void anInputPastTheLimitIsRefusedUnread() throws IOException {
    Path sparse = directory.resolve("sparse");
    try (RandomAccessFile file = new RandomAccessFile(sparse.toFile(), "rw")) {
      file.setLength(Input.MAX_WHOLE_LENGTH + 1L);
    }
    run("pglz", "encode", sparse, "-").failed(3, "larger than 1 GiB");
  }

  @ParameterizedTest
  @ValueSource(strings = {"text-3k.datum", "text-3k.lz4-datum"})
  void decodesToastFromARowOrFromChunks(String name) throws IOException {
    byte[] datum = vector(name);
    byte[] chunks = Arrays.copyOfRange(datum, 4, datum.length);
    assertThat(pipe(datum, "toast", "decode", "-", "-").succeeded().output)
        .isEqualTo(pipe(chunks, "toast", "decode", "--chunks", "-", "-").succeeded().output)
        .isEqualTo(vector("text-3k.raw"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "\\xHEX",
        "\\xHEX\n",
        "\\xHEX\r\n",
        "\uFEFF \\xHEX \n\n",
        "\"\\xHEX\"\n",
        "\\\\xHEX\n",
        "  t_attrs  \n-----------\n \\xHEX\n(1 row)\n\nTime: 0.4 ms\n",
        "+---------+\n| t_attrs |\n+---------+\n| \\xHEX |\n+---------+\n(1 Zeile)\n",
        "-[ RECORD 1 ]-----\nt_attrs | \\xHEX\n\n"
      })
  void decodesTheHexThatPsqlPrints(String form) throws IOException {
    String hex = HexFormat.of().formatHex(vector("small-511.datum"));
    String folded = HexFormat.of().withUpperCase().formatHex(vector("small-511.datum"));
    for (byte[] text :
        new byte[][] {
          form.replace("HEX", hex).getBytes(UTF_8),
          form.replace("HEX", folded.replaceAll(".{75}", "$0\n")).getBytes(UTF_8),
          form.replace("HEX", hex).getBytes(UTF_16),
          ("\uFEFF" + form.replace("HEX", hex)).getBytes(UTF_16LE)
        }) {
      assertThat(pipe(text, "toast", "decode", "-", "-").succeeded().output)
          .isEqualTo(vector("small-511.raw"));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        " v\n---\n \\x0d68656c6c6f\n(1 row)\n\nTime: 1104.927 ms (00:01.105)\n",
        "┌───┐\n│ v │\n├───┤\n│ \\x0d68656c6c6f │\n└───┘\n(1 row)\n",
        " v\n---\n \\x0d6865.\n.6c6c6f\n(1 row)\n",
        " ab…│ \\x0d686…│ 12…\n…cd │…56c6c6f │…34\n",
        " ab | \\x0d686 | 12\n cd ; 56c6c6f ; 34\n",
        " id | v | size\n----+---+---\n 12 | \\x0d68656c6c6f | 16\n",
        "v    | \\x0d68656c6c6f\nface | 16\n",
        "12 \\x0d68656c6c6f 16\n",
        "id,v,size\n12,\\x0d68656c6c6f,16\n"
      })
  void findsTheValueInAnyTable(String table) {
    Outcome outcome = pipe(table.getBytes(UTF_8), "toast", "decode", "-", "-");
    assertThat(outcome.failed(0, "an uncompressed value").text()).isEqualTo("hello");
  }

  @ParameterizedTest
  @ValueSource(strings = {"HEX\0", "12\0HEX\00016\n", " HEX | D:\\2026\\report.txt\n"})
  void aNulOrAPathMayStandBesideTheValue(String form) throws IOException {
    String hex = "\\x" + HexFormat.of().formatHex(vector("small-511.datum"));
    Outcome outcome = pipe(form.replace("HEX", hex).getBytes(UTF_8), "toast", "decode", "-", "-");
    assertThat(outcome.succeeded().output).isEqualTo(vector("small-511.raw"));
  }

  @Test
  void chunksInAnotherSpellingAreNotCopiedAsTheValue() throws IOException {
    byte[] value = vector("text-3k.raw");
    String words = "word ".repeat(600);
    Map.of(
            HexFormat.of().formatHex(value),
            "without encode()",
            HexFormat.of().formatHex(value) + "\n",
            "without encode()",
            Base64.getMimeEncoder().encodeToString(value) + "\n",
            "without encode()",
            "\\244\\014\\000\\000" + words,
            "escape format",
            "\\244\f\\000\\000\1" + words + "\n",
            "use no encode()",
            " encode\n---\n " + HexFormat.of().formatHex(value) + "\n(1 row)",
            "without encode()",
            Base64.getMimeEncoder(76, new byte[] {'\n'}).encodeToString(value),
            "without encode()",
            "PGCOPY\n\377\r\n\0" + words,
            "COPY's binary format",
            words + "\n",
            "bytea_output = 'hex'",
            "\n",
            "not NULL")
        .forEach(
            (text, cause) -> {
              Outcome outcome = pipe(text.getBytes(UTF_8), "toast", "decode", "--chunks", "-", "-");
              assertThat(outcome.failed(3, cause).output).isEmpty();
            });
  }

  @ParameterizedTest
  @ValueSource(ints = {0xFEFF, 0xFFFE, 0x1FEFF, 0x1FFFE})
  void chunksThatStartLikeAByteOrderMarkAreNoText(int length) {
    byte[] raw = "a".repeat(length).getBytes(UTF_8);
    byte[] stream = pipe(raw, "pglz", "encode", "-", "-").succeeded().output;
    ByteBuffer chunks = ByteBuffer.allocate(4 + stream.length).order(ByteOrder.LITTLE_ENDIAN);
    chunks.putInt(length).put(stream);
    assertThat(pipe(chunks.array(), "toast", "decode", "--chunks", "-", "-").succeeded().output)
        .isEqualTo(raw);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ''                                | the input is empty
          320000000400000002410001          | no hex that starts with \\x
          \\x32000000040000000241000        | odd number of digits
          \\x3200000004000000024100         | a length of 12 bytes, found 11
          \\x32000000040000000241g001       | offset 22: expected a hex digit, found 'g'
          \\x320000000400000002410001 \\x32 | one value at a time
          \\x3200000004.                     | does not go on below
          \\x320000000400008002410001       | method 2
          """)
  void badHexNamesItsFault(String text, String cause) {
    pipe(text.getBytes(UTF_8), "toast", "decode", "-", "-").failed(3, "standard input", cause);
  }

  @ParameterizedTest
  @CsvSource({
    "a4860100e803000006400000034000f0, 1000, pglz",
    "a4860100e803004006400000034000f0, 1000, lz4",
    "a4860100a086010006400000034000f0, 100000, none"
  })
  void aPointerIsDescribedAndLeavesOutAlone(String hex, int storedSize, String method)
      throws IOException {
    Path out = file("out", "old".getBytes(UTF_8));
    Outcome outcome = pipe(("\\x0112" + hex).getBytes(UTF_8), "toast", "decode", "-", out);
    assertThat(outcome.failed(1, "is a TOAST pointer", "--chunks").text())
        .isEqualTo(
            """
            value id     16390
            table oid    4026548227
            raw size     100000
            stored size  %d
            method       %s
            """,
            storedSize, method);
    assertThat(out).hasContent("old");
  }

  @Test
  void theChunksOfAnUncompressedValueAreTheValue() throws IOException {
    Random random = new Random(1);
    for (int round = 0; round < 200; round++) {
      byte[] value = round == 0 ? vector("text-3k.raw") : new byte[3000];
      if (round > 0) {
        random.nextBytes(value);
      }
      byte[] hex = ("\\x" + HexFormat.of().formatHex(value)).getBytes(UTF_8);
      for (byte[] given : new byte[][] {value, hex}) {
        Outcome outcome = pipe(given, "toast", "decode", "--chunks", "-", "-");
        assertThat(outcome.failed(0, "chunks of an uncompressed value").output).isEqualTo(value);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"text-3k.datum", "text-3k.lz4-datum"})
  void chunksThatAreCutShortAreStillDamage(String name) throws IOException {
    byte[] datum = vector(name);
    byte[] chunks = Arrays.copyOfRange(datum, 4, datum.length - 100);
    assertThat(pipe(chunks, "toast", "decode", "--chunks", "-", "-").failed(3, "offset").output)
        .isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"\\x076869", "\\x180000006869"})
  void anUncompressedValueInARowLosesOnlyItsHeader(String hex) {
    Outcome outcome = pipe(hex.getBytes(UTF_8), "toast", "decode", "-", "-");
    assertThat(outcome.failed(0, "an uncompressed value").text()).isEqualTo("hi");
  }
}
