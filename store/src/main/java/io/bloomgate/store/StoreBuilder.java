package io.bloomgate.store;

import static java.util.Objects.requireNonNull;

import io.bloomgate.Codec;
import io.bloomgate.internal.upkeep.FilterBudget;
import io.bloomgate.internal.upkeep.GateConfig;
import io.bloomgate.internal.upkeep.UpkeepEnvironment;
import io.bloomgate.store.internal.StoreDatabase;
import io.bloomgate.store.internal.base.StoreSettings;
import io.bloomgate.store.internal.open.RocksLibrary;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.DBOptions;
import org.rocksdb.MergeOperator;

/** The settings of a {@link KeyValueStore}. None is required. Not thread-safe. */
public final class StoreBuilder {
  private static final long MAX_SEGMENT_KEYS = 1L << 32;

  private final Path path;
  private long cacheBytes = Math.min(64L << 20, Runtime.getRuntime().maxMemory() / 8);
  private long blockCacheBytes = StoreSettings.DEFAULT_BLOCK_CACHE_BYTES;
  private @Nullable Boolean directReads;
  private long segmentKeys = GateConfig.DEFAULT_SEGMENT_KEYS;
  private long filterBudgetBytes = -1;
  private boolean readOnly;
  private boolean salvage;
  private boolean allowUpgrade;
  private boolean syncWrites;
  private final Map<String, MergeOperator> mergeOperators = new HashMap<>();
  private Consumer<DBOptions> dbOptions = options -> {};
  private @Nullable BiConsumer<String, ColumnFamilyOptions> familyOptions;
  private UpkeepEnvironment environment = UpkeepEnvironment.shared();

  StoreBuilder(Path path) {
    this.path = requireNonNull(path, "path is null");
    // Now, as the arguments of later calls may be native objects that do not load it themselves.
    RocksLibrary.load();
  }

  /**
   * Sets the heap for hot values and repeated false positives; 0 turns the cache off. The default
   * is 64 MiB, or an eighth of the heap if that is less.
   */
  public StoreBuilder cacheBytes(long bytes) {
    cacheBytes = notNegative(bytes, "cacheBytes");
    return this;
  }

  /** Sets the size of RocksDB's block cache for each column family. The default is 32 MiB. */
  public StoreBuilder blockCacheBytes(long bytes) {
    blockCacheBytes = notNegative(bytes, "blockCacheBytes");
    return this;
  }

  /** Sets whether RocksDB reads past the page cache. The default is as stored, at first false. */
  public StoreBuilder directReads(boolean direct) {
    directReads = direct;
    return this;
  }

  /** Sets the most keys in one segment, from 1 to 2^32. The default is 4,000,000. */
  public StoreBuilder segmentKeys(long keys) {
    if (keys < 1 || keys > MAX_SEGMENT_KEYS) {
      throw new IllegalArgumentException(
          "segmentKeys must be from 1 to " + MAX_SEGMENT_KEYS + ", but is " + keys);
    }
    segmentKeys = keys;
    return this;
  }

  /**
   * Gives this store a limit of its own on filter memory. By default all stores and gates in the
   * JVM share a quarter of the heap. A store that needs more gets slower, and stays right.
   */
  public StoreBuilder filterBudgetBytes(long bytes) {
    filterBudgetBytes = notNegative(bytes, "filterBudgetBytes");
    return this;
  }

  /**
   * Opens an existing database as it is at that moment, without changing or locking its directory.
   */
  public StoreBuilder readOnly(boolean readOnly) {
    this.readOnly = readOnly;
    return this;
  }

  /**
   * Opens a database even though writes that were durable are missing from it, with all that comes
   * before the damage. The damaged files are first copied to a directory within the database's.
   */
  public StoreBuilder salvage(boolean salvage) {
    this.salvage = salvage;
    return this;
  }

  /**
   * Allows changes after which the version that wrote the database may be unable to open it:
   * writing to one of LevelDB or of RocksDB before 6.29, and newer table formats than it has.
   */
  public StoreBuilder allowUpgrade(boolean allow) {
    allowUpgrade = allow;
    return this;
  }

  /** Makes every write survive power loss, as {@link KeyValueStore#synced} does for some. */
  public StoreBuilder syncWrites(boolean sync) {
    syncWrites = sync;
    return this;
  }

  /** Sets the merge operator of the default column family. */
  public StoreBuilder mergeOperator(MergeOperator operator) {
    return mergeOperator(StoreSettings.DEFAULT_FAMILY, operator);
  }

  /**
   * Sets the merge operator of a column family. It must be the one that the family was written
   * with, if any. The caller closes it, after the store.
   */
  public StoreBuilder mergeOperator(String family, MergeOperator operator) {
    mergeOperators.put(
        requireNonNull(family, "family is null"), requireNonNull(operator, "operator is null"));
    return this;
  }

  /**
   * Adjusts RocksDB's database options, after the stored ones or the defaults are applied. RocksDB
   * stores the result. The callback must not keep or close the options.
   */
  public StoreBuilder dbOptions(Consumer<DBOptions> tuning) {
    dbOptions = dbOptions.andThen(requireNonNull(tuning, "tuning is null"));
    return this;
  }

  /** As {@link #dbOptions}, called with the name and options of each column family, maybe twice. */
  public StoreBuilder familyOptions(BiConsumer<String, ColumnFamilyOptions> tuning) {
    requireNonNull(tuning, "tuning is null");
    familyOptions = familyOptions == null ? tuning : familyOptions.andThen(tuning);
    return this;
  }

  /** Replaces the clock, the seed and the threads of upkeep. */
  StoreBuilder environment(UpkeepEnvironment environment) {
    this.environment = environment;
    return this;
  }

  /** Opens the store with byte arrays as keys and values. */
  public KeyValueStore<byte[], byte[]> open() {
    return open(Codec.bytes(), Codec.bytes());
  }

  /**
   * Opens the store, creating it if the directory holds none. Does not wait for filters to be
   * built.
   *
   * @throws StoreException if the directory is open already, or cannot be opened without loss
   */
  public <K, V> KeyValueStore<K, V> open(Codec<K> keys, Codec<V> values) {
    requireNonNull(keys, "key codec is null");
    requireNonNull(values, "value codec is null");
    StoreDatabase database =
        StoreDatabase.open(
            new StoreSettings(
                path,
                cacheBytes,
                blockCacheBytes,
                directReads,
                segmentKeys,
                filterBudgetBytes < 0 ? FilterBudget.SHARED : new FilterBudget(filterBudgetBytes),
                readOnly,
                salvage,
                allowUpgrade,
                Map.copyOf(mergeOperators),
                dbOptions,
                familyOptions),
            environment,
            values);
    return new KeyValueStore<>(
        database,
        database.family(StoreSettings.DEFAULT_FAMILY, values),
        keys,
        values,
        syncWrites,
        true);
  }

  private static long notNegative(long value, String name) {
    if (value < 0) {
      throw new IllegalArgumentException(name + " cannot be negative: " + value);
    }
    return value;
  }
}
