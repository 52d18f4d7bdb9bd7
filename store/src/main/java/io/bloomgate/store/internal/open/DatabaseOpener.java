package io.bloomgate.store.internal.open;

import io.bloomgate.Codec;
import io.bloomgate.store.internal.base.DatabaseFiles;
import io.bloomgate.store.internal.base.StoreErrors;
import io.bloomgate.store.internal.base.StoreSettings;
import io.bloomgate.store.internal.damage.DamageCheck;
import io.bloomgate.store.internal.damage.Recovery;
import io.bloomgate.store.internal.rocks.BulkLoad;
import io.bloomgate.store.internal.rocks.FamilyTraits;
import io.bloomgate.store.internal.rocks.RocksFamily;
import io.bloomgate.store.internal.rocks.RocksHandle;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.DBOptions;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;

/**
 * Takes a directory through the steps of opening, and holds its lock and its native options until
 * it is closed itself. The steps are the constructor, {@link #check} and {@link #open}.
 */
public final class DatabaseOpener implements AutoCloseable {
  private final StoreSettings settings;
  private final Path directory;
  private final NativeOptions options;
  private final DBOptions dbOptions;
  private final List<ColumnFamilyDescriptor> descriptors = new ArrayList<>();
  private final List<FamilyTraits> traits = new ArrayList<>();
  private DamageCheck.Result damage = DamageCheck.Result.NO_DATABASE;

  /** Claims the directory, and builds the options of the database as a whole. */
  public DatabaseOpener(StoreSettings settings) throws IOException, RocksDBException {
    this.settings = settings;
    if (!settings.createIfMissing() && !DatabaseFiles.holdsDatabase(settings.path())) {
      throw StoreErrors.refused("there is no database, and createIfMissing is false");
    }
    this.directory = DirectoryLock.claim(settings.path(), settings.readOnly());
    NativeOptions built = null;
    try {
      built = new NativeOptions(settings, directory);
      this.options = built;
      this.dbOptions = built.forDatabase();
    } catch (Throwable e) {
      if (built != null) {
        built.close();
      }
      DirectoryLock.release(directory, settings.readOnly());
      throw e;
    }
  }

  /** Returns the real path of the database. */
  public Path directory() {
    return directory;
  }

  public Path walDirectory() {
    return DatabaseFiles.walDirectory(directory, dbOptions.walDir());
  }

  /**
   * Builds the options of each column family, and refuses a database that would lose data if it
   * were opened. None of RocksDB's files is changed.
   *
   * @param values the codec of the default column family
   */
  public void check(Codec<?> values) throws IOException, RocksDBException {
    describe(familyNames());
    traits.get(0).merge().requireReadable(StoreSettings.DEFAULT_FAMILY, values);
    options.requireReplayable(dbOptions, descriptors);
    boolean startsWalLate = options.formats().predates(8);
    damage = DamageCheck.run(settings, directory, walDirectory(), startsWalLate);
  }

  /** The default column family comes first. */
  private void describe(List<byte[]> names) throws IOException, RocksDBException {
    descriptors.clear();
    traits.clear();
    for (byte[] name : names) {
      NativeOptions.ForFamily family = options.forFamily(name, false);
      descriptors.add(new ColumnFamilyDescriptor(name, family.options()));
      traits.add(family.traits());
    }
  }

  /** Returns whether the database may open with less than it once had. Call after the check. */
  public boolean mayLoseWrites() {
    // Best-efforts recovery goes back to the last state whose files are all there.
    return damage.damaged() || dbOptions.bestEffortsRecovery();
  }

  private List<byte[]> familyNames() throws RocksDBException {
    List<byte[]> names = List.of();
    if (DatabaseFiles.holdsDatabase(directory)) {
      try (Options plain = new Options()) {
        names = RocksDB.listColumnFamilies(plain, DatabaseFiles.nativeName(directory));
      }
    }
    // An unreadable MANIFEST also lists nothing; opening then reports the cause.
    return names.isEmpty() ? List.of(RocksDB.DEFAULT_COLUMN_FAMILY) : names;
  }

  /** Has RocksDB open the database. The caller closes the result, and then this. */
  public RocksHandle open() throws IOException, RocksDBException {
    List<ColumnFamilyHandle> handles = new ArrayList<>();
    RocksDB db = Recovery.open(settings, dbOptions, () -> openOnce(handles));
    try {
      if (!settings.readOnly()) {
        BulkLoad.removeLeftovers(directory);
        options.formats().announceNewerOptions(directory);
      }
      RocksHandle rocks =
          new RocksHandle(
              db, dbOptions, directory, settings.readOnly(), options.formats().tableFormatLimit());
      for (int i = 0; i < handles.size(); i++) {
        rocks.addFamily(descriptors.get(i), handles.get(i), traits.get(i));
      }
      rocks.startRecording(damage.durableWals());
      return rocks;
    } catch (Throwable e) {
      db.close();
      throw e;
    }
  }

  private RocksDB openOnce(List<ColumnFamilyHandle> handles) throws IOException, RocksDBException {
    handles.clear();
    return settings.readOnly()
        ? ReadOnlyOpen.open(dbOptions, directory, descriptors, handles, this::updateFamilies)
        : RocksDB.open(dbOptions, DatabaseFiles.nativeName(directory), descriptors, handles);
  }

  /** Returns whether a writer has created or dropped a column family since they were described. */
  private boolean updateFamilies() throws IOException, RocksDBException {
    List<byte[]> names = familyNames();
    if (Arrays.deepEquals(
        names.toArray(), descriptors.stream().map(ColumnFamilyDescriptor::getName).toArray())) {
      return false;
    }
    describe(names);
    return true;
  }

  /**
   * Adds a column family to the open database. Call within {@link RocksHandle#call}.
   *
   * @param mayHashKeys whether it should have a hashed memtable, if the database allows for one
   */
  public RocksFamily createFamily(
      RocksHandle rocks, String name, Codec<?> values, boolean mayHashKeys)
      throws IOException, RocksDBException {
    byte[] bytes = Codec.utf8().encode(name);
    try {
      NativeOptions.ForFamily family =
          options.forFamily(bytes, mayHashKeys && !dbOptions.allowConcurrentMemtableWrite());
      family.traits().merge().requireReadable(name, values);
      return rocks.createFamily(
          new ColumnFamilyDescriptor(bytes, family.options()), family.traits());
    } catch (Throwable e) {
      options.forget(name);
      throw e;
    }
  }

  /** Frees what was kept for a column family that has been dropped. */
  public void forgetFamily(String name) {
    options.forget(name);
  }

  @Override
  public void close() {
    options.close();
    DirectoryLock.release(directory, settings.readOnly());
  }
}
