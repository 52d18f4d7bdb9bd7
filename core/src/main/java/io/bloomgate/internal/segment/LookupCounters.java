package io.bloomgate.internal.segment;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.ref.WeakReference;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;

/**
 * The counts of a gate's lookups, which are exact and yet cost only a plain increment.
 *
 * <p>An atomic instruction would wait for the filter's cache miss, and so keep the misses of
 * successive lookups from overlapping. Instead a thread claims the cell that its id points at, and
 * is then that cell's only writer. A cell passes on, counts included, when its owner has died. A
 * thread that finds its cell taken uses a {@link LongAdder}.
 */
public final class LookupCounters {
  public static final int SKIPPED = 0;
  public static final int FOUND = 1;
  public static final int FALSE_POSITIVES = 2;
  public static final int PASSED_THROUGH = 3;
  public static final int CACHE_HITS = 4;

  private static final VarHandle COUNT = MethodHandles.arrayElementVarHandle(long[].class);
  private static final int COUNTERS = 5;
  private static final int SLOTS = 64;

  /**
   * The longs in one cell: its owner's id, the five counts, and padding that keeps two cells off
   * one cache line.
   */
  private static final int CELL = 16;

  private final long[] cells = new long[(SLOTS + 1) * CELL];
  private final AtomicReferenceArray<WeakReference<Thread>> owners =
      new AtomicReferenceArray<>(SLOTS);
  private final LongAdder[] shared =
      Stream.generate(LongAdder::new).limit(COUNTERS).toArray(LongAdder[]::new);

  /** Adds one. Returns a number that differs from call to call, for the caller to sample by. */
  public long increment(int counter) {
    long id = Thread.currentThread().getId();
    int at = cellOf((int) id);
    long[] all = cells;
    long count = all[at + 1 + counter] + 1;
    if (all[at] != id) {
      return incrementShared(counter, id);
    }
    // Others read this only for statistics, which have no order to keep with it.
    all[at + 1 + counter] = count;
    return count;
  }

  private static int cellOf(int id) {
    return ((id & (SLOTS - 1)) + 1) * CELL;
  }

  private long incrementShared(int counter, long id) {
    shared[counter].increment();
    int slot = (int) id & (SLOTS - 1);
    long random = ThreadLocalRandom.current().nextLong();
    WeakReference<Thread> owner = owners.get(slot);
    // Asking whether a thread lives is slow, so it is done once in a while.
    if ((owner == null || ((random & 63) == 0 && hasDied(owner)))
        && owners.compareAndSet(slot, owner, new WeakReference<>(Thread.currentThread()))) {
      cells[cellOf(slot)] = id;
    }
    return random;
  }

  private static boolean hasDied(WeakReference<Thread> owner) {
    Thread thread = owner.get();
    return thread == null || !thread.isAlive();
  }

  public long sum(int counter) {
    long sum = shared[counter].sum();
    for (int slot = 0; slot < SLOTS; slot++) {
      sum += (long) COUNT.getOpaque(cells, cellOf(slot) + 1 + counter);
    }
    return sum;
  }
}
