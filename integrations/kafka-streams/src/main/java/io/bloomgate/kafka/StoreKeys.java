package io.bloomgate.kafka;

import io.bloomgate.internal.memory.HeapShares;
import io.bloomgate.internal.segment.KeySource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.Slice;

/**
 * The keys of one open store: those in RocksDB, and those of its open transaction.
 *
 * <p>Kafka's own iterators cannot serve here. They take a read error for the end of the range, skip
 * keys under a prefix extractor, and hide committed keys that a transaction has deleted.
 */
final class StoreKeys implements KeySource {
  private final StoreInternals store;
  private final Object writeLock;

  /** Held while native memory is in use, and taken before {@link #writeLock}. */
  private final Lock scanLock = new ReentrantLock();

  private volatile boolean closed;

  /** Guarded by {@link #writeLock}. */
  private final UncommittedKeys uncommitted = new UncommittedKeys(HeapShares.WORKSPACE);

  /** The caller holds {@code writeLock} for each write and commit. */
  StoreKeys(StoreInternals store, Object writeLock) {
    this.store = store;
    this.writeLock = writeLock;
  }

  boolean movedByReads() {
    return store.families().size() > 1;
  }

  void written(byte[] key) {
    if (store.transactional()) {
      uncommitted.add(key);
    }
  }

  void committed() {
    uncommitted.clear();
  }

  @Override
  public void scan(byte[] from, byte @Nullable [] to, Sink sink) throws RocksDBException {
    scanLock.lock();
    try (Slice end = to == null ? null : new Slice(to);
        ReadOptions options = new ReadOptions().setFillCache(false).setTotalOrderSeek(true)) {
      requireOpen();
      if (end != null) {
        options.setIterateUpperBound(end);
      }
      List<RocksIterator> iterators = new ArrayList<>();
      try {
        List<byte[]> pending;
        synchronized (writeLock) {
          pending = uncommitted.copy();
          for (ColumnFamilyHandle family : store.families()) {
            iterators.add(store.db().newIterator(family, options));
          }
        }
        pending.removeIf(key -> precedes(key, from) || (to != null && !precedes(key, to)));
        drain(new MergedKeys(iterators, from, pending), sink);
      } finally {
        iterators.forEach(RocksIterator::close);
      }
    } finally {
      scanLock.unlock();
    }
  }

  private void drain(MergedKeys keys, Sink sink) throws RocksDBException {
    while (keys.next() && sink.accept(keys.key(), keys.length())) {
      requireOpen();
    }
  }

  private static boolean precedes(byte[] a, byte[] b) {
    return Arrays.compareUnsigned(a, b) < 0;
  }

  @Override
  public List<Span> layout() throws RocksDBException {
    scanLock.lock();
    try {
      requireOpen();
      long keys = 0;
      for (ColumnFamilyHandle family : store.families()) {
        keys += Math.max(0, store.db().getLongProperty(family, "rocksdb.estimate-num-keys"));
      }
      return List.of(new Span(new byte[0], keys));
    } finally {
      scanLock.unlock();
    }
  }

  private void requireOpen() {
    if (closed) {
      throw new IllegalStateException("The store is closed");
    }
  }

  /** Ends a running scan at its next key, and waits for that. RocksDB may then be closed. */
  @SuppressWarnings("LockNotBeforeTry") // Taken only to wait.
  void close() {
    closed = true;
    synchronized (writeLock) {
      uncommitted.drop();
    }
    scanLock.lock();
    scanLock.unlock();
  }
}
