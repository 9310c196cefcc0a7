package io.spillpack.frame;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import io.spillpack.CorruptDataException;
import io.spillpack.Statistics;
import io.spillpack.TargetTooSmallException;
import io.spillpack.frame.internal.BlockEncoder;
import io.spillpack.frame.internal.FrameHeader;
import io.spillpack.testing.EveryCodec;
import io.spillpack.testing.TestData;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FrameTest {
  private static final byte[] ROWS = TestData.rows(5000, 1);

  private final Statistics statistics = new Statistics();
  private final FrameDecoder decoder = new FrameDecoder(statistics);

  @ParameterizedTest
  @CsvSource({
    "1,       c5 00 01 01",
    "255,     c5 00 ff ff",
    "256,     c6 00 00 01 00 01",
    "65535,   c6 00 ff ff ff ff",
    "65536,   c7 00 00 00 01 00 00 01",
    "1048576, c7 00 00 00 10 00 00 10"
  })
  void aFrameIsAHeaderAChecksumOfBlockAndPlaceAndAPayload(int length, String header)
      throws IOException {
    byte[] block = TestData.noise(length, 1);
    long place = 0x0102030405060708L;
    CRC32C crc = new CRC32C();
    crc.update(block);
    crc.update(new byte[] {8, 7, 6, 5, 4, 3, 2, 1});
    byte[] checksum =
        ByteBuffer.allocate(4).order(ByteOrder.LITTLE_ENDIAN).putInt((int) crc.getValue()).array();

    byte[] frame = encode("none", block, place);

    assertThat(frame).isEqualTo(TestData.join(hex(header), checksum, block));
    assertThat(frame.length).isLessThanOrEqualTo(FrameEncoder.maxFrameLength(length));
    assertThat(decode(frame, place, length)).isEqualTo(block);
  }

  @ParameterizedTest
  @CsvSource({
    "'',                                  found no bytes",
    "4c 5a 34 42 6c 6f 63 6b,             'expected a Spillpack frame, found byte 0x4c'",
    "c4 01,                               expected a Spillpack frame",
    "c9 00 01 01 00 00 00 00 00,          unknown format version 2; this release reads version 1",
    "c5 7f 01 01 00 00 00 00 00,          'unknown method 127, which is damage or comes from a later'",
    "c5 80 01 01 00 00 00 00 00,          'unknown method 128, which is damage or comes from a third'",
    "c5 00 01 01 00,                      truncated frame header: found 5 of 8 bytes",
    "c5 00 00 00 00 00 00 00,             block length 0 is outside",
    "c7 00 01 00 10 01 00 00 00 00 00 00, block length 1048577 is outside",
    "c5 00 01 02 00 00 00 00 00 00,       payload length 2 exceeds the block length 1",
    "c5 00 02 02 00 00 00 00 00,          truncated payload: found 1 of 2 bytes",
    "c5 00 02 01 00 00 00 00 00,          'none block holds 1 bytes, expected 2'",
    "c5 00 01 01 00 00 00 00 00,          checksum mismatch in none block 0: expected 0x00000000",
    "c5 00 65 00 00 00 00 00,             'none block holds 0 bytes, expected 101'"
  })
  void eachCheckIsNamed(String frame, String check) {
    ByteBuffer source = ByteBuffer.wrap(hex(frame));
    ByteBuffer target = ByteBuffer.allocate(100);

    assertThatThrownBy(() -> decoder.decode(source, 0, target))
        .isInstanceOf(CorruptDataException.class)
        .hasMessageContainingAll("at offset 0", check);
    assertThat(source.position()).isZero();
    assertThat(target.position()).isZero();
  }

  @Test
  void noFrameStartsAsSparksLz4StreamDoes() {
    assertThat(FrameHeader.isMarker("LZ4Block".getBytes(US_ASCII)[0])).isFalse();
  }

  @EveryCodec
  void aBlockInAnotherPlaceIsDamage(String codec) throws IOException {
    byte[] frame = encode(codec, ROWS, 5);
    for (long place : new long[] {4, 6, 5 + (1L << 32)}) {
      assertThatThrownBy(() -> decode(frame, place, ROWS.length)).hasMessageContaining("checksum");
    }
  }

  @EveryCodec
  void slicesAreUsedWithinTheirBounds(String codec) throws IOException {
    byte[] frame = encode(codec, ROWS, 0);
    byte[] guard = TestData.noise(16, 1);
    byte[] input = TestData.join(guard, ROWS, guard);
    byte[] encoded = TestData.join(guard, new byte[frame.length], guard);
    byte[] decoded = TestData.join(guard, new byte[ROWS.length], guard);

    encoder(codec).encode(between(input, guard), 0, between(encoded, guard));
    decoder.decode(between(encoded, guard), 0, between(decoded, guard));

    assertThat(encoded).isEqualTo(TestData.join(guard, frame, guard));
    assertThat(decoded).isEqualTo(input).isEqualTo(TestData.join(guard, ROWS, guard));
  }

  @EveryCodec
  void aTargetOneByteShortIsLeftAloneAndNothingIsCounted(String codec) throws IOException {
    ByteBuffer source = ByteBuffer.wrap(ROWS);
    ByteBuffer target = ByteBuffer.allocateDirect(encode(codec, ROWS, 0).length - 1);
    Statistics untouched = new Statistics();

    assertThat(new FrameEncoder(Compression.of(codec), untouched).encode(source, 0, target))
        .isEqualTo(-1);
    assertThat(source.position()).isZero();
    assertThat(target.position()).isZero();
    assertThat(untouched.rawBytes()).isZero();
  }

  @EveryCodec
  void aSoundFrameThatDoesNotFitIsNotCalledCorrupt(String codec) throws IOException {
    ByteBuffer frame = ByteBuffer.wrap(encode(codec, ROWS, 0));
    int room = ROWS.length - 1;

    for (ByteBuffer target : List.of(ByteBuffer.allocate(room), ByteBuffer.allocateDirect(room))) {
      assertThatExceptionOfType(TargetTooSmallException.class)
          .isThrownBy(() -> decoder.decode(frame, 0, target))
          .withMessageContainingAll(
              "too small", "has " + ROWS.length + " bytes", "room for " + room)
          .withMessageNotContaining("corrupt")
          .matches(failure -> failure.blockLength() == ROWS.length);
      assertThatThrownBy(() -> decoder.decode(frame, 1, target))
          .isExactlyInstanceOf(CorruptDataException.class)
          .hasMessageContaining("checksum");
      assertThat(target.position()).isZero();
    }
    assertThat(decoder.decode(frame, 0, ByteBuffer.allocate(ROWS.length))).isEqualTo(ROWS.length);
  }

  @EveryCodec
  void aBlockThatNothingShrinksIsStored(String codec) throws IOException {
    byte[] frame = encode(codec, TestData.noise(5000, 1), 0);

    assertThat(frame).hasSize(5010);
    assertThat(statistics.blocksByMethod()).containsExactly(entry("none", 1L));
  }

  @EveryCodec
  void verifyingChangesNoByte(String codec) throws IOException {
    ByteArrayOutputStream verified = new ByteArrayOutputStream();
    new BlockEncoder(Compression.of(codec).withVerify(true), statistics)
        .encode(ROWS, 0, ROWS.length, 0, verified);

    assertThat(verified.toByteArray()).isEqualTo(encode(codec, ROWS, 0));
  }

  @Test
  void theZstdLevelDoesNotLingerInPooledContexts() throws IOException {
    byte[] text = TestData.text(50_000, 1);
    byte[] fast = encode("zstd", text, 0);
    int strong =
        new BlockEncoder(Compression.of("zstd").withZstdLevel(19), statistics)
            .encode(text, 0, text.length, 0, new ByteArrayOutputStream());

    assertThat(strong).isLessThan(fast.length);
    assertThat(encode("zstd", text, 0)).isEqualTo(fast);
  }

  @Test
  void argumentsPastTheLimitsAreRefused() {
    for (int length : new int[] {0, Compression.MAX_BLOCK_SIZE + 1}) {
      assertThatIllegalArgumentException().isThrownBy(() -> encode("none", new byte[length], 0));
      assertThatIllegalArgumentException()
          .isThrownBy(() -> Compression.auto().withBlockSize(length));
    }
    assertThatIllegalArgumentException().isThrownBy(() -> Compression.auto().withZstdLevel(23));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Compression.of("gzip"))
        .withMessageContainingAll("gzip", "auto", "rows", "zstd", "lz4", "snappy", "pglz", "none");
  }

  private FrameEncoder encoder(String codec) {
    return new FrameEncoder(Compression.of(codec), statistics);
  }

  private byte[] encode(String codec, byte[] block, long place) throws IOException {
    ByteArrayOutputStream frame = new ByteArrayOutputStream();
    new BlockEncoder(Compression.of(codec), statistics)
        .encode(block, 0, block.length, place, frame);
    return frame.toByteArray();
  }

  private byte[] decode(byte[] frame, long place, int room) throws IOException {
    byte[] block = new byte[room];
    return Arrays.copyOf(
        block, decoder.decode(ByteBuffer.wrap(frame), place, ByteBuffer.wrap(block)));
  }

  /** Returns a buffer with both an array offset and a position. */
  private static ByteBuffer between(byte[] bytes, byte[] guard) {
    return ByteBuffer.wrap(bytes)
        .slice(5, bytes.length - guard.length - 5)
        .position(guard.length - 5);
  }

  private static byte[] hex(String text) {
    return HexFormat.ofDelimiter(" ").parseHex(text);
  }
}
