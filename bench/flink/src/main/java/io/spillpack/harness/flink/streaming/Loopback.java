package io.spillpack.harness.flink.streaming;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The loopback device of the network namespace that bench/run has made for this JVM. */
final class Loopback {
  private Loopback() {}

  static long bytesCarried() throws IOException {
    String line =
        Files.readAllLines(Path.of("/proc/self/net/dev")).stream()
            .map(String::strip)
            .filter(device -> device.startsWith("lo:"))
            .findFirst()
            .orElseThrow();
    return Long.parseLong(line.split("[:\\s]+", -1)[1]);
  }

  /** Both directions share the rate, as in the part slow-link. */
  static void throttle() throws IOException, InterruptedException {
    trafficControl("qdisc add dev lo root tbf rate 100mbit burst 512kb latency 200ms");
  }

  static void unthrottle() throws IOException, InterruptedException {
    trafficControl("qdisc del dev lo root");
  }

  private static void trafficControl(String arguments) throws IOException, InterruptedException {
    if (!"--net".equals(System.getenv("SPILLPACK_NAMESPACE"))) {
      throw new IllegalStateException(
          "This would slow the whole machine's loopback; use bench/run");
    }
    String command = "tc " + arguments;
    if (new ProcessBuilder(command.split(" ", -1)).inheritIO().start().waitFor() != 0) {
      throw new IOException("This failed: " + command);
    }
  }
}
