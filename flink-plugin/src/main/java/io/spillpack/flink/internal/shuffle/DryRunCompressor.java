package io.spillpack.flink.internal.shuffle;

import io.spillpack.flink.internal.DryRun;
import java.util.function.UnaryOperator;
import org.apache.flink.configuration.NettyShuffleEnvironmentOptions.CompressionCodec;
import org.apache.flink.runtime.io.network.buffer.Buffer;
import org.apache.flink.runtime.io.network.buffer.BufferCompressor;

/** Leaves every buffer to Flink's compressor, and shows a copy of it to a dry run. */
final class DryRunCompressor extends BufferCompressor {
  private final BufferCompressor stock;
  private final DryRun dryRun;
  private final byte[] block;

  DryRunCompressor(BufferCompressor stock, int networkBufferSize, DryRun dryRun) {
    // Both methods are overridden, so the superclass's codec and array are never used.
    super(1, CompressionCodec.LZ4);
    this.stock = stock;
    this.dryRun = dryRun;
    this.block = new byte[networkBufferSize];
  }

  @Override
  public Buffer compressToIntermediateBuffer(Buffer buffer) {
    return compress(buffer, stock::compressToIntermediateBuffer);
  }

  @Override
  public Buffer compressToOriginalBuffer(Buffer buffer) {
    return compress(buffer, stock::compressToOriginalBuffer);
  }

  private Buffer compress(Buffer buffer, UnaryOperator<Buffer> flinksCodec) {
    int length = buffer.getSize();
    // The copy comes first, because Flink may compress in place.
    buffer.getNioBufferReadable().get(block, 0, length);
    Buffer stored = flinksCodec.apply(buffer);
    dryRun.count(block, length, stored.getSize(), stored.getSize());
    return stored;
  }
}
