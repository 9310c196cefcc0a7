package io.spillpack.cli.io;

import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.function.LongSupplier;

/** A command's standard input, output and error, and the clock that paces its progress. */
public final class StandardStreams {
  /** The name that stands for standard input or output. */
  public static final String NAME = "-";

  public final InputStream input;
  public final OutputStream output;
  final LongSupplier nanoClock;
  private final PrintStream error;

  public StandardStreams(
      InputStream input, OutputStream output, PrintStream error, LongSupplier nanoClock) {
    this.input = input;
    this.output = output;
    this.error = error;
    this.nanoClock = nanoClock;
  }

  /** Writes one line to standard error, whatever the file names in it hold. */
  public void say(String message) {
    error.println("spillpack: " + printable(message));
  }

  /** Keeps a user's text from breaking a line, reversing it or sending commands to a terminal. */
  public static String printable(String text) {
    return text.replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}\\u202A-\\u202E\\u2066-\\u2069]", "?");
  }
}
