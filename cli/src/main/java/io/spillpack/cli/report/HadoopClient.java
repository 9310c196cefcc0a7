package io.spillpack.cli.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Reads files through the user's own Spark, which has the connectors, settings and credentials for
 * them. The first request has {@code spark-submit} start a {@link HadoopHelper}. The two talk over
 * loopback, since Spark's scripts and logs may write to any of the standard streams.
 */
final class HadoopClient implements Closeable {
  private static final int POLL_MILLIS = 200;

  /** Hadoop could not do this one thing, and goes on working. */
  static final class Refused extends IOException {
    private static final long serialVersionUID = 1L;

    Refused(String message) {
      super(message);
    }
  }

  private final String sparkSubmit;
  private @Nullable Connection connection;

  /** Without a home, it takes the {@code spark-submit} on the PATH. */
  HadoopClient(String sparkHome) {
    this.sparkSubmit =
        sparkHome.isEmpty() ? "spark-submit" : Path.of(sparkHome, "bin", "spark-submit").toString();
  }

  /** Returns a directory's entries, or a file itself. The URL of a directory ends with a slash. */
  List<String> list(String url) throws IOException {
    DataInputStream reply = ask(HadoopHelper.LIST, url);
    List<String> entries = new ArrayList<>();
    for (int left = reply.readInt(); left > 0; left--) {
      entries.add(reply.readUTF());
    }
    return entries;
  }

  /** Opens a file, and ends the reading of the one before. Each read is a request, so buffer it. */
  InputStream open(String url) throws IOException {
    ask(HadoopHelper.OPEN, url);
    return new InputStream() {
      @Override
      public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
      }

      @Override
      public int read(byte[] target, int offset, int length) throws IOException {
        DataInputStream reply = ask(HadoopHelper.READ, Integer.toString(length));
        int count = reply.readInt();
        reply.readFully(target, offset, count);
        return count == 0 ? -1 : count;
      }
    };
  }

  /** The helper ends when its connection does, however this program ends. */
  @Override
  public void close() throws IOException {
    if (connection != null) {
      connection.socket.close();
    }
  }

  private DataInputStream ask(int request, String argument) throws IOException {
    if (connection == null) {
      connection = start(argument);
    }
    connection.requests.write(request);
    connection.requests.writeUTF(argument);
    connection.requests.flush();
    int status = connection.replies.read();
    if (status < 0) {
      throw new IOException("the Hadoop client of " + sparkSubmit + " has ended");
    }
    if (status == HadoopHelper.FAILED) {
      String reason = connection.replies.readUTF();
      throw new Refused(
          request == HadoopHelper.READ ? reason : "cannot read " + argument + ": " + reason);
    }
    return connection.replies;
  }

  private Connection start(String url) throws IOException {
    Path log = Files.createTempFile("spillpack-", ".log");
    // Any user of this machine could connect, so the helper must show a secret.
    String secret = UUID.randomUUID().toString();
    try (ServerSocket server = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
      server.setSoTimeout(POLL_MILLIS);
      Process helper = launch(url, server, secret, log);
      while (helper.isAlive()) {
        try {
          Connection caller = new Connection(server.accept());
          if (caller.shows(secret)) {
            return caller;
          }
          caller.socket.close();
        } catch (SocketTimeoutException notYet) {
          // Spark may take a minute, as when it fetches its packages.
        }
      }
      throw new IOException("cannot read " + url + ": " + sparkSubmit + " failed: " + cause(log));
    } finally {
      Files.deleteIfExists(log);
    }
  }

  private Process launch(String url, ServerSocket server, String secret, Path log)
      throws IOException {
    String jar = HadoopClient.class.getProtectionDomain().getCodeSource().getLocation().toString();
    ProcessBuilder builder =
        new ProcessBuilder(
                sparkSubmit,
                "--master=local",
                "--deploy-mode=client",
                "--class=" + HadoopClient.class.getPackageName() + ".HadoopHelper",
                Path.of(URI.create(jar)).toString(),
                server.getInetAddress().getHostAddress(),
                Integer.toString(server.getLocalPort()))
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    builder.environment().put(HadoopHelper.SECRET_VARIABLE, secret);
    try {
      return builder.start();
    } catch (IOException failure) {
      throw new IOException(
          "cannot read "
              + url
              + " without the Hadoop client of your Spark, and cannot run "
              + sparkSubmit
              + "; set SPARK_HOME or --spark-home",
          failure);
    }
  }

  /** Returns the last line of the log that is no part of a stack trace. */
  private static String cause(Path log) throws IOException {
    return new String(Files.readAllBytes(log), UTF_8)
        .lines()
        .filter(line -> !line.isBlank() && !line.startsWith("\t") && !line.contains(" INFO "))
        .reduce("it gave no reason", (earlier, later) -> later);
  }

  private static final class Connection {
    private static final int GREETING_MILLIS = 30_000;

    final Socket socket;
    final DataInputStream replies;
    final DataOutputStream requests;

    Connection(Socket socket) throws IOException {
      this.socket = socket;
      this.replies = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
      this.requests = new DataOutputStream(new BufferedOutputStream(socket.getOutputStream()));
    }

    boolean shows(String secret) {
      try {
        socket.setSoTimeout(GREETING_MILLIS);
        String shown = replies.readUTF();
        socket.setSoTimeout(0);
        return shown.equals(secret);
      } catch (IOException stranger) {
        return false;
      }
    }
  }
}
