package io.bloomgate.postgres;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.bloomgate.internal.background.DaemonThreads;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.postgresql.ds.PGSimpleDataSource;

/** A network between a feed and the test's server, which can be cut, frozen or slowed. */
final class Relay implements AutoCloseable {
  private final InetAddress loopback = InetAddress.getLoopbackAddress();
  private final ServerSocket door = new ServerSocket(0, 50, loopback);
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
  private final PGSimpleDataSource target;

  volatile boolean refusing;
  volatile boolean allFrozen;
  volatile boolean streamFrozen;
  volatile long streamDelayMillis;

  Relay(PGSimpleDataSource target) throws IOException {
    this.target = target;
    DaemonThreads.daemon("relay", this::accept).start();
  }

  String url() {
    return "jdbc:postgresql://127.0.0.1:%d/%s?sslmode=disable&currentSchema=%s"
        .formatted(door.getLocalPort(), target.getDatabaseName(), target.getCurrentSchema());
  }

  private void accept() {
    while (!door.isClosed()) {
      Socket client = null;
      try {
        client = door.accept();
        if (refusing) {
          client.close();
        } else {
          Socket server = new Socket(loopback, target.getPortNumbers()[0]);
          AtomicBoolean isStream = new AtomicBoolean();
          startPump(client, server, isStream, false);
          startPump(server, client, isStream, true);
        }
      } catch (IOException serverIsDown) {
        drop(client);
      }
    }
  }

  private void startPump(Socket from, Socket to, AtomicBoolean isStream, boolean replies) {
    sockets.add(from);
    DaemonThreads.daemon("relay", () -> pump(from, to, isStream, replies)).start();
  }

  private void pump(Socket from, Socket to, AtomicBoolean isStream, boolean replies) {
    byte[] buffer = new byte[1 << 16];
    try {
      to.setTcpNoDelay(true);
      for (int n; (n = from.getInputStream().read(buffer)) > 0; ) {
        if (!replies && new String(buffer, 0, n, ISO_8859_1).contains("START_REPLICATION")) {
          isStream.set(true);
        }
        boolean stream = replies && isStream.get();
        if (stream && streamDelayMillis > 0) {
          Thread.sleep(streamDelayMillis);
        }
        while ((allFrozen || (stream && streamFrozen)) && !from.isClosed()) {
          Thread.sleep(5);
        }
        to.getOutputStream().write(buffer, 0, n);
      }
    } catch (IOException | InterruptedException cut) {
      // Both ends are dropped below.
    }
    drop(from);
    drop(to);
  }

  void cut() {
    sockets.forEach(this::drop);
  }

  private void drop(Socket socket) {
    try (socket) {
      if (socket != null) {
        sockets.remove(socket);
      }
    } catch (IOException e) {
      throw new AssertionError(e);
    }
  }

  @Override
  public void close() throws IOException {
    door.close();
    cut();
  }
}
