package io.spillpack.cli.formats;

import io.spillpack.CorruptDataException;
import io.spillpack.Statistics;
import io.spillpack.cli.io.Input;
import io.spillpack.frame.Compression;
import io.spillpack.frame.FrameDecoder;
import io.spillpack.frame.internal.BlockEncoder;
import io.spillpack.frame.internal.FrameHeader;
import io.spillpack.internal.Bytes;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The data file of any of Flink's blocking and hybrid shuffles, from a little-endian machine. It is
 * a row of network buffers, and reads as one stream.
 *
 * <pre>
 * kind        2 bytes  0 for data, 5 for data that ends with a record, 1 to 4 for an event
 * compressed  2 bytes  0 or 1
 * length      4 bytes
 * contents    if compressed, a Spillpack frame for each MiB, or a {@link FlinkBlock}
 * </pre>
 */
public final class FlinkShuffleFile implements BlockScanner {
  public static final int HEADER_LENGTH = 8;

  // The first two fields, read as one int.
  private static final int DATA = 0;
  private static final int EVENT = 1;
  private static final int DATA_WITH_CLEAR_END = 5;
  private static final int COMPRESSED = 1 << 16;

  /** The place that the plugin gives to every frame of a shuffle. */
  private static final long PLACE = -1;

  // What stands for the method of a buffer that is no frame.
  private static final String AN_EVENT = "event";
  private static final String RAW = "raw";
  private static final String FLINKS_LZ4 = "LZ4";
  private static final String FLINKS_ZSTD = "ZSTD";
  private static final Set<String> UNCHECKED = Set.of(RAW, FLINKS_LZ4, FLINKS_ZSTD);

  /** Compresses one buffer of data. */
  public interface Compressor {
    /** Returns null if the buffer must go out as it is. */
    byte @Nullable [] compress(byte[] buffer) throws IOException;
  }

  private final Input input;
  private final FrameDecoder decoder = new FrameDecoder(Statistics.disabled());
  private final FrameHeader frame = new FrameHeader();
  private long index;
  private long soundLength;

  public FlinkShuffleFile(Input input) {
    this.input = input;
  }

  /** The header has no magic number, so what follows it must fit too. */
  static boolean startsAt(Input input) throws IOException {
    byte[] start = input.peek(HEADER_LENGTH + FlinkBlock.HEADER_LENGTH);
    if (start.length <= HEADER_LENGTH || !isHeader(start, 0)) {
      return false;
    }
    int length = Bytes.getInt(start, Integer.BYTES);
    if ((Bytes.getInt(start, 0) & COMPRESSED) != 0) {
      return FlinkBlock.startsAt(start, HEADER_LENGTH, length)
          || FrameHeader.isMarker(start[HEADER_LENGTH] & 0xFF);
    }
    int next = HEADER_LENGTH + length;
    byte[] two = input.peek(next + HEADER_LENGTH);
    return two.length == next || (two.length == next + HEADER_LENGTH && isHeader(two, next));
  }

  public static boolean isUnchecked(Block buffer) {
    return UNCHECKED.contains(buffer.method);
  }

  /** Returns what stock Flink does with a codec: it keeps only a result that is shorter. */
  public static Compressor stock(UnaryOperator<byte[]> codec) {
    return buffer -> {
      byte[] block = codec.apply(buffer);
      return block.length < buffer.length ? block : null;
    };
  }

  /** Returns what the plugin does: it keeps the frames even if they are longer. */
  public static Compressor plugin(Compression compression) {
    BlockEncoder encoder = new BlockEncoder(compression, Statistics.disabled());
    return buffer -> {
      ByteArrayOutputStream frames = new ByteArrayOutputStream();
      for (int start = 0; start < buffer.length; start += Compression.MAX_BLOCK_SIZE) {
        int length = Math.min(buffer.length - start, Compression.MAX_BLOCK_SIZE);
        encoder.encode(buffer, start, length, PLACE, frames);
      }
      return frames.toByteArray();
    };
  }

  /** Writes a file again with another compressor. */
  public static void rewrite(byte[] file, Compressor compressor, OutputStream sink)
      throws IOException {
    FlinkShuffleFile buffers = new FlinkShuffleFile(Input.of(file));
    for (Block buffer = buffers.next(); buffer != null; buffer = buffers.next()) {
      byte[] compressed = buffer.method.equals(AN_EVENT) ? null : compressor.compress(buffer.raw);
      if (compressed == null) {
        writeUncompressed(buffer, sink);
      } else {
        write(DATA | COMPRESSED, compressed, sink);
      }
    }
  }

  public static void writeUncompressed(Block buffer, OutputStream sink) throws IOException {
    write(buffer.method.equals(AN_EVENT) ? EVENT : DATA, buffer.raw, sink);
  }

  @Override
  public boolean hasStream() throws IOException {
    return input.peek(1).length > 0;
  }

  @Override
  public @Nullable Block next() throws IOException {
    if (!hasStream()) {
      return null;
    }
    try {
      byte[] header = input.readExactly(HEADER_LENGTH);
      if (!isHeader(header, 0)) {
        throw new CorruptDataException(0, "expected the header of one of Flink's buffers");
      }
      byte[] contents = input.readExactly(Bytes.getInt(header, Integer.BYTES));
      Block buffer = decode(Bytes.getInt(header, 0), contents);
      index++;
      soundLength = input.position();
      return buffer;
    } catch (CorruptDataException damage) {
      throw damage.movedBy(soundLength - damage.offset()).in(input.name());
    }
  }

  @Override
  public long soundLength() {
    return soundLength;
  }

  private Block decode(int flags, byte[] contents) throws CorruptDataException {
    if ((flags & COMPRESSED) == 0) {
      return block(isData(flags) ? RAW : AN_EVENT, contents, contents, contents);
    }
    if (FlinkBlock.startsAt(contents, 0, contents.length)) {
      String method = FlinkBlock.isZstd(contents) ? FLINKS_ZSTD : FLINKS_LZ4;
      return block(method, contents, FlinkBlock.decompress(contents), contents);
    }
    ByteBuffer frames = ByteBuffer.wrap(contents);
    frame.read(frames);
    if (frame.frameLength() != contents.length && frame.rawLength() < Compression.MAX_BLOCK_SIZE) {
      throw new CorruptDataException(
          0, "a frame of " + frame.frameLength() + " bytes in a buffer of " + contents.length);
    }
    ByteArrayOutputStream raw = new ByteArrayOutputStream();
    while (frames.hasRemaining() && raw.size() < FlinkBlock.MAX_LENGTH) {
      frame.read(frames);
      byte[] block = new byte[frame.rawLength()];
      decoder.decode(frames, PLACE, ByteBuffer.wrap(block));
      raw.writeBytes(block);
    }
    if (frames.hasRemaining()) {
      throw new CorruptDataException(0, "a buffer's frames hold more than any network buffer");
    }
    // The last frame stands for the buffer's method and columns.
    byte[] payload =
        Arrays.copyOfRange(contents, contents.length - frame.payloadLength(), contents.length);
    return block(frame.methodName(), contents, raw.toByteArray(), payload);
  }

  private Block block(String method, byte[] contents, byte[] raw, byte[] payload) {
    return new Block(0, index, soundLength, method, HEADER_LENGTH + contents.length, raw, payload);
  }

  private static boolean isHeader(byte[] bytes, int offset) {
    int flags = Bytes.getInt(bytes, offset);
    int length = Bytes.getInt(bytes, offset + Integer.BYTES);
    return (isData(flags) || (flags >= EVENT && flags < DATA_WITH_CLEAR_END))
        && length > 0
        && length <= FlinkBlock.MAX_LENGTH;
  }

  private static boolean isData(int flags) {
    int kind = flags & ~COMPRESSED;
    return kind == DATA || kind == DATA_WITH_CLEAR_END;
  }

  private static void write(int flags, byte[] contents, OutputStream sink) throws IOException {
    byte[] header = new byte[HEADER_LENGTH];
    Bytes.putInt(header, 0, flags);
    Bytes.putInt(header, Integer.BYTES, contents.length);
    sink.write(header);
    sink.write(contents);
  }
}
