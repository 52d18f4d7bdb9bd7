package io.bloomgate.bench.scenario;

import io.bloomgate.GateStats;
import io.bloomgate.bench.contender.GateEngine;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.data.KeyOrder;
import io.bloomgate.bench.data.LookupStream;
import io.bloomgate.bench.harness.Printable;
import io.bloomgate.bench.harness.Progress;
import io.bloomgate.bench.harness.TextTable;
import io.bloomgate.store.Batch;
import java.util.SplittableRandom;
import java.util.function.IntUnaryOperator;
import org.rocksdb.RocksDBException;

/** Replaces every key of a store again and again, while absent and deleted keys are looked up. */
public final class Turnover {
  private static final int BATCH = 1_000;
  private static final int LOOKUPS_A_BATCH = 100;
  private static final int MAX_SETTLED_LOOKUPS = 200_000;

  /** Where new keys land. The oldest key is always the one deleted. */
  public enum Pattern {
    RANDOM,
    /** After all the others, as in a queue or a log that is trimmed. */
    SLIDING;

    @Override
    public String toString() {
      return Printable.name(this);
    }
  }

  private final GateEngine gate;
  private final Dataset data;
  private final int liveKeys;
  private final Pattern pattern;
  private final IntUnaryOperator indexAt;
  private final SplittableRandom random;
  private int written;

  /** Will pass all of {@code data} through an empty store that holds {@code liveKeys} at a time. */
  public Turnover(GateEngine gate, Dataset data, int liveKeys, Pattern pattern) {
    this.gate = gate;
    this.data = data;
    this.liveKeys = liveKeys;
    this.pattern = pattern;
    KeyOrder order = pattern == Pattern.RANDOM ? KeyOrder.RANDOM : KeyOrder.ASCENDING;
    this.indexAt = order.over(data.size(), data.seed());
    this.random = new SplittableRandom(data.seed());
  }

  /** Adds a row after each turnover, once upkeep has caught up. */
  public void measure(Progress progress, TextTable table) throws RocksDBException {
    int lookups = Math.min(MAX_SETTLED_LOOKUPS, liveKeys);
    try (Progress.Stage stage = progress.start("Replacing keys: " + pattern, data.size())) {
      for (int turnovers = 0; turnovers < data.size() / liveKeys; turnovers++) {
        for (int left = liveKeys; left > 0; left -= BATCH) {
          replace(Math.min(BATCH, left));
          stage.advance(Math.min(BATCH, left));
        }
        gate.awaitFilters();
        GateStats stats = gate.store().stats();
        table.row().label("pattern", pattern).count("turnovers", turnovers);
        Growth.filterColumns(table, stats, liveKeys)
            .percent("not skipped\nnever stored", askAmongLive(lookups))
            .percent("not skipped\njust deleted", askDeleted(lookups));
        // Those lookups have provoked rebuilds, which shed the deleted keys.
        gate.awaitFilters();
        table
            .percent("the same,\nasked again", askDeleted(lookups))
            .count("rebuilds", stats.rebuilds())
            .time("upkeep\nCPU", (double) stats.upkeepNanos());
      }
    }
  }

  private void replace(int count) throws RocksDBException {
    Batch<byte[], byte[]> batch = gate.store().batch();
    for (int end = written + count; written < end; written++) {
      int index = indexAt.applyAsInt(written);
      batch.put(data.key(index), data.value(index));
      if (written >= liveKeys) {
        batch.delete(data.key(indexAt.applyAsInt(written - liveKeys)));
      }
    }
    gate.store().write(batch);
    askAmongLive(LOOKUPS_A_BATCH);
    askDeleted(LOOKUPS_A_BATCH);
  }

  private double askAmongLive(int count) throws RocksDBException {
    return Unskipped.count(
            gate, LookupStream.mixed(data, count, Growth.ABSENT_SHARE, windowBefore(written)))
        .rate();
  }

  private double askDeleted(int count) throws RocksDBException {
    int deleted = written - liveKeys;
    return deleted <= 0
        ? Double.NaN
        : Unskipped.count(gate, LookupStream.deleted(data, count, windowBefore(deleted))).rate();
  }

  /** Picks at random among the last {@code liveKeys} that were written before step {@code end}. */
  private IntUnaryOperator windowBefore(int end) {
    return step -> indexAt.applyAsInt(random.nextInt(Math.max(0, end - liveKeys), end));
  }
}
