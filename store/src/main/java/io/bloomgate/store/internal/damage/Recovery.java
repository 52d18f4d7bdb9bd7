package io.bloomgate.store.internal.damage;

import io.bloomgate.store.internal.base.StoreErrors;
import io.bloomgate.store.internal.base.StoreSettings;
import java.io.IOException;
import java.util.List;
import org.rocksdb.DBOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.Status;
import org.rocksdb.WALRecoveryMode;

/** Has RocksDB open a database that {@link DamageCheck} has passed, or says what else to try. */
public final class Recovery {
  static final String SALVAGE =
      "Restore a backup, or open what is left with the builder's salvage(true), which keeps a copy of the damaged files";
  static final String REPAIR = "Restore a backup, or run RocksDB's ldb repair on a copy";

  /** Opens the database with the options that the caller holds. */
  public interface Opener {
    RocksDB open() throws IOException, RocksDBException;
  }

  private Recovery() {}

  /**
   * Salvaging first recovers up to the damage, whatever mode the owner has stored. If a column
   * family has flushed writes from beyond it, there is no point in time to recover to, and RocksDB
   * refuses. Salvaging then takes every record that can be read.
   */
  public static RocksDB open(StoreSettings settings, DBOptions options, Opener opener)
      throws IOException, RocksDBException {
    RocksDBException failure;
    try {
      return opener.open();
    } catch (RocksDBException e) {
      failure = requireCorruption(e);
    }
    if (settings.salvage()) {
      for (WALRecoveryMode mode :
          List.of(WALRecoveryMode.PointInTimeRecovery, WALRecoveryMode.SkipAnyCorruptedRecords)) {
        try {
          return openOnceIn(mode, settings, options, opener);
        } catch (RocksDBException e) {
          failure = requireCorruption(e);
        }
      }
    }
    String cause = String.valueOf(failure.getMessage());
    boolean inTables = cause.contains(".sst") || cause.contains("MANIFEST");
    throw StoreErrors.corrupt(
        "it is corrupt: "
            + cause
            + ". "
            + (settings.salvage() || inTables ? REPAIR : SALVAGE)
            + (cause.contains(".sst") ? ". If it has db_paths, set them with dbOptions(...)" : ""),
        failure);
  }

  private static RocksDBException requireCorruption(RocksDBException e) throws RocksDBException {
    if (e.getStatus() == null || e.getStatus().getCode() != Status.Code.Corruption) {
      throw e;
    }
    return e;
  }

  private static RocksDB openOnceIn(
      WALRecoveryMode mode, StoreSettings settings, DBOptions options, Opener opener)
      throws IOException, RocksDBException {
    WALRecoveryMode owners = options.walRecoveryMode();
    boolean avoidsFlush = options.avoidFlushDuringRecovery();
    options.setWalRecoveryMode(mode);
    if (settings.readOnly()) {
      return opener.open();
    }
    // RocksDB stores the options that it was last opened with, and those must be the owner's. So
    // one open recovers and flushes what is left, and a second one follows with the owner's mode.
    try {
      options.setAvoidFlushDuringRecovery(false);
      opener.open().closeE();
    } finally {
      options.setWalRecoveryMode(owners).setAvoidFlushDuringRecovery(avoidsFlush);
    }
    return opener.open();
  }
}
