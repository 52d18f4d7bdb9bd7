package io.bloomgate.bench.scenario;

import io.bloomgate.GateStats;
import io.bloomgate.bench.contender.GateEngine;
import io.bloomgate.bench.contender.LoadedData;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.data.KeyOrder;
import io.bloomgate.bench.data.LookupStream;
import io.bloomgate.bench.harness.Harness;
import io.bloomgate.bench.harness.Progress;
import io.bloomgate.bench.harness.TextTable;
import io.bloomgate.store.Batch;
import java.nio.file.Path;
import java.util.SplittableRandom;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.rocksdb.RocksDBException;

/** How filters grow: with a store that starts empty, or at once over keys that RocksDB wrote. */
public final class Growth {
  private static final int BATCH = 1_000;
  private static final int LOOKUPS_A_BATCH = 50;
  private static final int MAX_SETTLED_LOOKUPS = 300_000;
  static final double ABSENT_SHARE = 0.95;

  private Growth() {}

  /** Fills an empty store, and adds a row after 10 keys, 100, 1,000 and so on. */
  public static void fromEmpty(
      GateEngine gate, Dataset data, KeyOrder order, Progress progress, TextTable table)
      throws RocksDBException {
    IntUnaryOperator indexAt = order.over(data.size(), data.seed());
    SplittableRandom random = new SplittableRandom(data.seed());
    try (Progress.Stage stage = progress.start("Writing in " + order + " order", data.size())) {
      for (int written = 0; written < data.size(); ) {
        int size = (int) Math.min(data.size(), Math.max(10, 10L * written));
        double peakBits = 0;
        Unskipped growing = Unskipped.NONE;
        while (written < size) {
          int end = Math.min(size, written + BATCH);
          Batch<byte[], byte[]> batch = gate.store().batch();
          IntStream.range(written, end)
              .map(indexAt)
              .forEach(index -> batch.put(data.key(index), data.value(index)));
          gate.store().write(batch);
          stage.advance(end - written);
          written = end;
          peakBits = Math.max(peakBits, bitsPerKey(gate.store().stats(), end));
          IntUnaryOperator anyWritten = step -> indexAt.applyAsInt(random.nextInt(end));
          growing =
              growing.plus(
                  Unskipped.count(
                      gate, LookupStream.mixed(data, LOOKUPS_A_BATCH, ABSENT_SHARE, anyWritten)));
        }
        gate.awaitFilters();
        GateStats stats = gate.store().stats();
        IntUnaryOperator distinct = indexAt.compose(KeyOrder.RANDOM.over(size, data.seed() + 1));
        LookupStream settled =
            LookupStream.mixed(data, Math.min(MAX_SETTLED_LOOKUPS, size), ABSENT_SHARE, distinct);
        filterColumns(table.row().label("order", order).count("keys", size), stats, size)
            .number("bits a key\nat most", Math.max(peakBits, bitsPerKey(stats, size)))
            .percent("not skipped\nsettled", Unskipped.count(gate, settled).rate())
            .percent("not skipped\ngrowing", growing.rate())
            .count("rebuilds", stats.rebuilds())
            .time("upkeep\nCPU", (double) stats.upkeepNanos());
      }
    }
  }

  /** Opens a database that plain RocksDB wrote, and adds a row on the build of its filters. */
  public static void overExistingKeys(Harness harness, LoadedData loaded, TextTable table)
      throws Exception {
    Dataset data = loaded.data();
    Path directory = Path.of(loaded.flushed().directory());
    long start = System.nanoTime();
    try (Progress.Stage unused = harness.progress().start("Building Bloomgate's filters", 1);
        GateEngine gate = new GateEngine(directory, loaded.options())) {
      gate.awaitFilters();
      double nanos = (double) (System.nanoTime() - start);
      GateStats stats = gate.store().stats();
      LookupStream lookups =
          LookupStream.uniform(data, Math.min(1_000_000, data.size()), ABSENT_SHARE);
      table.row().count("keys", data.size()).time("build\ntime", nanos);
      table
          .time("time\na key", nanos / data.size())
          .time("upkeep\nCPU", (double) stats.upkeepNanos());
      filterColumns(table, stats, data.size())
          .percent("absent keys\nnot skipped", Unskipped.count(gate, lookups).rate());
    }
  }

  static TextTable filterColumns(TextTable row, GateStats stats, int liveKeys) {
    return row.count("segments", stats.segments())
        .bytes("filter\nmemory", stats.filterBytes())
        .number("bits\na key", bitsPerKey(stats, liveKeys));
  }

  private static double bitsPerKey(GateStats stats, int keys) {
    return 8.0 * (double) stats.filterBytes() / keys;
  }
}
