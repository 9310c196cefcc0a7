package io.spillpack.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.airlift.compress.Compressor;
import io.airlift.compress.Decompressor;
import io.airlift.compress.lz4.Lz4Compressor;
import io.airlift.compress.lz4.Lz4Decompressor;
import io.airlift.compress.snappy.SnappyCompressor;
import io.airlift.compress.snappy.SnappyDecompressor;
import io.airlift.compress.zstd.ZstdCompressor;
import io.airlift.compress.zstd.ZstdDecompressor;
import io.spillpack.CorruptDataException;
import io.spillpack.Statistics;
import io.spillpack.codec.internal.Codecs;
import io.spillpack.frame.Compression;
import io.spillpack.frame.FrameDecoder;
import io.spillpack.frame.FrameEncoder;
import io.spillpack.frame.internal.BlockEncoder;
import io.spillpack.stream.SpillpackInputStream;
import io.spillpack.stream.SpillpackOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.example.deflate.DeflateCodec;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * What every method must do with a block, and every codec with frames and streams. The lists come
 * from the registry, so a new one is tested as soon as it is registered.
 */
class CodecContractTest {
  private static final List<byte[]> BLOCKS = ContractInputs.all();
  private static final int MARGIN = 37;

  /** The registered methods, and a third party's. */
  static Stream<Named<BlockCodec>> methods() {
    Codecs codecs = new Codecs(List.of(new DeflateCodec()));
    return codecs.names().stream().map(name -> Named.of(name, codecs.byName(name)));
  }

  static List<String> codecs() {
    return Compression.codecNames();
  }

  /** PglzTest holds pglz to PostgreSQL. The other methods are Spillpack's own. */
  static Stream<Arguments> independentImplementations() {
    return Stream.of(
        Arguments.of("lz4", new Lz4Compressor(), new Lz4Decompressor()),
        Arguments.of("zstd", new ZstdCompressor(), new ZstdDecompressor()),
        Arguments.of("snappy", new SnappyCompressor(), new SnappyDecompressor()));
  }

  @ParameterizedTest
  @MethodSource("methods")
  void blocksSurviveAndGiveTheSameBytesWhereverTheyLie(BlockCodec method) throws IOException {
    int accepted = 0;
    for (byte[] block : BLOCKS) {
      byte[] compressed = compress(method, block, 0);
      assertThat(compress(method, block, MARGIN)).isEqualTo(compressed);
      if (compressed != null) {
        assertThat(decompress(method, compressed, block.length, 0)).isEqualTo(block);
        assertThat(decompress(method, compressed, block.length, MARGIN)).isEqualTo(block);
        accepted++;
      }
    }
    assertThat(accepted).isPositive();
  }

  @ParameterizedTest
  @MethodSource("methods")
  void aWrongLengthIsRefused(BlockCodec method) {
    byte[] block = ContractInputs.rows(5000);
    byte[] compressed = compress(method, block, 0);
    // pglz cuts a last match to fit, as PostgreSQL does, so the short length is much shorter.
    for (int length : new int[] {1, block.length - 300, block.length + 1}) {
      assertThatThrownBy(() -> decompress(method, compressed, length, MARGIN))
          .isInstanceOfAny(CorruptDataException.class, RuntimeException.class);
    }
  }

  @ParameterizedTest
  @MethodSource("methods")
  void damagedBlocksWriteNothingOutsideTheTarget(BlockCodec method) {
    byte[] block = ContractInputs.rows(3000);
    byte[] compressed = compress(method, block, 0);
    int refused = 0;
    for (int seed = 0; seed < 1000; seed++) {
      byte[] damaged = damage(compressed, new SplittableRandom(seed));
      try {
        decompress(method, damaged, block.length, MARGIN);
      } catch (CorruptDataException | RuntimeException expected) {
        refused++;
      }
    }
    assertThat(refused).isPositive();
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("independentImplementations")
  void anIndependentImplementationAgrees(
      String name, Compressor compressor, Decompressor decompressor) throws IOException {
    BlockCodec method = Codecs.installed().byName(name);
    for (byte[] block : BLOCKS) {
      byte[] ours = compress(method, block, 0);
      byte[] decoded = new byte[block.length];
      assertThat(decompressor.decompress(ours, 0, ours.length, decoded, 0, decoded.length))
          .isEqualTo(block.length);
      assertThat(decoded).isEqualTo(block);

      byte[] theirs = new byte[compressor.maxCompressedLength(block.length)];
      int length = compressor.compress(block, 0, block.length, theirs, 0, theirs.length);
      assertThat(decompress(method, Arrays.copyOf(theirs, length), block.length, 0))
          .isEqualTo(block);
    }
  }

  @ParameterizedTest
  @MethodSource("codecs")
  void framesPassBetweenHeapAndDirectBuffersWithNoSlack(String codec) throws IOException {
    int longest = FrameEncoder.maxFrameLength(Compression.MAX_BLOCK_SIZE) + 2 * MARGIN;
    List<ByteBuffer> blockMemory = heapAndDirect(longest);
    List<ByteBuffer> frameMemory = heapAndDirect(longest);
    FrameDecoder decoder = new FrameDecoder(Statistics.disabled());
    for (byte[] block : BLOCKS) {
      byte[] expected = frame(codec, block);
      assertThat(expected).hasSizeLessThanOrEqualTo(FrameEncoder.maxFrameLength(block.length));
      for (ByteBuffer blocks : blockMemory) {
        for (ByteBuffer frames : frameMemory) {
          ByteBuffer source = window(blocks, block.length).put(block).flip();
          ByteBuffer frame = window(frames, expected.length);
          encoder(codec).encode(source, 0, frame);
          assertThat(contents(frames, expected.length)).isEqualTo(embed(expected, MARGIN));

          decoder.decode(frame.flip(), 0, window(blocks, block.length));
          assertThat(contents(blocks, block.length)).isEqualTo(embed(block, MARGIN));
        }
      }
    }
  }

  @ParameterizedTest
  @MethodSource("codecs")
  void damagedFramesNeverGiveWrongBytes(String codec) throws IOException {
    byte[] block = ContractInputs.rows(3000);
    byte[] frame = frame(codec, block);
    for (int seed = 0; seed < 1000; seed++) {
      ByteBuffer damaged = ByteBuffer.wrap(damage(frame, new SplittableRandom(seed)));
      ByteBuffer target = ByteBuffer.allocate(block.length);
      try {
        new FrameDecoder(Statistics.disabled()).decode(damaged, 0, target);
      } catch (CorruptDataException expected) {
        continue;
      }
      assertThat(target.array()).as("seed %d", seed).isEqualTo(block);
    }
  }

  @ParameterizedTest
  @MethodSource("codecs")
  void streamsAreWrittenAndReadAByteAtATime(String codec) throws IOException {
    byte[] data = ContractInputs.rows(20_000);
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    try (OutputStream output =
        new SpillpackOutputStream(file, Compression.of(codec).withBlockSize(4096))) {
      for (byte value : data) {
        output.write(value);
      }
    }
    assertThat(file.size() < data.length).as("shrinks").isEqualTo(!codec.equals("none"));

    InputStream trickle =
        new FilterInputStream(new ByteArrayInputStream(file.toByteArray())) {
          @Override
          public int read(byte[] target, int offset, int length) throws IOException {
            return super.read(target, offset, Math.min(length, 1));
          }
        };
    ByteArrayOutputStream decoded = new ByteArrayOutputStream();
    try (InputStream input = new SpillpackInputStream(trickle)) {
      for (int value = input.read(); value >= 0; value = input.read()) {
        decoded.write(value);
      }
    }
    assertThat(decoded.toByteArray()).isEqualTo(data);
  }

  @ParameterizedTest
  @MethodSource("methods")
  void oneInstanceServesManyThreads(BlockCodec method) throws Exception {
    List<Callable<Void>> tasks = new ArrayList<>();
    for (int task = 0; task < 64; task++) {
      byte[] block = ContractInputs.rows(20_000 + 100 * task);
      byte[] expected = compress(method, block, 0);
      tasks.add(
          () -> {
            assertThat(compress(method, block, 0)).isEqualTo(expected);
            assertThat(decompress(method, expected, block.length, 0)).isEqualTo(block);
            return null;
          });
    }
    ExecutorService threads = Executors.newFixedThreadPool(16);
    try {
      for (Future<Void> outcome : threads.invokeAll(tasks)) {
        outcome.get();
      }
    } finally {
      threads.shutdown();
    }
  }

  /** Returns the compressed block, or null if the method declines it. */
  private static byte[] compress(BlockCodec method, byte[] block, int margin) {
    byte[] source = embed(block, margin);
    byte[] target = embed(new byte[method.maxCompressedLength(block.length)], margin);
    int length = method.compress(source, margin, block.length, target, margin);
    assertThat(source).isEqualTo(embed(block, margin));
    byte[] room = checkMargins(target, margin);
    assertThat(length).isBetween(-1, room.length);
    return length < 0 ? null : Arrays.copyOf(room, length);
  }

  private static byte[] decompress(BlockCodec method, byte[] compressed, int length, int margin)
      throws CorruptDataException {
    byte[] source = embed(compressed, margin);
    byte[] target = embed(ContractInputs.noise(length), margin);
    try {
      method.decompress(source, margin, compressed.length, target, margin, length);
      return Arrays.copyOfRange(target, margin, margin + length);
    } finally {
      assertThat(source).isEqualTo(embed(compressed, margin));
      checkMargins(target, margin);
    }
  }

  /** Returns the bytes with seeded noise on both sides. */
  private static byte[] embed(byte[] bytes, int margin) {
    byte[] guard = ContractInputs.noise(margin);
    return ByteBuffer.allocate(bytes.length + 2 * margin).put(guard).put(bytes).put(guard).array();
  }

  private static byte[] checkMargins(byte[] embedded, int margin) {
    byte[] inside = Arrays.copyOfRange(embedded, margin, embedded.length - margin);
    assertThat(embedded).as("the bytes around the target").isEqualTo(embed(inside, margin));
    return inside;
  }

  private static byte[] damage(byte[] bytes, SplittableRandom random) {
    if (random.nextInt(4) == 0) {
      return Arrays.copyOf(bytes, random.nextInt(bytes.length));
    }
    byte[] damaged = bytes.clone();
    // Lengths are kept at the start, so aim there as often as everywhere else.
    int index = random.nextInt(random.nextBoolean() ? 16 : bytes.length);
    damaged[index] ^= (byte) (1 + random.nextInt(255));
    return damaged;
  }

  private static FrameEncoder encoder(String codec) {
    return new FrameEncoder(Compression.of(codec), Statistics.disabled());
  }

  private static byte[] frame(String codec, byte[] block) throws IOException {
    ByteArrayOutputStream frame = new ByteArrayOutputStream();
    new BlockEncoder(Compression.of(codec), Statistics.disabled())
        .encode(block, 0, block.length, 0, frame);
    return frame.toByteArray();
  }

  private static List<ByteBuffer> heapAndDirect(int capacity) {
    return List.of(ByteBuffer.allocate(capacity), ByteBuffer.allocateDirect(capacity));
  }

  /** Returns a cleared slice of exactly this length, with guard bytes around it. */
  private static ByteBuffer window(ByteBuffer memory, int length) {
    return memory.put(0, embed(new byte[length], MARGIN)).slice(MARGIN, length);
  }

  private static byte[] contents(ByteBuffer memory, int length) {
    byte[] contents = new byte[length + 2 * MARGIN];
    memory.get(0, contents);
    return contents;
  }
}
