package io.bloomgate.bench.contender;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.hash.BloomFilter;
import io.bloomgate.Codec;
import io.bloomgate.bench.harness.BenchException;
import io.bloomgate.bench.harness.Printable;
import java.io.IOException;
import java.lang.ref.Cleaner;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.Cache;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.CompressionType;
import org.rocksdb.DBOptions;
import org.rocksdb.FlushOptions;
import org.rocksdb.HyperClockCache;
import org.rocksdb.Options;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.TtlDB;
import org.rocksdb.UInt64AddOperator;
import org.rocksdb.WriteOptions;

/** Plain RocksJava, with its options made once. */
public final class RocksEngine implements Engine {
  private static final Cleaner CLEANER = Cleaner.create();

  final NativeObjects natives;
  private final Callable<Engine> again;
  final RocksDB db;
  final ColumnFamilyHandle family;
  final Options options;
  final boolean fillsAsStore;
  final PointReads reads;
  final WriteOptions writes;
  final ThreadLocal<PrefixIterator> iterators;
  private final ThreadLocal<RocksIterator> rangeIterators;
  private @Nullable PointReads inSnapshot;
  private boolean readOnly;

  /** The usual home-made gate: one Guava filter, sized in advance, in front of RocksDB. */
  @Nullable BloomFilter<byte[]> guava;

  private RocksEngine(
      NativeObjects natives,
      RocksDB db,
      ColumnFamilyHandle family,
      Options options,
      boolean hasExtractor,
      boolean fillsAsStore,
      Callable<Engine> again) {
    this.natives = natives;
    this.again = again;
    this.db = natives.own(db);
    this.family = family;
    this.options = options;
    this.fillsAsStore = fillsAsStore;
    this.reads = new PointReads(this, new ReadOptions());
    this.writes = natives.own(new WriteOptions());
    this.iterators = ThreadLocal.withInitial(() -> new PrefixIterator(this, natives, hasExtractor));
    ReadOptions inOrder = natives.own(new ReadOptions().setTotalOrderSeek(true));
    this.rangeIterators =
        ThreadLocal.withInitial(() -> natives.own(db.newIterator(family, inOrder)));
  }

  /** Opens or creates a database whose new files get filters of {@code bloomBits} a key. */
  static RocksEngine open(Path directory, double bloomBits, EngineOptions options)
      throws RocksDBException {
    NativeObjects natives = new NativeObjects();
    try {
      Options plain = peerOptions(natives, bloomBits, options);
      RocksDB db = RocksDB.open(plain, directory.toString());
      return new RocksEngine(
          natives,
          db,
          db.getDefaultColumnFamily(),
          plain,
          options.prefixBytes() > 0,
          false,
          () -> open(directory, bloomBits, options));
    } catch (RocksDBException e) {
      natives.close();
      throw e;
    }
  }

  /** Opens or creates a database with the options of a new store, and its way to fill the cache. */
  static RocksEngine openAsStore(Path directory, EngineOptions settings)
      throws IOException, RocksDBException {
    NativeObjects borrowed = new NativeObjects();
    Options options = NewStoreOptions.borrow(borrowed, directory, settings, builder -> builder);
    var opener =
        new Callable<Engine>() {
          @Override
          public RocksEngine call() throws RocksDBException {
            RocksDB db = RocksDB.open(options, directory.toString());
            return new RocksEngine(
                new NativeObjects(), db, db.getDefaultColumnFamily(), options, false, true, this);
          }
        };
    // To borrow again would take longer than a reopening, which is timed. So the options outlive
    // an engine, until none is left that could be reopened.
    CLEANER.register(opener, borrowed::close);
    return opener.call();
  }

  /** Opens or creates a TtlDB, and takes over {@code natives}. */
  static RocksEngine openTtl(
      NativeObjects natives, Options options, Path directory, int seconds, Callable<Engine> again)
      throws RocksDBException {
    try {
      RocksDB db = TtlDB.open(options, directory.toString(), seconds, false);
      return new RocksEngine(
          natives, db, db.getDefaultColumnFamily(), options, false, false, again);
    } catch (RocksDBException e) {
      natives.close();
      throw e;
    }
  }

  /**
   * Indexes and filters stay outside the block cache, where they are fastest and never evicted.
   * Without a filter policy RocksDB ignores the filters in its files, so one tree serves both ways.
   */
  static Options peerOptions(NativeObjects natives, double bloomBits, EngineOptions settings) {
    Cache cache = blockCache(natives, settings);
    Options options = natives.own(new Options());
    BlockBasedTableConfig table = new BlockBasedTableConfig().setBlockCache(cache);
    if (bloomBits > 0) {
      table.setFilterPolicy(natives.own(new org.rocksdb.BloomFilter(bloomBits)));
      options.setMemtableWholeKeyFiltering(true).setMemtablePrefixBloomSizeRatio(0.02);
    }
    if (settings.prefixBytes() > 0) {
      // Without whole keys the filters are a tenth as large, which is fastest for scans and puts.
      table.setWholeKeyFiltering(false);
      options
          .useFixedLengthPrefixExtractor(settings.prefixBytes())
          .setMemtableWholeKeyFiltering(false);
    }
    options.setCompressionType(CompressionType.LZ4_COMPRESSION).setTableFormatConfig(table);
    return adjusted(natives, options, settings);
  }

  /**
   * RocksDB's recommended cache, sizing itself. It is a little faster than LRUCache on hot reads.
   */
  static Cache blockCache(NativeObjects natives, EngineOptions settings) {
    RocksDB.loadLibrary();
    long bytes = EngineOptions.BLOCK_CACHE_BYTES + settings.cacheBytes();
    return natives.own(new HyperClockCache(bytes, 0, -1, false));
  }

  /** Applies the settings that every peer takes in the same way. */
  static Options adjusted(NativeObjects natives, Options options, EngineOptions settings) {
    if (settings.statistics() != null) {
      options.setStatistics(settings.statistics());
    }
    if (settings.counters()) {
      options.setMergeOperator(natives.own(new UInt64AddOperator()));
    }
    return options.setCreateIfMissing(true).setUseDirectReads(settings.directReads());
  }

  /** Opens one column family of a user's database, read-only and with its stored options. */
  static RocksEngine openReadOnly(Path directory, String name, EngineOptions settings)
      throws RocksDBException {
    NativeObjects natives = new NativeObjects();
    try {
      List<DBOptions> options = new ArrayList<>();
      Map<String, ColumnFamilyOptions> families = new LinkedHashMap<>();
      // RocksDB's own loader silently drops what it cannot rebuild, so borrow the store's.
      GateEngine.builder(directory, settings.withCacheBytes(0).withFilterBudgetBytes(0))
          .readOnly(true)
          .blockCache(blockCache(natives, settings))
          .dbOptions(restored -> options.add(natives.own(new DBOptions(restored))))
          .familyOptions(
              (each, restored) ->
                  families.put(each, natives.own(new ColumnFamilyOptions(restored))))
          .open()
          .close();
      if (!families.containsKey(name)) {
        String names = families.keySet().stream().map(Printable::quote).collect(joining(", "));
        throw new BenchException(
            "%s has no column family %s; it has %s", directory, Printable.quote(name), names);
      }
      List<ColumnFamilyDescriptor> wanted =
          Stream.of("default", name)
              .distinct()
              .map(each -> new ColumnFamilyDescriptor(each.getBytes(UTF_8), families.get(each)))
              .toList();
      List<ColumnFamilyHandle> handles = new ArrayList<>();
      RocksDB db = RocksDB.openReadOnly(options.get(0), directory.toString(), wanted, handles);
      RocksEngine engine =
          new RocksEngine(
              natives,
              db,
              handles.get(handles.size() - 1),
              natives.own(new Options(options.get(0), families.get(name))),
              false,
              false,
              () -> openReadOnly(directory, name, settings));
      engine.readOnly = true;
      return engine;
    } catch (RocksDBException | RuntimeException e) {
      natives.close();
      throw e;
    }
  }

  @Override
  public <K> Client<K> client(Codec<K> keys, int valueBytes) {
    return guava == null
        ? new RocksClient<>(this, keys, valueBytes)
        : new RocksClient.BehindGuava<>(this, keys, valueBytes, guava);
  }

  /** Returns the reads of the one snapshot, which stays open until the database closes. */
  synchronized PointReads inSnapshot() {
    if (inSnapshot == null) {
      inSnapshot = new PointReads(this, new ReadOptions().setSnapshot(db.getSnapshot()));
    }
    return inSnapshot;
  }

  /** Returns this thread's iterator over all keys, on the database as it is now. */
  RocksIterator rangeIterator() throws RocksDBException {
    RocksIterator iterator = rangeIterators.get();
    // A read-only database never changes, and refuses a refresh.
    if (!readOnly) {
      iterator.refresh();
    }
    return iterator;
  }

  /** Reads every key and no value, and returns how many there were. */
  public long scanKeys() throws RocksDBException {
    byte[] buffer = new byte[256];
    return scan(entry -> entry.key(buffer));
  }

  /** Calls {@code visitor} with the iterator on each entry, and returns how many there were. */
  long scan(Consumer<RocksIterator> visitor) throws RocksDBException {
    long entries = 0;
    try (ReadOptions all = new ReadOptions().setTotalOrderSeek(true).setFillCache(false);
        RocksIterator iterator = db.newIterator(family, all)) {
      for (iterator.seekToFirst(); iterator.isValid(); iterator.next(), entries++) {
        visitor.accept(iterator);
      }
      iterator.status();
    }
    return entries;
  }

  void flush() throws RocksDBException {
    try (FlushOptions flush = new FlushOptions().setWaitForFlush(true)) {
      db.flush(flush);
    }
  }

  @Override
  public long property(String name) throws RocksDBException {
    return db.getLongProperty(family, name);
  }

  @Override
  public Engine reopen() throws Exception {
    return again.call();
  }

  @Override
  public synchronized void close() {
    if (inSnapshot != null) {
      db.releaseSnapshot(inSnapshot.filling.snapshot());
      inSnapshot = null;
    }
    natives.close();
  }
}
