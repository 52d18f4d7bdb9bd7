package io.bloomgate.postgres;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.bloomgate.dao.ChangeFeed;
import io.bloomgate.internal.background.DaemonThreads;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * One gate's subscription. Its thread takes one tap after another, and is the only one to tell the
 * gate of starts and losses. Answers do not depend on how soon it does: each rests on a tap's
 * proof.
 */
final class Watch<K> implements ChangeFeed.Subscription {
  /** With no proof for this long, the gate is told why its lookups pass through. */
  private static final long STALL_NANOS = SECONDS.toNanos(3);

  private static final long POLL_MILLIS = 100;

  /** A lease is renewed this often in its length, so that a late heartbeat or two cost nothing. */
  private static final int BEATS_A_LEASE = 4;

  private final PostgresFeed<K> feed;
  private final ChangeFeed.Listener<K> listener;
  private final Stream stream;
  private final BreakEven breakEven = new BreakEven(System::nanoTime);
  private final Thread thread =
      DaemonThreads.daemon("bloomgate-postgres-watch", DaemonThreads.outlastingFullHeap(this::run));

  private volatile @Nullable Tap tap;
  private volatile boolean closed;

  private Watch(PostgresFeed<K> feed, ChangeFeed.Listener<K> listener) {
    this.feed = feed;
    this.listener = listener;
    this.stream = Stream.join(feed.source);
  }

  static <K> Watch<K> start(PostgresFeed<K> feed, ChangeFeed.Listener<K> listener) {
    Watch<K> watch = new Watch<>(feed, listener);
    watch.thread.start();
    return watch;
  }

  private void run() {
    Stream.BackOff backOff = new Stream.BackOff();
    Session session = null;
    try {
      while (!closed) {
        long changes = stream.changes();
        try {
          session = stream.session();
          listener.lost(follow(session));
        } catch (SQLException | RuntimeException | Error e) {
          listener.lost(Stream.describe(e));
          release(session);
        }
        stream.awaitChange(changes, backOff.nextNanos());
      }
    } catch (InterruptedException e) {
      listener.lost("its thread was interrupted");
    } finally {
      // The driver refuses to connect on an interrupted thread.
      Thread.interrupted();
      release(session);
    }
  }

  private void release(@Nullable Session session) {
    if (session != null) {
      session.release(this);
    }
  }

  /** Reports through one tap, and returns why that has ended. */
  private String follow(Session session) throws SQLException, InterruptedException {
    long interval = Heartbeat.IDLE_NANOS;
    if (feed.leaseNanos > 0) {
      interval = Math.min(interval, feed.leaseNanos / BEATS_A_LEASE);
    }
    Tap next =
        session.tap(
            this, feed.keys(), interval, key -> listener.addedAndVisible(feed.parser.apply(key)));
    try {
      while (!next.heartbeat.fence(next)) {
        if (next.awaitEnd(1)) {
          return String.valueOf(next.whyEnded());
        }
      }
      // The gate is still open here, and starting it drops the old filter before it shuts.
      tap = next;
      listener.started();
      boolean stalled = false;
      while (!next.awaitEnd(POLL_MILLIS)) {
        boolean was = stalled;
        stalled = !next.isProvenWithin(STALL_NANOS);
        if (stalled && !was) {
          listener.lost("the stream has stalled, or is far behind");
        } else if (was && !stalled) {
          listener.caughtUp();
        }
      }
      return String.valueOf(next.whyEnded());
    } finally {
      next.end("the feed has stopped");
      next.heartbeat.remove(next);
    }
  }

  @Override
  public boolean fence(boolean mayWait) {
    Tap current = tap;
    if (current == null) {
      return false;
    }
    if (feed.leaseNanos > 0) {
      return current.hasLease(feed.leaseNanos);
    }
    if (!mayWait || !(feed.alwaysFence || breakEven.prefersFence()) || current.heartbeat.isLate()) {
      return false;
    }
    long start = System.nanoTime();
    try {
      boolean proven = current.heartbeat.fence(current);
      breakEven.fenceTook(System.nanoTime() - start);
      return proven;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  @Override
  public void backendTook(long nanos) {
    if (feed.leaseNanos == 0) {
      breakEven.backendTook(nanos);
    }
  }

  /** An ended tap proves nothing more, and the next one has the gate scan again. */
  @Override
  public void beforeScan() throws InterruptedException {
    Tap current = tap;
    if (current == null) {
      return;
    }
    long mark = current.unseen.mark();
    for (long pause = 1;
        current.unseen.hasAnyBefore(mark);
        pause = Math.min(2 * pause, POLL_MILLIS)) {
      current.heartbeat.request(current);
      if (current.awaitEnd(pause)) {
        return;
      }
    }
  }

  @Override
  public boolean catchUp() {
    Tap current = tap;
    if (current != null && feed.leaseNanos > 0) {
      current.revokeLease();
    }
    return true;
  }

  @Override
  public void close() {
    closed = true;
    thread.interrupt();
    Stream.awaitExit(thread);
    stream.leave();
  }
}
