package io.spillpack.flink.internal.shuffle;

import io.spillpack.CorruptDataException;
import io.spillpack.Statistics;
import io.spillpack.frame.Compression;
import io.spillpack.frame.FrameDecoder;
import io.spillpack.frame.internal.FrameHeader;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.flink.runtime.io.compression.BlockDecompressor;
import org.apache.flink.runtime.io.compression.CompressorUtils;
import org.apache.flink.runtime.io.network.buffer.Buffer;
import org.jspecify.annotations.Nullable;

/**
 * Restores shuffle buffers: frames, and also the blocks of a producer that ran without the plugin.
 *
 * <p>Damage must be blamed on a partition, which a decompressor is not told. So it yields an empty
 * buffer and keeps the failure for {@link CheckedInputGate}, which calls {@link #check} on every
 * buffer before anyone sees it.
 */
final class ShuffleDecompressor implements BlockDecompressor {
  private final BlockDecompressor stock;
  private final FrameDecoder decoder;
  private boolean calledSinceCheck;
  private @Nullable CorruptDataException damage;

  ShuffleDecompressor(BlockDecompressor stock, Statistics statistics) {
    this.stock = stock;
    this.decoder = new FrameDecoder(statistics);
  }

  @Override
  public int decompress(
      byte[] source, int sourceOffset, int length, byte[] target, int targetOffset) {
    return decompress(
        ByteBuffer.wrap(source), sourceOffset, length, ByteBuffer.wrap(target), targetOffset);
  }

  /** As in Flink's decompressors, offsets count from the positions, and both positions advance. */
  @Override
  public int decompress(
      ByteBuffer source, int sourceOffset, int length, ByteBuffer target, int targetOffset) {
    calledSinceCheck = true;
    ByteBuffer frame = source.duplicate().position(source.position() + sourceOffset);
    frame.limit(frame.position() + length);
    ByteBuffer block = target.duplicate().position(target.position() + targetOffset);
    try {
      if (hasStockHeader(frame, block.remaining()) && !isFrame(frame.duplicate())) {
        return stock.decompress(source, sourceOffset, length, target, targetOffset);
      }
      int blockLength = 0;
      do {
        blockLength += decoder.decode(frame, ShuffleCompressor.PLACE, block);
      } while (frame.hasRemaining());
      source.position(frame.position());
      target.position(block.position());
      return blockLength;
    } catch (CorruptDataException failure) {
      damage = failure;
    } catch (RuntimeException failure) {
      damage = new CorruptDataException(0, "Flink's own block does not decode", failure);
    }
    return 0;
  }

  /** Fails if the buffer that the gate delivered last is damaged, and from then on. */
  void check(Buffer delivered) throws CorruptDataException {
    // The flag that says "compressed" lies outside the frame, and can be damaged too.
    if (!calledSinceCheck && isFrame(delivered.getNioBufferReadable())) {
      damage = new CorruptDataException(0, "a compressed buffer is marked as uncompressed");
    }
    calledSinceCheck = false;
    if (damage != null) {
      throw damage;
    }
  }

  /**
   * Flink's blocks start with their compressed and raw lengths, as little-endian ints. Read that
   * way, a frame's header has a raw length in the high half of the first, which then does not fit.
   * Only the frame of a multiple of 64 KiB can have zeros there, and pass for a block.
   */
  private static boolean hasStockHeader(ByteBuffer block, int room) {
    if (block.remaining() <= CompressorUtils.HEADER_LENGTH) {
      return false;
    }
    block.order(ByteOrder.LITTLE_ENDIAN);
    int compressedLength = block.getInt(block.position());
    int rawLength = block.getInt(block.position() + Integer.BYTES);
    return compressedLength == block.remaining() - CompressorUtils.HEADER_LENGTH
        && rawLength > block.remaining()
        && rawLength <= room;
  }

  /** Returns whether the bytes are a buffer's frames, of which the first passes its checksum. */
  private boolean isFrame(ByteBuffer bytes) {
    if (!bytes.hasRemaining() || !FrameHeader.isMarker(bytes.get(bytes.position()) & 0xFF)) {
      return false;
    }
    try {
      FrameHeader header = new FrameHeader();
      header.read(bytes);
      return (header.frameLength() == bytes.remaining()
              || header.rawLength() == Compression.MAX_BLOCK_SIZE)
          && decoder.decode(bytes, ShuffleCompressor.PLACE, ByteBuffer.allocate(header.rawLength()))
              > 0;
    } catch (CorruptDataException notAFrame) {
      return false;
    }
  }
}
