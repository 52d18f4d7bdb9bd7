package io.bloomgate.store.internal.rocks;

import io.bloomgate.store.StoreException;
import io.bloomgate.store.internal.base.DatabaseFiles;
import io.bloomgate.store.internal.base.StoreErrors;
import io.bloomgate.store.internal.base.StoreLog;
import io.bloomgate.store.internal.damage.DurableRecorder;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.rocksdb.Checkpoint;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.DBOptions;
import org.rocksdb.FlushOptions;
import org.rocksdb.Options;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;

/**
 * An open RocksDB database. Every use of it runs under a {@link CloseGuard}, through {@link #call}
 * or {@link #write}, which also turn RocksDB's exceptions into the store's. A call on one column
 * family takes only that family's guard, which both a drop and the close wait for.
 *
 * <p>It closes in two steps, {@link #endCalls} and {@link #close}. Between them only the closing
 * thread uses it, as only the opening thread does before it is published.
 */
public final class RocksHandle {
  /** A call that uses native objects. */
  public interface Call<T> {
    T run() throws RocksDBException, IOException;
  }

  /** A write to the database. */
  interface Write {
    void run(WriteOptions options) throws RocksDBException;
  }

  /** A native object that users hold, and that must be freed before the database. */
  interface Dependent {
    /** Frees it, once, after any call that is using it. */
    void release();
  }

  private final RocksDB db;
  private final DBOptions options;
  private final Path directory;
  private final boolean readOnly;
  private final TableFormatLimit formatLimit;
  private final boolean buffersWal;
  private final boolean recyclesWals;
  private final CloseGuard guard;
  private final DurableRecorder durable;
  private final List<RocksFamily> families = new CopyOnWriteArrayList<>();
  private final Set<Dependent> dependents = ConcurrentHashMap.newKeySet();
  private final ReadOptions filling = new ReadOptions();
  private final ReadOptions notFilling = new ReadOptions().setFillCache(false);
  private final WriteOptions unsynced = new WriteOptions();
  private final WriteOptions synced = new WriteOptions().setSync(true);
  private final WriteOptions unlogged = new WriteOptions().setDisableWAL(true);

  /** Guards RocksJava's list of column family handles, which is not thread-safe. */
  private final Object handles = new Object();

  private volatile boolean mayHaveUnloggedWrites;
  private volatile boolean writeFailed;
  private volatile boolean flushIsWaiting;

  /** Takes over {@code db}. The caller keeps the options alive until this has closed. */
  public RocksHandle(
      RocksDB db,
      DBOptions options,
      Path directory,
      boolean readOnly,
      TableFormatLimit formatLimit) {
    this.db = db;
    this.options = options;
    this.directory = directory;
    this.readOnly = readOnly;
    this.formatLimit = formatLimit;
    this.buffersWal = options.manualWalFlush();
    this.recyclesWals = options.recycleLogFileNum() > 0;
    this.guard = new CloseGuard("The store at " + directory);
    this.durable =
        new DurableRecorder(
            directory, DatabaseFiles.walDirectory(directory, options.walDir()), recyclesWals);
  }

  /** Takes in a column family that RocksDB has opened. */
  public RocksFamily addFamily(
      ColumnFamilyDescriptor descriptor, ColumnFamilyHandle handle, FamilyTraits traits) {
    BlockAdmission blocks = new BlockAdmission(db, handle, filling, notFilling);
    RocksFamily family = new RocksFamily(this, descriptor, handle, traits, blocks);
    families.add(family);
    return family;
  }

  /** Call under the guard. */
  public RocksFamily createFamily(ColumnFamilyDescriptor descriptor, FamilyTraits traits)
      throws RocksDBException {
    ColumnFamilyHandle handle;
    synchronized (handles) {
      handle = db.createColumnFamily(descriptor);
    }
    filesChanged();
    return addFamily(descriptor, handle, traits);
  }

  /**
   * Waits for the calls on a family that is {@linkplain RocksFamily#markDropped marked}, and drops
   * it. Even if this throws, the family is of no more use. Must not run beside the close.
   */
  public void dropFamily(RocksFamily family) {
    // RocksDB stops all writes for good if one names a family that is gone.
    family.guard().close();
    families.remove(family);
    try {
      db.dropColumnFamily(family.handle());
    } catch (RocksDBException e) {
      throw failure("drop column family \"" + family.name() + "\" of", e);
    } finally {
      family.freeIdle();
      family.releaseHandle();
      filesChanged();
    }
  }

  /** Frees the handle of a dropped family, upon which RocksDB deletes its files. */
  void destroy(ColumnFamilyHandle handle) {
    synchronized (handles) {
      db.destroyColumnFamilyHandle(handle);
    }
  }

  IllegalStateException closedException() {
    return guard.closedException();
  }

  /** Starts to record what is durable, from what was durable of the WALs before the open. */
  public void startRecording(Map<Long, Long> durableWals) {
    if (!readOnly) {
      durable.start(durableWals);
    }
  }

  public List<RocksFamily> families() {
    return List.copyOf(families);
  }

  public Path directory() {
    return directory;
  }

  public boolean isReadOnly() {
    return readOnly;
  }

  public boolean isClosed() {
    return guard.isClosed();
  }

  public void checkOpen() {
    guard.checkOpen();
  }

  /** Returns the native database, for use under the guard. */
  RocksDB db() {
    return db;
  }

  /** Runs a call; {@code action} completes "Cannot ...", before the directory's name. */
  public <T> T call(String action, Call<T> call) {
    return call(guard, action, call);
  }

  <T> T call(CloseGuard held, String action, Call<T> call) {
    int slot = held.enter();
    try {
      return call.run();
    } catch (RocksDBException | IOException e) {
      throw failure(action, e);
    } finally {
      held.exit(slot);
    }
  }

  public StoreException failure(String action, Throwable cause) {
    return StoreErrors.of(action + " " + directory, cause);
  }

  public void requireWritable() {
    guard.checkOpen();
    if (readOnly) {
      throw StoreErrors.refused("The store at " + directory + " is open read-only");
    }
  }

  void write(CloseGuard held, Durability durability, Write write) {
    boolean sync = durability == Durability.SYNCED;
    boolean skipsWal = durability == Durability.UNLOGGED;
    if (skipsWal && recyclesWals) {
      throw StoreErrors.refused("RocksDB has no unlogged writes with recycle_log_file_num");
    }
    int slot = held.enter();
    try {
      // A failed write may have left half a record in the WAL, so from then on its length no
      // longer says what is durable.
      DurableRecorder.Lengths before = sync && !writeFailed ? durable.beforeSync() : null;
      write.run(sync ? synced : skipsWal ? unlogged : unsynced);
      // After the write, so that a flush that clears the mark has the write.
      if (skipsWal && !mayHaveUnloggedWrites) {
        mayHaveUnloggedWrites = true;
      }
      if (buffersWal && !skipsWal) {
        db.flushWal(false);
      }
      if (before != null) {
        durable.afterSync(before);
      }
    } catch (RocksDBException e) {
      writeFailed = true;
      throw failure("write to", e);
    } finally {
      held.exit(slot);
    }
  }

  /** Returns whether a write has skipped the WAL since the last flush of all families. */
  public boolean mayHaveUnloggedWrites() {
    return mayHaveUnloggedWrites;
  }

  /**
   * Returns whether a write has failed. It may be in the WAL all the same, unseen by the scans that
   * build filters, and appear when the WAL is replayed. So filters must not be saved then.
   */
  public boolean mayHideWrites() {
    return writeFailed;
  }

  /**
   * Writes a batch that is laid out as RocksDB's {@code WriteBatch} is, unless one of the families
   * that it names has been dropped.
   */
  public void writeBatch(List<RocksFamily> named, byte[] bytes, Durability durability) {
    int[] slots = new int[named.size()];
    int entered = 0;
    try {
      for (; entered < slots.length; entered++) {
        slots[entered] = named.get(entered).guard().enter();
      }
      write(
          guard,
          durability,
          write -> {
            try (WriteBatch batch = new WriteBatch(bytes)) {
              db.write(write, batch);
            }
          });
    } finally {
      for (int i = 0; i < entered; i++) {
        named.get(i).guard().exit(slots[i]);
      }
    }
  }

  /** Takes the version that each family's filters had just before this call. */
  public RocksSnapshot snapshot(Map<RocksFamily, Long> versions) {
    return call("take a snapshot of", () -> track(new RocksSnapshot(this, versions)));
  }

  /** Has the close release the object. Call under the guard, so that the close cannot miss it. */
  <T extends Dependent> T track(T dependent) {
    dependents.add(dependent);
    return dependent;
  }

  void forget(Dependent released) {
    dependents.remove(released);
  }

  /** Returns options for the SST files of a family with these options. The caller closes them. */
  Options fileOptions(ColumnFamilyOptions family) {
    return new Options(options, family);
  }

  /** Refuses an SST file whose format is too new for this database. */
  void requireKeptFormat(Path table) throws IOException {
    formatLimit.requireKept(table);
  }

  /** Call after RocksDB has synced its MANIFEST or stored its options. */
  void filesChanged() {
    durable.filesChanged(false);
  }

  /** Call under the guard, or while opening or closing. */
  public long latestSequence() {
    return db.getLatestSequenceNumber();
  }

  /** Has RocksDB make its own checkpoint. Call under the guard. */
  public void checkpoint(Path target) throws RocksDBException {
    try (Checkpoint checkpoint = Checkpoint.create(db)) {
      checkpoint.createCheckpoint(DatabaseFiles.nativeName(target));
    }
  }

  public void flush() {
    requireWritable();
    call("flush", this::flushAll);
  }

  /**
   * Returns the sequence number after the flush. Call under the guard, or after {@link #endCalls}.
   */
  public long flushAll() throws RocksDBException {
    boolean hadUnloggedWrites = mayHaveUnloggedWrites;
    if (hadUnloggedWrites) {
      mayHaveUnloggedWrites = false;
    }
    try {
      flush(families, true);
    } catch (Throwable e) {
      if (hadUnloggedWrites) {
        mayHaveUnloggedWrites = true;
      }
      throw e;
    }
    durable.filesChanged(guard.isClosed());
    return latestSequence();
  }

  /**
   * Flushes these families at a moment when that stalls no writer, and waits for it. Only one
   * thread may call this at a time.
   */
  public void flushWithoutStall(List<RocksFamily> chosen) {
    if (chosen.isEmpty()) {
      return;
    }
    flushIsWaiting = true;
    try {
      call(
          "flush",
          () -> {
            flush(chosen, false);
            filesChanged();
            return true;
          });
    } finally {
      flushIsWaiting = false;
    }
  }

  /**
   * Leaves out the dropped families, and has a drop of the others wait. RocksDB would give up the
   * whole flush at such a family, with a status that RocksJava does not know.
   */
  private void flush(List<RocksFamily> chosen, boolean mayStall) throws RocksDBException {
    List<Runnable> exits = new ArrayList<>();
    List<ColumnFamilyHandle> live = new ArrayList<>();
    try (FlushOptions flush =
        new FlushOptions().setWaitForFlush(true).setAllowWriteStall(mayStall)) {
      for (RocksFamily family : chosen) {
        int slot = family.guard().tryEnter();
        if (slot != CloseGuard.REFUSED) {
          exits.add(() -> family.guard().exit(slot));
        }
        // A guard also refuses while the store closes, and then no drop can begin.
        if (!family.isDropped()) {
          live.add(family.handle());
        }
      }
      if (!live.isEmpty()) {
        db.flush(flush, live);
      }
    } finally {
      exits.forEach(Runnable::run);
    }
  }

  /** Turns new calls away, waits for those in progress, and releases cursors and snapshots. */
  public void endCalls() {
    guard.refuseCalls();
    families.forEach(family -> family.guard().refuseCalls());
    if (flushIsWaiting) {
      // It may be waiting for a backlog of compactions, and ends once another flush has done its
      // work.
      try {
        flush(families, true);
      } catch (RocksDBException e) {
        StoreLog.LOG.log(Level.DEBUG, "Cannot flush " + directory, e);
      }
    }
    guard.close();
    families.forEach(family -> family.guard().close());
    dependents.forEach(Dependent::release);
    families.forEach(RocksFamily::freeIdle);
  }

  /** Closes the database, which nobody may be using. */
  public void close() throws RocksDBException {
    try (durable;
        filling;
        notFilling;
        unsynced;
        unlogged;
        synced) {
      db.closeE();
    }
  }
}
