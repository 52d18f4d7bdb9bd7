package io.bloomgate.store;

import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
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
    long visit(SstFileReader file) throws RocksDBException;
  }

  /** Returns the number of entries, and refuses files that would make stored keys unreadable. */
  long entries() {
    return sum(
        file -> {
          TableProperties properties = file.getTableProperties();
          if (properties.getNumMergeOperands() > 0 && !column.traits.merges()) {
            throw StoreException.refused(
                "A file to ingest holds merges, but column family \""
                    + column.name()
                    + "\" has no merge operator");
          }
          // RocksDB would take a corrupt file. Those that may be moved were written just now.
          if (!move) {
            file.verifyChecksum();
          }
          return properties.getNumEntries();
        });
  }

  void forEachKey(Consumer<byte[]> action) {
    sum(
        file -> {
          try (ReadOptions read = new ReadOptions().setTotalOrderSeek(true).setFillCache(false);
              SstFileReaderIterator keys = file.newIterator(read)) {
            long count = 0;
            for (keys.seekToFirst(); keys.isValid(); keys.next(), count++) {
              action.accept(keys.key());
            }
            keys.status();
            return count;
          }
        });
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
                    return visitor.visit(file);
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
        });
  }
}
