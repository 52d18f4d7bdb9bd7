package io.bloomgate.store;

import java.io.IOException;
import java.io.RandomAccessFile;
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
final class Formats {
  private static final int OLDEST_MAJOR = 6;
  private static final int OLDEST_MINOR = 29;

  /** The newest table format that the oldest tested version reads. */
  private static final int OLDEST_TABLE_FORMAT = 5;

  private static final long BLOCK_BASED_MAGIC = 0x88E241B785F4CFF7L;
  private static final String REMEDY = "call allowUpgrade(true) if no older version will open it";

  private final @Nullable StoredOptions stored;

  /** The newest table format that may be written. */
  private final int limit;

  /** Refuses a database that could not be written to without a one-way upgrade. */
  Formats(Settings settings, Path directory, @Nullable StoredOptions stored) throws IOException {
    this.stored = stored;
    boolean binding = !settings.readOnly() && !settings.allowUpgrade();
    this.limit =
        binding && stored != null
            ? stored.newestTableFormat().orElse(OLDEST_TABLE_FORMAT)
            : Integer.MAX_VALUE;
    if (binding && stored != null && stored.compareVersionTo(OLDEST_MAJOR, OLDEST_MINOR) < 0) {
      throw oneWay("it was written by RocksDB " + stored.version());
    }
    if (binding && stored == null && Directory.holdsDatabase(directory) && !isUnborn(directory)) {
      throw oneWay("it has no OPTIONS file, so it may be LevelDB's or an old RocksDB's");
    }
  }

  private static StoreException oneWay(String cause) {
    return StoreException.refused(
        cause
            + ", which may be unable to open it once this version has opened it for writing; use"
            + " readOnly(true), or "
            + REMEDY);
  }

  /** Returns whether RocksDB was stopped while it created the database. */
  private static boolean isUnborn(Path directory) throws IOException {
    for (Path file : Directory.list(directory, Directory.DATA)) {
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
      Database.LOG.log(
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
    requireKept(
        "familyOptions(...) gives " + family,
        Integer.parseInt(options.getOrDefault("format_version", "0")));
  }

  /** Checks a file to ingest, whose footer ends in its format and a magic number. */
  void requireKept(Path table) throws IOException {
    try (RandomAccessFile file = new RandomAccessFile(table.toFile(), "r")) {
      file.seek(file.length() - Integer.BYTES - Long.BYTES);
      int format = Integer.reverseBytes(file.readInt());
      if (Long.reverseBytes(file.readLong()) == BLOCK_BASED_MAGIC) {
        requireKept(table + " has", format);
      }
    }
  }

  private void requireKept(String subject, int format) {
    if (format > limit) {
      throw StoreException.refused(
          String.format(
              "%s the table format %d, but the database has %d, and the RocksDB that wrote it may"
                  + " read no newer one; use setFormatVersion(%d) in the table config, or %s",
              subject, format, limit, limit, REMEDY));
    }
  }
}
