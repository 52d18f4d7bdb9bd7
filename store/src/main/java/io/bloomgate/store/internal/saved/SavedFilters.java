package io.bloomgate.store.internal.saved;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dynatrace.hash4j.hashing.HashStream128;
import com.dynatrace.hash4j.hashing.Hashing;
import io.bloomgate.internal.Segments;
import io.bloomgate.internal.upkeep.GateConfig;
import io.bloomgate.internal.upkeep.UpkeepEnvironment;
import io.bloomgate.store.internal.base.DatabaseFiles;
import io.bloomgate.store.internal.base.StoreLog;
import io.bloomgate.store.internal.rocks.RocksHandle;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Saves a database's filters, and decides at the next open whether they still describe it. Filters
 * that lack a key would give a false negative, so on any doubt they are rebuilt.
 *
 * <p>RocksDB's sequence number cannot decide that alone: it can be the same after an ingest, a
 * restored backup or a crash. But whatever changes a closed database changes its MANIFEST or its
 * WAL. So the filters are saved with a digest of those files, taken after closing, and that is
 * compared with a digest taken before opening.
 *
 * <p>Closing and opening change those files themselves, so both digests are taken while RocksDB's
 * lock is not held, and another process could write in either gap. Two more checks cover that.
 *
 * <ul>
 *   <li>Every open for writing leaves a new OPTIONS file, and RocksDB keeps the newest two. So the
 *       list of those files must not change between closing and the digest, and must gain only the
 *       store's own between the digest and opening.
 *   <li>The sequence number is read under the lock on both sides. This also catches a WAL that
 *       replays differently from how it was written.
 * </ul>
 */
public final class SavedFilters {
  /**
   * What is read under RocksDB's lock before filters are saved: the OPTIONS files, and the range of
   * sequence numbers with which the database may open again.
   */
  public record Stamp(List<Path> optionsFiles, long firstSequence, long lastSequence) {}

  private final Path directory;
  private final Path walDirectory;
  private final List<Path> optionsFiles;
  private FilterFile.@Nullable Digest digest;

  /** Takes the digest and lists the OPTIONS files. Call just before opening, which changes both. */
  public SavedFilters(Path directory, Path walDirectory) throws IOException {
    this.directory = directory;
    this.walDirectory = walDirectory;
    this.optionsFiles = DatabaseFiles.list(directory, DatabaseFiles.OPTIONS);
    if (Files.exists(directory.resolve(FilterFile.NAME))) {
      try {
        digest = digest(directory, walDirectory);
      } catch (IOException e) {
        StoreLog.LOG.log(Level.DEBUG, "Cannot read the state of " + directory, e);
      }
    }
  }

  public static Stamp stamp(Path directory, long firstSequence, long lastSequence)
      throws IOException {
    return new Stamp(
        DatabaseFiles.list(directory, DatabaseFiles.OPTIONS), firstSequence, lastSequence);
  }

  /**
   * Saves the filters of a database that is not open, given by the ids of their column families.
   */
  public static void save(
      Path directory, Path walDirectory, Stamp stamp, Map<Integer, Segments> families)
      throws IOException {
    FilterFile.Digest digest = digest(directory, walDirectory);
    if (!DatabaseFiles.list(directory, DatabaseFiles.OPTIONS).equals(stamp.optionsFiles)) {
      throw new IOException("another process has opened the database");
    }
    FilterFile.write(
        directory,
        new FilterFile.Header(digest, stamp.firstSequence, stamp.lastSequence),
        families);
  }

  /**
   * Returns the saved segments by the ids of their column families, or none on any doubt. Call just
   * after opening, with a configuration for each id.
   */
  public Map<Integer, Segments> load(
      RocksHandle rocks, Map<Integer, GateConfig> configs, UpkeepEnvironment environment) {
    Map<Integer, Segments> loaded = new HashMap<>();
    Path path = directory.resolve(FilterFile.NAME);
    if (!Files.exists(path)) {
      return loaded;
    }
    try (FilterFile file = FilterFile.open(path)) {
      FilterFile.Header header = file.readHeader();
      long sequence = rocks.latestSequence();
      if (!header.digest().equals(digest)
          || sequence < header.firstSequence()
          || sequence > header.lastSequence()) {
        throw new IOException("it is stale: the database has changed, or was not closed cleanly");
      }
      if (!noOtherWriterOpened(rocks.isReadOnly())) {
        throw new IOException("another process may have written while the database was opening");
      }
      file.readFamilies(configs, environment, loaded);
    } catch (IOException e) {
      loaded.values().forEach(Segments::close);
      loaded.clear();
      String cause = e instanceof EOFException ? "it is corrupt: it ends early" : e.getMessage();
      StoreLog.LOG.log(Level.WARNING, "Rebuilding the filters without " + path + ", as " + cause);
    }
    return loaded;
  }

  private boolean noOtherWriterOpened(boolean readOnly) throws IOException {
    if (readOnly) {
      // A read-only open changes nothing, so the digest can simply be taken again.
      return digest(directory, walDirectory).equals(digest);
    }
    List<Path> added = new ArrayList<>(DatabaseFiles.list(directory, DatabaseFiles.OPTIONS));
    added.removeAll(optionsFiles);
    return added.size() == 1;
  }

  private static FilterFile.Digest digest(Path directory, Path walDirectory) throws IOException {
    List<Path> files = new ArrayList<>(DatabaseFiles.list(directory, DatabaseFiles.MANIFEST));
    files.addAll(DatabaseFiles.list(walDirectory, DatabaseFiles.WAL));
    HashStream128 hash = Hashing.xxh3_128().hashStream();
    byte[] buffer = new byte[1 << 16];
    for (Path file : files) {
      hash.putByteArray(file.getFileName().toString().getBytes(UTF_8));
      long length = 0;
      try (InputStream in = Files.newInputStream(file)) {
        for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
          hash.putBytes(buffer, 0, count);
          length += count;
        }
      }
      hash.putLong(length);
    }
    var value = hash.get();
    return new FilterFile.Digest(value.getMostSignificantBits(), value.getLeastSignificantBits());
  }
}
