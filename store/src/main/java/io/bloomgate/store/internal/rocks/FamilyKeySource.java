package io.bloomgate.store.internal.rocks;

import io.bloomgate.internal.segment.KeySource;
import io.bloomgate.store.internal.rocks.FamilyTraits.Order;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.rocksdb.LevelMetaData;
import org.rocksdb.ReadOptions;
import org.rocksdb.SstFileMetaData;

/** A column family's keys, as upkeep reads them. */
record FamilyKeySource(RocksHandle rocks, RocksFamily family) implements KeySource {
  @Override
  public void scan(byte[] from, byte @Nullable [] to, Sink sink) {
    rocks.call(
        "scan the keys of",
        () -> {
          ReadOptions read = new ReadOptions().setFillCache(false);
          try (RangeIterator range = new RangeIterator(family, read, from, to, true)) {
            boolean wanted = true;
            while (wanted && range.next()) {
              wanted = sink.accept(range.keyBuffer(), range.keyLength());
            }
            return wanted;
          }
        });
  }

  /**
   * Estimates how the keys are spread, from the files' metadata. The files of the level with the
   * most keys give the boundaries, and the keys of the other levels are taken to be spread like
   * theirs.
   */
  @Override
  public List<Span> layout() {

    List<SstFileMetaData> largest = List.of();
    long total = 0;
    for (LevelMetaData level : family.levels()) {
      total += keys(level.files());
      largest = keys(level.files()) > keys(largest) ? level.files() : largest;
    }
    double scale = (double) total / Math.max(1, keys(largest));
    boolean descending = family.traits().order() == Order.DESCENDING;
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
