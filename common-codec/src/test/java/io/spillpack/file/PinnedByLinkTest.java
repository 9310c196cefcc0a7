package io.spillpack.file;

/** As on a file system without extended attributes. */
class PinnedByLinkTest extends ReplacedFileTest {
  @Override
  Seal.Maker sealer() {
    return Seal::link;
  }
}
