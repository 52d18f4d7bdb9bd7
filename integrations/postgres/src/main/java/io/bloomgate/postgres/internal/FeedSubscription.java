package io.bloomgate.postgres.internal;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.bloomgate.dao.ChangeFeed;
import io.bloomgate.internal.background.DaemonThreads;
import io.bloomgate.postgres.internal.stream.ColumnStream;
import io.bloomgate.postgres.internal.stream.ReplicationSession;
import io.bloomgate.postgres.internal.stream.SharedStream;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * One gate's subscription to the keys of its column.
 *
 * <p>Its thread follows one {@link ColumnStream} until that ends, and then opens the next. It is
 * the only thread that tells the gate to scan or to pass through, so the gate hears of these events
 * in order. No answer depends on how soon the thread notices a failure, because {@link #fence} asks
 * the column stream itself, and one that has ended confirms nothing.
 */
public final class FeedSubscription<K> implements ChangeFeed.Subscription {
  /** If no heartbeat has succeeded for this long, the gate is told why its lookups pass through. */
  private static final long STALL_NANOS = SECONDS.toNanos(3);

  private static final long POLL_MILLIS = 100;

  /** A lease is renewed this often in its length, so that a late heartbeat or two cost nothing. */
  private static final int BEATS_A_LEASE = 4;

  private final FeedSettings<K> settings;
  private final ChangeFeed.Listener<K> listener;
  private final SharedStream shared;
  private final FenceChooser chooser = new FenceChooser(System::nanoTime);
  private final Thread thread =
      DaemonThreads.daemon("bloomgate-postgres-watch", DaemonThreads.outlastingFullHeap(this::run));

  private volatile @Nullable ColumnStream column;
  private volatile boolean closed;

  private FeedSubscription(FeedSettings<K> settings, ChangeFeed.Listener<K> listener) {
    this.settings = settings;
    this.listener = listener;
    this.shared = SharedStream.join(settings.source());
  }

  public static <K> FeedSubscription<K> start(
      FeedSettings<K> settings, ChangeFeed.Listener<K> listener) {
    FeedSubscription<K> subscription = new FeedSubscription<>(settings, listener);
    subscription.thread.start();
    return subscription;
  }

  private void run() {
    SharedStream.RetryPauses pauses = new SharedStream.RetryPauses();
    ReplicationSession session = null;
    try {
      while (!closed) {
        long changes = shared.changes();
        try {
          session = shared.session();
          listener.lost(follow(session));
        } catch (SQLException | RuntimeException | Error e) {
          listener.lost(SharedStream.describe(e));
          release(session);
        }
        shared.awaitChange(changes, pauses.nextNanos());
      }
    } catch (InterruptedException e) {
      listener.lost("its thread was interrupted");
    } finally {
      // The driver refuses to connect on an interrupted thread.
      Thread.interrupted();
      release(session);
    }
  }

  private void release(@Nullable ReplicationSession session) {
    if (session != null) {
      session.release(this);
    }
  }

  /** Gives the gate the keys of a new column stream until that ends, and returns why it has. */
  private String follow(ReplicationSession session) throws SQLException, InterruptedException {
    long interval = ColumnStream.LONGEST_INTERVAL_NANOS;
    if (settings.leaseNanos() > 0) {
      interval = Math.min(interval, settings.leaseNanos() / BEATS_A_LEASE);
    }
    ColumnStream next =
        session.openColumn(
            this,
            settings.keys(),
            interval,
            key -> listener.addedAndVisible(settings.parser().apply(key)));
    try {
      while (!next.fence()) {
        if (next.awaitEnd(1)) {
          return String.valueOf(next.whyEnded());
        }
      }
      // The new stream can confirm lookups from here on, although the old filter may lack keys.
      // That is safe: the gate is still passing through, and started() drops that filter first.
      column = next;
      listener.started();
      boolean stalled = false;
      while (!next.awaitEnd(POLL_MILLIS)) {
        boolean was = stalled;
        stalled = !next.isConfirmedWithin(STALL_NANOS);
        if (stalled && !was) {
          listener.lost("the stream has stalled, or is far behind");
        } else if (was && !stalled) {
          listener.caughtUp();
        }
      }
      return String.valueOf(next.whyEnded());
    } finally {
      next.close();
    }
  }

  @Override
  public boolean fence(boolean mayWait) {
    ColumnStream current = column;
    if (current == null) {
      return false;
    }
    if (settings.leaseNanos() > 0) {
      return current.hasLease(settings.leaseNanos());
    }
    if (!mayWait
        || !(settings.alwaysFence() || chooser.prefersFence())
        || current.isHeartbeatLate()) {
      return false;
    }
    long start = System.nanoTime();
    try {
      boolean confirmed = current.fence();
      chooser.fenceTook(System.nanoTime() - start);
      return confirmed;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  @Override
  public void backendTook(long nanos) {
    if (settings.leaseNanos() == 0) {
      chooser.backendTook(nanos);
    }
  }

  /**
   * A scan need not wait for a column stream that has ended, as the next one has the gate scan
   * again.
   */
  @Override
  public void beforeScan() throws InterruptedException {
    ColumnStream current = column;
    if (current != null) {
      current.awaitVisibleCommits();
    }
  }

  @Override
  public boolean catchUp() {
    ColumnStream current = column;
    if (current != null && settings.leaseNanos() > 0) {
      current.revokeLease();
    }
    return true;
  }

  @Override
  public void close() {
    closed = true;
    thread.interrupt();
    SharedStream.awaitExit(thread);
    shared.leave();
  }
}
