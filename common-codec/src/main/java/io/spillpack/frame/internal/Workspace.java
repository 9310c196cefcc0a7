package io.spillpack.frame.internal;

import io.spillpack.internal.Bytes;
import io.spillpack.internal.pool.Lease;
import io.spillpack.internal.pool.Pool;
import io.spillpack.internal.pool.Scratch;
import java.util.zip.CRC32C;

/** What encoding or decoding one frame needs, borrowed for that frame alone. */
final class Workspace implements Scratch {
  private static final Pool<Workspace> POOL = new Pool<>(Workspace::new);

  final Candidates candidates = new Candidates();

  /** A payload that is being decoded. */
  final ScratchBuffer payload = new ScratchBuffer();

  /** A block on its way from or to a buffer with no array. */
  final ScratchBuffer block = new ScratchBuffer();

  private final CRC32C crc = new CRC32C();
  private final byte[] placeBytes = new byte[Long.BYTES];

  private Workspace() {}

  static Lease<Workspace> borrow() {
    return POOL.borrow();
  }

  /** Returns the CRC32C of a block followed by its place. */
  int checksum(byte[] source, int offset, int length, long place) {
    Bytes.putLong(placeBytes, 0, place);
    crc.reset();
    crc.update(source, offset, length);
    crc.update(placeBytes, 0, Long.BYTES);
    return (int) crc.getValue();
  }

  @Override
  public long bytes() {
    return candidates.bytes() + payload.length() + block.length();
  }
}
