package io.spillpack.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;

/** Collects what is logged until it is closed. The tests' logger writes to standard error. */
public final class CapturedLog implements AutoCloseable {
  private final PrintStream original = System.err;
  private final ByteArrayOutputStream captured = new ByteArrayOutputStream();

  public CapturedLog() {
    System.setErr(new PrintStream(captured, true, UTF_8));
  }

  public List<String> lines() {
    return captured.toString(UTF_8).lines().filter(line -> line.contains("io.spillpack")).toList();
  }

  @Override
  public void close() {
    System.setErr(original);
  }
}
