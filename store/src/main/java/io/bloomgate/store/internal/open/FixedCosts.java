package io.bloomgate.store.internal.open;

import io.bloomgate.store.internal.base.StoreLog;
import io.bloomgate.store.internal.base.StoreSettings;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.rocksdb.ColumnFamilyOptions;

/**
 * Bounds what a database or a column family costs merely by being open. Each such cost is worth
 * paying a few times in a JVM and not hundreds of times, so there are a few permits for it, which a
 * store holds until it closes or drops the family.
 */
final class FixedCosts implements AutoCloseable {
  private static final String PREALLOCATE = "allow_fallocate";

  /** With RocksDB's defaults, a database that preallocates takes 75 MB at its first write. */
  private static final Semaphore PREALLOCATING = new Semaphore(3);

  /** A full memtable Bloom filter takes 1.3 MB, even in an empty memtable. */
  private static final Semaphore FULL_BLOOMS = new Semaphore(16);

  // The size of that filter is a share of the memtable's, and RocksDB stores it. These two values
  // are ones that nobody would choose. They mark a size as the store's to choose again at each
  // open, and so an owner's own choice is never changed.
  private static final String BLOOM_SHARE = "memtable_prefix_bloom_size_ratio";
  private static final String FULL = "0.019999";
  private static final String NEXT_TO_NONE = "0.000001";

  // A memtable takes memory in blocks, and the last is half empty on average. The smaller size
  // marks itself as the store's choice in the same way.
  private static final long USUAL_BLOCK_BYTES = 1 << 20;
  private static final long SMALL_BLOCK_BYTES = 124 << 10;

  private final boolean hasRoomForBlooms;
  private final Set<String> familiesWithFullBloom = new HashSet<>();
  private int preallocations;

  FixedCosts(StoreSettings settings) {
    // A manager counts the filters, which no flush can free, so they would choke a small one.
    hasRoomForBlooms = settings.writeBufferBytes() >= StoreSettings.SHARED_WRITE_BUFFER_BYTES;
  }

  /**
   * A new database preallocates nothing, and keeps its info log for ten days. That does not roll by
   * size: each new file starts with the options of every column family that was created since the
   * open, and once those fill a file, every line would roll it.
   */
  static void applyToNewDatabase(Map<String, String> database) {
    database.put(PREALLOCATE, "false");
    database.put("log_file_time_to_roll", Long.toString(TimeUnit.DAYS.toSeconds(1)));
    database.put("keep_log_file_num", "10");
  }

  /**
   * Turns preallocation off in an existing database, if too many others have it on. Every option
   * that limits it is stored, so this is the one change to an owner's options that the bounds make.
   */
  void limitPreallocation(Map<String, String> database, Path directory) {
    if ("false".equals(database.get(PREALLOCATE))) {
      return;
    }
    if (PREALLOCATING.tryAcquire()) {
      preallocations++;
    } else {
      database.put(PREALLOCATE, "false");
      StoreLog.LOG.log(
          Level.INFO,
          () -> directory + " gets " + PREALLOCATE + "=false, as other stores preallocate enough");
    }
  }

  /** Gives a new column family a memtable Bloom filter, for {@link #sizeMemtableBloom} to size. */
  static void addMemtableBloom(Map<String, String> family) {
    family.put(BLOOM_SHARE, FULL);
    family.put("memtable_whole_key_filtering", "true");
  }

  void sizeMemtableBloom(String name, Map<String, String> family) {
    String share = family.get(BLOOM_SHARE);
    if (FULL.equals(share) || NEXT_TO_NONE.equals(share)) {
      family.put(BLOOM_SHARE, hasRoomForBlooms && tryTakeFullBloom(name) ? FULL : NEXT_TO_NONE);
    }
  }

  /**
   * Gives small blocks to a column family that has gone without its Bloom filter, as it is one of
   * many. Call after the user's callback, whose sizes stay.
   */
  static void sizeMemtableBlocks(Map<String, String> family, ColumnFamilyOptions options) {
    long block = options.arenaBlockSize();
    // From 0, RocksDB derives the size: an eighth of the memtable, up to the usual one.
    boolean isUsual =
        block == USUAL_BLOCK_BYTES
            || (block == 0 && options.writeBufferSize() >= 8 * USUAL_BLOCK_BYTES);
    if (NEXT_TO_NONE.equals(family.get(BLOOM_SHARE)) && isUsual) {
      options.setArenaBlockSize(SMALL_BLOCK_BYTES);
    } else if (FULL.equals(family.get(BLOOM_SHARE)) && block == SMALL_BLOCK_BYTES) {
      options.setArenaBlockSize(0);
    }
  }

  private boolean tryTakeFullBloom(String family) {
    return familiesWithFullBloom.contains(family)
        || (FULL_BLOOMS.tryAcquire() && familiesWithFullBloom.add(family));
  }

  /** Gives back the permit of a column family that is gone, if it had one. */
  void release(String family) {
    if (familiesWithFullBloom.remove(family)) {
      FULL_BLOOMS.release();
    }
  }

  @Override
  public void close() {
    FULL_BLOOMS.release(familiesWithFullBloom.size());
    familiesWithFullBloom.clear();
    PREALLOCATING.release(preallocations);
    preallocations = 0;
  }
}
