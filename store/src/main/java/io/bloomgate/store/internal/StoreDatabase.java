package io.bloomgate.store.internal;

import static java.util.Objects.requireNonNull;

import io.bloomgate.Codec;
import io.bloomgate.PrefixShape;
import io.bloomgate.internal.generation.Generations;
import io.bloomgate.internal.prefix.OrderedFilters;
import io.bloomgate.internal.upkeep.GateConfig;
import io.bloomgate.internal.upkeep.UpkeepEnvironment;
import io.bloomgate.store.StoreException;
import io.bloomgate.store.internal.base.StoreErrors;
import io.bloomgate.store.internal.base.StoreLog;
import io.bloomgate.store.internal.base.StoreSettings;
import io.bloomgate.store.internal.expiry.GenerationName;
import io.bloomgate.store.internal.memory.StoreMemory;
import io.bloomgate.store.internal.open.DatabaseOpener;
import io.bloomgate.store.internal.rocks.ChangedKeys;
import io.bloomgate.store.internal.rocks.DroppedFamilyException;
import io.bloomgate.store.internal.rocks.Durability;
import io.bloomgate.store.internal.rocks.RocksFamily;
import io.bloomgate.store.internal.rocks.RocksHandle;
import io.bloomgate.store.internal.rocks.RocksSnapshot;
import io.bloomgate.store.internal.rocks.StoredPrefixes;
import io.bloomgate.store.internal.saved.BackgroundSaves;
import io.bloomgate.store.internal.saved.CatchUp;
import io.bloomgate.store.internal.saved.Checkpoints;
import io.bloomgate.store.internal.saved.SavedFilters;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDBException;

/** One open database with its gated column families, from opening to closing. Thread-safe. */
public final class StoreDatabase {
  private final StoreSettings settings;
  private final UpkeepEnvironment environment;
  private final DatabaseOpener opener;
  private final RocksHandle rocks;
  private final CatchUp catchUp;
  private final BackgroundSaves saves;
  private final KeyLocks locks = new KeyLocks();
  private final StoreMemory memory;
  private final ExpiringFamilies expiring;

  /** All column families, the generations of expiring ones included. */
  private final List<GatedFamily> families = new CopyOnWriteArrayList<>();

  private StoreDatabase(
      StoreSettings settings,
      UpkeepEnvironment environment,
      DatabaseOpener opener,
      RocksHandle rocks) {
    this.settings = settings;
    this.environment = environment;
    this.opener = opener;
    this.rocks = rocks;
    this.catchUp = new CatchUp(rocks, environment);
    this.saves = new BackgroundSaves(rocks, environment, catchUp);
    this.memory = new StoreMemory(settings, rocks, opener.walDirectory());
    this.expiring = new ExpiringFamilies(this, settings);
  }

  /** Opens or creates a database. {@code values} is the codec of the default column family. */
  public static StoreDatabase open(
      StoreSettings settings, UpkeepEnvironment environment, Codec<?> values) {
    StoreDatabase database = openFamilies(settings, environment, values);
    try {
      database.openExpiringFamilies();
      return database;
    } catch (RuntimeException | Error e) {
      try {
        database.close();
      } catch (RuntimeException alsoFailed) {
        e.addSuppressed(alsoFailed);
      }
      if (e instanceof StoreException) {
        throw StoreErrors.of("open " + settings.path(), e);
      }
      throw e;
    }
  }

  private synchronized void openExpiringFamilies() {
    expiring.open(families.stream().filter(family -> generationOf(family) == null).toList());
    if (!rocks.isReadOnly()) {
      dropOrphans();
    }
  }

  private static StoreDatabase openFamilies(
      StoreSettings settings, UpkeepEnvironment environment, Codec<?> values) {
    try {
      DatabaseOpener opener = new DatabaseOpener(settings);
      RocksHandle rocks = null;
      try {
        opener.check(values);
        try (SavedFilters saved =
            new SavedFilters(opener.directory(), opener.walDirectory(), opener.mayLoseWrites())) {
          rocks = opener.open();
          StoreDatabase database = new StoreDatabase(settings, environment, opener, rocks);
          try {
            database.addFamilies(saved);
          } catch (Throwable e) {
            database.memory.close();
            throw e;
          }
          return database;
        }
      } catch (Throwable e) {
        try (opener) {
          if (rocks != null) {
            rocks.endCalls();
            rocks.close();
          }
        } catch (RocksDBException alsoFailed) {
          e.addSuppressed(alsoFailed);
        }
        throw e;
      }
    } catch (IOException | RocksDBException | StoreException e) {
      throw StoreErrors.of("open " + settings.path(), e);
    }
  }

  private void addFamilies(SavedFilters saved) {
    Map<Integer, OrderedFilters.Config> configs = new HashMap<>();
    rocks.families().forEach(backend -> configs.put(backend.id(), config(backend)));
    SavedFilters.Loaded loaded = saved.load(rocks, configs);
    try {
      rocks.families().forEach(backend -> addFamily(backend, loaded, false));
      if (!rocks.isReadOnly()) {
        saves.start(loaded);
      }
      catchUp.start();
    } catch (RuntimeException | Error e) {
      // Upkeep that was left running would retry its scan of the closed database for ever.
      stopBackgroundWork();
      loaded.filters().values().forEach(OrderedFilters::close);
      throw e;
    }
  }

  private void stopBackgroundWork() {
    saves.stop();
    catchUp.stop();
    families.forEach(family -> family.filters().close());
  }

  private OrderedFilters.Config config(RocksFamily backend) {
    boolean isGeneration = GenerationName.parse(backend.name()) != null;
    return new OrderedFilters.Config(
        new GateConfig(
            "Column family \"" + backend.name() + "\" of " + rocks.directory(),
            backend.keySource(),
            isGeneration ? Generations.SEGMENT_KEYS : settings.segmentKeys(),
            isGeneration ? Generations.RATE : GateConfig.LOCAL_RATE,
            settings.budget()),
        backend.traits().whyPassesThrough() == null ? new StoredPrefixes(backend) : null,
        environment);
  }

  /** Generations share a seed where they can, so that a lookup hashes its key once. */
  private long seedFor(RocksFamily backend) {
    GenerationName generation = GenerationName.parse(backend.name());
    SortedMap<Long, GatedFamily> others =
        generation == null ? new TreeMap<>() : generationsOf(generation.family());
    return others.values().stream()
        .map(other -> other.segments().seed())
        .reduce((older, newer) -> newer)
        .orElseGet(environment::newSeed);
  }

  /** Puts a gate in front of a column family, with its saved filters or else with none yet. */
  private GatedFamily addFamily(RocksFamily backend, SavedFilters.Loaded loaded, boolean isNew) {
    OrderedFilters saved = loaded.filters().get(backend.id());
    OrderedFilters filters =
        saved != null ? saved : OrderedFilters.create(config(backend), seedFor(backend));
    if (saved != null && rocks.isReadOnly()) {
      filters.keepBoundaries();
    }
    if (isNew && GenerationName.parse(backend.name()) != null) {
      // Before the upkeep starts, which would scan it.
      filters.keys().presize(0);
    }
    String why = backend.traits().whyPassesThrough();
    if (why == null) {
      int extracted = backend.traits().prefixLength();
      if (extracted > 0 && extracted <= PrefixShape.MAX_LENGTH) {
        filters.suggest(List.of(PrefixShape.length(extracted)));
      }
      saves.add(backend, filters, saved != null);
      ChangedKeys missing =
          saved == null || loaded.isWhole()
              ? null
              : ChangedKeys.pin(rocks, backend, loaded.coveredTables());
      if (missing == null) {
        filters.start();
      } else {
        catchUp.add(filters, missing);
      }
    } else {
      filters.passThrough(why);
      StoreLog.LOG.log(Level.INFO, () -> config(backend).keys().name() + " passes through: " + why);
    }

    GatedFamily family = new GatedFamily(rocks, backend, filters, memory, locks);
    families.add(family);
    return family;
  }

  public List<String> familyNames() {
    rocks.checkOpen();
    return families.stream()
        .filter(family -> generationOf(family) == null)
        .map(family -> family.backend().name())
        .toList();
  }

  private static @Nullable GenerationName generationOf(GatedFamily family) {
    return GenerationName.parse(family.backend().name());
  }

  /** Returns the generations of the family of that name, by their numbers. */
  SortedMap<Long, GatedFamily> generationsOf(String name) {
    SortedMap<Long, GatedFamily> generations = new TreeMap<>();
    for (GatedFamily family : families) {
      GenerationName generation = generationOf(family);
      if (generation != null && generation.family().equals(name)) {
        generations.put(generation.number(), family);
      }
    }
    return generations;
  }

  /** Returns the column family of that name, if the codec can read its values. */
  public StoreFamily family(String name, Codec<?> values) {
    GatedFamily base = named(name);
    base.backend().requireReadable(values);
    if (!settings.expiryMillis().containsKey(name)) {
      return expiring.viewOf(base);
    }
    // Another thread may have just created it, and not yet its first generation.
    synchronized (this) {
      return expiring.viewOf(base);
    }
  }

  private GatedFamily named(String name) {
    rocks.checkOpen();
    requireNonNull(name, "name is null");
    for (GatedFamily family : families) {
      if (family.backend().name().equals(name) && generationOf(family) == null) {
        return family;
      }
    }
    throw new IllegalArgumentException(
        "No column family is named \"" + name + "\"; there are " + familyNames());
  }

  /** As {@link #family}, but creates the column family if need be. */
  public synchronized StoreFamily createFamily(String name, Codec<?> values) {
    if (familyNames().contains(requireNonNull(name, "name is null"))) {
      return family(name, values);
    }
    if (GenerationName.parse(name) != null) {
      throw StoreErrors.refused("The name \"" + name + "\" is kept for entries that expire");
    }
    GatedFamily created = create(name, values, false);
    try {
      expiring.created(created);
    } catch (RuntimeException | Error e) {
      // Left as it is, it would take writes that never expire.
      dropFamily(name);
      throw e;
    }
    return expiring.viewOf(created);
  }

  /** With {@code mayHashKeys}, it gets a hashed memtable if the options allow for one. */
  synchronized GatedFamily createGeneration(
      GatedFamily base, GenerationName name, boolean mayHashKeys) {
    base.backend().requireWritable();
    boolean hashesKeys = mayHashKeys && base.backend().traits().prefixLength() == 0;
    return create(name.toString(), Codec.bytes(), hashesKeys);
  }

  private GatedFamily create(String name, Codec<?> values, boolean hashesKeys) {
    rocks.requireWritable();
    GatedFamily created =
        rocks.call(
            "create a column family in",
            () ->
                addFamily(
                    opener.createFamily(rocks, name, values, hashesKeys),
                    new SavedFilters.Loaded(),
                    true));
    saves.optionsChanged();
    return created;
  }

  /** An expiring family goes before its generations, so that a crash leaves all of it or none. */
  public synchronized void dropFamily(String name) {
    GatedFamily base = named(name);
    if (name.equals(StoreSettings.DEFAULT_FAMILY)) {
      throw StoreErrors.refused("The default column family cannot be dropped");
    }
    rocks.requireWritable();
    expiring.remove(base);
    dropFamily(base);
    dropOrphans();
  }

  /** Drops the generations of families that are gone. */
  private void dropOrphans() {
    List<String> names = familyNames();
    for (GatedFamily family : families) {
      GenerationName generation = generationOf(family);
      if (generation != null && !names.contains(generation.family())) {
        dropFamily(family);
      }
    }
  }

  /**
   * Waits for the calls on the column family, and removes it. Later calls on it, this one included,
   * throw a {@link DroppedFamilyException}. They do so even if RocksDB fails, in which case the
   * next open may have the family again.
   */
  synchronized void dropFamily(GatedFamily family) {
    RocksFamily backend = family.backend();
    backend.requireWritable();
    backend.markDropped();
    families.remove(family);
    saves.remove(backend);
    // Closed filters pass every lookup on to the guard, and their scans give it up at once.
    family.filters().close();
    try {
      rocks.dropFamily(backend);
    } finally {
      family.freeHeap();
      memory.remove(family.memtables());
      opener.forgetFamily(backend.name());
      saves.optionsChanged();
    }
  }

  /** Writes the puts whose keys are absent, atomically, and returns which those were. */
  public boolean[] putAllIfAbsent(StoreFamily family, List<KeyChange> puts, Durability durability) {
    return PutAllIfAbsent.run(family, locks, puts, durability);
  }

  /**
   * Syncs by an empty write. RocksDB's own call may return while another thread's record is half
   * written, so the WAL's length would not say what is durable.
   */
  public void syncWal() {
    write(List.of(), Durability.SYNCED);
  }

  public void write(List<KeyChange> batch, Durability durability) {
    BatchWrite.run(rocks, locks, batch, durability);
  }

  public StoreSnapshot snapshot() {
    return StoreSnapshot.take(expiring, this::snapshotOfRocksDb);
  }

  private RocksSnapshot snapshotOfRocksDb() {
    rocks.checkOpen();
    Map<RocksFamily, Long> versions = new HashMap<>();
    families.forEach(family -> versions.put(family.backend(), family.segments().version()));
    return rocks.snapshot(versions);
  }

  /**
   * No column family may be created meanwhile, as a turnover would. The copy would lack it, and so
   * lose a part of each later batch in its WAL.
   */
  public synchronized void checkpoint(Path target) {
    Checkpoints.create(rocks, filtersById(), target);
  }

  private Map<Integer, OrderedFilters> filtersById() {
    Map<Integer, OrderedFilters> filters = new LinkedHashMap<>();
    families.forEach(family -> filters.put(family.id(), family.filters()));
    return filters;
  }

  /** Returns what saves the filters while the store runs. */
  public BackgroundSaves saves() {
    return saves;
  }

  /** Waits until filters that were loaded after a crash are complete. False is a time-out. */
  public boolean awaitCatchUp(long timeoutNanos) {
    try {
      return catchUp.await(timeoutNanos);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw rocks.failure("wait for the filters of", e);
    }
  }

  public void flush() {
    rocks.flush();
  }

  /** Closes the database and saves its filters. Closing twice is harmless. */
  public synchronized void close() {
    if (rocks.isClosed()) {
      return;
    }
    expiring.stop();
    // Upkeep goes first, so that a scan gives up the guard at once.
    stopBackgroundWork();
    rocks.endCalls();
    try (opener) {
      SavedFilters.Stamp stamp;
      try {
        stamp = rocks.isReadOnly() ? null : flushAndStamp();
      } finally {
        rocks.close();
      }
      if (stamp != null) {
        saveFilters(stamp);
      }
    } catch (RocksDBException e) {
      throw rocks.failure("close", e);
    } finally {
      memory.close();
    }
  }

  /**
   * Returns null if filters must not be saved. A failure is not fatal if the WAL has every write.
   */
  private SavedFilters.@Nullable Stamp flushAndStamp() {
    try {
      long sequence = rocks.flushAll();
      // Filters that have not caught up would be saved as none. Those on disk still hold.
      // RocksDB may reopen at a lower sequence number, if the last writes went to a family that has
      // been dropped. That hides no loss, as all other writes are in tables now.
      return rocks.mayHideWrites() || !catchUp.isDone()
          ? null
          : SavedFilters.stamp(rocks.directory(), 0, sequence);
    } catch (IOException | RocksDBException e) {
      if (rocks.mayHaveUnloggedWrites()) {
        throw rocks.failure("flush the unlogged writes, which may be lost, of", e);
      }
      StoreLog.LOG.log(
          Level.WARNING, "Cannot flush " + rocks.directory() + ", so filters are not saved", e);
      return null;
    }
  }

  /** A failure is not fatal, as the next open can rebuild the filters. */
  private void saveFilters(SavedFilters.Stamp stamp) {
    try {
      SavedFilters.save(rocks.directory(), opener.walDirectory(), stamp, filtersById());
    } catch (IOException e) {
      StoreLog.LOG.log(Level.WARNING, "Cannot save the filters of " + rocks.directory(), e);
    }
  }
}
