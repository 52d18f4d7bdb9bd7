package io.bloomgate.postgres;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MINUTES;

import io.bloomgate.dao.JdbcKeys;
import io.bloomgate.internal.background.DaemonThreads;
import java.lang.System.Logger.Level;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One slot's life, with its two connections and its publication. They all bear one random name. */
final class Session {
  private static final long SWEEP_NANOS = MINUTES.toNanos(1);

  private final String name = "bloomgate_" + UUID.randomUUID().toString().replace("-", "");
  private final Server server;
  private final Publication publication;

  // Guarded by this.
  private final List<Sql> connections = new ArrayList<>();
  private @Nullable Heartbeat heartbeat;
  private @Nullable String whyEnded;

  Session(Stream.Source source) {
    this.server = source.server();
    this.publication = Publication.of(source, name);
  }

  /** Connects, calls {@code streaming}, and sends heartbeats. Returns why the session has ended. */
  String run(Runnable streaming) {
    String reason = "the stream has ended";
    try {
      Sql control = adopt(server.control(name));
      Heartbeat beats = open(control);
      streaming.run();
      for (long swept = System.nanoTime(); beats.beat(); ) {
        if (System.nanoTime() - swept > SWEEP_NANOS) {
          publication.sweep(control);
          swept = System.nanoTime();
        }
      }
    } catch (SQLException | InterruptedException | RuntimeException | Error e) {
      reason = Stream.describe(e);
    }
    return end(reason);
  }

  private Heartbeat open(Sql control) throws SQLException {
    Prerequisites.requireSettings(control);
    Sql replication = adopt(server.replication(name));
    publication.open(control);
    Slot slot = Slot.create(replication, name, publication.name);
    if (!control.hasRow(
        "SELECT 1 FROM pg_catalog.pg_replication_slots WHERE slot_name = ?::name", name)) {
      throw new SQLException("The URL has led to two different servers");
    }
    Heartbeat beats = new Heartbeat(control, slot, publication);
    synchronized (this) {
      requireLive();
      heartbeat = beats;
    }
    Runnable ensureEnd = DaemonThreads.outlastingFullHeap(() -> end("the heap was full"));
    DaemonThreads.daemon("bloomgate-postgres-reader", () -> read(slot, beats, ensureEnd)).start();
    return beats;
  }

  private void read(Slot slot, Heartbeat beats, Runnable ensureEnd) {
    try {
      slot.read(new Decoder(beats::taps));
      end("the server has ended the stream");
    } catch (SQLException | RuntimeException | Error e) {
      end(Stream.describe(e));
    } finally {
      ensureEnd.run();
    }
  }

  private synchronized Sql adopt(Sql sql) throws SQLException {
    connections.add(sql);
    requireLive();
    return sql;
  }

  private synchronized void requireLive() throws SQLException {
    if (whyEnded != null) {
      throw new SQLException(whyEnded);
    }
  }

  private synchronized Heartbeat heartbeat() throws SQLException {
    requireLive();
    return requireNonNull(heartbeat);
  }

  /**
   * Returns a tap that reports every key which a scan that begins now would not see. A commit that
   * was decoded before the tap was in place, or never, is that of a transaction which had written
   * to the table by then. So it is enough to wait for those.
   */
  Tap tap(Object user, JdbcKeys<?> keys, long intervalNanos, Consumer<String> sink)
      throws SQLException, InterruptedException {
    Heartbeat beats = heartbeat();
    JdbcKeys.Location location = Prerequisites.locate(keys);
    try (Sql sql = server.control(name)) {
      requireUnaltered(sql);
      Fingerprint fingerprint = publication.include(sql, user, location);
      // From here on, the fingerprint would show it.
      requireUnaltered(sql);
      Tap tap = new Tap(beats, fingerprint, intervalNanos, sink);
      beats.add(tap);
      try {
        fingerprint.awaitWriters(sql);
        return tap;
      } catch (SQLException | InterruptedException | RuntimeException e) {
        beats.remove(tap);
        throw e;
      }
    }
  }

  private void requireUnaltered(Sql sql) throws SQLException {
    if (publication.wasAltered(sql)) {
      end("the publication has been altered");
    }
    requireLive();
  }

  /** Stops publishing the tables that only this user needed. */
  void release(Object user) {
    try {
      requireLive();
      publication.exclude(server, user);
    } catch (SQLException | RuntimeException e) {
      Stream.LOG.log(Level.DEBUG, "Could not take tables out of the publication " + name, e);
    }
  }

  /** Ends the taps and cuts the connections. Returns the first reason that was given. */
  synchronized String end(String reason) {
    if (whyEnded == null) {
      whyEnded = reason;
    }
    if (heartbeat != null) {
      heartbeat.end(whyEnded);
    }
    connections.forEach(Sql::abort);
    connections.clear();
    return whyEnded;
  }

  /** Call after the end. What this cannot drop, the next session on the database does. */
  void cleanUp() {
    try {
      publication.close(server);
    } catch (SQLException | RuntimeException e) {
      Stream.LOG.log(Level.DEBUG, "Could not drop the publication " + name, e);
    }
  }
}
