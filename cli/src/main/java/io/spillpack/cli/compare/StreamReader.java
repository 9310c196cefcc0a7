package io.spillpack.cli.compare;

import com.github.luben.zstd.ZstdDecompressCtx;
import com.github.luben.zstd.ZstdException;
import io.spillpack.CorruptDataException;
import io.spillpack.cli.formats.Block;
import io.spillpack.cli.formats.FlinkShuffleFile;
import io.spillpack.cli.formats.FlinkSpillFile;
import io.spillpack.cli.formats.Format;
import io.spillpack.cli.formats.FrameScanner;
import io.spillpack.cli.io.FileFailure;
import io.spillpack.cli.io.Input;
import io.spillpack.cli.race.Contender;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Recovers the streams that an engine gave to its codec, and hands them over in pieces. A shuffle
 * file of Spark holds a stream for each partition, and they must stay apart: joined, they would
 * compress better than they ever can.
 */
final class StreamReader {
  private static final int CHUNK = 64 * 1024;

  /** Takes the pieces of a file, in order. */
  interface Sink {
    /** Takes a piece, which {@code continues} the stream of the one before or starts another. */
    void accept(byte[] piece, boolean continues);
  }

  private final ByteArrayOutputStream piece = new ByteArrayOutputStream();
  private final byte[] chunk = new byte[CHUNK];
  private final ByteBuffer zstdInput = ByteBuffer.allocateDirect(CHUNK);
  private final ByteBuffer zstdOutput = ByteBuffer.allocateDirect(CHUNK);
  private final int pieceLength;

  private Sink sink = (bytes, continued) -> {};
  private boolean continues;

  /** The offset in the file from which nothing more is wanted. */
  private long end;

  StreamReader(int pieceLength) {
    this.pieceLength = pieceLength;
  }

  /** Hands over a file's streams, and stops at the first block that ends at or past {@code end}. */
  void read(Input input, Format format, long end, Sink sink) throws IOException {
    this.end = end;
    this.sink = sink;
    continues = false;
    piece.reset();
    switch (format) {
      case SPILLPACK:
        readSpillpack(input);
        break;
      case STOCK_LZ4:
        readStockLz4(input);
        break;
      case STOCK_ZSTD:
        readStockZstd(input);
        break;
      case FLINK_SHUFFLE:
        readFlinkShuffle(input);
        break;
      case FLINK_SPILL:
        readFlinkSpill(input);
        break;
      case FLINK_RAW_SPILL:
        append(input, input);
        break;
    }
    endStream();
  }

  private void readSpillpack(Input input) throws IOException {
    FrameScanner scanner = new FrameScanner(input);
    while (input.position() < end && scanner.hasStream()) {
      Block block;
      while (input.position() < end && (block = scanner.next()) != null) {
        append(block.raw, block.raw.length);
      }
      endStream();
    }
  }

  private void readStockLz4(Input input) throws IOException {
    while (input.position() < end && input.peek(1).length > 0) {
      long start = input.position();
      try {
        // It reads no further than its end mark, and closing it would close the file.
        append(Contender.STOCK_LZ4.reader(input), input);
      } catch (FileFailure unreadable) {
        throw unreadable;
      } catch (IOException | RuntimeException damage) {
        throw damaged(input, start, Format.STOCK_LZ4, damage.getMessage());
      }
      endStream();
    }
  }

  /** Spark writes a stream as one zstd frame. ZstdInputStream would not tell where it ends. */
  private void readStockZstd(Input input) throws IOException {
    long start = 0;
    zstdInput.clear().flip();
    try (ZstdDecompressCtx context = new ZstdDecompressCtx()) {
      boolean frameEnded = true;
      boolean wantsInput = true;
      while (true) {
        if (wantsInput && !zstdInput.hasRemaining()) {
          if (input.position() >= end) {
            return;
          }
          int count = input.read(chunk);
          if (count < 0) {
            break;
          }
          zstdInput.clear().put(chunk, 0, count).flip();
        }
        frameEnded = context.decompressDirectByteBufferStream(zstdOutput.clear(), zstdInput);
        wantsInput = frameEnded || zstdOutput.hasRemaining();
        int count = zstdOutput.flip().remaining();
        zstdOutput.get(chunk, 0, count);
        append(chunk, count);
        if (frameEnded) {
          endStream();
          start = input.position() - zstdInput.remaining();
        }
      }
      if (!frameEnded) {
        throw damaged(input, start, Format.STOCK_ZSTD, "truncated");
      }
    } catch (ZstdException damage) {
      throw damaged(input, start, Format.STOCK_ZSTD, damage.getMessage());
    }
  }

  /** A piece holds whole buffers with their headers, as Flink writes them without compression. */
  private void readFlinkShuffle(Input input) throws IOException {
    FlinkShuffleFile file = new FlinkShuffleFile(input);
    Block buffer;
    while (input.position() < end && (buffer = file.next()) != null) {
      if (piece.size() + FlinkShuffleFile.HEADER_LENGTH + buffer.raw.length > pieceLength) {
        endPiece();
      }
      FlinkShuffleFile.writeUncompressed(buffer, piece);
    }
  }

  private void readFlinkSpill(Input input) throws IOException {
    byte[] block;
    while (input.position() < end && (block = FlinkSpillFile.readBlock(input)) != null) {
      append(block, block.length);
    }
  }

  private void append(InputStream decoded, Input file) throws IOException {
    int count;
    while (file.position() < end && (count = decoded.read(chunk)) >= 0) {
      append(chunk, count);
    }
  }

  private void append(byte[] bytes, int length) {
    for (int offset = 0; offset < length; ) {
      int count = Math.min(length - offset, pieceLength - piece.size());
      piece.write(bytes, offset, count);
      offset += count;
      if (piece.size() == pieceLength) {
        endPiece();
      }
    }
  }

  private void endPiece() {
    if (piece.size() > 0) {
      sink.accept(piece.toByteArray(), continues);
      piece.reset();
      continues = true;
    }
  }

  private void endStream() {
    endPiece();
    continues = false;
  }

  private static CorruptDataException damaged(
      Input input, long offset, Format format, @Nullable String reason) {
    String check = "the " + format.label() + " stream that starts there does not decode: " + reason;
    return new CorruptDataException(offset, check).in(input.name());
  }
}
