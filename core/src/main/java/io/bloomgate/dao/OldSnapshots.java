package io.bloomgate.dao;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.bloomgate.internal.Segments;
import java.lang.System.Logger.Level;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ScheduledExecutorService;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a new filter from PostgreSQL transactions whose snapshots may be older than its scan, and
 * so may see rows that it lacks. Nobody knows which lookups are theirs, so all wait for their end.
 * Runs on the gate's upkeep thread.
 */
final class OldSnapshots {
  /** Most transactions end within this, while the old filter still serves. */
  private static final long PATIENCE_MILLIS = 500;

  private static final long POLL_MILLIS = 250;

  /** Every role may read these columns. Autovacuum has no user. */
  private static final String QUERY =
      """
      SELECT 'pid ' || a.pid || ' (' || l.virtualxid || ')'
      FROM pg_catalog.pg_stat_activity a
      JOIN pg_catalog.pg_locks l ON l.pid = a.pid AND l.virtualxid = l.virtualtransaction
      WHERE a.datname = current_database() AND a.pid <> pg_backend_pid() AND a.usesysid IS NOT NULL
        AND age(a.backend_xmin)
          > age((txid_snapshot_xmax(txid_current_snapshot()) % 4294967296)::text::xid)
      """;

  private final DataSource source;
  private final Segments segments;
  private final ScheduledExecutorService executor;
  private final Set<String> transactions = new TreeSet<>();
  private @Nullable Runnable resume;
  private volatile boolean closed;

  OldSnapshots(DataSource source, Segments segments, ScheduledExecutorService executor) {
    this.source = source;
    this.segments = segments;
    this.executor = executor;
  }

  /** Call after a scan. Returns when the old snapshots are gone, or lookups pass through. */
  void outlast() throws SQLException, InterruptedException {
    if (closed) {
      return;
    }
    transactions.addAll(current());
    for (long pause = 1; !transactions.isEmpty() && pause < PATIENCE_MILLIS; pause *= 2) {
      Thread.sleep(pause);
      transactions.retainAll(current());
    }
    if (resume != null) {
      resumeIfGone();
    } else if (!transactions.isEmpty()) {
      resume =
          segments.suspend(
              "transactions that began before the key scan are still open: " + transactions);
      pollLater();
    }
  }

  private List<String> current() throws SQLException {
    return Database.use(source, database -> database.strings(QUERY));
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A poll handles its own failures.
  private void pollLater() {
    executor.schedule(this::poll, POLL_MILLIS, MILLISECONDS);
  }

  private void poll() {
    if (closed || resume == null) {
      return;
    }
    try {
      transactions.retainAll(current());
    } catch (SQLException | RuntimeException e) {
      Gate.LOG.log(Level.DEBUG, "Could not list the open transactions", e);
    }
    resumeIfGone();
    if (resume != null) {
      pollLater();
    }
  }

  private void resumeIfGone() {
    if (resume != null && transactions.isEmpty()) {
      resume.run();
      resume = null;
    }
  }

  void close() {
    closed = true;
  }
}
