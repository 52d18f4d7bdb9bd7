package io.bloomgate.store.internal.rocks;

import io.bloomgate.store.internal.base.DatabaseFiles;
import io.bloomgate.store.internal.base.StoreErrors;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.rocksdb.IndexType;
import org.rocksdb.Options;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDBException;
import org.rocksdb.SstFileReader;
import org.rocksdb.SstFileReaderIterator;
import org.rocksdb.TableProperties;

/** SST files on their way into a column family. */
public final class SstFiles {
  private final RocksHandle rocks;
  private final RocksFamily family;
  private final List<Path> paths;

  /**
   * Set if the store has just written the files itself, so that RocksDB may take them unchecked.
   */
  private final @Nullable WrittenKeys written;

  SstFiles(RocksHandle rocks, RocksFamily family, List<Path> paths, @Nullable WrittenKeys written) {
    this.rocks = rocks;
    this.family = family;
    this.paths = paths;
    this.written = written;
  }

  private interface Visitor {
    long visit(Path path, SstFileReader file) throws RocksDBException, IOException;
  }

  /** Returns the number of entries, and refuses files that would make stored keys unreadable. */
  public long entries() {
    if (written != null) {
      return written.count();
    }
    return sum(
        (path, file) -> {
          TableProperties properties = file.getTableProperties();
          if (properties.getNumMergeOperands() > 0 && family.traits().merge() == MergeKind.NONE) {
            throw StoreErrors.refused(
                "A file to ingest holds merges, but column family \""
                    + family.name()
                    + "\" has no merge operator");
          }
          // RocksDB would take a corrupt file.

          file.verifyChecksum();
          rocks.requireKeptFormat(path);
          int shortest = Math.max(family.traits().shortestKey(), hashedPrefix(properties));
          if (shortest > 0) {
            forEachKey(file, key -> family.requireFindable(key, shortest));
          }
          return properties.getNumEntries();
        });
  }

  /** A file keeps the index that it was written with, whatever the column family's options say. */
  private static int hashedPrefix(TableProperties file) {
    String indexType =
        file.getUserCollectedProperties().getOrDefault("rocksdb.block.based.table.index.type", "");
    return !indexType.isEmpty() && indexType.charAt(0) == IndexType.kHashSearch.getValue()
        ? FamilyTraits.fixedLength(String.valueOf(file.getPrefixExtractorName()))
        : 0;
  }

  public long bytes() {
    return paths.stream().mapToLong(path -> path.toFile().length()).sum();
  }

  public void forEachKey(Consumer<byte[]> action) {
    List<byte[]> kept = written == null ? null : written.all();
    if (kept != null) {
      kept.forEach(action);
    } else {
      sum((path, file) -> forEachKey(file, action));
    }
  }

  private static long forEachKey(SstFileReader file, Consumer<byte[]> action)
      throws RocksDBException {
    try (ReadOptions read = new ReadOptions().setTotalOrderSeek(true).setFillCache(false);
        SstFileReaderIterator entries = file.newIterator(read)) {
      long count = 0;
      for (entries.seekToFirst(); entries.isValid(); entries.next(), count++) {
        action.accept(entries.key());
      }
      entries.status();
      return count;
    }
  }

  private long sum(Visitor visitor) {
    long sum = 0;
    try (Options options = family.fileOptions()) {
      for (Path path : paths) {
        sum +=
            rocks.call(
                "ingest " + path + " into",
                () -> {
                  try (SstFileReader file = new SstFileReader(options)) {
                    file.open(DatabaseFiles.nativeName(path));
                    return visitor.visit(path, file);
                  }
                });
      }
    }
    return sum;
  }

  public void ingest() {
    family.ingest(paths.stream().map(DatabaseFiles::nativeName).toList(), written != null);
  }
}
