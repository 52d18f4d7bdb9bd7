package io.bloomgate.postgres.internal;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.function.LongSupplier;

/**
 * Decides whether a strict lookup waits for the fence or asks the database, by which is faster.
 *
 * <p>That depends on the query, the network, the disk and how many lookups share a fence, so it is
 * measured. Lookups go the usual way for a while, and then the other way for a short trial. If the
 * trial's mean time is lower, its way becomes the usual one.
 *
 * <p>All threads take part in a trial together, because one that tried alone would neither share a
 * fence nor queue for the database. For the same reason, the first window of lookups after a switch
 * is not counted. After a trial that lost time, the usual way runs for fifty times that loss, which
 * bounds the cost of trials however slow the other way is.
 */
final class FenceChooser {
  private static final int TURNS = 4;
  private static final long MIN_WINDOW_NANOS = MILLISECONDS.toNanos(8);
  private static final long MAX_WINDOW_NANOS = MILLISECONDS.toNanos(20);
  private static final int REST_PER_LOSS = 50;

  /**
   * The database answers until one of these is reached. Judged before the JIT has compiled it, the
   * caller's query would lose, and then never run enough to be compiled.
   */
  private static final int WARM_UP_LOOKUPS = 30_000;

  private static final long WARM_UP_NANOS = MILLISECONDS.toNanos(3_000);

  /** A run of lookups that all went one way. */
  private static final class Window {
    long samples;
    long totalNanos;

    /** The time in which at least one was under way. */
    long busyNanos;

    long mean() {
      return totalNanos / samples;
    }

    /** Returns whether each thread has had a few turns. */
    boolean isFull() {
      return busyNanos >= Math.min(Math.max(MIN_WINDOW_NANOS, TURNS * mean()), MAX_WINDOW_NANOS);
    }
  }

  private final LongSupplier clock;

  // Guarded by this.
  private Window window = new Window();
  private boolean warm;
  private boolean settled;
  private boolean trying;
  private long otherMeanNanos = Long.MAX_VALUE;
  private long trialNanos;
  private long sampledNanos;

  private volatile boolean fencing;

  FenceChooser(LongSupplier clock) {
    this.clock = clock;
    this.sampledNanos = clock.getAsLong();
  }

  boolean prefersFence() {
    return fencing;
  }

  void fenceTook(long nanos) {
    record(true, nanos);
  }

  void backendTook(long nanos) {
    record(false, nanos);
  }

  private synchronized void record(boolean fenced, long nanos) {
    if (fenced != fencing) {
      return;
    }
    long now = clock.getAsLong();
    long busy = Math.min(nanos, now - sampledNanos);
    sampledNanos = now;
    trialNanos += trying ? busy : 0;
    window.samples++;
    window.totalNanos += nanos;
    window.busyNanos += busy;
    warm |= window.samples >= WARM_UP_LOOKUPS || window.busyNanos >= WARM_UP_NANOS;
    if (warm && window.isFull()) {
      if (settled) {
        compareWays(window.mean());
      } else {
        settled = true;
        window = new Window();
      }
    }
  }

  private synchronized void compareWays(long mean) {
    if (trying) {
      if (mean < otherMeanNanos) {
        // This is the usual way now. The loser is soon tried again, in case it lost to a pause.
        trialNanos = 0;
      } else {
        switchWays(mean);
      }
      trying = false;
      return;
    }
    double loss = trialNanos * (1 - (double) mean / otherMeanNanos);
    if (window.busyNanos >= Math.max(REST_PER_LOSS * loss, (double) TURNS * MIN_WINDOW_NANOS)) {
      trying = true;
      trialNanos = 0;
      switchWays(mean);
    }
  }

  private synchronized void switchWays(long mean) {
    otherMeanNanos = mean;
    fencing = !fencing;
    settled = false;
    window = new Window();
  }
}
