package io.spillpack.cli.inspect;

import io.spillpack.cli.formats.Block;
import java.io.IOException;

/** What {@code inspect} prints. It is written as the file is read, which may be of any size. */
interface Listing {
  void block(Block block) throws IOException;

  void finish(Totals totals) throws IOException;
}
