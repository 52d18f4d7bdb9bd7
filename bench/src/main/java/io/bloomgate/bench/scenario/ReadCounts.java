package io.bloomgate.bench.scenario;

import io.bloomgate.Codec;
import io.bloomgate.SegmentInfo;
import io.bloomgate.bench.contender.Client;
import io.bloomgate.bench.contender.Engine;
import io.bloomgate.bench.contender.EngineKind;
import io.bloomgate.bench.contender.GateEngine;
import io.bloomgate.bench.contender.StoredData;
import io.bloomgate.bench.data.LookupSource;
import io.bloomgate.bench.data.LookupStream;
import io.bloomgate.bench.harness.BenchException;
import io.bloomgate.bench.harness.Harness;
import io.bloomgate.bench.harness.Machine;
import io.bloomgate.bench.harness.Progress;
import io.bloomgate.bench.scenario.LookupLoop.Call;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.rocksdb.RocksDBException;
import org.rocksdb.Statistics;
import org.rocksdb.TickerType;

/**
 * What one engine read for a stream of lookups. Counting slows RocksDB, so nothing is timed.
 *
 * @param lookups how far the engine got in the stream, from its start
 * @param reachedRocksDb lookups that RocksDB saw
 * @param blocks data blocks that were not in RocksDB's block cache
 * @param fileBytes bytes that RocksDB read from its files
 * @param diskBytes bytes that the system read from a disk; NaN where it cannot tell
 * @param falsePositiveRate of the first filter that a lookup meets; NaN without one. RocksDB has a
 *     filter in each file, so its rate is over probes, of which a lookup makes several
 * @param segments Bloomgate's segments of whole keys afterwards; none for a peer
 */
public record ReadCounts(
    long lookups,
    long reachedRocksDb,
    long blocks,
    long fileBytes,
    double diskBytes,
    double falsePositiveRate,
    List<SegmentInfo> segments) {

  /** About as many lookups as the block cache has blocks. */
  private static final int WARMING_LOOKUPS = 8_000;

  /**
   * Opens an engine, and counts one pass over each stream in turn, or as much of it as fits into
   * {@code limit}.
   *
   * @param warm whether to warm the block cache first; else it starts empty
   */
  public static List<ReadCounts> of(
      Harness harness,
      StoredData data,
      EngineKind kind,
      boolean directReads,
      boolean warm,
      List<LookupStream> streams,
      Duration limit)
      throws Exception {
    return of(harness, new Entrant(kind, data), Call.GET, directReads, warm, streams, limit);
  }

  static List<ReadCounts> of(
      Harness harness,
      Entrant entrant,
      Call call,
      boolean directReads,
      boolean warm,
      List<LookupStream> streams,
      Duration limit)
      throws Exception {
    StoredData data = entrant.data();
    EngineKind kind = entrant.kind();
    StoredData.Opener opener = data.opener(kind);
    List<ReadCounts> counts = new ArrayList<>();
    try (Progress.Stage stage =
            harness.progress().start("Counting reads: " + entrant.label(), streams.size());
        Statistics tickers = new Statistics();
        Engine engine =
            opener.open(
                harness.workspace().newDirectory("counts"),
                data.options().withDirectReads(directReads).withStatistics(tickers))) {
      if (warm) {
        warm(engine, data.lookups(), tickers, limit);
      }
      for (LookupStream lookups : streams) {
        tickers.reset();
        double diskBefore = Machine.diskBytesRead();
        int done = run(engine, call, lookups, limit);
        double diskBytes = Machine.diskBytesRead() - diskBefore;
        long reached =
            tickers.getTickerCount(
                call == Call.SCAN_PREFIX ? TickerType.NUMBER_DB_SEEK : TickerType.NUMBER_KEYS_READ);
        long fileBytes =
            tickers.getTickerCount(TickerType.LAST_LEVEL_READ_BYTES)
                + tickers.getTickerCount(TickerType.NON_LAST_LEVEL_READ_BYTES);
        // A file system in memory accepts direct reads, and no disk ever sees them.
        boolean diskCounted = directReads && diskBytes >= fileBytes / 2.0;
        boolean filterInFront = kind == EngineKind.GUAVA || kind == EngineKind.BLOOMGATE;
        long absent = lookups.absentBefore(done);
        counts.add(
            new ReadCounts(
                done,
                reached,
                tickers.getTickerCount(TickerType.BLOCK_CACHE_DATA_MISS),
                fileBytes,
                diskCounted ? diskBytes : Double.NaN,
                filterInFront
                    ? (double) (reached - (done - absent)) / (double) absent
                    : rocksRate(tickers),
                keySegments(engine)));
        stage.advance(1);
      }
    }
    return counts;
  }

  /**
   * Reads stored keys until a pass needs no fewer blocks than the last. No fixed number would do:
   * if the data just fits into the cache, random reads take ten times its blocks to meet them all.
   */
  private static void warm(Engine engine, LookupSource source, Statistics tickers, Duration limit)
      throws RocksDBException {
    double last = Double.POSITIVE_INFINITY;
    for (int pass = 1; ; pass++) {
      // Each share has an order of its own, and no counted stream has one of these.
      int done = run(engine, Call.GET, source.make(pass * 1e-6, WARMING_LOOKUPS), limit);
      double blocks =
          (double) tickers.getAndResetTickerCount(TickerType.BLOCK_CACHE_DATA_MISS) / done;
      if (blocks >= last) {
        return;
      }
      last = blocks;
    }
  }

  private static int run(Engine engine, Call call, LookupStream lookups, Duration limit)
      throws RocksDBException {
    LookupLoop<byte[]> loop = new LookupLoop<>(lookups, Codec.bytes());
    Client<byte[]> client = engine.client(Codec.bytes(), lookups.valueBytes());
    long deadline = System.nanoTime() + limit.toNanos();
    int done = 0;
    do {
      BenchException.throwIfInterrupted();
      int to = Math.min(lookups.size(), done + LookupLoop.CHUNK);
      loop.run(call, client, done, to - done);
      done = to;
    } while (done < lookups.size() && System.nanoTime() - deadline < 0);
    return done;
  }

  private static List<SegmentInfo> keySegments(Engine engine) {
    return engine instanceof GateEngine gate
        ? gate.store().segments().stream().filter(segment -> segment.shape() == null).toList()
        : List.of();
  }

  private static double rocksRate(Statistics tickers) {
    long falsePositives =
        tickers.getTickerCount(TickerType.BLOOM_FILTER_FULL_POSITIVE)
            - tickers.getTickerCount(TickerType.BLOOM_FILTER_FULL_TRUE_POSITIVE);
    long skipped = tickers.getTickerCount(TickerType.BLOOM_FILTER_USEFUL);
    return (double) falsePositives / (double) (falsePositives + skipped);
  }

  /** Says how far counts can be taken for reads of a disk. */
  public static String provenance(Collection<ReadCounts> counts, boolean directReads) {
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
}
