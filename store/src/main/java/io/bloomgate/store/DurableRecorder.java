package io.bloomgate.store;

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
 * Keeps the {@link DurableState} of a database that is open for writing. Thread-safe.
 *
 * <p>A synced write makes all that was logged before it durable. So the lengths of the WALs are
 * taken before such a write, and recorded after it. The record itself is not synced: it outlives
 * the process, and after a power cut an older one is still true. For the same reason a failure to
 * record fails no write.
 */
final class DurableRecorder implements AutoCloseable {
  private final Path directory;
  private final Path walDirectory;

  /** A recycled WAL has its full length from the start. */
  private final boolean lengthsCount;

  // Guarded by this.
  private final NavigableMap<Long, Long> durable = new TreeMap<>();
  private NavigableMap<Long, File> wals = new TreeMap<>();
  private long firstGrowing;
  private long listedAt = -1;
  private String opening = "";
  private long manifest;
  private long manifestBytes;
  private @Nullable RandomAccessFile file;
  private boolean warned;

  /** The lengths of the WALs just before a synced write. */
  record Lengths(NavigableMap<Long, Long> wals) {}

  DurableRecorder(Path directory, Path walDirectory, boolean recyclesWals) {
    this.directory = directory;
    this.walDirectory = walDirectory;
    this.lengthsCount = !recyclesWals;
  }

  /** Call once RocksDB has opened, with what is durable of the WALs that it may have kept. */
  synchronized void start(Map<Long, Long> inherited) {
    try {
      // A new file, as the old one may be a hard link that a copy of the directory shares.
      Files.deleteIfExists(directory.resolve(DurableState.FILE));
      list();
      firstGrowing = wals.isEmpty() ? 0 : wals.lastKey();
      durable.putAll(inherited);
      file = new RandomAccessFile(directory.resolve(DurableState.FILE).toFile(), "rw");
      write();
    } catch (IOException e) {
      warn(e);
    }
  }

  synchronized Lengths beforeSync() {
    NavigableMap<Long, Long> lengths = new TreeMap<>();
    try {
      if (file != null && walDirectory.toFile().lastModified() != listedAt) {
        list();
      }
    } catch (IOException replacedMeanwhile) {
      listedAt = -1;
    }
    if (lengthsCount) {
      // Only the newest that has been measured, and any after it, can have grown since.
      wals.tailMap(firstGrowing).forEach((number, wal) -> lengths.put(number, wal.length()));
    }
    return new Lengths(lengths);
  }

  synchronized void afterSync(Lengths before) {
    before.wals.forEach((number, length) -> durable.merge(number, length, Math::max));
    Map.Entry<Long, Long> newest = before.wals.lastEntry();
    File wal = newest == null ? null : wals.get(newest.getKey());
    firstGrowing = Math.max(firstGrowing, newest == null ? 0 : newest.getKey());
    // What follows the synced write may not be durable, but the next record is no later than it.
    // One byte is enough to claim that record, as only whole ones count as intact.
    try {
      if (newest != null && wal != null && wal.length() > newest.getValue()) {
        durable.merge(newest.getKey(), newest.getValue() + 1, Math::max);
      } else if (newest != null) {
        // The write has gone to a new WAL.
        list();
        Map.Entry<Long, File> next = wals.higherEntry(newest.getKey());
        if (next != null && next.getValue().length() > 0) {
          durable.merge(next.getKey(), 1L, Math::max);
        }
      }
      write();
    } catch (IOException e) {
      warn(e);
    }
  }

  /**
   * Call after RocksDB has synced its MANIFEST or stored its options.
   *
   * @param walsAreEmpty whether every write has been flushed, and no other will come
   */
  synchronized void filesChanged(boolean walsAreEmpty) {
    try {
      list();
      if (walsAreEmpty) {
        wals.clear();
      }
      write();
    } catch (IOException e) {
      warn(e);
    }
  }

  private void list() throws IOException {
    long modified = walDirectory.toFile().lastModified();
    NavigableMap<Long, File> found = new TreeMap<>();
    for (Path wal : Directory.list(walDirectory, Directory.WAL)) {
      found.put(Directory.numberOf(wal), wal.toFile());
    }
    // Each append to a MANIFEST is synced at once, long before this record reaches the disk.
    Path current = Directory.manifest(directory);
    manifestBytes = Files.size(current);
    manifest = Directory.numberOf(current);
    opening = DurableState.openingOf(directory);
    wals = found;
    // The time is coarse, so a change soon after this one may leave it as it is.
    listedAt = System.currentTimeMillis() - modified < 20 ? -1 : modified;
  }

  private void write() throws IOException {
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
    Database.LOG.log(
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
