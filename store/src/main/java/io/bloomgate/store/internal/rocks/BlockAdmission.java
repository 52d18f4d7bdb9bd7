package io.bloomgate.store.internal.rocks;

import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.PerfContext;
import org.rocksdb.PerfLevel;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;

/**
 * Decides whether a point read puts its block into RocksDB's block cache.
 *
 * <p>Inserting a block and evicting another takes a sixth of the time of a read from the page
 * cache. That time is wasted when reads are scattered over far more data than the cache holds,
 * which is just what remains once the hot keys are served from the heap.
 *
 * <p>So one read in {@value #SAMPLE_ONE_IN} is measured with RocksDB's own counters, and after
 * every {@value #WINDOW_BLOCKS} measured blocks the choice is made again. If the cache is full and
 * its hit rate is below {@value #USEFUL_HIT_RATE}, only one read in {@value #FILL_ONE_IN} fills it.
 * That is still enough for reads of nearby keys to show up as hits, and then all reads fill it
 * again. The choice affects speed only, never an answer.
 */
public final class BlockAdmission {
  private static final int SAMPLE_ONE_IN = 32;
  private static final int FILL_ONE_IN = 8;
  private static final int WINDOW_BLOCKS = 48;
  private static final double USEFUL_HIT_RATE = 0.2;

  /** A point read. */
  public interface Read<T extends @Nullable Object> {
    T run(ReadOptions options) throws RocksDBException;
  }

  private final RocksDB db;
  private final ReadOptions filling;
  private final ReadOptions notFilling;
  private final ColumnFamilyHandle handle;

  /** Whether most reads now leave the block cache as it is. */
  private volatile boolean sparing;

  // Guarded by this.
  private long hits;
  private long misses;

  public BlockAdmission(
      RocksDB db, ColumnFamilyHandle handle, ReadOptions filling, ReadOptions notFilling) {
    this.db = db;
    this.filling = filling;
    this.notFilling = notFilling;
    this.handle = handle;
  }

  /** Runs a read of the latest state, with the options that are best now. Call under the guard. */
  public <T extends @Nullable Object> T run(Read<T> read) throws RocksDBException {
    return run(read, filling, notFilling);
  }

  /** As the other, with one of these two options. */
  <T extends @Nullable Object> T run(Read<T> read, ReadOptions filling, ReadOptions notFilling)
      throws RocksDBException {
    int random = ThreadLocalRandom.current().nextInt(SAMPLE_ONE_IN);
    if (random == 0) {
      return sample(read, filling);
    }
    return read.run(sparing && random % FILL_ONE_IN != 0 ? notFilling : filling);
  }

  private <T extends @Nullable Object> T sample(Read<T> read, ReadOptions filling)
      throws RocksDBException {
    // RocksDB's counters and their level belong to this thread, and the application may use them
    // too. So the level is put back afterwards, and the counters are never reset.
    PerfLevel level = db.getPerfLevel();
    if (level == PerfLevel.DISABLE) {
      db.setPerfLevel(PerfLevel.ENABLE_COUNT);
    }
    try (PerfContext context = db.getPerfContext()) {
      long hitsBefore = context.getBlockCacheHitCount();
      long missesBefore = context.getBlockReadCount();
      T result = read.run(filling);
      count(
          context.getBlockCacheHitCount() - hitsBefore, context.getBlockReadCount() - missesBefore);
      return result;
    } finally {
      if (level == PerfLevel.DISABLE) {
        db.setPerfLevel(level);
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
      return db.getLongProperty(handle, "rocksdb.block-cache-usage")
          >= 0.9 * db.getLongProperty(handle, "rocksdb.block-cache-capacity");
    } catch (RocksDBException e) {
      // A family without a block cache has neither property.
      return false;
    }
  }

  boolean isSparing() {
    return sparing;
  }
}
