package org.example.deflate;

import io.spillpack.frame.Compression;
import io.spillpack.stream.SpillpackInputStream;
import io.spillpack.stream.SpillpackOutputStream;
import java.io.IOException;
import java.io.OutputStream;

/** Copies standard input to standard output: compressed if given a codec, or else decompressed. */
public final class Application {
  private Application() {}

  public static void main(String[] arguments) throws IOException {
    if (arguments.length == 0) {
      new SpillpackInputStream(System.in).transferTo(System.out);
      System.out.flush();
      return;
    }
    OutputStream output = new SpillpackOutputStream(System.out, Compression.of(arguments[0]));
    System.in.transferTo(output);
    output.close();
  }
}
