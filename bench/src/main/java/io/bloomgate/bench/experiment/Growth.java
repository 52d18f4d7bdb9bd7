package io.bloomgate.bench.experiment;

import io.bloomgate.GateStats;
import io.bloomgate.bench.contender.GateDatabase;
import io.bloomgate.bench.contender.Leak;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.data.Lookups;
import io.bloomgate.bench.data.Order;
import io.bloomgate.bench.harness.Progress;
import io.bloomgate.store.Batch;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntUnaryOperator;

/**
 * A store on its way from empty to full, at one size.
 *
 * @param peakBitsPerKey the most seen since the previous size
 * @param whileGrowing lookups made between the writes since the previous size
 * @param stats once upkeep had caught up
 * @param settled lookups made once upkeep had caught up
 */
public record Growth(
    Order order,
    int keys,
    double peakBitsPerKey,
    Leak whileGrowing,
    GateStats stats,
    Leak settled) {

  private static final int BATCH = 1_000;
  private static final int LOOKUPS_A_BATCH = 50;
  private static final int MAX_SETTLED_LOOKUPS = 300_000;
  private static final double ABSENT_SHARE = 0.95;

  /** Fills an empty store, and looks at it after 10 keys, 100, 1,000 and so on. */
  public static List<Growth> measure(
      GateDatabase db, Dataset data, Order order, Progress progress) {
    IntUnaryOperator indexAt = order.over(data.size(), data.seed());
    SplittableRandom random = new SplittableRandom(data.seed());
    List<Growth> sizes = new ArrayList<>();
    try (Progress.Stage stage = progress.start("Writing in " + order + " order", data.size())) {
      for (int written = 0; written < data.size(); ) {
        int size = (int) Math.min(data.size(), Math.max(10, 10L * written));
        double peakBits = 0;
        Leak whileGrowing = Leak.NONE;
        while (written < size) {
          int end = Math.min(size, written + BATCH);
          Batch<byte[], byte[]> batch = db.store().batch();
          for (int step = written; step < end; step++) {
            int index = indexAt.applyAsInt(step);
            batch.put(data.key(index), data.value(index));
          }
          db.store().write(batch);
          stage.advance(end - written);
          written = end;
          peakBits = Math.max(peakBits, 8.0 * (double) db.frontFilterBytes() / end);
          IntUnaryOperator anyWritten = step -> indexAt.applyAsInt(random.nextInt(end));
          whileGrowing =
              whileGrowing.plus(
                  db.probe(Lookups.mixed(data, LOOKUPS_A_BATCH, ABSENT_SHARE, anyWritten)));
        }
        db.awaitFilters();
        GateStats stats = db.store().stats();
        peakBits = Math.max(peakBits, 8.0 * (double) stats.filterBytes() / size);
        IntUnaryOperator distinct = indexAt.compose(Order.RANDOM.over(size, data.seed() + 1));
        Lookups lookups =
            Lookups.mixed(data, Math.min(MAX_SETTLED_LOOKUPS, size), ABSENT_SHARE, distinct);
        sizes.add(new Growth(order, size, peakBits, whileGrowing, stats, db.probe(lookups)));
      }
    }
    return sizes;
  }
}
