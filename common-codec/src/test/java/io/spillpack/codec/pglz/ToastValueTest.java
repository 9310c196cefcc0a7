package io.spillpack.codec.pglz;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillpack.CorruptDataException;
import io.spillpack.codec.pglz.ToastValue.Method;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

class ToastValueTest {
  @ParameterizedTest
  @MethodSource("io.spillpack.codec.pglz.Vector#all")
  void writesAndReadsPglzAsPostgresDid(Vector vector) throws CorruptDataException {
    byte[] raw = vector.file("raw");
    Optional<ToastValue> ours = ToastValue.compress(raw, Method.PGLZ);
    assertThat(ours.isPresent()).isEqualTo(vector.pglzAccepts());
    if (ours.isPresent()) {
      assertThat(ours.get().toDatum()).isEqualTo(vector.file("datum"));
      checkReads(vector.file("datum"), Method.PGLZ, raw);
    }
  }

  @ParameterizedTest
  @MethodSource("io.spillpack.codec.pglz.Vector#all")
  void writesAndReadsLz4(Vector vector) throws CorruptDataException {
    byte[] raw = vector.file("raw");
    Optional<ToastValue> ours = ToastValue.compress(raw, Method.LZ4);
    assertThat(ours.isPresent()).isEqualTo(vector.lz4Accepts());
    if (ours.isPresent()) {
      checkReads(ours.get().toDatum(), Method.LZ4, raw);
      checkReads(vector.file("lz4-datum"), Method.LZ4, raw);
    }
  }

  @ParameterizedTest
  @EnumSource(Method.class)
  void aValueMayBeFarLongerThanABlock(Method method) throws CorruptDataException {
    byte[] raw = Arrays.copyOf(Vector.named("text-40k").file("raw"), 3_000_000);
    checkReads(ToastValue.compress(raw, method).orElseThrow().toDatum(), method, raw);
  }

  @Test
  void keepsAValueOnlyIfItSavesThreeBytes() {
    // LZ4 takes 10 bytes for either run, which the header makes 18.
    assertThat(ToastValue.compress(new byte[20], Method.LZ4)).isEmpty();
    assertThat(ToastValue.compress(new byte[21], Method.LZ4).orElseThrow().toDatum()).hasSize(18);
    assertThat(ToastValue.compress(new byte[0], Method.LZ4)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ''                         | offset 0: truncated TOAST header: found 0 of 8 bytes
          32000000040000             | offset 0: truncated TOAST header: found 7 of 8 bytes
          300000000400000002410001   | found the header of an uncompressed value
          0541                       | found the header of an uncompressed value
          0112                       | found the header of a pointer into a TOAST table
          3200000004000000024100     | offset 0: TOAST header gives a length of 12 bytes, found 11
          32000000040000000241000100 | offset 0: TOAST header gives a length of 12 bytes, found 13
          320000000400008002410001   | offset 4: unknown TOAST compression method 2
          32000000040000c002410001   | offset 4: unknown TOAST compression method 3
          32000000ffffff3f02410001   | offset 4: a TOAST payload of 4 bytes cannot hold 1073741823
          32000000ffffff7f02410001   | offset 4: a TOAST payload of 4 bytes cannot hold 1073741823
          320000000400000002410002   | offset 10: pglz match has distance 2
          320000000500000002410001   | offset 12: pglz stream holds 4 bytes, expected 5
          320000000400004030414243   | offset 8: lz4 block holds 3 bytes, expected 4
          320000000200004030414243   | offset 8: lz4 block does not decode
          """)
  void refusesDamageByName(String datum, String message) {
    assertThatThrownBy(() -> ToastValue.fromDatum(HexFormat.of().parseHex(datum)).decompress())
        .isInstanceOf(CorruptDataException.class)
        .hasMessageContaining(message);
  }

  private static void checkReads(byte[] datum, Method method, byte[] raw)
      throws CorruptDataException {
    ToastValue value = ToastValue.fromDatum(datum);
    assertThat(value.method()).isEqualTo(method);
    assertThat(value.decompress()).isEqualTo(raw);
    byte[] chunks = Arrays.copyOfRange(datum, 4, datum.length);
    assertThat(ToastValue.fromChunks(chunks).toDatum()).isEqualTo(datum);
  }
}
