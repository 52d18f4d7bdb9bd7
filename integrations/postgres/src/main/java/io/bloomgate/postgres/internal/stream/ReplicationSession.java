package io.bloomgate.postgres.internal.stream;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MINUTES;

import io.bloomgate.dao.JdbcKeys;
import io.bloomgate.dao.internal.jdbc.SqlConnection;
import io.bloomgate.internal.background.DaemonThreads;
import io.bloomgate.postgres.internal.server.CatalogFingerprint;
import io.bloomgate.postgres.internal.server.FeedConnector;
import io.bloomgate.postgres.internal.server.FeedSource;
import io.bloomgate.postgres.internal.server.Prerequisites;
import io.bloomgate.postgres.internal.server.Publication;
import java.lang.System.Logger.Level;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One replication slot from its creation to its loss, with its publication and its two connections:
 * one for the stream, and one for heartbeats. All four bear the same random name.
 */
public final class ReplicationSession {
  private static final System.Logger LOG = System.getLogger("io.bloomgate");

  private static final long ORPHAN_CHECK_NANOS = MINUTES.toNanos(1);

  private final String name = "bloomgate_" + UUID.randomUUID().toString().replace("-", "");
  private final FeedConnector connector;
  private final Publication publication;

  // Guarded by this.
  private final List<SqlConnection> connections = new ArrayList<>();
  private @Nullable Heartbeat heartbeat;
  private @Nullable String whyEnded;

  ReplicationSession(FeedSource source) {
    this.connector = source.connector();
    this.publication = Publication.of(source, name);
  }

  /** Connects, calls {@code streaming}, and sends heartbeats. Returns why the session has ended. */
  String run(Runnable streaming) {
    String reason = "the stream has ended";
    try {
      SqlConnection control = cutAtEnd(connector.control(name));
      Heartbeat beats = open(control);
      streaming.run();
      for (long checked = System.nanoTime(); beats.runRound(); ) {
        if (System.nanoTime() - checked > ORPHAN_CHECK_NANOS) {
          publication.dropOrphans(control);
          checked = System.nanoTime();
        }
      }
    } catch (SQLException | InterruptedException | RuntimeException | Error e) {
      reason = SharedStream.describe(e);
    }
    return end(reason);
  }

  private Heartbeat open(SqlConnection control) throws SQLException {
    Prerequisites.requireSettings(control);
    SqlConnection replication = cutAtEnd(connector.replication(name));
    publication.open(control);
    ReplicationSlot slot = ReplicationSlot.create(replication, name, publication.name);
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

  private void read(ReplicationSlot slot, Heartbeat beats, Runnable ensureEnd) {
    try {
      slot.read(new PgOutputDecoder(beats::columns));
      end("the server has ended the stream");
    } catch (SQLException | RuntimeException | Error e) {
      end(SharedStream.describe(e));
    } finally {
      ensureEnd.run();
    }
  }

  private synchronized SqlConnection cutAtEnd(SqlConnection sql) throws SQLException {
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
   * Returns a column stream that reports every key which a scan would miss, if the scan begins
   * after this has returned.
   *
   * <p>A key can go unreported in two ways: its row was written before the table was published, or
   * its commit was decoded before the column stream was in place. Either way, its transaction had
   * written to the table by the time the column stream was added. So this waits for the
   * transactions that are writing to the table at that moment, after which the scan sees their
   * keys.
   *
   * @param user stands for the caller, until it calls {@link #release}
   */
  public ColumnStream openColumn(
      Object user, JdbcKeys<?> keys, long intervalNanos, Consumer<String> sink)
      throws SQLException, InterruptedException {
    Heartbeat beats = heartbeat();
    JdbcKeys.Location location = Prerequisites.locate(keys);
    try (SqlConnection sql = connector.control(name)) {
      requireUnaltered(sql);
      CatalogFingerprint fingerprint = publication.include(sql, user, location);
      // A later change of the publication will show in the fingerprint. An earlier one shows here.
      requireUnaltered(sql);
      ColumnStream column = new ColumnStream(beats, fingerprint, intervalNanos, sink);
      beats.add(column);
      try {
        fingerprint.awaitWriters(sql);
        return column;
      } catch (SQLException | InterruptedException | RuntimeException e) {
        beats.remove(column);
        throw e;
      }
    }
  }

  private void requireUnaltered(SqlConnection sql) throws SQLException {
    if (publication.wasAltered(sql)) {
      end("the publication has been altered");
    }
    requireLive();
  }

  /** Stops publishing the tables that only this user needed. */
  public void release(Object user) {
    try {
      requireLive();
      publication.exclude(connector, user);
    } catch (SQLException | RuntimeException e) {
      LOG.log(Level.DEBUG, "Could not take tables out of the publication " + name, e);
    }
  }

  /** Ends the column streams and cuts the connections. Returns the first reason that was given. */
  synchronized String end(String reason) {
    if (whyEnded == null) {
      whyEnded = reason;
    }
    if (heartbeat != null) {
      heartbeat.end(whyEnded);
    }
    connections.forEach(SqlConnection::abort);
    connections.clear();
    return whyEnded;
  }

  /** Call after the end. What this cannot drop, the next session on the database does. */
  void cleanUp() {
    try {
      publication.close(connector);
    } catch (SQLException | RuntimeException e) {
      LOG.log(Level.DEBUG, "Could not drop the publication " + name, e);
    }
  }
}
