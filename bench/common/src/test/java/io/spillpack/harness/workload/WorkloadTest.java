package io.spillpack.harness.workload;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.zip.DeflaterOutputStream;
import org.junit.jupiter.api.Test;

class WorkloadTest {
  private static final double SMALL = 0.02;

  @Test
  void theDemosQueriesUseEveryColumn() {
    for (Workload workload : Workload.DEMO) {
      for (GeneratedTable table : workload.tables()) {
        assertThat(columnNames(table))
            .allSatisfy(
                column ->
                    assertThat(workload.query())
                        .containsPattern("^SELECT \\*|\\b" + column + "\\b"));
      }
    }
  }

  @Test
  void everyTableGivesTheSameRowsEachTimeWithAValueForEachColumn() {
    for (GeneratedTable table :
        Workload.all().stream().flatMap(each -> each.tables().stream()).distinct().toList()) {
      List<Object[]> rows = rows(table);
      assertThat(rows.get(0)).hasSameSizeAs(columnNames(table));
      assertThat(rows(table).toArray(Object[][]::new)).isDeepEqualTo(rows.toArray(Object[][]::new));
    }
  }

  @Test
  void scale200HasTheProposalsRowCounts() {
    long toFullSize = Math.round(200 / SMALL);
    assertThat(rows(ProposalTables.TABLE_A).size() * toFullSize).isEqualTo(10_000_000);
    assertThat(rows(ProposalTables.TABLE_B).size() * toFullSize).isEqualTo(10_000_000);
    assertThat(rows(ProposalTables.SMALL_TEXT).size() * toFullSize).isEqualTo(1_110_000);
    assertThat(rows(ProposalTables.LARGE_TEXT).size() * toFullSize).isEqualTo(10_000_000);
  }

  @Test
  void theTextOfAIsVeryCompressibleAndThatOfBShrinksByAboutHalf() throws IOException {
    assertThat(deflatedShare(ProposalTables.TABLE_A)).isLessThan(0.1);
    assertThat(deflatedShare(ProposalTables.LARGE_TEXT)).isBetween(0.5, 0.6);
  }

  @Test
  void namesAreTakenAsTypedAndAWrongOneListsTheRest() {
    assertThat(Workload.named(" q18 ").name()).isEqualTo("Q18");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Workload.named("Q1"))
        .withMessageContainingAll("'Q1'", "lineitem, Q3");
  }

  private static double deflatedShare(GeneratedTable table) throws IOException {
    ByteArrayOutputStream deflated = new ByteArrayOutputStream();
    long rawBytes = 0;
    try (OutputStream deflater = new DeflaterOutputStream(deflated)) {
      for (Object[] row : rows(table)) {
        byte[] text = row[1].toString().getBytes(UTF_8);
        assertThat(text).hasSize(1024);
        deflater.write(text);
        rawBytes += text.length;
      }
    }
    return (double) deflated.size() / rawBytes;
  }

  private static List<String> columnNames(GeneratedTable table) {
    return Pattern.compile("(\\w+) [A-Z]")
        .matcher(table.columns())
        .results()
        .map(match -> match.group(1))
        .toList();
  }

  private static List<Object[]> rows(GeneratedTable table) {
    List<Object[]> rows = new ArrayList<>();
    for (int part = 0; part < GeneratedTable.PARTS; part++) {
      table.generator().rows(SMALL, part).forEachRemaining(rows::add);
    }
    return rows;
  }
}
