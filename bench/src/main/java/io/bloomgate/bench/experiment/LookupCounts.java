package io.bloomgate.bench.experiment;

import io.bloomgate.GateStats;
import io.bloomgate.bench.contender.Contender;
import io.bloomgate.bench.contender.Finder;
import io.bloomgate.bench.contender.Subject;
import io.bloomgate.bench.data.Lookups;
import java.time.Duration;
import java.util.Collection;
import org.rocksdb.RocksDBException;
import org.rocksdb.Statistics;
import org.rocksdb.TickerType;

/**
 * What one contender read for a stream of lookups. Counting slows RocksDB, so nothing is timed.
 *
 * @param lookups how far the contender got in the stream, from its start
 * @param reachedRocksDb lookups that RocksDB saw
 * @param blocks data blocks that were not in RocksDB's block cache
 * @param fileBytes bytes that RocksDB read from its files
 * @param diskBytes bytes that the system read from a disk; NaN where it cannot tell
 * @param falsePositiveRate of the first filter that a lookup meets; NaN without one. RocksDB has a
 *     filter in each file, so its rate is over probes, of which a lookup makes several
 * @param segments Bloomgate's segments; 0 for a peer
 * @param filterBytes RocksDB's filters and those in front of it
 */
public record LookupCounts(
    long lookups,
    long reachedRocksDb,
    long blocks,
    long fileBytes,
    double diskBytes,
    double falsePositiveRate,
    int segments,
    long filterBytes) {

  /** A contender that is open for counting. Its caches start empty. */
  public static final class Counter implements AutoCloseable {
    private final Statistics tickers = new Statistics();
    private final Finder db;
    private final long rocksFilterBytes;
    private final boolean directReads;

    public Counter(Subject subject, Contender contender, boolean directReads) throws Exception {
      this.directReads = directReads;
      try {
        rocksFilterBytes = subject.rocksFilterBytes(contender);
        db =
            subject.open(
                contender, subject.settings().withDirectReads(directReads).withStatistics(tickers));
      } catch (Exception e) {
        tickers.close();
        throw e;
      }
    }

    /** Counts one pass over {@code lookups}, or as much of it as fits into {@code limit}. */
    public LookupCounts count(Lookups lookups, Duration limit) throws RocksDBException {
      tickers.reset();
      double diskBefore = DiskCounter.bytesRead();
      int done = new LookupLoop(db, lookups).run(lookups.size(), limit);
      double diskBytes = DiskCounter.bytesRead() - diskBefore;

      long reached = tickers.getTickerCount(TickerType.NUMBER_KEYS_READ);
      long fileBytes =
          tickers.getTickerCount(TickerType.LAST_LEVEL_READ_BYTES)
              + tickers.getTickerCount(TickerType.NON_LAST_LEVEL_READ_BYTES);
      // A file system in memory accepts direct reads, and no disk ever sees them.
      boolean diskCounted = directReads && diskBytes >= fileBytes / 2.0;
      long absent = lookups.absentBefore(done);
      return new LookupCounts(
          done,
          reached,
          tickers.getTickerCount(TickerType.BLOCK_CACHE_DATA_MISS),
          fileBytes,
          diskCounted ? diskBytes : Double.NaN,
          db.frontFilterBytes() > 0
              ? (double) (reached - (done - absent)) / (double) absent
              : rocksRate(tickers),
          db.gateStats().map(GateStats::segments).orElse(0),
          rocksFilterBytes + db.frontFilterBytes());
    }

    @Override
    public void close() {
      db.close();
      tickers.close();
    }
  }

  /** Says how far counts can be taken for reads of a disk. */
  public static String provenance(Collection<LookupCounts> counts, boolean directReads) {
    if (counts.stream().allMatch(c -> c.fileBytes() == 0)) {
      return "RocksDB read nothing from its files";
    }
    if (!directReads) {
      return "direct reads are not possible here, so RocksDB's may have come from the page cache";
    }
    return counts.stream().anyMatch(c -> Double.isNaN(c.diskBytes()))
        ? "from a pass with direct reads, which this system does not count"
        : "from a pass with direct reads, so each byte came from the disk";
  }

  /** Returns {@code total} for one lookup. */
  public double each(double total) {
    return total / (double) lookups;
  }

  private static double rocksRate(Statistics tickers) {
    long falsePositives =
        tickers.getTickerCount(TickerType.BLOOM_FILTER_FULL_POSITIVE)
            - tickers.getTickerCount(TickerType.BLOOM_FILTER_FULL_TRUE_POSITIVE);
    long skipped = tickers.getTickerCount(TickerType.BLOOM_FILTER_USEFUL);
    return (double) falsePositives / (double) (falsePositives + skipped);
  }
}
