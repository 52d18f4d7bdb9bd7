package io.bloomgate.store.internal.open;

import io.bloomgate.store.internal.base.DatabaseFiles;
import io.bloomgate.store.internal.base.StoreErrors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Where a database keeps its WAL. RocksDB takes any directory on trust: it opens without the writes
 * of a WAL that is elsewhere, and replays and then deletes one that belongs to another database.
 */
final class WalDirectory {
  /** Stands for a {@code wal_dir} that the user has to choose. */
  private static final String UNDECIDED = "?";

  private final Path directory;
  private final String stored;

  /** Why the stored {@code wal_dir} may not hold this database's WAL, or null. */
  private final @Nullable String doubt;

  WalDirectory(Path directory, String stored) throws IOException {
    this.directory = directory;
    this.stored = stored;
    this.doubt = findDoubt();
  }

  /** Returns the {@code wal_dir} for the user's tuning to start from. */
  String proposal() {
    return doubt == null ? stored : UNDECIDED;
  }

  /** Refuses the {@code wal_dir} that the user's tuning has left, if it could lose writes. */
  void requireSafe(String chosen) throws IOException {
    Path old = DatabaseFiles.walDirectory(directory, stored);
    if (chosen.equals(UNDECIDED)) {
      throw StoreErrors.refused(
          String.format(
              "its stored options put the WAL in %s, but %s; say which directory to use with"
                  + " dbOptions(o -> o.setWalDir(...)), where \"\" is the database's own",
              stored, doubt));
    }
    Path next = DatabaseFiles.walDirectory(directory, chosen);
    if (doubt != null || same(old, next)) {
      return;
    }
    for (Path wal : DatabaseFiles.list(old, DatabaseFiles.WAL)) {
      if (Files.size(wal) > 0 && !Files.exists(next.resolve(wal.getFileName()))) {
        throw StoreErrors.refused(
            "another wal_dir would lose the writes in "
                + wal
                + "; open and close the store once without that setting, which flushes them");
      }
    }
  }

  /** Says why the stored directory may be the wrong one, completing "..., but", or returns null. */
  private @Nullable String findDoubt() throws IOException {
    Path wal = DatabaseFiles.walDirectory(directory, stored);
    if (same(wal, directory)) {
      return null;
    }
    if (!DatabaseFiles.list(directory, DatabaseFiles.WAL).isEmpty()) {
      return "it has WAL files of its own, as a copy would";
    }
    if (!Files.isDirectory(wal)) {
      return "that does not exist";
    }
    if (DatabaseFiles.list(wal, DatabaseFiles.WAL).isEmpty()) {
      return "that has no WAL files, as if its volume were not mounted";
    }
    String logged = DatabaseFiles.lastOpenedAs(directory);
    Path original = logged == null ? null : Path.of(logged);
    return original != null && !same(original, directory) && usesSameWal(original)
        ? "that is in use by " + original + ", of which this is a copy"
        : null;
  }

  private boolean usesSameWal(Path other) throws IOException {
    StoredOptions options = StoredOptions.read(other);
    return options != null && options.path("wal_dir").equals(stored);
  }

  private static boolean same(Path one, Path other) throws IOException {
    return Files.exists(one) && Files.exists(other) && Files.isSameFile(one, other);
  }
}
