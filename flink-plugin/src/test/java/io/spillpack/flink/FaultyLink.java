package io.spillpack.flink;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.atomic.AtomicBoolean;

/** A proxy on loopback, through which others reach one TaskManager, and which can flip a bit. */
final class FaultyLink implements AutoCloseable {
  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final int target;

  /** Each is cleared by the next bytes that go its way, which are then damaged. */
  final AtomicBoolean damagesResponse = new AtomicBoolean();

  final AtomicBoolean damagesRequest = new AtomicBoolean();

  FaultyLink(int target) throws IOException {
    this.target = target;
    inBackground(this::accept);
  }

  int port() {
    return listener.getLocalPort();
  }

  private void accept() {
    while (!listener.isClosed()) {
      try {
        Socket client = listener.accept();
        inBackground(() -> serve(client));
      } catch (IOException closed) {
        return;
      }
    }
  }

  private void serve(Socket client) {
    try (client;
        Socket server = new Socket(InetAddress.getLoopbackAddress(), target)) {
      inBackground(() -> relay(client, server, damagesRequest));
      relay(server, client, damagesResponse);
    } catch (IOException lost) {
      // Closing the client tells it so.
    }
  }

  private static void relay(Socket from, Socket to, AtomicBoolean damages) {
    byte[] bytes = new byte[1 << 16];
    try (from;
        to) {
      to.setTcpNoDelay(true);
      for (int length; (length = from.getInputStream().read(bytes)) > 0; ) {
        if (damages.getAndSet(false)) {
          bytes[length - 1] ^= 4;
        }
        to.getOutputStream().write(bytes, 0, length);
      }
    } catch (IOException lost) {
      // Closing both ends passes the loss on.
    }
  }

  private static void inBackground(Runnable work) {
    Thread thread = new Thread(work, "faulty link");
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }
}
