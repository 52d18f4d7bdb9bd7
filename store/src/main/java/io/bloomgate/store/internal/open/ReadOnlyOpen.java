package io.bloomgate.store.internal.open;

import io.bloomgate.store.internal.base.DatabaseFiles;
import io.bloomgate.store.internal.base.StoreErrors;
import io.bloomgate.store.internal.rocks.RocksHandle;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.DBOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;

/**
 * Opens a database read-only while its owner may be writing.
 *
 * <p>RocksDB reads the MANIFEST, and then the WALs that it finds. A flush in between moves writes
 * from a WAL that is then deleted to a file that the MANIFEST did not name yet, and RocksDB opens
 * without them and without an error. So an open counts only if every WAL has outlasted it.
 *
 * <p>The column families must have stayed the same too. RocksDB would silently leave out a new one,
 * which may be the generation that has the latest writes of an expiring family.
 */
final class ReadOnlyOpen {
  private static final int ATTEMPTS = 32;

  private ReadOnlyOpen() {}

  /**
   * Fills {@code handles}, as RocksDB does.
   *
   * @param update brings {@code families} up to date, and returns whether that has changed them
   */
  static RocksDB open(
      DBOptions options,
      Path directory,
      List<ColumnFamilyDescriptor> families,
      List<ColumnFamilyHandle> handles,
      RocksHandle.Call<Boolean> update)
      throws IOException, RocksDBException {
    Path walDirectory = DatabaseFiles.walDirectory(directory, options.walDir());
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
      List<Path> wals = DatabaseFiles.list(walDirectory, DatabaseFiles.WAL);
      List<Path> data = DatabaseFiles.list(directory, DatabaseFiles.DATA);
      RocksDB db;
      try {
        db = RocksDB.openReadOnly(options, DatabaseFiles.nativeName(directory), families, handles);
      } catch (RocksDBException e) {
        if (!update.run()
            && wals.equals(DatabaseFiles.list(walDirectory, DatabaseFiles.WAL))
            && allExist(data)) {
          throw e;
        }
        continue;
      }
      boolean counts = false;
      try {
        counts = allExist(wals) && !update.run();
      } finally {
        if (!counts) {
          db.close();
          handles.clear();
        }
      }
      if (counts) {
        return db;
      }
    }
    throw StoreErrors.refused(
        "its writer kept replacing files during "
            + ATTEMPTS
            + " attempts; open a checkpoint of it");
  }

  private static boolean allExist(List<Path> files) {
    return files.stream().allMatch(file -> Files.exists(file, LinkOption.NOFOLLOW_LINKS));
  }
}
