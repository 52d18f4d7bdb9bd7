package io.bloomgate.store;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;

import io.bloomgate.store.LogFile.End;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.DBOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.WALRecoveryMode;

/**
 * Looks for lost writes before RocksDB opens a database. RocksDB recovers up to the first damage in
 * a WAL or the MANIFEST, reports nothing, and then deletes the files that held the rest.
 *
 * <p>There are three outcomes. Writes that were known to be durable are missing: the open fails,
 * and nothing is touched. Other writes may be missing: the damaged files are copied, and the open
 * goes on. Or a log only ends in a torn record, as after any crash, and nothing needs doing.
 */
final class DamageCheck {
  private static final String COPY_PREFIX = "BLOOMGATE-DAMAGED-";
  private static final String REMEDY =
      "Restore a backup, or open what is left with the builder's salvage(true), which keeps a copy of the damaged files";

  private final Path directory;
  private final Path walDirectory;
  private final @Nullable DurableState durable;
  private final NavigableMap<Long, LogFile> wals = new TreeMap<>();
  private final Path manifestFile;
  private final LogFile manifest;

  /**
   * What the MANIFEST says, as far as it is intact.
   *
   * @param firstWal the WALs before this one have been flushed
   * @param strayTables the table files in the directory that it does not name
   */
  private record Manifest(long firstWal, List<Path> strayTables) {}

  /** Reads the files in the order in which a writer's progress cannot look like a loss. */
  private DamageCheck(Path directory, Path walDirectory) throws IOException {
    this.directory = directory;
    this.walDirectory = walDirectory;
    this.durable = DurableState.read(directory);
    for (Path wal : Directory.list(walDirectory, Directory.WAL)) {
      LogFile log = readIfThere(wal);
      if (log != null) {
        wals.put(Directory.numberOf(wal), log);
      }
    }
    this.manifestFile = Directory.manifest(directory);
    LogFile log = readIfThere(manifestFile);
    this.manifest = log != null ? log : new LogFile(0, End.DAMAGED);
  }

  private static @Nullable LogFile readIfThere(Path file) throws IOException {
    try {
      return LogFile.read(file);
    } catch (FileNotFoundException e) {
      if (Files.exists(file)) {
        throw e;
      }
      return null;
    }
  }

  /** Returns the durable bytes of each WAL that is there, by its number. */
  static Map<Long, Long> run(
      Settings settings, Path directory, DBOptions options, List<ColumnFamilyDescriptor> families)
      throws IOException, RocksDBException {
    if (!Directory.holdsDatabase(directory)) {
      return Map.of();
    }
    DamageCheck check =
        new DamageCheck(directory, WalDirectory.resolve(directory, options.walDir()));
    if (check.loss(0) != null || check.damage(0, true) != null) {
      check.judge(settings, options, families);
    }
    Map<Long, Long> kept = new HashMap<>();
    if (check.durable != null) {
      check
          .durable
          .wals()
          .forEach((wal, bytes) -> kept.put(wal, Math.min(bytes, check.bytes(wal))));
    }
    return kept;
  }

  /** Something is amiss, unless it is only in WALs that have been flushed since. */
  private void judge(Settings settings, DBOptions options, List<ColumnFamilyDescriptor> families)
      throws IOException, RocksDBException {
    String loss = lossInManifest();
    if (loss != null && !settings.salvage()) {
      throw refusal(loss);
    }
    Manifest state;
    try {
      state = readManifest(options, families);
    } catch (RocksDBException e) {
      if (!settings.readOnly()) {
        throw e;
      }
      // A writer may have deleted a file meanwhile. If not, the open will fail in the same way.
      return;
    }
    loss = loss(state.firstWal);
    if (loss == null && hasLostAFlush(state)) {
      loss = manifestFile.getFileName() + " is cut short, and lacks tables that were flushed";
    }
    if (loss != null && !settings.salvage()) {
      throw refusal(loss);
    }
    // Beside a writer, files come and go, and the MANIFEST may be in the middle of a record.
    String damage = loss != null ? loss : damage(state.firstWal, !settings.readOnly());
    if (damage != null) {
      Database.LOG.log(
          Level.ERROR,
          "Opening "
              + directory
              + " although writes may be missing: "
              + damage
              + (settings.readOnly() ? "" : ". The damaged files are kept in " + copy(state)));
    }
  }

  /** Opens the database with the options that the caller holds. */
  interface Opener {
    RocksDB open() throws IOException, RocksDBException;
  }

  /**
   * Opens the database, after {@link #run}. If a column family has flushed writes from beyond the
   * damage in a WAL, there is no point in time to recover to, and RocksDB refuses. Salvaging then
   * takes every record that can be read.
   */
  static RocksDB open(Settings settings, DBOptions options, Opener opener)
      throws IOException, RocksDBException {
    try {
      return opener.open();
    } catch (RocksDBException e) {
      if (!String.valueOf(e.getMessage()).contains("beyond the point of corruption")) {
        throw e;
      }
      if (!settings.salvage()) {
        throw new StoreException(
            StoreException.Reason.CORRUPTION,
            "it is corrupt: a column family has flushed writes from beyond the damage in its WAL. "
                + REMEDY,
            e);
      }
    }
    WALRecoveryMode mode = options.walRecoveryMode();
    boolean avoidsFlush = options.avoidFlushDuringRecovery();
    options.setWalRecoveryMode(WALRecoveryMode.SkipAnyCorruptedRecords);
    if (!settings.readOnly()) {
      // RocksDB stores the options that it was last opened with, and those must be the owner's.
      options.setAvoidFlushDuringRecovery(false);
      opener.open().closeE();
      options.setWalRecoveryMode(mode).setAvoidFlushDuringRecovery(avoidsFlush);
    }
    return opener.open();
  }

  private static StoreException refusal(String loss) {
    return new StoreException(
        StoreException.Reason.CORRUPTION,
        "it is corrupt, and writes that were durable are missing: "
            + loss
            + ". Nothing was changed. "
            + REMEDY,
        null);
  }

  private long bytes(long wal) {
    LogFile log = wals.get(wal);
    return log == null ? 0 : log.intactBytes();
  }

  private @Nullable String loss(long firstWal) {
    if (durable != null) {
      for (Map.Entry<Long, Long> wal : durable.wals().tailMap(firstWal).entrySet()) {
        if (bytes(wal.getKey()) < wal.getValue()) {
          return walName(wal.getKey())
              + (wals.containsKey(wal.getKey())
                  ? " is intact only up to byte " + bytes(wal.getKey())
                  : " is gone");
        }
      }
    }
    return lossInManifest();
  }

  private @Nullable String lossInManifest() {
    return durable != null
            && durable.manifest() == Directory.numberOf(manifestFile)
            && manifest.intactBytes() < durable.manifestBytes()
        ? manifestFile.getFileName() + " is intact only up to byte " + manifest.intactBytes()
        : null;
  }

  /** A crash can tear the record of a flush, but the WAL of that flush is then still there. */
  private boolean hasLostAFlush(Manifest state) {
    // Each open starts a WAL at about the time of its MANIFEST.
    long first =
        durable == null || durable.wals().isEmpty()
            ? Directory.numberOf(manifestFile)
            : durable.wals().firstKey();
    return manifest.end() != End.NOTHING
        && !state.strayTables.isEmpty()
        && wals.floorKey(Math.max(first, state.firstWal)) == null;
  }

  private @Nullable String damage(long firstWal, boolean atRest) {
    for (Map.Entry<Long, LogFile> wal : wals.tailMap(firstWal).entrySet()) {
      End end = wal.getValue().end();
      if (end == End.DAMAGED || (end == End.TORN && mayHideLaterWals(wal.getKey()))) {
        return walName(wal.getKey()) + " is damaged after byte " + wal.getValue().intactBytes();
      }
    }
    if (!atRest) {
      return null;
    }
    if (durable != null && !durable.wals().isEmpty()) {
      TreeSet<Long> needed = new TreeSet<>(durable.wals().tailMap(firstWal).keySet());
      needed.add(Math.max(firstWal, durable.wals().firstKey()));
      needed.removeAll(wals.keySet());
      if (!needed.isEmpty()) {
        return walName(needed.first()) + " is gone";
      }
    }
    return manifest.end() == End.NOTHING
        ? null
        : manifestFile.getFileName() + " is damaged after byte " + manifest.intactBytes();
  }

  /**
   * Recovery ends at a torn WAL, and drops the later ones. The exception is one that was torn by an
   * earlier crash and then kept, which shows in that a later WAL has been synced.
   */
  private boolean mayHideLaterWals(long torn) {
    return wals.tailMap(torn, false).values().stream().anyMatch(wal -> wal.intactBytes() > 0)
        && (durable == null
            || durable.wals().tailMap(torn, false).values().stream().allMatch(bytes -> bytes == 0));
  }

  private static String walName(long number) {
    return String.format("the WAL %06d.log", number);
  }

  /** Opens the database read-only, with an empty directory for its WAL. */
  private Manifest readManifest(DBOptions options, List<ColumnFamilyDescriptor> families)
      throws IOException, RocksDBException {
    Path empty = Directory.createTemporary();
    try (DBOptions probe =
            new DBOptions()
                .setDbPaths(options.dbPaths())
                .setAllowMmapReads(options.allowMmapReads())
                .setAllowConcurrentMemtableWrite(false)
                .setMaxOpenFiles(32)
                .setWalDir(Directory.nativeName(empty));
        RocksDB db =
            RocksDB.openReadOnly(
                probe, Directory.nativeName(directory), families, new ArrayList<>())) {
      List<Path> stray = new ArrayList<>(Directory.list(directory, Directory.TABLE));
      db.getLiveFilesMetaData()
          .forEach(file -> stray.remove(directory.resolve(Path.of(file.fileName()).getFileName())));
      return new Manifest(db.getLongProperty("rocksdb.min-log-number-to-keep"), stray);
    } finally {
      Directory.delete(empty);
    }
  }

  /** Keeps what opening would delete. Another attempt on the same state uses the same directory. */
  private Path copy(Manifest state) throws IOException {
    Path copy =
        Files.createDirectories(directory.resolve(COPY_PREFIX + Directory.numberOf(manifestFile)));
    List<Path> files = new ArrayList<>(Directory.list(walDirectory, Directory.WAL));
    files.addAll(Directory.list(directory, Directory.MANIFEST));
    files.addAll(state.strayTables);
    for (Path file : files) {
      Files.copy(file, copy.resolve(file.getFileName()), REPLACE_EXISTING);
    }
    return copy;
  }
}
