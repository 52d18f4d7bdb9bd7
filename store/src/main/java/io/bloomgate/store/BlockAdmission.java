package io.bloomgate.store;

import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.PerfContext;
import org.rocksdb.PerfLevel;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDBException;

/**
 * Decides whether a point read puts its block into RocksDB's block cache.
 *
 * <p>Inserting a block and evicting another is a sixth of a read from the page cache. It is wasted
 * on reads that are scattered over far more data than the cache holds, which is what remains once
 * the hot keys are served from the heap. So while a full cache rarely hits, only some reads fill
 * it. Those are enough for any locality to show as hits, and then all reads fill it again.
 */
final class BlockAdmission {
  private static final int SAMPLE_ONE_IN = 32;
  private static final int FILL_ONE_IN = 8;
  private static final int WINDOW_BLOCKS = 48;
  private static final double USEFUL_HIT_RATE = 0.2;

  interface Read<T extends @Nullable Object> {
    T run(ReadOptions options) throws RocksDBException;
  }

  private final Rocks rocks;
  private final ColumnFamilyHandle handle;
  private volatile boolean sparing;

  // Guarded by this.
  private long hits;
  private long misses;

  BlockAdmission(Rocks rocks, ColumnFamilyHandle handle) {
    this.rocks = rocks;
    this.handle = handle;
  }

  /** Runs a read under the database's guard. A snapshot's options are left as they are. */
  <T extends @Nullable Object> T run(ReadOptions options, Read<T> read) throws RocksDBException {
    if (options != rocks.latest) {
      return read.run(options);
    }
    int random = ThreadLocalRandom.current().nextInt(SAMPLE_ONE_IN);
    if (random == 0) {
      return sample(options, read);
    }
    return read.run(sparing && random % FILL_ONE_IN != 0 ? rocks.latestUncached : options);
  }

  private <T extends @Nullable Object> T sample(ReadOptions options, Read<T> read)
      throws RocksDBException {
    // The level and the context belong to this thread, and its other users may rely on them.
    PerfLevel level = rocks.db.getPerfLevel();
    if (level == PerfLevel.DISABLE) {
      rocks.db.setPerfLevel(PerfLevel.ENABLE_COUNT);
    }
    try (PerfContext context = rocks.db.getPerfContext()) {
      long hitsBefore = context.getBlockCacheHitCount();
      long missesBefore = context.getBlockReadCount();
      T result = read.run(options);
      count(
          context.getBlockCacheHitCount() - hitsBefore, context.getBlockReadCount() - missesBefore);
      return result;
    } finally {
      if (level == PerfLevel.DISABLE) {
        rocks.db.setPerfLevel(level);
      }
    }
  }

  private synchronized void count(long newHits, long newMisses) {
    hits += newHits;
    misses += newMisses;
    if (hits + misses >= WINDOW_BLOCKS) {
      sparing = hits < USEFUL_HIT_RATE * (hits + misses) && isCacheFull();
      hits = 0;
      misses = 0;
    }
  }

  private boolean isCacheFull() {
    try {
      return rocks.db.getLongProperty(handle, "rocksdb.block-cache-usage")
          >= 0.9 * rocks.db.getLongProperty(handle, "rocksdb.block-cache-capacity");
    } catch (RocksDBException e) {
      // A family without a block cache has neither property.
      return false;
    }
  }

  boolean isSparing() {
    return sparing;
  }
}
