package io.spillpack.cli.formats;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Reads and checks a file block by block. */
public interface BlockScanner {
  boolean hasStream() throws IOException;

  /** Returns the next block, or null at the end of the current stream. */
  @Nullable Block next() throws IOException;

  /** Returns how much of the input has passed its checks. */
  long soundLength();
}
