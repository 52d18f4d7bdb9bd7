package io.bloomgate.bench.experiment;

import com.google.common.hash.BloomFilter;
import io.bloomgate.GateStats;
import io.bloomgate.bench.contender.GateDatabase;
import io.bloomgate.bench.contender.GuavaFilters;
import io.bloomgate.bench.contender.Leak;
import io.bloomgate.bench.contender.Settings;
import io.bloomgate.bench.contender.Tree;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.data.Lookups;
import io.bloomgate.bench.data.Order;
import io.bloomgate.bench.harness.Progress;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * Too little filter memory, and misses that crowd into a few key ranges. The even spread is a
 * classic Bloom filter of the same size over all keys, which is the best that a Bloom filter can do
 * without knowing where misses land.
 *
 * @param periods Bloomgate in each period of lookups; upkeep catches up between two
 */
public record Budget(long evenBytes, Leak even, List<Period> periods) {
  private static final double HOT_MISSES = 0.9;
  private static final int MAX_LOOKUPS_A_PERIOD = 1_000_000;

  /** One period of lookups, and the gate as it was at its start. */
  public record Period(GateStats stats, Leak leak) {}

  /**
   * What to try.
   *
   * @param ranges how many equal ranges the keys are cut into; a tenth of them get 90% of misses
   */
  public record Plan(double bitsPerKey, int ranges, int periods) {}

  public static Budget measure(
      Dataset data, Tree tree, Settings settings, Plan plan, Progress progress) throws Exception {
    IntUnaryOperator skewed = skewed(data, plan.ranges);
    int count = Math.min(MAX_LOOKUPS_A_PERIOD, data.size());
    long budgetBytes = (long) (plan.bitsPerKey * data.size() / 8);

    List<Period> periods = new ArrayList<>();
    try (GateDatabase db =
            new GateDatabase(tree.flushedCopy(), settings.withFilterBudgetBytes(budgetBytes));
        Progress.Stage stage = progress.start("Looking up", plan.periods)) {
      for (int period = 0; period < plan.periods; period++) {
        db.awaitFilters();
        periods.add(new Period(db.store().stats(), db.probe(Lookups.absent(data, count, skewed))));
        stage.advance(1);
      }
      db.probe(Lookups.uniform(data, count / 100, 0));
    }

    double rateOfThatSize = Math.exp(-plan.bitsPerKey * Math.log(2) * Math.log(2));
    BloomFilter<byte[]> even =
        progress.during("Building Guava's filter", () -> GuavaFilters.of(data, rateOfThatSize));
    long unskipped =
        IntStream.range(0, count)
            .filter(step -> even.mightContain(data.absentKey(skewed.applyAsInt(step))))
            .count();
    return new Budget(even.serializedSize(), new Leak(count, unskipped), periods);
  }

  private static IntUnaryOperator skewed(Dataset data, int ranges) {
    SplittableRandom random = new SplittableRandom(data.seed());
    IntUnaryOperator hottestFirst = Order.RANDOM.over(ranges, data.seed());
    int hot = ranges / 10;
    int rangeKeys = (data.size() - 1) / ranges;
    return step -> {
      int rank =
          random.nextDouble() < HOT_MISSES ? random.nextInt(hot) : random.nextInt(hot, ranges);
      return hottestFirst.applyAsInt(rank) * rangeKeys + random.nextInt(rangeKeys);
    };
  }
}
