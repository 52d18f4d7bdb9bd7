package io.bloomgate.kafka;

import io.bloomgate.GateStats;
import io.bloomgate.internal.memory.HeapShares;
import io.bloomgate.kafka.StoreInternals.UngatedException;
import java.util.Collection;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * What the gates of key-value stores and of window stores have in common.
 *
 * <p>Filters exist from the first lookup until the store closes. A restoration, a standby and a
 * store that is only written therefore cost no scan and no memory, and no filter outlives the files
 * that Kafka may wipe or replace while a store is closed.
 *
 * <p>No rebuild misses a write, because a scan reports the keys of open writes. Kafka writes to a
 * store from one thread at a time, so one lock is enough for that. A write holds it from before its
 * key is added until RocksDB or the list of uncommitted keys has the key, and a scan takes its view
 * of both under the same lock. So either a write is in that view, or it adds its key after the
 * rebuild has started its log.
 */
abstract class StoreGate {
  static final System.Logger LOG = System.getLogger("io.bloomgate");
  static final String NULL_KEY = "key cannot be null";

  final Object writeLock = new Object();

  /** Guarded by the lock. Stays empty unless the store is transactional. */
  final UncommittedKeys uncommitted = new UncommittedKeys(HeapShares.WORKSPACE);

  /**
   * Follows the opening of the store. Until then, and again after {@link #close}, everything passes
   * through.
   *
   * @param name what messages call the store
   */
  abstract void open(String name) throws UngatedException;

  /** Runs a write of changelog records, which goes straight to RocksDB even in a transaction. */
  abstract void restore(Collection<ConsumerRecord<byte[], byte[]>> records, Runnable write);

  /** Returns null before the first lookup. */
  abstract @Nullable GateStats stats();

  /** Undoes {@link #open}, and returns once no scan uses RocksDB. Called under the lock. */
  abstract void dropFilters();

  /** Runs a commit of the store, which hands the uncommitted keys to RocksDB. */
  final void commit(Runnable commit) {
    synchronized (writeLock) {
      commit.run();
      uncommitted.clear();
    }
  }

  /** Precedes the closing of the store. */
  final void close() {
    synchronized (writeLock) {
      dropFilters();
      uncommitted.clear();
    }
  }
}
