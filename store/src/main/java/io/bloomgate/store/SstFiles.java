package io.bloomgate.store;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.rocksdb.IndexType;
import org.rocksdb.IngestExternalFileOptions;
import org.rocksdb.Options;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDBException;
import org.rocksdb.SstFileReader;
import org.rocksdb.SstFileReaderIterator;
import org.rocksdb.TableProperties;

/**
 * SST files on their way into a column family.
 *
 * @param move whether RocksDB may take the files instead of copying them
 */
record SstFiles(Column column, List<Path> paths, boolean move) {
  private interface Visitor {
    long visit(Path path, SstFileReader file) throws RocksDBException, IOException;
  }

  /** Returns the number of entries, and refuses files that would make stored keys unreadable. */
  long entries() {
    return sum(
        (path, file) -> {
          TableProperties properties = file.getTableProperties();
          if (properties.getNumMergeOperands() > 0 && column.traits.merge() == MergeKind.NONE) {
            throw StoreException.refused(
                "A file to ingest holds merges, but column family \""
                    + column.name()
                    + "\" has no merge operator");
          }
          // RocksDB would take a corrupt file. Those that may be moved were written just now.
          if (!move) {
            file.verifyChecksum();
            column.rocks.formats.requireKept(path);
            int shortest = Math.max(column.traits.shortestKey(), hashedPrefix(properties));
            if (shortest > 0) {
              forEachKey(file, key -> column.requireFindable(key, shortest));
            }
          }
          return properties.getNumEntries();
        });
  }

  /** A file keeps the index that it was written with, whatever the column family's options say. */
  private static int hashedPrefix(TableProperties file) {
    String indexType =
        file.getUserCollectedProperties().getOrDefault("rocksdb.block.based.table.index.type", "");
    return !indexType.isEmpty() && indexType.charAt(0) == IndexType.kHashSearch.getValue()
        ? Traits.fixedLength(String.valueOf(file.getPrefixExtractorName()))
        : 0;
  }

  void forEachKey(Consumer<byte[]> action) {
    sum((path, file) -> forEachKey(file, action));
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
    try (Options options = column.fileOptions()) {
      for (Path path : paths) {
        sum +=
            column.rocks.call(
                "ingest " + path + " into",
                () -> {
                  try (SstFileReader file = new SstFileReader(options)) {
                    file.open(Directory.nativeName(path));
                    return visitor.visit(path, file);
                  }
                });
      }
    }
    return sum;
  }

  void ingest() {
    List<String> names = paths.stream().map(Directory::nativeName).toList();
    column.rocks.write(
        false,
        write -> {
          try (IngestExternalFileOptions options = new IngestExternalFileOptions()) {
            column.rocks.db.ingestExternalFile(column.handle, names, options.setMoveFiles(move));
          }
          column.rocks.durable.filesChanged(false);
        });
  }
}
