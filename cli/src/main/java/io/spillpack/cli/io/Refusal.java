package io.spillpack.cli.io;

/** The input is sound, but the command has no output for it. */
public final class Refusal extends RuntimeException {
  /** The exit status. */
  public static final int STATUS = 1;

  private static final long serialVersionUID = 1L;

  public Refusal(String message) {
    super(message);
  }
}
