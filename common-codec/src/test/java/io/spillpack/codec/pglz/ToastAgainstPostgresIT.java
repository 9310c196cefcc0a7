package io.spillpack.codec.pglz;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillpack.CorruptDataException;
import io.spillpack.codec.pglz.ToastValue.Method;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Has a live server compress random values, and reads what it put on its pages. Run by
 * it/postgres.sh, which starts the server and names it in psql's environment variables.
 */
class ToastAgainstPostgresIT {
  private static final int SEEDS = Integer.getInteger("seeds", 2000);
  private static final HexFormat HEX = HexFormat.of();

  /** The padding puts every row over the size at which the server starts to compress. */
  private static final String CREATE =
      """
      begin;
      create extension pageinspect;
      create table sample (id int, padding bytea, value bytea compression %s);
      alter table sample alter padding set storage plain, alter value set storage main,
        alter padding set default convert_to(repeat('x', 2100), 'UTF8');
      copy sample (id, value) from stdin with csv;
      """;

  /** A value in the TOAST table leaves a pointer of 18 bytes, whose bytes 10 to 13 are its id. */
  private static final String SELECT =
      """
      \\.
      select reltoastrelid::regclass as chunks from pg_class where oid = 'sample'::regclass \\gset
      select
        case when pg_column_compression(value) is null then 'plain'
             when get_byte(datum, 0) <> 1 then 'datum ' || encode(datum, 'hex')
             else 'chunks ' || (
               select encode(string_agg(chunk_data, '' order by chunk_seq), 'hex') from :chunks
               where chunk_id = (
                 select sum(get_byte(datum, 10 + i)::bigint << 8 * i)::bigint::oid
                 from generate_series(0, 3) i))
        end
      from sample,
        lateral (select t_attrs[3] as datum from heap_page_item_attrs(
                   get_raw_page('sample', (sample.ctid::text::point)[0]::int), 'sample'::regclass)
                 where t_ctid = sample.ctid) stored
      order by id;
      rollback;
      """;

  private final List<byte[]> values =
      IntStream.range(0, SEEDS)
          .mapToObj(seed -> RandomValues.value(new SplittableRandom(seed)))
          .toList();

  @TempDir Path directory;

  @Test
  void pglzGivesTheServersBytesAndRefusals() throws Exception {
    List<Optional<ToastValue>> stored = store("pglz");
    for (int seed = 0; seed < SEEDS; seed++) {
      Optional<ToastValue> ours = ToastValue.compress(values.get(seed), Method.PGLZ);
      assertThat(ours.map(ToastValue::toDatum).orElse(null))
          .as("seed %d", seed)
          .isEqualTo(stored.get(seed).map(ToastValue::toDatum).orElse(null));
    }
    checkDecodes(stored, Method.PGLZ);
  }

  @Test
  void theServersLz4Decodes() throws Exception {
    checkDecodes(store("lz4"), Method.LZ4);
  }

  private void checkDecodes(List<Optional<ToastValue>> stored, Method method)
      throws CorruptDataException {
    for (int seed = 0; seed < SEEDS; seed++) {
      if (stored.get(seed).isPresent()) {
        ToastValue value = stored.get(seed).get();
        assertThat(value.method()).isEqualTo(method);
        assertThat(value.decompress()).as("seed %d", seed).isEqualTo(values.get(seed));
      }
    }
  }

  /** Returns each value as the server stored it, or nothing where it did not compress it. */
  private List<Optional<ToastValue>> store(String method) throws IOException, InterruptedException {
    Path script = directory.resolve("store.sql");
    try (Writer writer = Files.newBufferedWriter(script)) {
      writer.write(CREATE.replace("%s", method));
      for (int seed = 0; seed < SEEDS; seed++) {
        writer.write(seed + ",\\x" + HEX.formatHex(values.get(seed)) + "\n");
      }
      writer.write(SELECT);
    }
    Process psql =
        new ProcessBuilder("psql", "-XqAt", "-v", "ON_ERROR_STOP=1", "-f", script.toString())
            .redirectErrorStream(true)
            .start();
    List<String> lines = psql.inputReader().lines().toList();
    assertThat(psql.waitFor()).as("psql said %s", lines.stream().findFirst()).isZero();
    assertThat(lines)
        .hasSize(SEEDS)
        .contains("plain")
        .anyMatch(line -> line.startsWith("datum"))
        .anyMatch(line -> line.startsWith("chunks"));

    List<Optional<ToastValue>> stored = new ArrayList<>();
    for (String line : lines) {
      String[] words = line.split(" ", 2);
      stored.add(
          switch (words[0]) {
            case "datum" -> Optional.of(ToastValue.fromDatum(HEX.parseHex(words[1])));
            case "chunks" -> Optional.of(ToastValue.fromChunks(HEX.parseHex(words[1])));
            default -> Optional.empty();
          });
    }
    return stored;
  }
}
