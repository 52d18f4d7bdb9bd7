package io.bloomgate.store;

import static java.util.Objects.requireNonNull;

import io.bloomgate.Codec;
import io.bloomgate.internal.Segments;
import io.bloomgate.internal.cache.ReadCache;
import io.bloomgate.internal.upkeep.GateConfig;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.DBOptions;
import org.rocksdb.FlushOptions;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;

/** Opens and closes one database with its column families and their saved filters. */
final class Database {
  static final String DEFAULT_FAMILY = "default";
  static final System.Logger LOG = System.getLogger("io.bloomgate.store");

  final Rocks rocks;
  final KeyLocks locks = new KeyLocks();

  private final Settings settings;
  private final RocksOptions options;
  private final @Nullable ReadCache<byte[]> cache;
  private final List<Family> families = new CopyOnWriteArrayList<>();

  private Database(Settings settings, RocksOptions options, Rocks rocks) {
    this.settings = settings;
    this.options = options;
    this.rocks = rocks;
    this.cache =
        settings.cacheBytes() == 0
            ? null
            : new ReadCache<>(settings.cacheBytes(), value -> value.length);
  }

  /** {@code values} is the codec for the default column family. */
  static Database open(Settings settings, Codec<?> values) {
    try {
      Path directory = Directory.claim(settings.path(), settings.readOnly());
      RocksOptions options = null;
      try {
        options = new RocksOptions(settings, directory);
        return open(settings, directory, options, values);
      } catch (Throwable e) {
        if (options != null) {
          options.close();
        }
        Directory.release(directory, settings.readOnly());
        throw e;
      }
    } catch (IOException | RocksDBException | StoreException e) {
      throw StoreException.of("open " + settings.path(), e);
    }
  }

  private static Database open(
      Settings settings, Path directory, RocksOptions options, Codec<?> values)
      throws IOException, RocksDBException {
    DBOptions dbOptions = options.forDatabase();
    List<ColumnFamilyDescriptor> descriptors = new ArrayList<>();
    List<RocksOptions.ForFamily> familyOptions = new ArrayList<>();
    for (byte[] name : familyNames(directory)) {
      RocksOptions.ForFamily family = options.forFamily(name);
      if (Arrays.equals(name, RocksDB.DEFAULT_COLUMN_FAMILY)) {
        family.traits().merge().requireReadable(DEFAULT_FAMILY, values);
      }
      familyOptions.add(family);
      descriptors.add(new ColumnFamilyDescriptor(name, family.options()));
    }
    options.requireReplayable(descriptors);
    Path walDirectory = WalDirectory.resolve(directory, dbOptions.walDir());
    Map<Long, Long> durableWals =
        DamageCheck.run(settings, directory, walDirectory, options.formats);

    SavedFilters saved = SavedFilters.beforeOpen(directory, walDirectory);
    List<ColumnFamilyHandle> handles = new ArrayList<>();
    RocksDB db =
        Recovery.open(
            settings,
            dbOptions,
            () -> {
              handles.clear();
              return settings.readOnly()
                  ? ReadOnlyOpen.open(dbOptions, directory, descriptors, handles)
                  : RocksDB.open(dbOptions, Directory.nativeName(directory), descriptors, handles);
            });
    try {
      Rocks rocks = new Rocks(db, dbOptions, options, directory, settings.readOnly());
      Database database = new Database(settings, options, rocks);
      List<Column> columns = new ArrayList<>();
      for (int i = 0; i < handles.size(); i++) {
        columns.add(
            new Column(rocks, descriptors.get(i).getName(), handles.get(i), familyOptions.get(i)));
      }
      if (!settings.readOnly()) {
        BulkLoad.removeLeftovers(directory);
      }
      Map<Column, Segments> loaded =
          saved.load(rocks, columns, database::config, settings.environment());
      columns.forEach(column -> database.addFamily(column, loaded.get(column)));
      if (!settings.readOnly()) {
        options.formats.announceNewerOptions(directory);
        rocks.durable.start(durableWals);
      }
      return database;
    } catch (Throwable e) {
      db.close();
      throw e;
    }
  }

  private static List<byte[]> familyNames(Path directory) throws RocksDBException {
    List<byte[]> names = List.of();
    if (Directory.holdsDatabase(directory)) {
      try (Options plain = new Options()) {
        names = RocksDB.listColumnFamilies(plain, Directory.nativeName(directory));
      }
    }
    // An unreadable MANIFEST also lists nothing; opening then reports the cause.
    return names.isEmpty() ? List.of(RocksDB.DEFAULT_COLUMN_FAMILY) : names;
  }

  private GateConfig config(Column column) {
    return new GateConfig(
        "Column family \"" + column.name() + "\" of " + rocks.directory,
        new ColumnKeys(column),
        settings.segmentKeys(),
        GateConfig.LOCAL_RATE,
        settings.budget());
  }

  private Family addFamily(Column column, @Nullable Segments saved) {
    Segments segments =
        saved != null ? saved : Segments.create(config(column), settings.environment());
    if (saved != null && rocks.readOnly) {
      segments.keepBoundaries();
    }
    String whyUngated = column.traits.whyUngated();
    if (whyUngated == null) {
      segments.start();
    } else {
      segments.passThrough(whyUngated);
      LOG.log(Level.INFO, () -> config(column).name() + " passes through: " + whyUngated);
    }
    boolean cached = column.traits.cacheable();
    Family family =
        new Family(this, column, segments, cache != null && cached ? cache.sibling() : null);
    families.add(family);
    return family;
  }

  List<Family> families() {
    return List.copyOf(families);
  }

  List<String> familyNames() {
    return families.stream().map(family -> family.column.name()).toList();
  }

  Family family(String name, Codec<?> values) {
    Family family = find(name);
    if (family == null) {
      throw new IllegalArgumentException(
          "No column family is named \"" + name + "\"; there are " + familyNames());
    }
    family.column.traits.merge().requireReadable(name, values);
    return family;
  }

  private @Nullable Family find(String name) {
    rocks.guard.checkOpen();
    requireNonNull(name, "name is null");
    return families.stream()
        .filter(family -> family.column.name().equals(name))
        .findAny()
        .orElse(null);
  }

  synchronized Family createFamily(String name, Codec<?> values) {
    if (find(name) != null) {
      return family(name, values);
    }
    rocks.requireWritable();
    byte[] bytes = Codec.utf8().encode(name);
    return rocks.call(
        "create a column family in",
        () -> {
          RocksOptions.ForFamily family = options.forFamily(bytes);
          family.traits().merge().requireReadable(name, values);
          ColumnFamilyHandle handle =
              rocks.db.createColumnFamily(new ColumnFamilyDescriptor(bytes, family.options()));
          rocks.durable.filesChanged(false);
          return addFamily(new Column(rocks, bytes, handle, family), null);
        });
  }

  void flush() {
    rocks.requireWritable();
    rocks.call("flush", this::flushAll);
  }

  private boolean flushAll() throws RocksDBException {
    try (FlushOptions flush = new FlushOptions().setWaitForFlush(true).setAllowWriteStall(true)) {
      rocks.db.flush(flush, families.stream().map(family -> family.column.handle).toList());
    }
    rocks.durable.filesChanged(rocks.guard.isClosed());
    return true;
  }

  synchronized void close() {
    if (rocks.guard.isClosed()) {
      return;
    }
    // Upkeep goes first, so that a scan gives up the guard at once.
    families.forEach(family -> family.segments.close());
    rocks.guard.close();
    rocks.dependents.forEach(Rocks.Dependent::release);
    try {
      SavedFilters.Stamp stamp = rocks.readOnly ? null : flushAndStamp();
      rocks.db.closeE();
      if (stamp != null) {
        saveFilters(stamp);
      }
    } catch (RocksDBException e) {
      throw rocks.failure("close", e);
    } finally {
      rocks.durable.close();
      options.close();
      if (cache != null) {
        cache.clear();
      }
      Directory.release(rocks.directory, rocks.readOnly);
    }
  }

  // Saved filters are only a cache, and the WAL has every write, so neither failure is fatal.

  private SavedFilters.@Nullable Stamp flushAndStamp() {
    try {
      flushAll();
      long sequence = rocks.db.getLatestSequenceNumber();
      return rocks.mayHideWrites() ? null : SavedFilters.stamp(rocks.directory, sequence, sequence);
    } catch (IOException | RocksDBException e) {
      LOG.log(Level.WARNING, "Cannot flush " + rocks.directory + ", so filters are not saved", e);
      return null;
    }
  }

  private void saveFilters(SavedFilters.Stamp stamp) {
    try {
      SavedFilters.save(
          rocks.directory,
          WalDirectory.resolve(rocks.directory, rocks.options.walDir()),
          stamp,
          families);
    } catch (IOException e) {
      LOG.log(Level.WARNING, "Cannot save the filters of " + rocks.directory, e);
    }
  }
}
