package io.bloomgate.store.internal.open;

import io.bloomgate.store.StoreException;
import io.bloomgate.store.internal.base.DatabaseFiles;
import io.bloomgate.store.internal.base.StoreErrors;
import io.bloomgate.store.internal.base.StoreLog;
import io.bloomgate.store.internal.base.StoreSettings;
import io.bloomgate.store.internal.rocks.TableFormatLimit;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDB;

/**
 * Keeps a database in the formats that it has, so that the RocksDB which wrote it can open it
 * again. The stored options show which table formats that version reads. The MANIFEST and the WAL
 * have no such setting, so only versions that are tested to read ours are written to unasked.
 */
final class FormatPolicy {
  private static final int OLDEST_MAJOR = 6;
  private static final int OLDEST_MINOR = 29;

  /** The newest table format that the oldest tested version reads. */
  private static final int OLDEST_TABLE_FORMAT = 5;

  private final @Nullable StoredOptions stored;

  private final TableFormatLimit limit;

  /** Refuses a database that could not be written to without a one-way upgrade. */
  FormatPolicy(StoreSettings settings, Path directory, @Nullable StoredOptions stored)
      throws IOException {
    this.stored = stored;
    boolean keepsFormats = !settings.readOnly() && !settings.allowUpgrade();
    this.limit =
        new TableFormatLimit(
            keepsFormats && stored != null
                ? stored.newestTableFormat().orElse(OLDEST_TABLE_FORMAT)
                : Integer.MAX_VALUE);
    if (keepsFormats && stored != null && stored.compareVersionTo(OLDEST_MAJOR, OLDEST_MINOR) < 0) {
      throw oneWay("it was written by RocksDB " + stored.version());
    }
    if (keepsFormats
        && stored == null
        && DatabaseFiles.holdsDatabase(directory)
        && !isHalfCreated(directory)) {
      throw oneWay("it has no OPTIONS file, so it may be LevelDB's or an old RocksDB's");
    }
  }

  private static StoreException oneWay(String cause) {
    return StoreErrors.refused(
        cause
            + ", which may be unable to open it once this version has opened it for writing; use"
            + " readOnly(true), or "
            + TableFormatLimit.REMEDY);
  }

  /** Returns whether RocksDB was stopped while it created the database. */
  private static boolean isHalfCreated(Path directory) throws IOException {
    for (Path file : DatabaseFiles.list(directory, DatabaseFiles.DATA)) {
      if (Files.size(file) > 0) {
        return false;
      }
    }
    return Files.exists(directory.resolve("IDENTITY"));
  }

  /** Returns whether the last RocksDB to write may have been older than that major version. */
  boolean predates(int major) {
    return stored == null || stored.compareVersionTo(major, 0) < 0;
  }

  /** Call after a first open for writing, which has replaced the owner's stored options. */
  void announceNewerOptions(Path directory) {
    RocksDB.Version ours = RocksDB.rocksdbVersion();
    if (stored != null && stored.compareVersionTo(ours.getMajor(), ours.getMinor()) < 0) {
      StoreLog.LOG.log(
          Level.INFO,
          String.format(
              "%s now has the OPTIONS file of RocksDB %s. To read that, RocksDB %s needs"
                  + " --ignore_unknown_options for ldb, or ignoreUnknownOptions for"
                  + " loadLatestOptions",
              directory, ours, stored.version()));
    }
  }

  /** Gives a new column family the formats of the default one. */
  void applyTo(Map<String, String> family, Map<String, String> table) {
    if (stored == null) {
      return;
    }
    Map<String, String> first = stored.table(RocksDB.DEFAULT_COLUMN_FAMILY);
    table.put("format_version", first.getOrDefault("format_version", "" + OLDEST_TABLE_FORMAT));
    table.put("checksum", first.getOrDefault("checksum", "kCRC32c"));
    // The owner may open all families with one set of options.
    String levels = stored.family(RocksDB.DEFAULT_COLUMN_FAMILY).getOrDefault("num_levels", "7");
    family.put("num_levels", levels);
    if (levels.equals("1")) {
      // Level compaction would add a second, and FIFO would drop data.
      family.put("compaction_style", "kCompactionStyleUniversal");
    }
    // The owner's build of RocksDB may lack other compressions.
    family.put(
        "compression",
        stored.family(RocksDB.DEFAULT_COLUMN_FAMILY).getOrDefault("compression", "kNoCompression"));
  }

  /** Checks the options that a column family is about to be opened with. */
  void requireKept(String family, Map<String, String> options) {
    limit.requireKept(
        "familyOptions(...) gives " + family,
        Integer.parseInt(options.getOrDefault("format_version", "0")));
  }

  TableFormatLimit tableFormatLimit() {
    return limit;
  }
}
