package io.bloomgate.store.internal.damage;

import io.bloomgate.store.internal.base.DatabaseFiles;
import io.bloomgate.store.internal.base.StoreLog;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the {@link DurableState} of a database that is open for writing up to date. Thread-safe.
 *
 * <p>RocksDB does not say how much of a WAL is on disk, so that is inferred. A synced write makes
 * everything that was logged before it durable. The lengths of the WALs are therefore measured just
 * before such a write, and recorded once it has succeeded. Lengths taken afterwards would not do,
 * as they may include other threads' writes that are not synced.
 *
 * <p>Every recorded length is a lower bound, so an outdated record is still true, and only notices
 * less. That is why the file is not synced itself, and why a failure to write it fails no write to
 * the database.
 */
public final class DurableRecorder implements AutoCloseable {
  private final Path directory;
  private final Path walDirectory;

  /**
   * False if RocksDB recycles WALs. Those have their full length from the start, so it says
   * nothing.
   */
  private final boolean measuresWals;

  // The fields below are guarded by this.

  /** The bytes that are known to be on disk, by the number of the WAL. */
  private final NavigableMap<Long, Long> durable = new TreeMap<>();

  /** The WALs as they were last listed. */
  private NavigableMap<Long, File> wals = new TreeMap<>();

  /** The WALs before this one no longer grow, and need not be measured again. */
  private long firstGrowing;

  /** The WAL directory's modification time at the last listing, or -1 to force another. */
  private long listedAt = -1;

  private String opening = "";
  private long manifest;
  private long manifestBytes;
  private @Nullable RandomAccessFile file;
  private boolean warned;

  /** The lengths of the WALs just before a synced write. */
  public record Lengths(NavigableMap<Long, Long> wals) {}

  public DurableRecorder(Path directory, Path walDirectory, boolean recyclesWals) {
    this.directory = directory;
    this.walDirectory = walDirectory;
    this.measuresWals = !recyclesWals;
  }

  /** Call once RocksDB has opened, with what is durable of the WALs that it may have kept. */
  public synchronized void start(Map<Long, Long> inherited) {
    try {
      // A new file, as the old one may be a hard link that a copy of the directory shares.
      Files.deleteIfExists(directory.resolve(DurableState.FILE));
      listFiles();
      firstGrowing = wals.isEmpty() ? 0 : wals.lastKey();
      durable.putAll(inherited);
      file = new RandomAccessFile(directory.resolve(DurableState.FILE).toFile(), "rw");
      save();
    } catch (IOException e) {
      warn(e);
    }
  }

  /** Measures the WALs. Call just before a synced write. */
  public synchronized Lengths beforeSync() {
    NavigableMap<Long, Long> lengths = new TreeMap<>();
    try {
      if (file != null && walDirectory.toFile().lastModified() != listedAt) {
        listFiles();
      }
    } catch (IOException replacedMeanwhile) {
      listedAt = -1;
    }
    if (measuresWals) {

      wals.tailMap(firstGrowing).forEach((number, wal) -> lengths.put(number, wal.length()));
    }
    return new Lengths(lengths);
  }

  /** Records what {@link #beforeSync} measured. Call only if the synced write has succeeded. */
  public synchronized void afterSync(Lengths before) {
    before.wals.forEach((number, length) -> durable.merge(number, length, Math::max));
    Map.Entry<Long, Long> newest = before.wals.lastEntry();
    File wal = newest == null ? null : wals.get(newest.getKey());
    firstGrowing = Math.max(firstGrowing, newest == null ? 0 : newest.getKey());
    // The lengths do not cover the synced write itself, and where it ends is unknown. But the
    // first record after the measured length is that write or an earlier one, so it is durable.
    // Claiming one more byte claims that whole record, as the check counts only whole records.
    try {
      if (newest != null && wal != null && wal.length() > newest.getValue()) {
        durable.merge(newest.getKey(), newest.getValue() + 1, Math::max);
      } else if (newest != null) {
        // The WAL has not grown, so the write went to a new one, whose first record is durable.
        listFiles();
        Map.Entry<Long, File> next = wals.higherEntry(newest.getKey());
        if (next != null && next.getValue().length() > 0) {
          durable.merge(next.getKey(), 1L, Math::max);
        }
      }
      save();
    } catch (IOException e) {
      warn(e);
    }
  }

  /**
   * Call after RocksDB has synced its MANIFEST or stored its options.
   *
   * @param walsAreEmpty whether every write has been flushed, and no other will come
   */
  public synchronized void filesChanged(boolean walsAreEmpty) {
    try {
      listFiles();
      if (walsAreEmpty) {
        wals.clear();
      }
      save();
    } catch (IOException e) {
      warn(e);
    }
  }

  private void listFiles() throws IOException {
    long modified = walDirectory.toFile().lastModified();
    NavigableMap<Long, File> found = new TreeMap<>();
    for (Path wal : DatabaseFiles.list(walDirectory, DatabaseFiles.WAL)) {
      found.put(DatabaseFiles.numberOf(wal), wal.toFile());
    }
    // RocksDB syncs each append to the MANIFEST at once, long before our unsynced file reaches
    // the disk. So its whole length counts as durable.
    Path current = DatabaseFiles.manifest(directory);
    manifestBytes = Files.size(current);
    manifest = DatabaseFiles.numberOf(current);
    opening = DurableState.openingOf(directory);
    wals = found;
    // Modification times are coarse. If the directory has only just changed, another change may
    // leave the time as it is, so the listing is not trusted next time.
    listedAt = System.currentTimeMillis() - modified < 20 ? -1 : modified;
  }

  private void save() throws IOException {
    if (file == null) {
      return;
    }
    durable.keySet().retainAll(wals.keySet());
    wals.keySet().forEach(number -> durable.putIfAbsent(number, 0L));
    byte[] bytes = new DurableState(opening, manifest, manifestBytes, durable).toBytes();
    file.seek(0);
    file.write(bytes);
  }

  private void warn(IOException cause) {
    StoreLog.LOG.log(
        warned ? Level.DEBUG : Level.WARNING,
        "Cannot record what is durable in " + directory + ", so later damage may go unnoticed",
        cause);
    warned = true;
  }

  @Override
  public synchronized void close() {
    try (RandomAccessFile unused = file) {
      file = null;
    } catch (IOException e) {
      warn(e);
    }
  }
}
