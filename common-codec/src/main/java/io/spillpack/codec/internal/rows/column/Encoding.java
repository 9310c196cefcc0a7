package io.spillpack.codec.internal.rows.column;

/**
 * What all encodings share. A column starts with a tag byte. Each encoding owns a range of tags,
 * and a tag's place in that range is its <i>variant</i>.
 */
public abstract class Encoding {
  final String name;
  final int firstTag;
  final int variants;

  /** This encoding in a set of them, such as those that a column may not use. */
  final long bit;

  Encoding(String name, int firstTag, int variants) {
    this.name = name;
    this.firstTag = firstTag;
    this.variants = variants;
    this.bit = 1L << (firstTag / 4);
  }

  public String name() {
    return name;
  }

  boolean hasTag(int tag) {
    return tag >= firstTag && tag < firstTag + variants;
  }
}
