package io.bloomgate.store;

import io.bloomgate.internal.segment.KeySource;
import io.bloomgate.store.Traits.Order;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.rocksdb.LevelMetaData;
import org.rocksdb.ReadOptions;
import org.rocksdb.SstFileMetaData;

/** A column family's keys, as upkeep reads them. */
record ColumnKeys(Column column) implements KeySource {
  @Override
  public void scan(byte[] from, byte @Nullable [] to, Sink sink) {
    column.rocks.call(
        "scan the keys of",
        () -> {
          ReadOptions read = new ReadOptions().setFillCache(false);
          try (RangeIterator range = new RangeIterator(column, read, from, to, true)) {
            boolean wanted = true;
            while (wanted && range.next()) {
              wanted = sink.accept(range.keyBuffer(), range.keyLength());
            }
            return wanted;
          }
        });
  }

  /**
   * Takes its boundaries from the level with the most keys, and spreads the others' keys evenly.
   */
  @Override
  public List<Span> layout() {
    List<LevelMetaData> levels =
        column.rocks.call(
            "list the files of",
            () -> column.rocks.db.getColumnFamilyMetaData(column.handle).levels());
    List<SstFileMetaData> largest = List.of();
    long total = 0;
    for (LevelMetaData level : levels) {
      total += keys(level.files());
      largest = keys(level.files()) > keys(largest) ? level.files() : largest;
    }
    double scale = (double) total / Math.max(1, keys(largest));
    boolean descending = column.traits.order() == Order.DESCENDING;
    return largest.stream()
        .map(
            file ->
                new Span(
                    descending ? file.largestKey() : file.smallestKey(),
                    (long) (scale * keys(List.of(file)))))
        .toList();
  }

  private static long keys(List<SstFileMetaData> files) {
    return files.stream().mapToLong(file -> file.numEntries() - file.numDeletions()).sum();
  }
}
