package io.bloomgate.spring.internal.gate;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.bloomgate.dao.internal.jdbc.SqlConnection;
import io.bloomgate.internal.background.DaemonThreads;
import io.bloomgate.postgres.internal.server.Pooler;
import io.bloomgate.spring.internal.gate.ColumnGate.Cause;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * Notices a second application that also calls itself the sole writer, as in a rolling deployment.
 * Thread-safe.
 *
 * <p>Each holds a shared advisory lock for each table that it gates, on a connection of its own,
 * and polls for other holders. While there is one, lookups pass through. Once it has gone and the
 * transactions of that moment have ended, the keys are scanned again. This only limits the harm of
 * a wrong setting: rows that the other writes before the next poll can be called absent.
 */
public final class SoleWriterCheck implements AutoCloseable {
  private static final Log LOG = LogFactory.getLog("io.bloomgate.spring");

  private static final long POLL_MILLIS = 200;

  /** The first key of each lock: "Bloo" in ASCII. The second is the table's oid. */
  private static final int LOCK_CLASS = 0x426C6F6F;

  private static final String REASON =
      "another application with bloomgate.mode=sole-writer gates the same tables; where two can run"
          + " at once, as in a rolling deployment, use strict or lease";

  private static final String NAME = "bloomgate sole writer";

  /**
   * Leaves the connections of this class out of {@code pg_stat_activity a}. Behind a pooler their
   * transactions never end, so nobody must wait for them. They write nothing.
   */
  static final String IS_NO_CHECK = "a.application_name IS DISTINCT FROM '" + NAME + "'";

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
        AND
      """
          + IS_NO_CHECK;

  private final GatedColumns columns;
  private final ScheduledExecutorService thread = DaemonThreads.dedicated();

  // Guarded by this.
  private final Set<List<String>> tables = new HashSet<>();
  private final Properties login = new Properties();
  private String url = "";
  private @Nullable Future<?> polls;
  private @Nullable SqlConnection connection;
  private boolean otherIsPresent;
  private boolean failing;

  /** The transactions that were open when the other was first seen to be gone. */
  private @Nullable Set<String> leftOpen;

  public SoleWriterCheck(GatedColumns columns) {
    this.columns = columns;
  }

  /** Claims the tables of these gates, and looks once before it returns. */
  public synchronized void lookFor(String url, Properties login, Collection<ColumnGate<?>> gates) {
    this.url = url;
    this.login.putAll(login);
    this.login.setProperty("ApplicationName", NAME);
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
      SqlConnection current = connection;
      if (current == null || newTables) {
        current = lockTables();
      }
      if (current.hasRow(OTHERS, LOCK_CLASS)) {
        noticeOther();
      } else if (otherIsPresent && haveEnded(current)) {
        // In this order, so that lookups do not return to the old filter in between.
        columns.schemaMayHaveChanged();
        columns.passThrough(Cause.OTHER_WRITER, null);
        otherIsPresent = false;
        LOG.info("The other sole writer has gone, so the keys are scanned again");
      } else if (!otherIsPresent && failing) {
        // One may have come and gone meanwhile.
        columns.schemaMayHaveChanged();
      }
      failing = false;
    } catch (SQLException | RuntimeException | Error e) {
      disconnect();
      if (!failing) {
        failing = true;
        LOG.warn(
            "A second sole writer would go unnoticed until this connection works. It logs in as"
                + " the pool does, unless bloomgate.feed.url, username or password say otherwise: "
                + e);
      }
    }
  }

  private SqlConnection lockTables() throws SQLException {
    SqlConnection current = connection;
    if (current == null) {
      current = new SqlConnection(DriverManager.getConnection(url, login));
      connection = current;
      // Behind a pooler, a session's lock would outlive this process, so the locks are those of a
      // transaction that stays open.
      if (Pooler.isBehind(current)) {
        current.connection().setAutoCommit(false);
        current.execute("SET TRANSACTION ISOLATION LEVEL READ COMMITTED");
        LOG.info(
            "The check for a second sole writer keeps a transaction open through a pooler such as"
                + " PgBouncer. To spare that, set bloomgate.feed.url to the primary itself");
      }
    }
    String lock = LOCK.formatted(current.connection().getAutoCommit() ? "" : "xact_");
    for (List<String> table : tables) {
      current.strings(lock, LOCK_CLASS, table.get(0), table.get(1));
    }
    return current;
  }

  private void noticeOther() {
    leftOpen = null;
    if (!otherIsPresent) {
      columns.passThrough(Cause.OTHER_WRITER, REASON);
      otherIsPresent = true;
      LOG.error("Lookups pass through, as " + REASON);
    }
  }

  private boolean haveEnded(SqlConnection current) throws SQLException {
    Set<String> open = leftOpen;
    if (open == null) {
      // Within a transaction, the view would keep showing what it showed first.
      current.strings("SELECT pg_stat_clear_snapshot()");
      open = new HashSet<>(current.strings(BUSY));
      leftOpen = open;
    }
    open.retainAll(current.strings(DatabaseQueries.TRANSACTIONS));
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
    try (SqlConnection unused = connection) {
      connection = null;
    } catch (SQLException e) {
      LOG.debug("A connection could not be closed", e);
    }
  }
}
