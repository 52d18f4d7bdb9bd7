package io.bloomgate.store.internal;

import java.util.BitSet;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Keeps other writes away from a key between the read and the write of a conditional one, such as
 * {@code putIfAbsent}. Keys are spread by their hashes over a fixed number of locks, the stripes.
 *
 * <p>A conditional write holds its stripe exclusively. Plain writes share it, so that RocksDB can
 * still commit them as a group. Several stripes are always taken in ascending order, so they cannot
 * deadlock. Lookups take none.
 */
final class KeyLocks {
  static final int STRIPES = 128;

  private final ReentrantReadWriteLock[] locks =
      Stream.generate(ReentrantReadWriteLock::new)
          .limit(STRIPES)
          .toArray(ReentrantReadWriteLock[]::new);
  private final Set<Thread> inCallback = ConcurrentHashMap.newKeySet();

  /** Locks one stripe, and returns the lock for the caller to release. */
  Lock lock(int stripe, boolean exclusive) {
    if (!inCallback.isEmpty() && inCallback.contains(Thread.currentThread())) {
      throw new IllegalStateException(
          "A compute function must not write to the store: that could deadlock");
    }
    Lock lock = exclusive ? locks[stripe].writeLock() : locks[stripe].readLock();
    lock.lock();
    return lock;
  }

  void withStripes(BitSet stripes, boolean exclusive, Runnable action) {
    Lock[] held = new Lock[stripes.cardinality()];
    int count = 0;
    try {
      for (int i = stripes.nextSetBit(0); i >= 0; i = stripes.nextSetBit(i + 1)) {
        held[count] = lock(i, exclusive);
        count++;
      }
      action.run();
    } finally {
      while (count > 0) {
        held[--count].unlock();
      }
    }
  }

  void withAllStripes(boolean exclusive, Runnable action) {
    BitSet all = new BitSet();
    all.set(0, STRIPES);
    withStripes(all, exclusive, action);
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
