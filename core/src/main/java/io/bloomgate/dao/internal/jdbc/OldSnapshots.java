package io.bloomgate.dao.internal.jdbc;

import io.bloomgate.internal.Segments;
import io.bloomgate.internal.background.BackOff;
import java.lang.System.Logger.Level;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a new filter from transactions whose snapshots may be older than its scan, and so may see
 * rows that it lacks. Nobody knows which lookups are theirs, so all must wait for their end.
 *
 * <p>Most end within moments. For those the rebuild itself waits, while the old filter still
 * serves. For any that are left, lookups pass through. Runs on the gate's upkeep thread.
 */
final class OldSnapshots {
  private static final System.Logger LOG = System.getLogger("io.bloomgate");

  /** With pauses that double from a millisecond, these polls take half a second. */
  private static final int POLLS_WITHIN_REBUILD = 9;

  private static final Duration LONGEST_PAUSE = Duration.ofMillis(250);

  private final DataSource source;
  private final String query;
  private final Segments segments;
  private final ScheduledExecutorService executor;
  private final BooleanSupplier closed;
  private final Set<String> transactions = new TreeSet<>();
  private @Nullable Runnable resume;

  /** {@code query} is that of {@link Dialect#oldSnapshotsQuery}. */
  OldSnapshots(
      DataSource source,
      String query,
      Segments segments,
      ScheduledExecutorService executor,
      BooleanSupplier closed) {
    this.source = source;
    this.query = query;
    this.segments = segments;
    this.executor = executor;
    this.closed = closed;
  }

  /** Call after a scan. Returns when the old snapshots are gone, or lookups pass through. */
  void outlast() throws SQLException, InterruptedException {
    if (closed.getAsBoolean()) {
      return;
    }
    transactions.addAll(current());
    BackOff backOff = new BackOff(Duration.ofMillis(1), LONGEST_PAUSE);
    for (int polls = 0; !transactions.isEmpty() && polls < POLLS_WITHIN_REBUILD; polls++) {
      backOff.sleep();
      transactions.retainAll(current());
    }
    if (resume != null) {
      resumeIfGone();
    } else if (!transactions.isEmpty()) {
      resume =
          segments.passThrough(
              "transactions that began before the key scan are still open: " + transactions);
      pollLater();
    }
  }

  private List<String> current() throws SQLException {
    return BorrowedConnection.use(source, sql -> sql.strings(query));
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A poll handles its own failures.
  private void pollLater() {
    executor.schedule(this::poll, LONGEST_PAUSE.toMillis(), TimeUnit.MILLISECONDS);
  }

  private void poll() {
    if (closed.getAsBoolean() || resume == null) {
      return;
    }
    try {
      transactions.retainAll(current());
      resumeIfGone();
    } catch (SQLException | RuntimeException e) {
      LOG.log(Level.DEBUG, "Could not list the open transactions", e);
    } finally {
      // Also after an Error, since nothing else would let the lookups resume.
      if (resume != null) {
        pollLater();
      }
    }
  }

  private void resumeIfGone() {
    if (resume != null && transactions.isEmpty()) {
      resume.run();
      resume = null;
    }
  }
}
