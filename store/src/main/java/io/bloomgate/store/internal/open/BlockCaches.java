package io.bloomgate.store.internal.open;

import io.bloomgate.store.internal.base.StoreLog;
import io.bloomgate.store.internal.base.StoreSettings;
import io.bloomgate.store.internal.rocks.OptionValues;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.lang.reflect.Constructor;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.Cache;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.DBOptions;
import org.rocksdb.Env;
import org.rocksdb.HyperClockCache;
import org.rocksdb.MutableColumnFamilyOptions;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksMemEnv;

/**
 * Gives the column families of one store their block cache, and keeps their other table options.
 *
 * <p>RocksJava has no direct way to do both. Options that are parsed from text cannot name an
 * existing cache. A {@link BlockBasedTableConfig} can, but it replaces all table options and knows
 * only some of them. An open database, however, can change its table options by text, and keeps its
 * cache when it does. So an empty database is opened in memory with the cache, is given the text,
 * and is asked for its options.
 */
final class BlockCaches implements AutoCloseable {
  private static final long SHARED_BYTES = 128L << 20;

  /** The size of the cache that RocksDB makes for a column family that is given none. */
  private static final long ROCKSDB_DEFAULT_BYTES = 32L << 20;

  /**
   * Where the empty databases live. It must never be freed: the first database to use a cache
   * leaves a pointer to its environment's clock in there, which all later ones follow.
   */
  private static final Env IN_MEMORY = new RocksMemEnv(Env.getDefault());

  private static final AtomicLong TRIALS = new AtomicLong();

  // The cache of all stores that were given none, which is freed with the last of them. Guarded by
  // the class.
  private static @Nullable Cache shared;
  private static int sharers;

  private final StoreSettings settings;
  private final OptionParser parser;

  /** Finished options by their text, as most families of a store have the same. */
  private final Map<Map<String, String>, ColumnFamilyOptions> finished = new HashMap<>();

  private boolean isSharer;

  BlockCaches(StoreSettings settings, OptionParser parser) {
    this.settings = settings;
    this.parser = parser;
  }

  /** As {@link OptionParser#family}, with the block cache. The caller closes the result. */
  ColumnFamilyOptions parse(Map<String, String> family, Map<String, String> table)
      throws IOException, RocksDBException {
    if (OptionValues.isSet(family, "table_factory") || "true".equals(table.get("no_block_cache"))) {
      return parser.family(family, table);
    }
    long ownBytes = settings.blockCacheBytes();
    if (ownBytes != StoreSettings.SHARED) {
      // RocksDB's default cache is a HyperClockCache, and text can only ask for a slower LRU cache.
      // So the size is set only if it is not the default.
      if (ownBytes != ROCKSDB_DEFAULT_BYTES) {
        table.put("block_cache", Long.toString(ownBytes));
      }
      return parser.family(family, table);
    }
    // Parsing drops obsolete options from both maps, and puts the table's into the family's.
    try (ColumnFamilyOptions parsed = parser.family(family, table)) {
      ColumnFamilyOptions options = finished.get(family);
      if (options == null) {
        options = withCacheIfPossible(parsed, table);
        finished.put(Map.copyOf(family), options);
      }
      return new ColumnFamilyOptions(options);
    }
  }

  private ColumnFamilyOptions withCacheIfPossible(
      ColumnFamilyOptions parsed, Map<String, String> table) {
    Cache given = settings.blockCache();
    try {
      return withCache(parsed, table, given != null ? given : joinShared());
    } catch (RocksDBException | ReflectiveOperationException e) {
      // The options may be valid only after the user's callback. If not, the open will say so.
      StoreLog.LOG.log(
          Level.WARNING,
          "A column family of " + settings.path() + " keeps a block cache of its own: " + e);
      return new ColumnFamilyOptions(parsed);
    }
  }

  private static ColumnFamilyOptions withCache(
      ColumnFamilyOptions parsed, Map<String, String> table, Cache cache)
      throws RocksDBException, ReflectiveOperationException {
    String path = "/bloomgate-trial-" + TRIALS.incrementAndGet();
    try (DBOptions plain = new DBOptions();
        Options trial = new Options(plain, parsed)) {
      trial.setEnv(IN_MEMORY).setCreateIfMissing(true).setAllowConcurrentMemtableWrite(false);
      // Options that the text lacks are to have RocksDB's defaults. Java's differ in this one.
      trial.setTableFormatConfig(
          new BlockBasedTableConfig().setUniformCvThreshold(-1).setBlockCache(cache));
      try (RocksDB empty = RocksDB.open(trial, path)) {
        empty.setOptions(change(OptionParser.tableOptions(table)));
        // The open has derived these from others, which the user's callback may yet change.
        return empty
            .getDefaultColumnFamily()
            .getDescriptor()
            .getOptions()
            .setCfPaths(List.of())
            .setArenaBlockSize(parsed.arenaBlockSize())
            .setMaxCompactionBytes(parsed.maxCompactionBytes())
            .setTtl(parsed.ttl())
            .setPeriodicCompactionSeconds(parsed.periodicCompactionSeconds());
      } finally {
        RocksDB.destroyDB(path, trial);
      }
    }
  }

  /** RocksJava's builder of such changes knows no table options, so this goes around it. */
  private static MutableColumnFamilyOptions change(String tableOptions)
      throws ReflectiveOperationException {
    Constructor<MutableColumnFamilyOptions> byText =
        MutableColumnFamilyOptions.class.getDeclaredConstructor(String[].class, String[].class);
    byText.setAccessible(true);
    return byText.newInstance(
        new String[] {"block_based_table_factory"}, new String[] {"{" + tableOptions + "}"});
  }

  private Cache joinShared() {
    synchronized (BlockCaches.class) {
      if (shared == null) {
        shared = new HyperClockCache(SHARED_BYTES, 0, -1, false);
      }
      if (!isSharer) {
        isSharer = true;
        sharers++;
      }
      return shared;
    }
  }

  @Override
  public void close() {
    finished.values().forEach(ColumnFamilyOptions::close);
    synchronized (BlockCaches.class) {
      if (isSharer && --sharers == 0 && shared != null) {
        shared.close();
        shared = null;
      }
      isSharer = false;
    }
  }
}
