package io.spillpack.flink.internal.shuffle;

import static org.apache.flink.runtime.io.network.partition.BufferReaderWriterUtil.HEADER_LENGTH;

import io.spillpack.CorruptDataException;
import io.spillpack.frame.internal.FrameHeader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import org.apache.flink.runtime.event.AbstractEvent;
import org.apache.flink.runtime.io.network.api.EndOfData;
import org.apache.flink.runtime.io.network.api.EndOfSegmentEvent;
import org.apache.flink.runtime.io.network.api.StopMode;
import org.apache.flink.runtime.io.network.api.serialization.EventSerializer;
import org.apache.flink.runtime.io.network.buffer.Buffer.DataType;
import org.apache.flink.runtime.io.network.buffer.BufferHeader;
import org.apache.flink.runtime.io.network.partition.BufferReaderWriterUtil;

/**
 * Checks what no checksum covers in a shuffle file of frames: Flink's header before each buffer,
 * and Flink's events. Not thread-safe.
 *
 * <p>Flink trusts both. It skips a run of zeros as empty buffers, reads for ever behind a length
 * that is too long, and drops an operator's last rows if one bit says that the job was stopped. But
 * neither can be just anything. Data must be frames whose lengths add up to the buffer's, and an
 * event must be what Flink would write for it again.
 */
final class StoredBuffers {
  private static final int LONGEST_EVENT = 64 * 1024;

  private final FrameHeader frame = new FrameHeader();
  private final ByteBuffer headers = ByteBuffer.allocate(HEADER_LENGTH + FrameHeader.MAX_LENGTH);
  private DataType lastType = DataType.NONE;

  /** Checks the buffer whose header is at {@code offset}, and returns where the next one starts. */
  long checkAt(FileChannel file, long offset) throws IOException {
    try {
      BufferHeader header = parse(read(file, offset, headers));
      long start = offset + HEADER_LENGTH;
      long end = start + header.getLength();
      checkHeader(header);
      if (header.isCompressed()) {
        checkFrames(file, start, end);
      } else {
        checkEvent(header, read(file, start, ByteBuffer.allocate(header.getLength())));
      }
      lastType = header.getDataType();
      return end;
    } catch (CorruptDataException damage) {
      throw damage.movedBy(offset);
    }
  }

  /** Returns the type of the buffer that was checked last. */
  DataType lastType() {
    return lastType;
  }

  static CorruptDataException cutAt(long offset) {
    return new CorruptDataException(offset, "the shuffle file is cut short");
  }

  /** Reads the header at the position, which moves past it. */
  static BufferHeader parse(ByteBuffer bytes) throws CorruptDataException {
    if (bytes.remaining() < HEADER_LENGTH) {
      throw cutAt(0);
    }
    try {
      return BufferReaderWriterUtil.parseBufferHeader(bytes);
    } catch (RuntimeException unknownType) {
      throw new CorruptDataException(0, "a buffer's header names no type", unknownType);
    }
  }

  /** After this, a buffer is compressed if it is data, and is otherwise an event. */
  static void checkHeader(BufferHeader header) throws CorruptDataException {
    boolean isData = header.getDataType().isBuffer();
    if (header.isCompressed() != isData
        || header.getLength() <= 0
        || (!isData && header.getLength() > LONGEST_EVENT)) {
      throw new CorruptDataException(
          0,
          "expected frames or an event, found the header of "
              + (header.isCompressed() ? "a compressed " : "an uncompressed ")
              + header.getDataType()
              + " of "
              + header.getLength()
              + " bytes");
    }
  }

  @SuppressWarnings("ByteBufferBackingArray") // Flink takes the array in the same way.
  static void checkEvent(BufferHeader header, ByteBuffer bytes) throws CorruptDataException {
    if (bytes.remaining() < header.getLength()) {
      throw cutAt(0);
    }
    AbstractEvent event;
    ByteBuffer expected;
    try {
      event =
          EventSerializer.fromSerializedEvent(
              bytes.duplicate(), EventSerializer.class.getClassLoader());
      expected = EventSerializer.toSerializedEvent(event);
    } catch (IOException | RuntimeException | LinkageError unreadable) {
      // Flink's own message would say that a class is missing.
      throw new CorruptDataException(0, "an event does not decode");
    }
    DataType type =
        event instanceof EndOfSegmentEvent
            ? DataType.END_OF_SEGMENT
            : DataType.getDataType(event, /* hasPriority= */ false);
    // The hybrid shuffle stores the whole array in which an event lies.
    boolean sameBytes = bytes.equals(expected) || bytes.equals(ByteBuffer.wrap(expected.array()));
    // Only a savepoint stops a task without draining it, and a batch job takes none.
    boolean stops =
        event instanceof EndOfData && ((EndOfData) event).getStopMode() != StopMode.DRAIN;
    if (type != header.getDataType() || !sameBytes || stops) {
      throw new CorruptDataException(0, "an event was changed, and now reads as " + event);
    }
  }

  /** The header of the first frame has been read already. */
  private void checkFrames(FileChannel file, long start, long end) throws IOException {
    frame.read(headers);
    long next = start + frame.frameLength();
    while (next < end) {
      frame.read(read(file, next, headers));
      next += frame.frameLength();
    }
    if (next != end) {
      throw new CorruptDataException(
          0, "a buffer of " + (end - start) + " bytes holds frames of " + (next - start));
    }
  }

  /** Fills the target, or as much of it as the file can. */
  private static ByteBuffer read(FileChannel file, long offset, ByteBuffer target)
      throws IOException {
    target.clear();
    int count = 0;
    while (target.hasRemaining() && count >= 0) {
      count = file.read(target, offset + target.position());
    }
    return target.flip();
  }
}
