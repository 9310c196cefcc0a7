package io.spillpack.codec.pglz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;

/** A value with what PostgreSQL made of it. See pglz-vectors/README.md. */
record Vector(String name, boolean pglzAccepts, boolean lz4Accepts, boolean alwaysAccepts) {
  static List<Vector> all() {
    List<Vector> vectors =
        new String(resource("MANIFEST.tsv"), UTF_8).lines().skip(1).map(Vector::parse).toList();
    assertThat(vectors).hasSize(25);
    return vectors;
  }

  static Vector named(String name) {
    return all().stream().filter(vector -> vector.name.equals(name)).findFirst().orElseThrow();
  }

  byte[] file(String extension) {
    return resource(name + "." + extension);
  }

  private static Vector parse(String line) {
    String[] fields = line.split("\t", -1);
    return new Vector(
        fields[0], !fields[2].equals("-1"), !fields[4].equals("-1"), !fields[6].equals("-1"));
  }

  private static byte[] resource(String file) {
    try (InputStream stream = Vector.class.getResourceAsStream("/pglz-vectors/" + file)) {
      return stream.readAllBytes();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  @Override
  public String toString() {
    return name;
  }
}
