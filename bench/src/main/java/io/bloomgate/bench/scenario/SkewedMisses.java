package io.bloomgate.bench.scenario;

import io.bloomgate.GateStats;
import io.bloomgate.bench.contender.EngineOptions;
import io.bloomgate.bench.contender.GateEngine;
import io.bloomgate.bench.contender.GuavaFilters;
import io.bloomgate.bench.contender.LoadedData;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.data.KeyOrder;
import io.bloomgate.bench.data.LookupStream;
import io.bloomgate.bench.harness.Harness;
import io.bloomgate.bench.harness.Progress;
import io.bloomgate.bench.harness.TextTable;
import java.nio.file.Path;
import java.util.SplittableRandom;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * Too little filter memory, and misses that crowd into a few key ranges. The even spread is a
 * classic Bloom filter of the same size over all keys, which is the best that a Bloom filter can do
 * without knowing where misses land.
 *
 * @param ranges how many equal ranges the keys are cut into; a tenth of them get 90% of the misses
 * @param periods periods of lookups, between which upkeep catches up
 */
public record SkewedMisses(double bitsPerKey, int ranges, int periods) {
  private static final int MAX_LOOKUPS_A_PERIOD = 1_000_000;

  public TextTable measure(Harness harness, LoadedData loaded) throws Exception {
    Dataset data = loaded.data();
    int count = Math.min(MAX_LOOKUPS_A_PERIOD, data.size());
    double rateOfThatSize = Math.exp(-bitsPerKey * Math.log(2) * Math.log(2));
    var guava =
        harness
            .progress()
            .during("Building Guava's filter", () -> GuavaFilters.of(data, rateOfThatSize));
    double even =
        (double)
                IntStream.range(0, count)
                    .map(skewed(data))
                    .mapToObj(data::absentKey)
                    .filter(guava::mightContain)
                    .count()
            / count;
    TextTable table = new TextTable();
    table.row().label("filters", "one even filter (Guava)").figure("segments\nwith a filter", "-");
    finishRow(table, guava.serializedSize(), data, even, even);

    IntUnaryOperator skewed = skewed(data);
    EngineOptions options =
        loaded.options().withFilterBudgetBytes((long) (bitsPerKey * data.size() / 8));
    try (GateEngine gate = new GateEngine(Path.of(loaded.flushed().directory()), options);
        Progress.Stage stage = harness.progress().start("Looking up", periods)) {
      for (int period = 1; period <= periods; period++) {
        gate.awaitFilters();
        GateStats stats = gate.store().stats();
        double rate = Unskipped.count(gate, LookupStream.mixed(data, count, 1, skewed)).rate();
        table
            .row()
            .label("", "Bloomgate, period " + period)
            .figure("", stats.filteredSegments() + " of " + stats.segments());
        finishRow(table, stats.filterBytes(), data, rate, even);
        stage.advance(1);
      }
      LookupLoop.getEach(gate, LookupStream.uniform(data, count / 100, 0));
    }
    return table;
  }

  private static void finishRow(TextTable row, long bytes, Dataset data, double rate, double even) {
    row.bytes("filter\nmemory", bytes).number("bits\na key", 8.0 * (double) bytes / data.size());
    row.percent("absent keys\nnot skipped", rate)
        .ratio("times fewer than\nthe even filter", even / rate);
  }

  private IntUnaryOperator skewed(Dataset data) {
    SplittableRandom random = new SplittableRandom(data.seed());
    IntUnaryOperator hottestFirst = KeyOrder.RANDOM.over(ranges, data.seed());
    int hot = ranges / 10;
    int rangeKeys = (data.size() - 1) / ranges;
    return step -> {
      int rank = random.nextDouble() < 0.9 ? random.nextInt(hot) : random.nextInt(hot, ranges);
      return hottestFirst.applyAsInt(rank) * rangeKeys + random.nextInt(rangeKeys);
    };
  }
}
