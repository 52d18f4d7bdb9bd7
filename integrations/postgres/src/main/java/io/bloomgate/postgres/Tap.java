package io.bloomgate.postgres;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One column's unbroken run of reports: in one session, and under one fingerprint. */
final class Tap {
  /** Says that all which was committed before a round's heartbeat was sent has been reported. */
  record Proof(long round, long sentNanos) {}

  final Heartbeat heartbeat;
  final Fingerprint fingerprint;

  /** The longest time between two heartbeats for this tap. */
  final long intervalNanos;

  final Unseen unseen = new Unseen();
  private final Consumer<String> keys;
  private final CountDownLatch ended = new CountDownLatch(1);
  private volatile @Nullable String whyEnded;
  private volatile @Nullable Proof proof;

  /** A lease counts only if this round, or a later one, gave it. */
  private volatile long leastRound;

  // The heartbeat's own, under its lock.
  boolean wanted;
  long dueNanos = System.nanoTime();

  /** A snapshot from just before the fingerprint was last checked. The heartbeat's own. */
  @Nullable Snapshot checked;

  Tap(Heartbeat heartbeat, Fingerprint fingerprint, long intervalNanos, Consumer<String> keys) {
    this.heartbeat = heartbeat;
    this.fingerprint = fingerprint;
    this.intervalNanos = intervalNanos;
    this.keys = keys;
  }

  void report(int transaction, String key) {
    // In this order, so that a scan which begins after the report waits for the transaction.
    unseen.add(transaction);
    try {
      keys.accept(key);
    } catch (RuntimeException e) {
      end("a key could not be read: " + e);
    }
  }

  synchronized void prove(Proof latest) {
    if (whyEnded == null) {
      proof = latest;
    }
  }

  boolean isProvenBy(long round) {
    Proof latest = proof;
    return latest != null && latest.round >= round;
  }

  boolean isProvenWithin(long nanos) {
    Proof latest = proof;
    return latest != null && System.nanoTime() - latest.sentNanos < nanos;
  }

  boolean hasLease(long nanos) {
    return isProvenWithin(nanos) && isProvenBy(leastRound);
  }

  /** Takes the lease away until a heartbeat that is sent after this call has come back. */
  void revokeLease() {
    long round = heartbeat.request(this).number;
    synchronized (this) {
      leastRound = Math.max(leastRound, round);
    }
  }

  synchronized void end(String reason) {
    if (whyEnded == null) {
      whyEnded = reason;
      proof = null;
      ended.countDown();
    }
  }

  @Nullable String whyEnded() {
    return whyEnded;
  }

  /** Returns whether the tap has ended, after waiting that long for it to. */
  boolean awaitEnd(long millis) throws InterruptedException {
    return ended.await(millis, TimeUnit.MILLISECONDS);
  }
}
