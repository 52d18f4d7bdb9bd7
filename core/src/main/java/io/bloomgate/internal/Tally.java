package io.bloomgate.internal;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.ref.WeakReference;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;

/**
 * Exact counters that cost a plain increment.
 *
 * <p>An atomic instruction would wait for the filter's cache miss, and so keep the misses of
 * successive lookups from overlapping. Instead a thread claims the cell that its id points at, and
 * is then that cell's only writer. A cell passes on, counts included, when its owner has died. A
 * thread that finds its cell taken uses a {@link LongAdder}.
 */
final class Tally {
  static final int SKIPPED = 0;
  static final int FOUND = 1;
  static final int FALSE_POSITIVES = 2;
  static final int PASSED_THROUGH = 3;
  static final int CACHE_HITS = 4;

  private static final VarHandle COUNT = MethodHandles.arrayElementVarHandle(long[].class);
  private static final int COUNTERS = 5;
  private static final int SLOTS = 128;

  // A cell is a cache line of padding, the owner's id, the counts, and padding again.
  private static final int OWNER = 8;
  private static final int COUNTS = OWNER + 1;
  private static final int CELL_LENGTH = COUNTS + COUNTERS + 8;

  private final long[][] cells = new long[SLOTS][];
  private final AtomicReferenceArray<WeakReference<Thread>> owners =
      new AtomicReferenceArray<>(SLOTS);
  private final LongAdder[] shared =
      Stream.generate(LongAdder::new).limit(COUNTERS).toArray(LongAdder[]::new);

  /** Adds one. Returns a number that differs from call to call, for the caller to sample by. */
  long increment(int counter) {
    long id = Thread.currentThread().getId();
    long[] cell = cells[(int) id & (SLOTS - 1)];
    if (cell == null || cell[OWNER] != id) {
      return incrementShared(counter, id);
    }
    long count = cell[COUNTS + counter] + 1;
    COUNT.setOpaque(cell, COUNTS + counter, count);
    return count;
  }

  private long incrementShared(int counter, long id) {
    shared[counter].increment();
    int slot = (int) id & (SLOTS - 1);
    long random = ThreadLocalRandom.current().nextLong();
    WeakReference<Thread> owner = owners.get(slot);
    // Asking whether a thread lives is slow, so it is done once in a while.
    if ((owner == null || ((random & 63) == 0 && hasDied(owner)))
        && owners.compareAndSet(slot, owner, new WeakReference<>(Thread.currentThread()))) {
      if (cells[slot] == null) {
        cells[slot] = new long[CELL_LENGTH];
      }
      cells[slot][OWNER] = id;
    }
    return random;
  }

  private static boolean hasDied(WeakReference<Thread> owner) {
    Thread thread = owner.get();
    return thread == null || !thread.isAlive();
  }

  long sum(int counter) {
    long sum = shared[counter].sum();
    for (long[] cell : cells) {
      if (cell != null) {
        sum += (long) COUNT.getOpaque(cell, COUNTS + counter);
      }
    }
    return sum;
  }
}
