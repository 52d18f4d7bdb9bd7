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

  private final Path directory;
  private final Path walDirectory;
  private final @Nullable DurableState durable;
  private final List<Path> tables;
  private final NavigableMap<Long, LogFile> wals = new TreeMap<>();
  private final Manifest manifest;

  /** Older versions start a WAL after their first record in the MANIFEST, not before it. */
  private final boolean startsWalLate;

  /** Reads the files in the order in which a writer's progress cannot look like a loss. */
  private DamageCheck(Path directory, Path walDirectory, boolean startsWalLate) throws IOException {
    this.startsWalLate = startsWalLate;
    this.directory = directory;
    this.walDirectory = walDirectory;
    this.durable = DurableState.read(directory);
    this.tables = Directory.list(directory, Directory.TABLE);
    for (Path wal : Directory.list(walDirectory, Directory.WAL)) {
      try {
        wals.put(Directory.numberOf(wal), LogFile.read(wal));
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
      Path file = Directory.manifest(directory);
      try {
        return new Manifest(file);
      } catch (FileNotFoundException e) {
        if (Files.exists(file)) {
          throw e;
        }
        if (file.equals(Directory.manifest(directory))) {
          throw StoreException.corrupt(
              "it is corrupt: " + file.getFileName() + " is gone. " + Recovery.REPAIR, e);
        }
      }
    }
  }

  /** Returns the durable bytes of each WAL that is there, by its number. */
  static Map<Long, Long> run(Settings settings, Path directory, Path walDirectory, Formats formats)
      throws IOException {
    if (!Directory.holdsDatabase(directory)) {
      return Map.of();
    }
    DamageCheck check = new DamageCheck(directory, walDirectory, formats.predates(8));
    check.judge(settings);
    Map<Long, Long> kept = new HashMap<>();
    if (check.durable != null) {
      check
          .durable
          .wals()
          .forEach((wal, bytes) -> kept.put(wal, Math.min(bytes, check.bytes(wal))));
    }
    return kept;
  }

  private void judge(Settings settings) throws IOException {
    String loss = loss();
    if (loss != null && !settings.salvage()) {
      throw StoreException.corrupt(
          "it is corrupt, and writes that were durable are missing: "
              + loss
              + ". Nothing was changed. "
              + (manifest.log.end() == End.DAMAGED || manifest.nextFile == 0
                  ? Recovery.REPAIR
                  : Recovery.SALVAGE)
              + ". If a backup has just been copied over this directory, delete "
              + DurableState.FILE,
          null);
    }
    String damage = loss != null ? loss : damage(!settings.readOnly());
    if (damage != null) {
      Database.LOG.log(
          Level.ERROR,
          "Opening "
              + directory
              + " although writes may be missing: "
              + damage
              + (settings.readOnly() ? "" : ". The damaged files are kept in " + copy()));
    }
  }

  private long bytes(long wal) {
    LogFile log = wals.get(wal);
    return log == null ? 0 : log.intactBytes();
  }

  /** Says which durable writes are missing, if any. */
  private @Nullable String loss() {
    if (isManifestShort()) {
      return manifestName() + " is intact only up to byte " + manifest.log.intactBytes();
    }
    if (lacksAFlush() && (durable != null || manifest.log.end() != End.NOTHING)) {
      return manifestName() + " is cut short, and lacks tables that were flushed";
    }
    if (durable != null) {
      for (Map.Entry<Long, Long> wal : durable.wals().tailMap(manifest.firstWal).entrySet()) {
        if (bytes(wal.getKey()) < wal.getValue()) {
          return walName(wal.getKey())
              + (wals.containsKey(wal.getKey())
                  ? " is intact only up to byte " + bytes(wal.getKey())
                  : " is gone");
        }
      }
    }
    return null;
  }

  private boolean isManifestShort() {
    return durable != null
        && durable.manifest() == Directory.numberOf(manifest.file)
        && manifest.log.intactBytes() < durable.manifestBytes();
  }

  /**
   * Returns whether a table is newer than the last record that let WALs go, and the WAL of that
   * record's time is gone. RocksDB deletes that WAL only after another such record.
   */
  private boolean lacksAFlush() {
    // Without a WAL of that time, as in a backup, there is only the last record of all to go by.
    boolean hadWal =
        !wals.isEmpty() && !startsWalLate && (durable == null || !durable.wals().isEmpty());
    long newer =
        hadWal && manifest.nextFileAtFirstWal > 0 ? manifest.nextFileAtFirstWal : manifest.nextFile;
    long recorded = durable == null || durable.wals().isEmpty() ? 0 : durable.wals().firstKey();
    return wals.floorKey(Math.max(newer - 1, recorded)) == null
        && tables.stream().anyMatch(table -> Directory.numberOf(table) >= newer);
  }

  /**
   * Says what else is amiss, if anything.
   *
   * @param atRest false beside a writer, where files come and go, and the MANIFEST may be in the
   *     middle of a record
   */
  private @Nullable String damage(boolean atRest) throws IOException {
    for (Map.Entry<Long, LogFile> wal : wals.tailMap(manifest.firstWal).entrySet()) {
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
      TreeSet<Long> needed = new TreeSet<>(durable.wals().tailMap(manifest.firstWal).keySet());
      // An open may set that number to one that no WAL has. It also starts a new MANIFEST.
      if (manifest.firstWal > durable.wals().lastKey()
          && durable.manifest() == Directory.numberOf(manifest.file)) {
        needed.add(manifest.firstWal);
      }
      needed.removeAll(wals.keySet());
      if (!needed.isEmpty()) {
        return walName(needed.first()) + " is gone";
      }
    }
    if (durable == null && wals.isEmpty() && wasOpenedInPlace()) {
      return "its WAL is gone from " + walDirectory;
    }
    return manifest.log.end() == End.NOTHING
        ? null
        : manifestName() + " is damaged after byte " + manifest.log.intactBytes();
  }

  /** RocksDB leaves a WAL wherever it has opened for writing. A backup may well have none. */
  private boolean wasOpenedInPlace() throws IOException {
    return Files.exists(directory.resolve("LOCK"))
        && !Directory.list(directory, Directory.OPTIONS).isEmpty();
  }

  /**
   * Recovery ends at a torn WAL, and drops the later ones. The exception is one that was torn by an
   * earlier crash and kept by the open after it, which began the next WAL and then this MANIFEST.
   */
  private boolean mayHideLaterWals(long torn) {
    NavigableMap<Long, LogFile> later = wals.tailMap(torn, false);
    return later.values().stream().anyMatch(wal -> wal.intactBytes() > 0)
        && later.firstKey() > Directory.numberOf(manifest.file);
  }

  private static String walName(long number) {
    return String.format("the WAL %06d.log", number);
  }

  private String manifestName() {
    return manifest.file.getFileName().toString();
  }

  /** Keeps what opening would delete. Another attempt on the same state uses the same directory. */
  private Path copy() throws IOException {
    Path copy = directory.resolve(COPY_PREFIX + Directory.numberOf(manifest.file));
    Files.createDirectories(copy);
    List<Path> logs = new ArrayList<>(Directory.list(walDirectory, Directory.WAL));
    logs.addAll(Directory.list(directory, Directory.MANIFEST));
    for (Path log : logs) {
      Files.copy(log, copy.resolve(log.getFileName()), REPLACE_EXISTING);
    }
    if (manifest.log.end() != End.NOTHING || isManifestShort() || lacksAFlush()) {
      for (Path table : Directory.list(directory, Directory.TABLE_OR_BLOB)) {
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
