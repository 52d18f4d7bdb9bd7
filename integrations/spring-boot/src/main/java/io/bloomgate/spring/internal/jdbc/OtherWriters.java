package io.bloomgate.spring.internal.jdbc;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.bloomgate.dao.internal.jdbc.SqlConnection;
import io.bloomgate.internal.background.DaemonThreads;
import io.bloomgate.spring.internal.jdbc.ColumnGate.Cause;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;

/**
 * Notices a second application that also calls itself the sole writer, as in a rolling deployment.
 * Thread-safe.
 *
 * <p>Each holds a shared advisory lock for each table that it gates, on a connection of its own,
 * and polls for other holders. While there is one, lookups pass through. Once it has gone and the
 * transactions of that moment have ended, the keys are scanned again. This is a net under a wrong
 * setting: rows that the other writes before the next poll can be called absent.
 */
public final class OtherWriters implements AutoCloseable {
  private static final long POLL_MILLIS = 200;

  /** The first key of each lock: "Bloo" in ASCII. The second is the table's oid. */
  private static final int LOCK_CLASS = 0x426C6F6F;

  private static final String REASON =
      "another application with bloomgate.mode=sole-writer gates the same tables; where two can run"
          + " at once, as in a rolling deployment, use strict or lease";

  private static final String LOCK =
      """
      SELECT pg_advisory_%slock_shared(?, c.oid::int) FROM pg_class c
      JOIN pg_namespace n ON n.oid = c.relnamespace WHERE n.nspname = ? AND c.relname = ?
      """;

  private static final String OTHERS =
      """
      WITH locks AS (SELECT pid, database, objid FROM pg_locks
        WHERE locktype = 'advisory' AND classid = ?::oid AND objsubid = 2)
      SELECT 1 FROM locks own JOIN locks other USING (database, objid)
      WHERE own.pid = pg_backend_pid() AND other.pid <> own.pid
      """;

  /** The other application may have another role, whose state and kind this one cannot see. */
  private static final String BUSY =
      """
      SELECT l.virtualtransaction FROM pg_locks l JOIN pg_stat_activity a ON a.pid = l.pid
      WHERE l.locktype = 'virtualxid' AND a.pid <> pg_backend_pid() AND a.usesysid IS NOT NULL
        AND a.datname = current_database() AND (a.backend_xid IS NOT NULL
          OR a.backend_xmin IS NOT NULL AND (a.state IS NULL OR a.state = 'active'))
      """;

  private final Watch watch;
  private final ScheduledExecutorService thread = DaemonThreads.dedicated();

  // Guarded by this.
  private final Set<List<String>> tables = new HashSet<>();
  private final Properties login = new Properties();
  private String url = "";
  private @Nullable Future<?> polls;
  private @Nullable Connection connection;
  private boolean present;
  private boolean failing;

  /** The transactions that were open when the other was first seen to be gone. */
  private @Nullable Set<String> lingering;

  public OtherWriters(Watch watch) {
    this.watch = watch;
  }

  /** Claims the tables of these gates, and looks once before it returns. */
  public synchronized void lookFor(String url, Properties login, Collection<ColumnGate<?>> gates) {
    this.url = url;
    this.login.putAll(Server.withTimeouts(login));
    this.login.setProperty("ApplicationName", "bloomgate sole writer");
    // A pooler may run each statement on another connection to the server.
    this.login.setProperty("prepareThreshold", "0");
    gates.forEach(gate -> tables.add(List.of(gate.schema, gate.target.table())));
    poll(true);
    if (polls == null) {
      polls =
          thread.scheduleWithFixedDelay(
              DaemonThreads.outlastingFullHeap(() -> poll(false)),
              POLL_MILLIS,
              POLL_MILLIS,
              MILLISECONDS);
    }
  }

  private synchronized void poll(boolean newTables) {
    if (polls != null && polls.isCancelled()) {
      return;
    }
    try {
      Connection current = connection;
      if (current == null || newTables) {
        current = lockTables();
      }
      if (!new SqlConnection(current).strings(OTHERS, LOCK_CLASS).isEmpty()) {
        noticeOther();
      } else if (present && haveEnded(current)) {
        // The scan's own hold on the gates begins before this one ends.
        watch.schemaMayHaveChanged();
        watch.passThrough(Cause.OTHER_WRITER, null);
        present = false;
        Watch.LOG.info("The other sole writer has gone, so the keys are scanned again");
      } else if (!present && failing) {
        // One may have come and gone meanwhile.
        watch.schemaMayHaveChanged();
      }
      failing = false;
    } catch (SQLException | RuntimeException | Error e) {
      disconnect();
      if (!failing) {
        failing = true;
        Watch.LOG.warn(
            "A second sole writer would go unnoticed until this connection works. It logs in as"
                + " the pool does, unless bloomgate.feed.url, username or password say otherwise: "
                + e);
      }
    }
  }

  private Connection lockTables() throws SQLException {
    Connection current = connection;
    if (current == null) {
      current = DriverManager.getConnection(url, login);
      connection = current;
      // Behind a pooler, a session's lock would outlive this process. A transaction's does not.
      String pid = new SqlConnection(current).strings("SELECT pg_backend_pid()").get(0);
      if (!pid.equals(Integer.toString(current.unwrap(PGConnection.class).getBackendPID()))) {
        current.setAutoCommit(false);
        execute(current, "SET TRANSACTION ISOLATION LEVEL READ COMMITTED");
      }
    }
    String lock = LOCK.formatted(current.getAutoCommit() ? "" : "xact_");
    for (List<String> table : tables) {
      new SqlConnection(current).strings(lock, LOCK_CLASS, table.get(0), table.get(1));
    }
    return current;
  }

  private static void execute(Connection connection, String sql) throws SQLException {
    try (var statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  private void noticeOther() {
    lingering = null;
    if (!present) {
      watch.passThrough(Cause.OTHER_WRITER, REASON);
      present = true;
      Watch.LOG.error("Lookups pass through, as " + REASON);
    }
  }

  private boolean haveEnded(Connection current) throws SQLException {
    Set<String> open = lingering;
    if (open == null) {
      // Within a transaction, the view would keep showing what it showed first.
      new SqlConnection(current).strings("SELECT pg_stat_clear_snapshot()");
      open = new HashSet<>(new SqlConnection(current).strings(BUSY));
      lingering = open;
    }
    open.retainAll(new SqlConnection(current).strings(Server.TRANSACTIONS));
    return open.isEmpty();
  }

  /** Stops polling. The locks stay, as the application may go on writing. */
  public synchronized void stopLooking() {
    if (polls != null) {
      polls.cancel(false);
    }
  }

  @Override
  public synchronized void close() {
    stopLooking();
    disconnect();
  }

  private void disconnect() {
    try (Connection unused = connection) {
      connection = null;
    } catch (SQLException e) {
      Watch.LOG.debug("A connection could not be closed", e);
    }
  }
}
