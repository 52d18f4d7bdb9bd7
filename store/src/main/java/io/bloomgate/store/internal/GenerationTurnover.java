package io.bloomgate.store.internal;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.bloomgate.internal.background.DaemonThreads;
import io.bloomgate.store.StoreException;
import io.bloomgate.store.internal.base.StoreLog;
import io.bloomgate.store.internal.expiry.ExpiryRecord;
import io.bloomgate.store.internal.expiry.GenerationName;
import io.bloomgate.store.internal.rocks.DroppedFamilyException;
import io.bloomgate.store.internal.rocks.Durability;
import java.lang.System.Logger.Level;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Starts an expiring family's next generation when the newest has had its time, and drops those
 * that have expired. Thread-safe.
 *
 * <p>It does that in the background, while writes go on into the newest generation. It decides from
 * the present state alone, and looks at least every {@value #LOOK_MILLIS} ms, as a user's clock may
 * jump. No answer depends on when it runs.
 *
 * <p>A new generation gets a hashed memtable, which takes writes twice as fast as a sorted one, but
 * has to be sorted for each scan. So in a family that is being scanned, generations get sorted
 * ones.
 */
final class GenerationTurnover {
  private static final long LOOK_MILLIS = 100;
  private static final long RETRY_MILLIS = 5000;
  private static final long WARNING_MILLIS = 60_000;

  /** With this many scans in the time of one generation, the family counts as being scanned. */
  private static final int MANY_SCANS = 4;

  private static final ScheduledExecutorService THREADS =
      DaemonThreads.create("bloomgate-expiry", 2, SECONDS.toNanos(1));

  private final ColumnFamilies families;
  private final ExpiringFamily family;
  private final AtomicInteger scans = new AtomicInteger();
  private volatile boolean stopped = true;
  private volatile boolean failing;
  private volatile @Nullable Future<?> timer;

  /**
   * Holds for the newest generation, which the user's options may hash all the same. Guarded by
   * this.
   */
  private boolean askedForSorted;

  /** RocksDB keeps a WAL for as long as any memtable has an entry from it. Guarded by this. */
  private final Set<GatedFamily> unflushed = new LinkedHashSet<>();

  private boolean hasWarnedOfClock;

  GenerationTurnover(ColumnFamilies families, ExpiringFamily family) {
    this.families = families;
    this.family = family;
  }

  void start() {
    stopped = false;
    lookIn(0);
  }

  boolean isRunning() {
    return !stopped;
  }

  /** Does not wait for a step that has begun. That one fails once the store is closed. */
  void stop() {
    stopped = true;
    Future<?> next = timer;
    if (next != null) {
      next.cancel(false);
    }
  }

  private void lookIn(long millis) {
    timer = THREADS.schedule(this::look, millis, MILLISECONDS);
    if (stopped) {
      stop();
    }
  }

  private void look() {
    try {
      runQuietly();
    } finally {
      lookIn(failing ? RETRY_MILLIS : LOOK_MILLIS);
    }
  }

  /** Holds up a writer that has got far ahead, which keeps the disk within its bound. */
  void keepUp() {
    if (family.clock.last() >= family.log.overdueAt() && !failing) {
      family.locks.refuseInCallback();
      runQuietly();
    }
  }

  /** Counts a scan. A few have the next look replace a hashed memtable. */
  void scanned() {
    if (scans.get() < MANY_SCANS) {
      scans.incrementAndGet();
    }
  }

  private void runQuietly() {
    try {
      run();
    } catch (RuntimeException | Error e) {
      if (!stopped) {
        StoreLog.LOG.log(
            failing ? Level.DEBUG : Level.WARNING,
            String.format(
                "Cannot start or drop a generation of column family \"%s\" of %s; answers stay right, but expired entries keep their disk",
                family.backend.name(), family.rocks.directory()),
            e);
      }
      failing = true;
    }
  }

  /** Does what is due, and throws if that fails. */
  void runNow() {
    family.locks.refuseInCallback();
    run();
  }

  private synchronized void run() {
    if (stopped) {
      return;
    }
    GenerationLog log = family.log;
    long now = family.clock.now();
    boolean isScanned = scans.get() >= MANY_SCANS;
    if (now >= log.turnAt()) {
      scans.set(0);
      turn(isScanned);
    } else if (isScanned && !askedForSorted && !log.newest().family.backend.traits().sorted()) {
      turn(true);
    }
    if (now >= log.retireAt()) {
      family.stripes.withAll(() -> log.retire(now));
    }
    drop(log.droppable());
    flush();
    warnIfClockIsBehind();
    failing = false;
  }

  /** Waits for each flush, as RocksDB stops all writes when those of one family pile up. */
  private void flush() {
    unflushed.removeIf(
        each -> {
          try {
            each.backend.flush(true);
          } catch (DroppedFamilyException e) {
            return true;
          } catch (StoreException e) {
            // RocksDB also refuses while it holds up writers, so the next look tries again.
            StoreLog.LOG.log(Level.DEBUG, "Cannot flush " + each.backend.name(), e);
            return false;
          }
          return true;
        });
  }

  private void warnIfClockIsBehind() {
    long millis = family.clock.millisAheadOfSource();
    if (millis > WARNING_MILLIS && !hasWarnedOfClock) {
      StoreLog.LOG.log(
          Level.WARNING,
          String.format(
              "The clock is %d s behind the time that %s has seen, so nothing expires until it has caught up",
              millis / 1000, family.rocks.directory()));
    }
    hasWarnedOfClock = millis > (hasWarnedOfClock ? 0 : WARNING_MILLIS);
  }

  private void turn(boolean isScanned) {
    Generation last = family.log.newest();
    Generation next = create(last.number + 1, isScanned);
    family.stripes.withAll(() -> family.log.add(next));
    askedForSorted = isScanned;
    unflushed.add(last.family);
    unflushed.add(family.base());
  }

  /** Returns a new generation, which the caller adds to the log. */
  Generation create(long number, boolean isScanned) {
    GenerationName name = new GenerationName(family.backend.name(), number);
    GatedFamily created = families.createGeneration(family.base(), name, !isScanned);

    return new Generation(number, created, ExpiryRecord.Writes.NONE);
  }

  private void drop(List<Generation> expired) {
    if (expired.isEmpty()) {
      return;
    }
    // The store must never resume at a time when these entries would be live.
    family.log.store(Durability.SYNCED);
    for (Generation generation : expired) {
      try {
        families.drop(generation.family);
      } finally {
        // If RocksDB has failed, the next open finds it and tries again.
        family.log.dropped(generation);
      }
    }
    unflushed.add(family.base());
  }
}
