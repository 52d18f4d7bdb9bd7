package io.bloomgate.postgres;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.function.LongSupplier;

/**
 * Decides whether a strict lookup waits for the fence or asks the database, by which is faster.
 *
 * <p>That depends on the query, the network, the disk and how many lookups share a fence, so it is
 * measured. All threads try the other way together, as one that tried it alone would neither share
 * a fence nor queue for the database. Trials take a fiftieth of the time spent on lookups, which
 * bounds their cost however slow the other way is.
 */
final class BreakEven {
  private static final int MIN_SAMPLES = 8;
  private static final long MIN_TRIAL_NANOS = MILLISECONDS.toNanos(5);
  private static final long MAX_TRIAL_NANOS = MILLISECONDS.toNanos(40);
  private static final int REST = 50;

  /** The lookups that went one way. */
  private static final class Way {
    long samples;
    long totalNanos;

    /** The time in which at least one was under way. */
    long busyNanos;

    double mean() {
      return (double) totalNanos / samples;
    }

    void clear() {
      samples = 0;
      totalNanos = 0;
      busyNanos = 0;
    }
  }

  private final LongSupplier clock;
  private final Way fence = new Way();
  private final Way backend = new Way();

  // Guarded by this.
  private boolean fenceIsUsual;
  private boolean trying;
  private long sampledNanos;

  private volatile boolean fencing;

  BreakEven(LongSupplier clock) {
    this.clock = clock;
    this.sampledNanos = clock.getAsLong();
  }

  boolean prefersFence() {
    return fencing;
  }

  void fenceTook(long nanos) {
    record(fence, nanos);
  }

  void backendTook(long nanos) {
    record(backend, nanos);
  }

  private synchronized void record(Way way, long nanos) {
    long now = clock.getAsLong();
    way.samples++;
    way.totalNanos += nanos;
    way.busyNanos += Math.min(nanos, now - sampledNanos);
    sampledNanos = now;

    Way usual = fenceIsUsual ? fence : backend;
    Way other = fenceIsUsual ? backend : fence;
    if (trying) {
      if (other.busyNanos >= (other.samples < MIN_SAMPLES ? MAX_TRIAL_NANOS : MIN_TRIAL_NANOS)) {
        trying = false;
        usual.clear();
      }
    } else if (usual.samples >= MIN_SAMPLES && usual.busyNanos >= other.busyNanos) {
      if (other.samples > 0 && other.mean() < usual.mean()) {
        // The loser gets a new trial at once, in case it lost to a pause.
        fenceIsUsual = !fenceIsUsual;
        trying = true;
        usual.clear();
      } else if (usual.busyNanos >= REST * other.busyNanos) {
        trying = true;
        other.clear();
      }
    }
    if (fencing != (fenceIsUsual != trying)) {
      fencing = fenceIsUsual != trying;
    }
  }
}
