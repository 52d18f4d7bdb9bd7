package io.bloomgate.store.internal.saved;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dynatrace.hash4j.hashing.HashStream128;
import com.dynatrace.hash4j.hashing.Hashing;
import io.bloomgate.internal.prefix.OrderedFilters;
import io.bloomgate.store.internal.base.DatabaseFiles;
import io.bloomgate.store.internal.base.StoreLog;
import io.bloomgate.store.internal.damage.Compactions;
import io.bloomgate.store.internal.rocks.FamilyStorage;
import io.bloomgate.store.internal.rocks.RocksFamily;
import io.bloomgate.store.internal.rocks.RocksHandle;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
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
 *
 * <p>After a crash that digest cannot match. The filters are then used if they have a {@link
 * Coverage} that still holds, as the documentation of this package explains.
 */
public final class SavedFilters implements Closeable {
  /**
   * What is read under RocksDB's lock before filters are saved: the OPTIONS files, and the range of
   * sequence numbers with which the database may open again.
   */
  public record Stamp(List<Path> optionsFiles, long firstSequence, long lastSequence) {}

  /** The filters that an open may use. */
  public static final class Loaded {
    private final Map<Integer, OrderedFilters> filters = new HashMap<>();
    private FilterFile.@Nullable Digest name;
    private Set<Long> coveredTables = Set.of();
    private boolean whole;

    /** Returns the filters by the ids of their column families. */
    public Map<Integer, OrderedFilters> filters() {
      return filters;
    }

    /** Returns whether they hold every key. If not, they only cover some tables. */
    public boolean isWhole() {
      return whole;
    }

    public Set<Long> coveredTables() {
      return coveredTables;
    }

    /** Returns the digest in their header, or null if there are none. */
    FilterFile.@Nullable Digest name() {
      return name;
    }
  }

  private static final String STALE =
      "it is stale: the database has changed in a way that it does not record";

  private final Path directory;
  private final Path walDirectory;
  private final Path path;
  private final List<Path> optionsFiles;

  /** The file, if the database fitted it before the open. */
  private @Nullable FilterFile file;

  /** Set if it fitted by its coverage, with the tables that compactions have made of those. */
  private @Nullable Coverage coverage;

  /** Why the file is not used, to be logged if the database opens. */
  private @Nullable IOException refusal;

  /**
   * Compares the saved filters with RocksDB's files. Call just before opening, which changes those.
   *
   * @param mayLoseWrites whether the open may go back in the database's history
   */
  public SavedFilters(Path directory, Path walDirectory, boolean mayLoseWrites) throws IOException {
    this.directory = directory;
    this.walDirectory = walDirectory;
    this.path = directory.resolve(FilterFile.NAME);
    this.optionsFiles = DatabaseFiles.list(directory, DatabaseFiles.OPTIONS);
    if (Files.exists(path)) {
      try {
        file = FilterFile.open(path);
        coverage = mayLoseWrites ? null : readCoverage(file.header());
        if (coverage == null && !fitsExactly(file.header())) {
          throw new IOException(STALE);
        }
      } catch (IOException e) {
        close();
        refusal = e;
      }
    }
  }

  /** Returns null unless the filters have a coverage that holds. */
  private @Nullable Coverage readCoverage(FilterFile.Header header) {
    try {
      Coverage read = Coverage.read(directory, header.digest());
      if (read == null || !read.since().holdsIn(directory)) {
        return null;
      }
      Compactions.forEach(
          DatabaseFiles.manifest(directory),
          (inputs, outputs) -> {
            if (read.tables().containsAll(inputs)) {
              read.tables().addAll(outputs);
            }
          });
      return read;
    } catch (IOException e) {
      StoreLog.LOG.log(Level.DEBUG, "Cannot tell what the filters of " + directory + " cover", e);
      return null;
    }
  }

  private boolean fitsExactly(FilterFile.Header header) throws IOException {
    return !header.isOfRunningStore() && header.digest().equals(digest(directory, walDirectory));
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
      Path directory, Path walDirectory, Stamp stamp, Map<Integer, OrderedFilters> families)
      throws IOException {
    FilterFile.Digest digest = digest(directory, walDirectory);
    if (!DatabaseFiles.list(directory, DatabaseFiles.OPTIONS).equals(stamp.optionsFiles)) {
      throw new IOException("another process has opened the database");
    }
    try (CheckedFile file = FilterFile.replacement(directory)) {
      FilterFile.write(
          file, new FilterFile.Header(digest, stamp.firstSequence, stamp.lastSequence), families);
      file.commit();
    }
    Coverage.deleteOthers(directory, null);
  }

  /**
   * Returns the saved filters, or none on any doubt. Call just after opening, with a configuration
   * for the id of each column family.
   */
  public Loaded load(RocksHandle rocks, Map<Integer, OrderedFilters.Config> configs) {
    Loaded loaded = new Loaded();
    try {
      if (refusal != null) {
        throw refusal;
      }
      if (file != null) {
        requireUnchangedByOpen(rocks, file.header());
        file.readFamilies(configs, loaded.filters);
        describe(loaded, rocks, file.header());
      }
      return loaded;
    } catch (IOException e) {
      loaded.filters.values().forEach(OrderedFilters::close);
      String cause = e instanceof EOFException ? "it is corrupt: it ends early" : e.getMessage();
      StoreLog.LOG.log(Level.WARNING, "Rebuilding the filters without " + path + ", as " + cause);
      return new Loaded();
    }
  }

  private void requireUnchangedByOpen(RocksHandle rocks, FilterFile.Header header)
      throws IOException {
    long sequence = rocks.latestSequence();
    if (coverage == null
        && (sequence < header.firstSequence() || sequence > header.lastSequence())) {
      throw new IOException(STALE);
    }
    boolean alone;
    if (rocks.isReadOnly()) {
      // A read-only open changes nothing, so the same check can simply be made again.
      alone = coverage == null ? fitsExactly(header) : coverage.since().holdsIn(directory);
    } else {
      List<Path> added = new ArrayList<>(DatabaseFiles.list(directory, DatabaseFiles.OPTIONS));
      added.removeAll(optionsFiles);
      alone = added.size() == 1;
    }
    if (!alone) {
      throw new IOException("another process may have written while the database was opening");
    }
  }

  private void describe(Loaded loaded, RocksHandle rocks, FilterFile.Header header) {
    loaded.name = header.digest();
    loaded.whole = coverage == null;
    if (coverage != null) {
      loaded.coveredTables = coverage.tables();
      return;
    }
    // Whole filters cover every table, unless they lack a key for a delete that is only in a WAL.
    Set<Long> tables = new HashSet<>();
    for (RocksFamily family : rocks.families()) {
      FamilyStorage storage = new FamilyStorage(family);
      if (storage.unflushedBytes() == 0) {
        storage.tables().forEach(table -> tables.add(table.number()));
      }
    }
    loaded.coveredTables = tables;
  }

  @Override
  public void close() throws IOException {
    try (FilterFile unused = file) {
      file = null;
    }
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
    return FilterFile.Digest.of(hash);
  }
}
