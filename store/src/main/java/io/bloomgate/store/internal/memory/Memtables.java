package io.bloomgate.store.internal.memory;

import io.bloomgate.store.StoreException;
import io.bloomgate.store.internal.base.StoreLog;
import io.bloomgate.store.internal.rocks.RocksFamily;
import java.lang.System.Logger.Level;
import java.util.concurrent.atomic.AtomicLong;

/** The memtables of one column family, as its writers and the bounds see them. Thread-safe. */
public final class Memtables extends FlushBound.Holder {
  /** About what a memtable or the WAL needs for an entry, besides its key and its value. */
  private static final int ENTRY_BYTES = 40;

  /** Writers tell the bounds only this often, as that takes a lock that all stores share. */
  private static final int REPORT_BYTES = 32 << 10;

  /** What a memtable holds before it takes its first block of memory. */
  private static final int FIRST_REPORT_BYTES = 1 << 10;

  private final RocksFamily family;
  private final FlushBound bound;
  private final WriteAheadLog wal;

  /** What to count for the unused rest of the last block, which only a manager takes for used. */
  private final long blockBytes;

  private final AtomicLong unreported = new AtomicLong();
  private volatile boolean wasEmpty = true;

  Memtables(RocksFamily family, FlushBound bound, WriteAheadLog wal, long blockBytes) {
    this.family = family;
    this.bound = bound;
    this.wal = wal;
    this.blockBytes = blockBytes;
  }

  /** Counts an entry that has been written. Above the bounds, this waits for room. */
  public void written(byte[] key, byte[] value) {
    long bytes = unreported.addAndGet((long) key.length + value.length + ENTRY_BYTES);
    if (bytes >= (wasEmpty ? FIRST_REPORT_BYTES : REPORT_BYTES)) {
      report(unreported.getAndSet(0));
    }
  }

  void report(long bytes) {
    long firstBlock = wasEmpty ? blockBytes : 0;
    wasEmpty = false;
    bound.add(this, bytes + firstBlock);
    wal.written(bytes);
  }

  /**
   * RocksDB's figure has whole blocks and the memtable's Bloom filter, which a flush frees only for
   * a moment. So for a small memtable, the count of what was written is the better one.
   */
  @Override
  long measure() {
    try {
      long bytes = family.property("rocksdb.cur-size-all-mem-tables");
      if (bytes < blockBytes) {
        // Someone else has flushed it.
        wasEmpty = true;
      }
      return bytes;
    } catch (StoreException | IllegalStateException closed) {
      return 0;
    }
  }

  @Override
  void flush() {
    try {
      wasEmpty = true;
      family.flush(true);
      family.mergeSmallFiles();
    } catch (StoreException | IllegalStateException e) {
      // The store has closed, or its own writers hear of the failure from RocksDB.
      StoreLog.LOG.log(Level.DEBUG, "Cannot flush " + family.name(), e);
    }
  }
}
