package io.bloomgate.kafka;

import io.bloomgate.internal.segment.KeySource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.jspecify.annotations.Nullable;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.Slice;

/**
 * The keys of one open {@code RocksDBStore}, which is a key-value store or one time segment of a
 * window store: those in RocksDB, and those of the open transaction.
 *
 * <p>Kafka's own iterators cannot serve here. They take a read error for the end of the range, skip
 * keys under a prefix extractor, and hide committed keys that a transaction has deleted.
 *
 * <h2>Why RocksDB is never used after it has closed</h2>
 *
 * <p>That would kill the JVM, and Kafka closes an expired time segment in the middle of a write,
 * without notice. But it closes a store's open iterators first, so a scan counts itself among them.
 *
 * <ol>
 *   <li>A scan begins under the write lock, when no write can be closing anything. It checks that
 *       the store is open, takes the scan lock, and puts a stand-in among the open iterators.
 *   <li>It reads without the write lock, and never asks for it again.
 *   <li>Whoever closes the store from then on first closes the stand-in. That tells the scan to
 *       stop at its next key, and waits for the scan lock.
 *   <li>The scan frees its native iterators before it gives that lock back.
 * </ol>
 */
final class StoreKeys implements KeySource {
  /** Takes the first {@code length} bytes as a key, and keeps none. Returns false for stop. */
  interface Visitor {
    boolean visit(byte[] key, int length);
  }

  private final StoreInternals store;
  private final Object writeLock;
  private final Supplier<List<byte[]>> uncommitted;
  private final ReentrantLock scanLock = new ReentrantLock();
  private volatile boolean closed;

  private final KeyValueIterator<Bytes, byte[]> standIn =
      new EmptyIterator<>() {
        @Override
        public void close() {
          StoreKeys.this.close();
        }
      };

  /**
   * The caller holds {@code writeLock} for each write and commit.
   *
   * @param uncommitted gives a new list of the open transaction's keys, under that lock
   */
  StoreKeys(StoreInternals store, Object writeLock, Supplier<List<byte[]>> uncommitted) {
    this.store = store;
    this.writeLock = writeLock;
    this.uncommitted = uncommitted;
  }

  /**
   * Returns whether the store is changing its format. A read of one key then deletes it from the
   * old column family and puts it in the new one, so it needs the write lock: no scan may start in
   * between.
   */
  boolean movedByReads() {
    return store.families().size() > 1;
  }

  @Override
  public void scan(byte[] from, byte @Nullable [] to, Sink sink) throws RocksDBException {
    forEach(from, to, sink::accept);
  }

  /** Visits the keys in {@code [from, to)} in order. Only one thread at a time may call this. */
  void forEach(byte[] from, byte @Nullable [] to, Visitor visitor) throws RocksDBException {
    try (Slice end = to == null ? null : new Slice(to);
        ReadOptions options = new ReadOptions().setFillCache(false).setTotalOrderSeek(true)) {
      if (end != null) {
        options.setIterateUpperBound(end);
      }
      List<RocksIterator> iterators = new ArrayList<>(store.families().size());
      try {
        List<byte[]> pending = begin(options, iterators);
        pending.removeIf(key -> precedes(key, from) || (to != null && !precedes(key, to)));
        MergedKeys keys = new MergedKeys(iterators, from, pending);
        while (keys.next() && visitor.visit(keys.key(), keys.length())) {
          require(!closed);
        }
      } finally {
        end(iterators);
      }
    }
  }

  /** Opens an iterator on each column family, and returns the uncommitted keys of that moment. */
  @SuppressWarnings("LockNotBeforeTry") // Held until end.
  private List<byte[]> begin(ReadOptions options, List<RocksIterator> iterators) {
    synchronized (writeLock) {
      require(isOpen());
      scanLock.lock();
      store.openIterators().add(standIn);
      for (ColumnFamilyHandle family : store.families()) {
        iterators.add(store.db().newIterator(family, options));
      }
      return uncommitted.get();
    }
  }

  private void end(List<RocksIterator> iterators) {
    for (int i = 0; i < iterators.size(); i++) {
      iterators.get(i).close();
    }
    if (scanLock.isHeldByCurrentThread()) {
      scanLock.unlock();
      store.openIterators().remove(standIn);
    }
  }

  private static boolean precedes(byte[] a, byte[] b) {
    return Arrays.compareUnsigned(a, b) < 0;
  }

  @Override
  public List<Span> layout() throws RocksDBException {
    synchronized (writeLock) {
      require(isOpen());
      long keys = 0;
      for (ColumnFamilyHandle family : store.families()) {
        keys += Math.max(0, store.db().getLongProperty(family, "rocksdb.estimate-num-keys"));
      }
      return List.of(new Span(new byte[0], keys));
    }
  }

  boolean isOpen() {
    return !closed && store.store().isOpen();
  }

  private static void require(boolean open) {
    if (!open) {
      throw new IllegalStateException("The store is closed");
    }
  }

  /** Ends a running scan at its next key, and waits for that. RocksDB may then be closed. */
  @SuppressWarnings("LockNotBeforeTry") // Taken only to wait.
  void close() {
    closed = true;
    scanLock.lock();
    scanLock.unlock();
    store.openIterators().remove(standIn);
  }
}
