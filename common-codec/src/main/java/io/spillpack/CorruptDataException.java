package io.spillpack;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Compressed data cannot be read. Unless it is one of the two subclasses, {@link
 * NewerFormatException} and {@link TargetTooSmallException}, the data is damaged or cut short.
 */
public class CorruptDataException extends IOException {
  private static final long serialVersionUID = 1L;

  private final long offset;
  private final String check;
  private final @Nullable String source;

  /**
   * Reports a failed check.
   *
   * @param offset where the damaged part starts, in bytes from the start of the compressed input
   * @param check what failed, with the values expected and found
   */
  public CorruptDataException(long offset, String check) {
    this(offset, check, null);
  }

  /** Reports a failed check that a library or a lower layer noticed. */
  public CorruptDataException(long offset, String check, @Nullable Throwable cause) {
    this("corrupt data", null, offset, check, cause);
  }

  CorruptDataException(
      String subject,
      @Nullable String source,
      long offset,
      String check,
      @Nullable Throwable cause) {
    super(
        subject + (source == null ? "" : " in " + source) + " at offset " + offset + ": " + check,
        cause);
    this.source = source;
    this.offset = offset;
    this.check = check;
  }

  /** Returns where the damaged part starts, in bytes from the start of the compressed input. */
  public long offset() {
    return offset;
  }

  /** Returns the check that failed. */
  public String check() {
    return check;
  }

  /** Returns the same failure for a caller whose input starts {@code distance} bytes earlier. */
  public CorruptDataException movedBy(long distance) {
    return restate(source, offset + distance);
  }

  /**
   * Returns the same failure with the name of its input, such as a path, in the message. It keeps
   * the stack trace, the cause and what was suppressed, and either subclass stays what it is.
   */
  public CorruptDataException in(String source) {
    return restate(source, offset);
  }

  /** Returns an exception of the same kind and with the same cause, but at another place. */
  CorruptDataException copyAt(@Nullable String source, long offset) {
    return new CorruptDataException("corrupt data", source, offset, check, getCause());
  }

  private CorruptDataException restate(@Nullable String source, long offset) {
    CorruptDataException copy = copyAt(source, offset);
    copy.setStackTrace(getStackTrace());
    for (Throwable suppressed : getSuppressed()) {
      copy.addSuppressed(suppressed);
    }
    return copy;
  }
}
