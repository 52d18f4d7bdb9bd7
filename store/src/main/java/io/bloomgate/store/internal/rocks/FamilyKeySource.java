package io.bloomgate.store.internal.rocks;

import io.bloomgate.internal.segment.KeySource;
import io.bloomgate.internal.segment.ScanCost;
import io.bloomgate.store.internal.rocks.FamilyTraits.Order;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.rocksdb.LevelMetaData;
import org.rocksdb.PerfContext;
import org.rocksdb.PerfLevel;
import org.rocksdb.Range;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.SizeApproximationFlag;
import org.rocksdb.Slice;
import org.rocksdb.SstFileMetaData;

/** A column family's keys, as upkeep reads them. */
record FamilyKeySource(RocksFamily family) implements KeySource {
  private static final long NOISE_BYTES = 64 << 10;

  /** Stands in for the end of the key space, in an estimate. */
  private static final byte[] LAST_KEY = HexFormat.of().parseHex("ff".repeat(32));

  @Override
  public void scan(byte[] from, byte @Nullable [] to, Sink sink) {
    family.call(
        "scan the keys of",
        () -> {
          RocksDB db = family.db();
          // Only RocksDB knows how many values and deleted entries a scan reads. It counts for each
          // thread.
          PerfLevel level = db.getPerfLevel();
          db.setPerfLevel(PerfLevel.ENABLE_COUNT);
          PerfContext counts = db.getPerfContext();
          long before = bytesRead(counts);
          long keyBytes = 0;
          ReadOptions read = new ReadOptions().setFillCache(false);
          try (RangeIterator range = new RangeIterator(family, read, from, to, true)) {
            boolean wanted = true;
            while (wanted && range.next()) {
              keyBytes += range.keyLength() + ScanCost.ENTRY_BYTES;
              wanted = sink.accept(range.keyBuffer(), range.keyLength());
            }
            return wanted;
          } finally {
            sink.countBytes(Math.max(0, bytesRead(counts) - before - keyBytes));
            db.setPerfLevel(level);
          }
        });
  }

  private static long bytesRead(PerfContext counts) {
    return counts.getBlockReadByte() + counts.getBlobReadByte();
  }

  /** Compares sizes. A deleted range keeps its size until a compaction removes it. */
  @Override
  public double share(byte[] from, byte[] to, byte[] outerFrom, byte @Nullable [] outerTo) {
    // A file of range deletes alone counts in full for any range within it, even for an empty one.
    long part = size(from, to) - size(from, Arrays.copyOf(from, from.length + 1));
    byte[] end =
        outerTo != null ? outerTo : Arrays.compareUnsigned(to, LAST_KEY) > 0 ? to : LAST_KEY;
    long whole = size(outerFrom, end);
    // Even an empty range has a small size, as it holds its own tombstone. Many would add up.
    return part < Math.min(NOISE_BYTES, whole / 8) ? 0 : Math.min(1, (part + 1.0) / (whole + 1));
  }

  private long size(byte[] from, byte[] to) {
    boolean descending = family.traits().order() == Order.DESCENDING;
    return family.call(
        "estimate a range of",
        () -> {
          try (Slice start = new Slice(descending ? to : from);
              Slice limit = new Slice(descending ? from : to)) {
            return family.db()
                .getApproximateSizes(
                    family.handle(),
                    List.of(new Range(start, limit)),
                    SizeApproximationFlag.INCLUDE_FILES,
                    SizeApproximationFlag.INCLUDE_MEMTABLES)[0];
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
