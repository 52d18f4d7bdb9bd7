package io.bloomgate.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dynatrace.hash4j.hashing.HashStream128;
import com.dynatrace.hash4j.hashing.Hashing;
import io.bloomgate.internal.Segments;
import io.bloomgate.internal.upkeep.GateConfig;
import io.bloomgate.internal.upkeep.UpkeepEnvironment;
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
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether saved filters describe this very database.
 *
 * <p>Whatever changes a closed database changes its MANIFEST or WAL, so the filters carry a digest
 * of those. The digest can only be taken without RocksDB's lock, after closing and before opening,
 * when another process might slip in. Any that opens for writing leaves a new OPTIONS file, and
 * RocksDB keeps the newest two, so the list of those shows it. The sequence number, read under the
 * lock on both sides, also shows a WAL that replays differently from how it was written.
 */
final class SavedFilters {
  /** What is read under RocksDB's lock for filters that are about to be saved. */
  record Stamp(List<Path> optionsFiles, long firstSequence, long lastSequence) {}

  private final Path directory;
  private final Path walDirectory;
  private final List<Path> optionsFiles;
  private final FilterFile.@Nullable Digest digest;

  private SavedFilters(
      Path directory,
      Path walDirectory,
      List<Path> optionsFiles,
      FilterFile.@Nullable Digest digest) {
    this.directory = directory;
    this.walDirectory = walDirectory;
    this.optionsFiles = optionsFiles;
    this.digest = digest;
  }

  static Stamp stamp(Path directory, long firstSequence, long lastSequence) throws IOException {
    return new Stamp(Directory.list(directory, Directory.OPTIONS), firstSequence, lastSequence);
  }

  /** Saves the filters of a database that is not open. */
  static void save(Path directory, Path walDirectory, Stamp stamp, List<Family> families)
      throws IOException {
    FilterFile.Digest digest = digest(directory, walDirectory);
    if (!Directory.list(directory, Directory.OPTIONS).equals(stamp.optionsFiles)) {
      throw new IOException("another process has opened the database");
    }
    FilterFile.write(
        directory,
        new FilterFile.Header(digest, stamp.firstSequence, stamp.lastSequence),
        families);
  }

  /** Notes the state of the directory, which opening changes. */
  static SavedFilters beforeOpen(Path directory, Path walDirectory) throws IOException {
    List<Path> optionsFiles = Directory.list(directory, Directory.OPTIONS);
    FilterFile.Digest digest = null;
    if (Files.exists(directory.resolve(FilterFile.NAME))) {
      try {
        digest = digest(directory, walDirectory);
      } catch (IOException e) {
        Database.LOG.log(Level.DEBUG, "Cannot read the state of " + directory, e);
      }
    }
    return new SavedFilters(directory, walDirectory, optionsFiles, digest);
  }

  /** Returns the saved segments of each column that has some, or none on any doubt. */
  Map<Column, Segments> load(
      Rocks rocks,
      List<Column> columns,
      Function<Column, GateConfig> configs,
      UpkeepEnvironment environment) {
    Map<Column, Segments> loaded = new HashMap<>();
    Path path = directory.resolve(FilterFile.NAME);
    if (!Files.exists(path)) {
      return loaded;
    }
    try (FilterFile file = FilterFile.open(path)) {
      FilterFile.Header header = file.readHeader();
      long sequence = rocks.db.getLatestSequenceNumber();
      if (!header.digest().equals(digest)
          || sequence < header.firstSequence()
          || sequence > header.lastSequence()) {
        throw new IOException("it is stale: the database has changed, or was not closed cleanly");
      }
      if (!nobodySlippedIn(rocks.readOnly)) {
        throw new IOException("another process may have written while the database was opening");
      }
      file.readFamilies(columns, configs, environment, loaded);
    } catch (IOException e) {
      loaded.values().forEach(Segments::close);
      loaded.clear();
      String cause = e instanceof EOFException ? "it is corrupt: it ends early" : e.getMessage();
      Database.LOG.log(Level.WARNING, "Rebuilding the filters without " + path + ", as " + cause);
    }
    return loaded;
  }

  private boolean nobodySlippedIn(boolean readOnly) throws IOException {
    if (readOnly) {
      return digest(directory, walDirectory).equals(digest);
    }
    List<Path> added = new ArrayList<>(Directory.list(directory, Directory.OPTIONS));
    added.removeAll(optionsFiles);
    return added.size() == 1;
  }

  private static FilterFile.Digest digest(Path directory, Path walDirectory) throws IOException {
    List<Path> files = new ArrayList<>(Directory.list(directory, Directory.MANIFEST));
    files.addAll(Directory.list(walDirectory, Directory.WAL));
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
