package io.bloomgate.store;

import static java.util.Objects.requireNonNull;

import io.bloomgate.Codec;
import io.bloomgate.internal.upkeep.FilterBudget;
import io.bloomgate.internal.upkeep.GateConfig;
import io.bloomgate.internal.upkeep.UpkeepEnvironment;
import io.bloomgate.store.internal.StoreDatabase;
import io.bloomgate.store.internal.base.StoreSettings;
import io.bloomgate.store.internal.open.RocksLibrary;
import io.bloomgate.store.internal.rocks.Durability;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.rocksdb.Cache;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.DBOptions;
import org.rocksdb.MergeOperator;
import org.rocksdb.RocksObject;
import org.rocksdb.WriteBufferManager;

/** The settings of a {@link KeyValueStore}. None is required. Not thread-safe. */
public final class StoreBuilder {
  private static final long MAX_SEGMENT_KEYS = 1L << 32;

  private final Path path;
  private long cacheBytes = StoreSettings.SHARED;
  private long blockCacheBytes = StoreSettings.SHARED;
  private @Nullable Cache blockCache;
  private @Nullable WriteBufferManager writeBufferManager;
  private long writeBufferBytes = StoreSettings.SHARED_WRITE_BUFFER_BYTES;
  private @Nullable Boolean directReads;
  private long segmentKeys = GateConfig.DEFAULT_SEGMENT_KEYS;
  private long filterBudgetBytes = -1;
  private boolean createIfMissing = true;
  private boolean readOnly;
  private boolean salvage;
  private boolean allowUpgrade;
  private boolean syncWrites;
  private final Map<String, MergeOperator> mergeOperators = new HashMap<>();
  private final Map<String, Long> expiryMillis = new HashMap<>();
  private InstantSource clock = InstantSource.system();
  private Consumer<DBOptions> dbOptions = options -> {};
  private @Nullable BiConsumer<String, ColumnFamilyOptions> familyOptions;
  private UpkeepEnvironment environment = UpkeepEnvironment.shared();

  StoreBuilder(Path path) {
    this.path = requireNonNull(path, "path is null");
    // Now, as the arguments of later calls may be native objects that do not load it themselves.
    RocksLibrary.load();
  }

  /**
   * Gives this store a cache of its own for hot values and repeated false positives; 0 turns the
   * cache off. By default all stores in the JVM share one, of 64 MiB for each store and at most an
   * eighth of the heap.
   */
  public StoreBuilder cacheBytes(long bytes) {
    cacheBytes = notNegative(bytes, "cacheBytes");
    return this;
  }

  /**
   * Gives each column family a block cache of its own, of this size. By default all stores in the
   * JVM share one of 128 MiB. Undoes {@link #blockCache}.
   */
  public StoreBuilder blockCacheBytes(long bytes) {
    blockCacheBytes = notNegative(bytes, "blockCacheBytes");
    blockCache = null;
    return this;
  }

  /**
   * Sets the block cache of all column families, which keep their other table options. Several
   * stores may share it. The caller closes it, after the store. Undoes {@link #blockCacheBytes}.
   */
  public StoreBuilder blockCache(Cache cache) {
    blockCache = requireNonNull(cache, "cache is null");
    blockCacheBytes = StoreSettings.SHARED;
    return this;
  }

  /**
   * Bounds this store's memtables and WAL together with those of the other stores that are given
   * the same manager, and apart from the rest. By default all stores in the JVM share 256 MiB for
   * memtables, and as much for WALs. The caller closes the manager, after the store.
   *
   * @param bytes the size that the manager was made with, which RocksJava cannot read back. The
   *     store needs it to flush idle memtables, which the manager alone never does.
   */
  public StoreBuilder writeBufferManager(WriteBufferManager manager, long bytes) {
    requireNonNull(manager, "manager is null");
    if (bytes < 1) {
      throw new IllegalArgumentException(
          "The size of the writeBufferManager must be positive, but is " + bytes);
    }
    writeBufferManager = manager;
    writeBufferBytes = bytes;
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
   * Sets whether a directory without a database gets a new one, as it does by default. With false,
   * a mistyped path is refused, and nothing is created.
   */
  public StoreBuilder createIfMissing(boolean create) {
    createIfMissing = create;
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

  /**
   * Has the entries of the default column family expire. One that is written at {@code t} is there
   * while {@code now < t + duration}, to the millisecond. The setting is stored, so later opens
   * need it only to change the duration, which then holds for later writes. A column family that
   * has entries without expiry is refused.
   */
  public StoreBuilder expireAfterWrite(Duration duration) {
    return expireAfterWrite(StoreSettings.DEFAULT_FAMILY, duration);
  }

  /** As the other, for a column family that exists or that this store will create. */
  public StoreBuilder expireAfterWrite(String family, Duration duration) {
    if (requireNonNull(duration, "duration is null").isNegative() || duration.isZero()) {
      throw new IllegalArgumentException("expireAfterWrite must be positive, but is " + duration);
    }
    // Rounded up, since the clock shows whole milliseconds.
    long millis = TimeUnit.MILLISECONDS.convert(duration);
    boolean hasRest = millis < Long.MAX_VALUE && !duration.equals(Duration.ofMillis(millis));
    expiryMillis.put(requireNonNull(family, "family is null"), hasRest ? millis + 1 : millis);
    return this;
  }

  /**
   * Sets the clock by which entries expire. The default is the system's. If it steps back, the
   * store's time stands still until it has caught up. It is called from any thread.
   */
  public StoreBuilder clock(InstantSource clock) {
    this.clock = requireNonNull(clock, "clock is null");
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
   * Opens the store, by default creating it if the directory holds none. Does not wait for filters
   * to be built.
   *
   * @throws StoreException if the directory is open already, or cannot be opened without loss
   */
  public <K, V> KeyValueStore<K, V> open(Codec<K> keys, Codec<V> values) {
    requireNonNull(keys, "key codec is null");
    requireNonNull(values, "value codec is null");
    requireOpen(blockCache, "block cache");
    requireOpen(writeBufferManager, "write buffer manager");
    StoreDatabase database =
        StoreDatabase.open(
            new StoreSettings(
                path,
                cacheBytes,
                blockCacheBytes,
                blockCache,
                writeBufferManager,
                writeBufferBytes,
                directReads,
                segmentKeys,
                filterBudgetBytes < 0 ? FilterBudget.SHARED : new FilterBudget(filterBudgetBytes),
                createIfMissing,
                readOnly,
                salvage,
                allowUpgrade,
                Map.copyOf(expiryMillis),
                clock,
                Map.copyOf(mergeOperators),
                dbOptions,
                familyOptions),
            environment,
            values);
    return new KeyValueStore<>(
        database,
        database.families().get(StoreSettings.DEFAULT_FAMILY, values),
        keys,
        values,
        syncWrites ? Durability.SYNCED : Durability.LOGGED,
        true);
  }

  /** RocksDB would use the freed memory of a closed object. */
  private static void requireOpen(@Nullable RocksObject given, String name) {
    if (given != null && !given.isOwningHandle()) {
      throw new IllegalArgumentException("The " + name + " is closed");
    }
  }

  private static long notNegative(long value, String name) {
    if (value < 0) {
      throw new IllegalArgumentException(name + " cannot be negative: " + value);
    }
    return value;
  }
}
