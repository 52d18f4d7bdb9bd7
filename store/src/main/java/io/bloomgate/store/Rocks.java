package io.bloomgate.store;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.rocksdb.DBOptions;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.WriteOptions;

/** An open RocksDB database, which is only ever used under its guard. */
final class Rocks {
  /** A call that uses native objects. */
  interface Call<T> {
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

  final RocksDB db;
  final DBOptions options;
  final Path directory;
  final Guard guard;
  final boolean readOnly;
  final Formats formats;
  final DurableRecorder durable;
  final ReadOptions latest;
  final ReadOptions latestUncached;
  final Set<Dependent> dependents = ConcurrentHashMap.newKeySet();

  private final WriteOptions unsynced;
  private final WriteOptions synced;
  private final boolean buffersWal;
  private volatile boolean writeFailed;

  Rocks(RocksDB db, DBOptions options, RocksOptions owner, Path directory, boolean readOnly) {
    this.db = db;
    this.options = options;
    this.directory = directory;
    this.guard = new Guard("The store at " + directory);
    this.readOnly = readOnly;
    this.formats = owner.formats;
    this.durable =
        new DurableRecorder(
            directory,
            WalDirectory.resolve(directory, options.walDir()),
            options.recycleLogFileNum() > 0);
    this.latest = owner.own(new ReadOptions());
    this.latestUncached = owner.own(new ReadOptions().setFillCache(false));
    this.unsynced = owner.own(new WriteOptions());
    this.synced = owner.own(new WriteOptions().setSync(true));
    this.buffersWal = options.manualWalFlush();
  }

  /** Runs a call; {@code action} completes "Cannot ...", before the directory's name. */
  <T> T call(String action, Call<T> call) {
    int slot = guard.enter();
    try {
      return call.run();
    } catch (RocksDBException | IOException e) {
      throw failure(action, e);
    } finally {
      guard.exit(slot);
    }
  }

  StoreException failure(String action, Throwable cause) {
    return StoreException.of(action + " " + directory, cause);
  }

  void requireWritable() {
    guard.checkOpen();
    if (readOnly) {
      throw StoreException.refused("The store at " + directory + " is open read-only");
    }
  }

  void write(boolean sync, Write write) {
    int slot = guard.enter();
    try {
      // A failed write may have left half a record, which a length must not count as durable.
      DurableRecorder.Lengths before = sync && !writeFailed ? durable.beforeSync() : null;
      write.run(sync ? synced : unsynced);
      if (buffersWal) {
        db.flushWal(false);
      }
      if (before != null) {
        durable.afterSync(before);
      }
    } catch (RocksDBException e) {
      writeFailed = true;
      throw failure("write to", e);
    } finally {
      guard.exit(slot);
    }
  }

  /** A failed write may be in the WAL, unseen by scans, and appear when that is replayed. */
  boolean mayHideWrites() {
    return writeFailed;
  }
}
