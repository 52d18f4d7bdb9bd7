package io.bloomgate.postgres.internal.stream;

import io.bloomgate.internal.background.BackOff;
import io.bloomgate.postgres.internal.server.CatalogFingerprint;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The keys of one column, reported without a gap. It lasts as long as its session does and its
 * table stays unaltered. Once it has ended it confirms nothing, and the gate needs a new one and a
 * new scan. Thread-safe.
 */
public final class ColumnStream {
  /** Even an idle column has a heartbeat this often, so that a schema change is noticed. */
  public static final long LONGEST_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(1);

  /**
   * Says that every key committed before the heartbeat of that round was sent has been reported.
   */
  record Confirmation(long round, long sentNanos) {}

  final CatalogFingerprint fingerprint;

  /** The longest time between two heartbeats for this column. */
  final long intervalNanos;

  final InvisibleCommits invisibleCommits = new InvisibleCommits();
  private final Heartbeat heartbeat;
  private final Consumer<String> keys;
  private final CountDownLatch ended = new CountDownLatch(1);
  private volatile @Nullable String whyEnded;
  private volatile @Nullable Confirmation confirmation;

  /** A lease counts only if this round, or a later one, gave it. */
  private volatile long leastRound;

  // Guarded by the heartbeat's lock.
  boolean wantsRound;
  long dueNanos = System.nanoTime();

  /** A snapshot from just before the fingerprint was last checked. For the heartbeat's thread. */
  @Nullable TransactionSnapshot checkedAt;

  ColumnStream(
      Heartbeat heartbeat,
      CatalogFingerprint fingerprint,
      long intervalNanos,
      Consumer<String> keys) {
    this.heartbeat = heartbeat;
    this.fingerprint = fingerprint;
    this.intervalNanos = intervalNanos;
    this.keys = keys;
  }

  void report(int transaction, String key) {
    // In this order, so that a scan which begins after the report waits for the transaction.
    invisibleCommits.add(transaction);
    try {
      keys.accept(key);
    } catch (RuntimeException e) {
      end("a key could not be read: " + e);
    }
  }

  /**
   * Returns true once every key that was committed before this call has been reported, or false if
   * that takes too long or this stream has ended.
   */
  public boolean fence() throws InterruptedException {
    return heartbeat.fence(this);
  }

  /** Returns whether the heartbeat under way has taken so long that a lookup should not wait. */
  public boolean isHeartbeatLate() {
    return heartbeat.isLate();
  }

  synchronized void confirm(Confirmation latest) {
    if (whyEnded == null) {
      confirmation = latest;
    }
  }

  boolean isConfirmedBy(long round) {
    Confirmation latest = confirmation;
    return latest != null && latest.round >= round;
  }

  /** Returns whether every key that was committed at least that long ago has been reported. */
  public boolean isConfirmedWithin(long nanos) {
    Confirmation latest = confirmation;
    return latest != null && System.nanoTime() - latest.sentNanos < nanos;
  }

  public boolean hasLease(long nanos) {
    return isConfirmedWithin(nanos) && isConfirmedBy(leastRound);
  }

  /** Takes the lease away until a heartbeat that is sent after this call has come back. */
  public void revokeLease() {
    long round = heartbeat.request(this).number;
    synchronized (this) {
      leastRound = Math.max(leastRound, round);
    }
  }

  /** Waits until a scan can see every key that has been reported so far, or this stream ends. */
  public void awaitVisibleCommits() throws InterruptedException {
    long mark = invisibleCommits.mark();
    BackOff backOff = new BackOff(Duration.ofMillis(1), Duration.ofMillis(100));
    while (invisibleCommits.hasAnyBefore(mark)) {
      // Each heartbeat brings a snapshot, which shows what has become visible.
      heartbeat.request(this);
      if (ended.await(backOff.nextNanos(), TimeUnit.NANOSECONDS)) {
        return;
      }
    }
  }

  synchronized void end(String reason) {
    if (whyEnded == null) {
      whyEnded = reason;
      confirmation = null;
      ended.countDown();
    }
  }

  public @Nullable String whyEnded() {
    return whyEnded;
  }

  /** Returns whether this stream has ended, after waiting at most that long for it to. */
  public boolean awaitEnd(long millis) throws InterruptedException {
    return ended.await(millis, TimeUnit.MILLISECONDS);
  }

  /** Ends this stream, and takes it out of its session. */
  public void close() {
    end("the feed has stopped");
    heartbeat.remove(this);
  }
}
