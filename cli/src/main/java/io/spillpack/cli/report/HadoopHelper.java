package io.spillpack.cli.report;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;

/**
 * Runs under {@code spark-submit}, and reads files for a {@link HadoopClient}. It has only the JDK
 * and Spark's class path, and starts no application on any cluster.
 *
 * <p>A request is a byte and a text. A reply is a status, and then a result or a reason.
 */
public final class HadoopHelper {
  static final String SECRET_VARIABLE = "SPILLPACK_HELPER_SECRET";

  static final int LIST = 1;
  static final int OPEN = 2;
  static final int READ = 3;

  static final int DONE = 0;
  static final int FAILED = 1;

  private static final String SPARKS_PREFIX = "spark.hadoop.";
  private static final int LONGEST_REASON = 1000;

  private final Configuration configuration = new Configuration();
  private InputStream file = InputStream.nullInputStream();

  private HadoopHelper() {
    // Spark hands its settings to a main class as system properties.
    for (String key : System.getProperties().stringPropertyNames()) {
      if (key.startsWith(SPARKS_PREFIX)) {
        configuration.set(key.substring(SPARKS_PREFIX.length()), System.getProperty(key));
      }
    }
  }

  /**
   * Takes the address and port of its client. It ends the JVM, since some connectors leave threads
   * behind.
   */
  public static void main(String[] arguments) throws IOException {
    HadoopHelper helper = new HadoopHelper();
    Socket socket =
        new Socket(InetAddress.getAllByName(arguments[0])[0], Integer.parseInt(arguments[1]));
    try (socket) {
      socket.setTcpNoDelay(true);
      DataInputStream requests =
          new DataInputStream(new BufferedInputStream(socket.getInputStream()));
      new DataOutputStream(socket.getOutputStream()).writeUTF(System.getenv(SECRET_VARIABLE));
      for (int request = requests.read(); request >= 0; request = requests.read()) {
        helper.reply(request, requests.readUTF()).writeTo(socket.getOutputStream());
      }
    } finally {
      System.exit(0);
    }
  }

  private ByteArrayOutputStream reply(int request, String argument) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    DataOutputStream reply = new DataOutputStream(bytes);
    try {
      reply.write(DONE);
      if (request == LIST) {
        list(new Path(argument), reply);
      } else if (request == OPEN) {
        open(new Path(argument));
      } else {
        byte[] piece = file.readNBytes(Integer.parseInt(argument));
        reply.writeInt(piece.length);
        reply.write(piece);
      }
    } catch (IOException | RuntimeException | LinkageError failure) {
      // A NameNode's message goes on with its own stack trace.
      String reason = String.valueOf(failure.getMessage()).lines().findFirst().orElse("");
      bytes.reset();
      reply.write(FAILED);
      reply.writeUTF(reason.substring(0, Math.min(reason.length(), LONGEST_REASON)));
    }
    return bytes;
  }

  private void list(Path path, DataOutputStream reply) throws IOException {
    FileStatus[] entries = path.getFileSystem(configuration).listStatus(path);
    reply.writeInt(entries.length);
    for (FileStatus entry : entries) {
      reply.writeUTF(entry.getPath() + (entry.isDirectory() ? "/" : ""));
    }
  }

  private void open(Path path) throws IOException {
    InputStream earlier = file;
    file = InputStream.nullInputStream();
    earlier.close();
    file = path.getFileSystem(configuration).open(path);
  }
}
