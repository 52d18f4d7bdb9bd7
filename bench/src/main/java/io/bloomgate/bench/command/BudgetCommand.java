package io.bloomgate.bench.command;

import io.bloomgate.bench.contender.Leak;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.experiment.Budget;
import io.bloomgate.bench.harness.Count;
import io.bloomgate.bench.harness.Table;
import io.bloomgate.bench.harness.Units;
import io.bloomgate.bench.harness.Workspace;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Prints {@link Budget}. */
@Command(
    name = "budget",
    description = "Too little filter memory and skewed misses, against an even spread.")
public final class BudgetCommand extends DatasetCommand {
  private record Row(String name, String segments, long bytes, Leak leak) {}

  @Option(names = "--bits", paramLabel = "N", description = "The budget, in bits a key.")
  double bitsPerKey = 4;

  @Option(
      names = "--ranges",
      paramLabel = "N",
      converter = Count.class,
      description = "Equal key ranges, a random tenth of which get nine in ten misses.")
  int ranges = 10;

  @Option(
      names = "--periods",
      paramLabel = "N",
      converter = Count.class,
      description = "Periods of lookups. Upkeep catches up between two.")
  int periods = 4;

  @Mixin TreeOption tree = new TreeOption();

  BudgetCommand() {
    super(Dataset.MIN_VALUE_BYTES, 10_000_000);
  }

  @Override
  void validate() {
    require(bitsPerKey >= 1 && bitsPerKey <= 32, "--bits must be from 1 to 32");
    require(ranges % 10 == 0, "--ranges must be a multiple of 10");
    require(keyCounts.stream().allMatch(keys -> keys > ranges), "--ranges must be below --keys");
  }

  @Override
  void measure(Dataset data, Workspace workspace) throws Exception {
    Budget.Plan plan = new Budget.Plan(bitsPerKey, ranges, periods);
    Budget result =
        Budget.measure(data, tree.load(this, data, workspace), settings(), plan, progress());
    List<Row> rows = new ArrayList<>();
    rows.add(new Row("even spread (Guava)", "-", result.evenBytes(), result.even()));
    for (Budget.Period period : result.periods()) {
      rows.add(
          new Row(
              "Bloomgate, period " + rows.size(),
              period.stats().filteredSegments() + " of " + period.stats().segments(),
              period.stats().filterBytes(),
              period.leak()));
    }
    new Table<Row>()
        .label("filters", Row::name)
        .figure("segments\nwith a filter", Row::segments)
        .figure("filter\nmemory", row -> Units.bytes((double) row.bytes()))
        .figure("bits\na key", row -> bitsPerKey(row.bytes(), data.size()))
        .figure("absent keys\nnot skipped", row -> Units.percent(row.leak().rate()))
        .figure(
            "fewer than\neven spread", row -> Units.ratio(result.even().rate() / row.leak().rate()))
        .print(out(), rows);
  }
}
