package io.bloomgate.store.internal.damage;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;

import io.bloomgate.store.internal.base.DatabaseFiles;
import io.bloomgate.store.internal.base.StoreErrors;
import io.bloomgate.store.internal.base.StoreLog;
import io.bloomgate.store.internal.base.StoreSettings;
import io.bloomgate.store.internal.damage.LogFile.End;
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

/**
 * Looks for lost writes before RocksDB opens a database. RocksDB recovers up to the first damage in
 * a WAL or the MANIFEST, reports nothing, and then deletes the files that held the rest.
 *
 * <p>Both kinds of file are logs. A WAL holds writes that are not in a table yet. The MANIFEST says
 * which tables and WALs make up the database. A log that has been cut short looks just like one
 * whose last write was interrupted by a crash, so the files alone often cannot tell loss from an
 * ordinary crash. The check has two more sources of evidence. One is the {@link DurableState}, in
 * which the store recorded how much of each log was on disk. The other is that RocksDB numbers all
 * its files from one counter, so a higher number means a later file.
 *
 * <p>There are three outcomes.
 *
 * <ul>
 *   <li>Writes that were known to be durable are missing: see {@link #provenLoss}. The open fails
 *       and nothing is touched, unless the user asks to salvage.
 *   <li>Writes may be missing: see {@link #suspectedLoss}. The damaged files are copied, an error
 *       is logged, and the open goes on.
 *   <li>At most, a log ends in a torn record, as after any crash. Nothing needs doing.
 * </ul>
 */
public final class DamageCheck {
  private static final String COPY_PREFIX = "BLOOMGATE-DAMAGED-";

  private final Path directory;
  private final Path walDirectory;
  private final @Nullable DurableState durable;
  private final List<Path> tables;
  private final NavigableMap<Long, LogFile> wals = new TreeMap<>();
  private final Manifest manifest;

  /**
   * Whether the last writer may have been a RocksDB before version 8. When such a version opens a
   * database, it can write its first record to the MANIFEST before it starts a WAL.
   */
  private final boolean startsWalLate;

  /**
   * Reads the files in an order that is safe beside a running writer, which a read-only open may
   * have. The MANIFEST comes last. So it is at least as long as the recorded state says, and if a
   * WAL was deleted before it could be read, the MANIFEST has the flush that allowed that.
   */
  private DamageCheck(Path directory, Path walDirectory, boolean startsWalLate) throws IOException {
    this.startsWalLate = startsWalLate;
    this.directory = directory;
    this.walDirectory = walDirectory;
    this.durable = DurableState.read(directory);
    this.tables = DatabaseFiles.list(directory, DatabaseFiles.TABLE);
    for (Path wal : DatabaseFiles.list(walDirectory, DatabaseFiles.WAL)) {
      try {
        wals.put(DatabaseFiles.numberOf(wal), LogFile.read(wal, null));
      } catch (FileNotFoundException e) {
        if (Files.exists(wal)) {
          throw e;
        }
      }
    }
    this.manifest = readManifest(directory);
  }

  /** A writer may replace the MANIFEST between the reading of its name and of its records. */
  private static Manifest readManifest(Path directory) throws IOException {
    while (true) {
      Path file = DatabaseFiles.manifest(directory);
      try {
        return new Manifest(file);
      } catch (FileNotFoundException e) {
        if (Files.exists(file)) {
          throw e;
        }
        if (file.equals(DatabaseFiles.manifest(directory))) {
          throw StoreErrors.corrupt(
              "it is corrupt: " + file.getFileName() + " is gone. " + Recovery.REPAIR, e);
        }
      }
    }
  }

  /**
   * What the check has found in a database that may be opened.
   *
   * @param durableWals how many bytes of each recorded WAL are both durable and still intact, by
   *     its number, for the {@link DurableRecorder} to start from
   * @param damaged whether writes may be missing
   */
  public record Result(Map<Long, Long> durableWals, boolean damaged) {
    public static final Result NO_DATABASE = new Result(Map.of(), false);
  }

  /** Checks the database, if the directory holds one. */
  public static Result run(
      StoreSettings settings, Path directory, Path walDirectory, boolean startsWalLate)
      throws IOException {
    if (!DatabaseFiles.holdsDatabase(directory)) {
      return Result.NO_DATABASE;
    }
    DamageCheck check = new DamageCheck(directory, walDirectory, startsWalLate);
    boolean damaged = check.refuseOrReport(settings);
    Map<Long, Long> kept = new HashMap<>();
    if (check.durable != null) {
      check
          .durable
          .wals()
          .forEach((wal, bytes) -> kept.put(wal, Math.min(bytes, check.intactBytes(wal))));
    }
    return new Result(kept, damaged);
  }

  /** Returns whether it has reported damage. */
  private boolean refuseOrReport(StoreSettings settings) throws IOException {
    String loss = provenLoss();
    if (loss != null && !settings.salvage()) {
      throw StoreErrors.corrupt(
          "it is corrupt, and writes that were durable are missing: "
              + loss
              + ". Nothing was changed. "
              + (manifest.log().end() == End.DAMAGED || manifest.nextFile() == 0
                  ? Recovery.REPAIR
                  : Recovery.SALVAGE)
              + ". If a backup has just been copied over this directory, delete "
              + DurableState.FILE,
          null);
    }
    String damage = loss != null ? loss : suspectedLoss(!settings.readOnly());
    if (damage != null) {
      StoreLog.LOG.log(
          Level.ERROR,
          "Opening "
              + directory
              + " although writes may be missing: "
              + damage
              + (settings.readOnly()
                  ? ""
                  : ". The damaged files are kept in " + copyDamagedFiles()));
    }
    return damage != null;
  }

  private long intactBytes(long wal) {
    LogFile log = wals.get(wal);
    return log == null ? 0 : log.intactBytes();
  }

  /** Says which writes that were known to be durable are missing, or returns null. */
  private @Nullable String provenLoss() {
    if (isManifestShort()) {
      return manifestName() + " is intact only up to byte " + manifest.log().intactBytes();
    }
    // A missing flush counts as proof only with a second sign: the store was the last to write
    // here, or the MANIFEST ends in a bad record.
    if (lacksAFlush() && (durable != null || manifest.log().end() != End.NOTHING)) {
      return manifestName() + " is cut short, and lacks tables that were flushed";
    }
    if (durable != null) {
      // The WALs before the first that the MANIFEST needs have been flushed, and may be gone.
      for (Map.Entry<Long, Long> wal : durable.wals().tailMap(manifest.firstWal()).entrySet()) {
        if (intactBytes(wal.getKey()) < wal.getValue()) {
          return walName(wal.getKey())
              + (wals.containsKey(wal.getKey())
                  ? " is intact only up to byte " + intactBytes(wal.getKey())
                  : " is gone");
        }
      }
    }
    return null;
  }

  /** Returns whether less of this MANIFEST is intact than the store once saw on disk. */
  private boolean isManifestShort() {
    return durable != null
        && durable.manifest() == DatabaseFiles.numberOf(manifest.file())
        && manifest.log().intactBytes() < durable.manifestBytes();
  }

  /**
   * Returns whether the MANIFEST has lost the record of a flush. That happens when it is cut off
   * between two records, which leaves a file that looks whole. RocksDB would open without the
   * flushed table, and then delete it.
   *
   * <p>A flush has three steps: it writes a table, appends a record to the MANIFEST that names the
   * table and lets the older WALs go, and only then deletes those WALs. Take the last intact record
   * that let WALs go. A table that is newer than that record proves nothing by itself, as it may
   * come from a compaction, or from a flush that a crash interrupted. But in both cases the WAL
   * that was in use at the time of the record is still there, because only a later record of the
   * same kind can let it go. If there is a newer table and that WAL is gone, such a later record
   * was written, and is now missing.
   */
  private boolean lacksAFlush() {
    // There may never have been a WAL of that time: a backup has none, an old RocksDB starts it
    // after the record, and a clean close leaves nothing in it. Then its absence means nothing, and
    // only a table that is newer than the very last record counts.
    boolean hadWal =
        !wals.isEmpty() && !startsWalLate && (durable == null || !durable.wals().isEmpty());
    long firstNewerFile =
        hadWal && manifest.nextFileAtFirstWal() > 0
            ? manifest.nextFileAtFirstWal()
            : manifest.nextFile();
    // An open may start its WAL after the record. So the oldest WAL that the store has recorded
    // also counts as one of that time, whatever its number.
    long oldestRecordedWal =
        durable == null || durable.wals().isEmpty() ? 0 : durable.wals().firstKey();
    boolean walIsGone = wals.floorKey(Math.max(firstNewerFile - 1, oldestRecordedWal)) == null;
    return walIsGone
        && tables.stream().anyMatch(table -> DatabaseFiles.numberOf(table) >= firstNewerFile);
  }

  /**
   * Says what suggests that writes are missing without proving it, or returns null.
   *
   * @param atRest false beside a writer, where files come and go, and the MANIFEST may be in the
   *     middle of a record
   */
  private @Nullable String suspectedLoss(boolean atRest) throws IOException {
    for (Map.Entry<Long, LogFile> wal : wals.tailMap(manifest.firstWal()).entrySet()) {
      End end = wal.getValue().end();
      if (end == End.DAMAGED || (end == End.TORN && mayHideLaterWals(wal.getKey()))) {
        return walName(wal.getKey()) + " is damaged after byte " + wal.getValue().intactBytes();
      }
    }
    if (lacksAFlush()) {
      return manifestName() + " does not name the newest tables";
    }
    if (!atRest) {
      return null;
    }
    if (durable != null && !durable.wals().isEmpty()) {
      TreeSet<Long> needed = new TreeSet<>(durable.wals().tailMap(manifest.firstWal()).keySet());
      // If the MANIFEST names a first WAL that is newer than all recorded ones, that WAL should be
      // there too. This holds only for the recorded MANIFEST: an open, which starts a new one, may
      // name a number that no WAL has.
      if (manifest.firstWal() > durable.wals().lastKey()
          && durable.manifest() == DatabaseFiles.numberOf(manifest.file())) {
        needed.add(manifest.firstWal());
      }
      needed.removeAll(wals.keySet());
      if (!needed.isEmpty()) {
        return walName(needed.first()) + " is gone";
      }
    }
    if (durable == null && wals.isEmpty() && wasOpenedInPlace()) {
      return "its WAL is gone from " + walDirectory;
    }
    return manifest.log().end() == End.NOTHING
        ? null
        : manifestName() + " is damaged after byte " + manifest.log().intactBytes();
  }

  /** RocksDB leaves a WAL wherever it has opened for writing. A backup may well have none. */
  private boolean wasOpenedInPlace() throws IOException {
    return Files.exists(directory.resolve("LOCK"))
        && !DatabaseFiles.list(directory, DatabaseFiles.OPTIONS).isEmpty();
  }

  /**
   * Returns whether a torn WAL is followed by one that has writes. RocksDB's recovery ends at the
   * tear, and would drop those.
   *
   * <p>There is one harmless case. A WAL was torn by an earlier crash, and the open after that
   * crash recovered it and kept it. That open started the next WAL and then the present MANIFEST,
   * so the case shows in the next WAL being older than the MANIFEST.
   */
  private boolean mayHideLaterWals(long torn) {
    NavigableMap<Long, LogFile> later = wals.tailMap(torn, false);
    return later.values().stream().anyMatch(wal -> wal.intactBytes() > 0)
        && later.firstKey() > DatabaseFiles.numberOf(manifest.file());
  }

  private static String walName(long number) {
    return String.format("the WAL %06d.log", number);
  }

  private String manifestName() {
    return manifest.file().getFileName().toString();
  }

  /**
   * Copies the logs, which opening would delete, and returns where to. If the MANIFEST is at fault,
   * RocksDB would also delete the tables that it no longer names, so those are kept too. Another
   * attempt on the same state uses the same directory.
   */
  private Path copyDamagedFiles() throws IOException {
    Path copy = directory.resolve(COPY_PREFIX + DatabaseFiles.numberOf(manifest.file()));
    Files.createDirectories(copy);
    List<Path> logs = new ArrayList<>(DatabaseFiles.list(walDirectory, DatabaseFiles.WAL));
    logs.addAll(DatabaseFiles.list(directory, DatabaseFiles.MANIFEST));
    for (Path log : logs) {
      Files.copy(log, copy.resolve(log.getFileName()), REPLACE_EXISTING);
    }
    if (manifest.log().end() != End.NOTHING || isManifestShort() || lacksAFlush()) {
      for (Path table : DatabaseFiles.list(directory, DatabaseFiles.TABLE_OR_BLOB)) {
        linkOrCopy(table, copy.resolve(table.getFileName()));
      }
    }
    return copy;
  }

  private static void linkOrCopy(Path file, Path target) throws IOException {
    Files.deleteIfExists(target);
    try {
      Files.createLink(target, file);
    } catch (IOException | UnsupportedOperationException noLinks) {
      Files.copy(file, target);
    }
  }
}
