package io.spillpack.file;

/** As on a file system without extended attributes or hard links. */
class PinnedByDescriptorTest extends ReplacedFileTest {
  @Override
  Seal.Maker sealer() {
    return Seal::descriptor;
  }
}
