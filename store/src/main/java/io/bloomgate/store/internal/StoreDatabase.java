package io.bloomgate.store.internal;

import io.bloomgate.Codec;
import io.bloomgate.internal.prefix.OrderedFilters;
import io.bloomgate.internal.upkeep.UpkeepEnvironment;
import io.bloomgate.store.StoreException;
import io.bloomgate.store.internal.base.StoreErrors;
import io.bloomgate.store.internal.base.StoreLog;
import io.bloomgate.store.internal.base.StoreSettings;
import io.bloomgate.store.internal.memory.StoreMemory;
import io.bloomgate.store.internal.open.DatabaseOpener;
import io.bloomgate.store.internal.rocks.Durability;
import io.bloomgate.store.internal.rocks.RocksHandle;
import io.bloomgate.store.internal.saved.BackgroundSaves;
import io.bloomgate.store.internal.saved.CatchUp;
import io.bloomgate.store.internal.saved.SavedFilters;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDBException;

/** One open database with its gated column families, from opening to closing. Thread-safe. */
public final class StoreDatabase {
  private final DatabaseOpener opener;
  private final RocksHandle rocks;
  private final CatchUp catchUp;
  private final BackgroundSaves saves;
  private final KeyLocks locks = new KeyLocks();
  private final StoreMemory memory;
  private final FamilyGates gates;
  private final ColumnFamilies families;

  private StoreDatabase(
      StoreSettings settings,
      UpkeepEnvironment environment,
      DatabaseOpener opener,
      RocksHandle rocks) {
    this.opener = opener;
    this.rocks = rocks;
    this.catchUp = new CatchUp(rocks, environment);
    this.saves = new BackgroundSaves(rocks, environment, catchUp);
    this.memory = new StoreMemory(settings, rocks, opener.walDirectory());
    this.gates = new FamilyGates(settings, environment, rocks, catchUp, saves);
    this.families = new ColumnFamilies(settings, opener, rocks, gates, memory, locks);
  }

  /** Opens or creates a database. {@code values} is the codec of the default column family. */
  public static StoreDatabase open(
      StoreSettings settings, UpkeepEnvironment environment, Codec<?> values) {
    StoreDatabase database = openFamilies(settings, environment, values);
    try {
      database.families.openExpiring();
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
    rocks.families().forEach(backend -> configs.put(backend.id(), gates.config(backend)));
    SavedFilters.Loaded loaded = saved.load(rocks, configs);
    try {
      rocks.families().forEach(backend -> families.add(backend, loaded, false));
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
    families.filtersById().values().forEach(OrderedFilters::close);
  }

  public ColumnFamilies families() {
    return families;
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
  public void close() {
    synchronized (families) {
      if (!rocks.isClosed()) {
        closeOnce();
      }
    }
  }

  private void closeOnce() {
    families.stopExpiring();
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
      SavedFilters.save(rocks.directory(), opener.walDirectory(), stamp, families.filtersById());
    } catch (IOException e) {
      StoreLog.LOG.log(Level.WARNING, "Cannot save the filters of " + rocks.directory(), e);
    }
  }
}
