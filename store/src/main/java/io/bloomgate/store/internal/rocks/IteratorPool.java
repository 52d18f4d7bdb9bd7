package io.bloomgate.store.internal.rocks;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.bloomgate.internal.background.DaemonThreads;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDBException;

/**
 * Gives the cursors of one column family their iterators, and keeps those of closed cursors for the
 * next. Thread-safe.
 *
 * <p>Making and freeing an iterator is a large part of a short scan. One that is kept only needs
 * new bounds and a refresh, after which it sees every write so far, as a new one would. Which of
 * its bounds exist, and whether it uses RocksDB's prefix Bloom filters, cannot change. So each
 * group of threads has a slot for each such kind of iterator.
 *
 * <p>An idle iterator pins memtables and files, as an open cursor does. So all are freed {@value
 * #IDLE_MILLIS} ms after the first was put here.
 */
final class IteratorPool {
  private static final int IDLE_MILLIS = 100;
  private static final int GROUPS =
      Integer.highestOneBit(Math.min(32, 4 * Runtime.getRuntime().availableProcessors()));

  /** Eight would do, but these fill a cache line. */
  private static final int SLOTS_A_GROUP = 16;

  private final RocksHandle rocks;
  private final RocksFamily family;
  private final AtomicReferenceArray<@Nullable NativeIterator> idle =
      new AtomicReferenceArray<>(GROUPS * SLOTS_A_GROUP);
  private final AtomicBoolean clearIsDue = new AtomicBoolean();

  IteratorPool(RocksHandle rocks, RocksFamily family) {
    this.rocks = rocks;
    this.family = family;
  }

  /** Returns an iterator for {@link #giveBack}. Call under the guard. */
  NativeIterator take(ReadView view, byte @Nullable [] from, byte @Nullable [] to)
      throws RocksDBException {
    boolean bloom = family.traits().prefixBloomServes(from, to);
    RocksSnapshot snapshot = view.snapshot();
    if (snapshot != null) {
      return snapshot.read(
          pinned -> create(new ReadOptions(pinned), bloom, from, to, NativeIterator.NO_SLOT));
    } else if (!family.canReuseIterators() || !fits(from) || !fits(to)) {
      return create(new ReadOptions(), bloom, from, to, NativeIterator.NO_SLOT);
    }
    int group = (int) Thread.currentThread().getId() & (GROUPS - 1);
    int kind = (from == null ? 0 : 1) | (to == null ? 0 : 2) | (bloom ? 4 : 0);
    int slot = group * SLOTS_A_GROUP + kind;
    NativeIterator kept = idle.getAndSet(slot, null);
    if (kept == null) {
      return create(new ReadOptions(), bloom, from, to, slot);
    }
    try {
      kept.setBounds(from, to);
      // A read-only database never changes, and refuses a refresh.
      if (!rocks.isReadOnly()) {
        kept.iterator().refresh();
      }
      return kept;
    } catch (Throwable e) {
      kept.close();
      throw e;
    }
  }

  private static boolean fits(byte @Nullable [] bound) {
    return bound == null || bound.length <= NativeIterator.BOUND_BYTES;
  }

  private NativeIterator create(
      ReadOptions options, boolean bloom, byte @Nullable [] from, byte @Nullable [] to, int slot) {
    options.setAutoPrefixMode(bloom).setTotalOrderSeek(!bloom);
    return new NativeIterator(family, options, from, to, slot);
  }

  /** Keeps or frees an iterator that has not failed. The caller keeps the database open. */
  void giveBack(NativeIterator iterator) {
    int slot = iterator.slot();
    if (slot == NativeIterator.NO_SLOT || !idle.compareAndSet(slot, null, iterator)) {
      iterator.close();
    } else if (family.isDropped()) {
      // Either this sees the drop, or the drop finds the iterator.
      clear();
    } else if (!clearIsDue.get() && clearIsDue.compareAndSet(false, true)) {
      clearLater();
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Nobody waits for it.
  private void clearLater() {
    try {
      DaemonThreads.TIMER.schedule(this::clearInBackground, IDLE_MILLIS, MILLISECONDS);
    } catch (OutOfMemoryError e) {
      clear();
    }
  }

  /** Freeing an iterator may delete files, which takes too long for the timer's thread. */
  private void clearInBackground() {
    try {
      DaemonThreads.UNLIMITED.execute(this::clearIfOpen);
    } catch (OutOfMemoryError e) {
      clearIfOpen();
    }
  }

  private void clearIfOpen() {
    try {
      family.call(
          "free the iterators of",
          () -> {
            clear();
            return true;
          });
    } catch (IllegalStateException closed) {
      // The close or the drop frees them.
    }
  }

  /** Frees the idle iterators. The caller keeps the database open. */
  void clear() {
    clearIsDue.set(false);
    for (int slot = 0; slot < idle.length(); slot++) {
      NativeIterator iterator = idle.getAndSet(slot, null);
      if (iterator != null) {
        iterator.close();
      }
    }
  }
}
