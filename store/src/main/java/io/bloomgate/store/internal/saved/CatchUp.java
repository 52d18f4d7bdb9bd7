package io.bloomgate.store.internal.saved;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.bloomgate.internal.prefix.OrderedFilters;
import io.bloomgate.internal.upkeep.UpkeepEnvironment;
import io.bloomgate.store.internal.base.StoreLog;
import io.bloomgate.store.internal.rocks.ChangedKeys;
import io.bloomgate.store.internal.rocks.RocksHandle;
import java.lang.System.Logger.Level;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;

/**
 * Adds the keys that were written since filters were saved. It takes one column family after the
 * other, in short tasks on the executor of upkeep. Until a family is done, its lookups pass through
 * and its upkeep does not start. Its writes reach the filters as always.
 */
public final class CatchUp {
  private static final long TASK_NANOS = MILLISECONDS.toNanos(20);

  private record Pending(OrderedFilters filters, ChangedKeys keys, Runnable resume) {}

  private final RocksHandle rocks;
  private final UpkeepEnvironment environment;
  private final Queue<Pending> pending = new ConcurrentLinkedQueue<>();
  private final CountDownLatch ended = new CountDownLatch(1);
  private volatile boolean stopped;

  public CatchUp(RocksHandle rocks, UpkeepEnvironment environment) {
    this.rocks = rocks;
    this.environment = environment;
  }

  /** Takes over the start of loaded filters that lack these keys. Call before {@link #start}. */
  public void add(OrderedFilters filters, ChangedKeys keys) {
    Runnable resume = filters.passThrough("the keys written before a crash are being read");
    pending.add(new Pending(filters, keys, resume));
  }

  public void start() {
    continueLater();
  }

  private void continueLater() {
    if (stopped || pending.isEmpty()) {
      ended.countDown();
    } else {
      environment.execute(this::runTask);
    }
  }

  private void runTask() {
    try {
      Pending family = pending.element();
      if (readSome(family) && !stopped) {
        if (!family.keys.isOfDroppedFamily()) {
          family.resume.run();
          family.filters.start();
        }
        pending.remove();
        family.keys.release();
      }
    } finally {
      continueLater();
    }
  }

  /** Returns whether the filters can be relied on now, if only because they have been dropped. */
  private boolean readSome(Pending family) {
    OrderedFilters filters = family.filters;
    long start = environment.nanoTime();
    try {
      return family.keys.read(
          filters::add, () -> stopped || environment.nanoTime() - start > TASK_NANOS);
    } catch (RuntimeException | Error e) {
      filters.invalidate();
      if (!stopped && !family.keys.isOfDroppedFamily()) {
        // Beside a read-only store, a writer may have deleted a table that was still to be read.
        StoreLog.LOG.log(
            rocks.isReadOnly() ? Level.DEBUG : Level.WARNING,
            "Rebuilding the filters of " + rocks.directory() + ", as its changes cannot be read",
            e);
      }
      return true;
    }
  }

  /** Returns whether every column family has caught up. */
  public boolean isDone() {
    return pending.isEmpty();
  }

  /** Waits until it is done or stopped. Returns false on a time-out. */
  public boolean await(long timeoutNanos) throws InterruptedException {
    return isDone() || ended.await(timeoutNanos, NANOSECONDS);
  }

  /** Gives up, without waiting. The families that are left pass through for good. */
  public void stop() {
    stopped = true;
    ended.countDown();
  }
}
