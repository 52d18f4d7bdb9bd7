package io.bloomgate.store.internal;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Supplier;

/**
 * Keeps other writes away from a key between the read and the write of a conditional one, such as
 * {@code putIfAbsent}. The keys of each column family are spread by their hashes over a fixed
 * number of locks, the stripes.
 *
 * <p>A conditional write holds its stripe exclusively. Plain writes share it, so that RocksDB can
 * still commit them as a group. Several stripes are always taken in ascending order of family and
 * stripe, so they cannot deadlock. Lookups take none.
 */
final class KeyLocks {
  static final int STRIPES = 128;

  /** How long a write of many keys at first waits for one stripe while it holds others. */
  private static final long FIRST_PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

  private final Set<Thread> inCallback = ConcurrentHashMap.newKeySet();

  /** The stripes of one column family. Each is made when it is first used. */
  final class Stripes {
    private final AtomicReferenceArray<ReadWriteLock> locks = new AtomicReferenceArray<>(STRIPES);

    /** Locks one stripe, and returns the lock for the caller to release. */
    Lock lock(int stripe, boolean exclusive) {
      refuseInCallback();
      Lock lock = get(stripe, exclusive);
      lock.lock();
      return lock;
    }

    /** Adds the locks of some stripes to a list for {@link #withLocks}. */
    void collect(BitSet stripes, boolean exclusive, List<Lock> into) {
      for (int i = stripes.nextSetBit(0); i >= 0; i = stripes.nextSetBit(i + 1)) {
        into.add(get(i, exclusive));
      }
    }

    /** Runs the action while it shares every stripe. */
    void withAll(Runnable action) {
      BitSet all = new BitSet();
      all.set(0, STRIPES);
      List<Lock> wanted = new ArrayList<>(STRIPES);
      collect(all, false, wanted);
      withLocks(wanted, action);
    }

    private Lock get(int stripe, boolean exclusive) {
      ReadWriteLock lock = locks.get(stripe);
      if (lock == null) {
        locks.compareAndSet(stripe, null, new ReentrantReadWriteLock());
        lock = Objects.requireNonNull(locks.get(stripe));
      }
      return exclusive ? lock.writeLock() : lock.readLock();
    }
  }

  void refuseInCallback() {
    if (!inCallback.isEmpty() && inCallback.contains(Thread.currentThread())) {
      throw new IllegalStateException(
          "A compute function must not write to the store: that could deadlock");
    }
  }

  /**
   * Runs the action under all the locks, which are in ascending order.
   *
   * <p>Waiting for a slow {@code compute} while holding the stripes before its own would pass its
   * delay on to their keys. So after a short wait this lets go of everything, waits for that one
   * stripe, and starts again. Each time it is twice as patient, so it cannot starve.
   */
  void withLocks(List<Lock> wanted, Runnable action) {
    refuseInCallback();
    for (long patience = FIRST_PATIENCE_NANOS; ; patience *= 2) {
      int held = 0;
      try {
        while (held < wanted.size() && tryLock(wanted.get(held), patience)) {
          held++;
        }
        if (held == wanted.size()) {
          action.run();
          return;
        }
      } finally {
        for (int i = held - 1; i >= 0; i--) {
          wanted.get(i).unlock();
        }
      }
      awaitFree(wanted.get(held));
    }
  }

  /** As the lock's own, but like every write it ignores an interrupt, and leaves it pending. */
  private static boolean tryLock(Lock lock, long nanos) {
    boolean interrupted = false;
    try {
      while (true) {
        try {
          return lock.tryLock(nanos, TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
          interrupted = true;
        }
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  @SuppressWarnings("LockNotBeforeTry") // Taken only to wait.
  private static void awaitFree(Lock lock) {
    lock.lock();
    lock.unlock();
  }

  /**
   * Runs the user's code while this thread holds a stripe, and refuses any write from within it.
   */
  <T> T callBack(Supplier<T> callback) {
    inCallback.add(Thread.currentThread());
    try {
      return callback.get();
    } finally {
      inCallback.remove(Thread.currentThread());
    }
  }
}
