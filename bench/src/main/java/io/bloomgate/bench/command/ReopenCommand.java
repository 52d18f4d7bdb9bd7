package io.bloomgate.bench.command;

import io.bloomgate.bench.contender.Tree;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.experiment.Reopen;
import io.bloomgate.bench.experiment.Reopen.Step;
import io.bloomgate.bench.harness.Count;
import io.bloomgate.bench.harness.Rounds;
import io.bloomgate.bench.harness.Table;
import io.bloomgate.bench.harness.Timing;
import io.bloomgate.bench.harness.Units;
import io.bloomgate.bench.harness.Workspace;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Prints {@link Reopen}. */
@Command(
    name = "reopen",
    description = "Time to reopen fully filtered, against a scan of the keys.")
public final class ReopenCommand extends DatasetCommand {
  @Option(
      names = "--rounds",
      paramLabel = "N",
      converter = Count.class,
      description = "Timed rounds.")
  int rounds = 3;

  @Mixin TreeOption tree = new TreeOption();

  ReopenCommand() {
    super(100, 10_000_000);
  }

  @Override
  void measure(Dataset data, Workspace workspace) throws Exception {
    Tree loaded = tree.load(this, data, workspace);
    Map<Step, Timing> times =
        Reopen.measure(data, loaded, settings(), new Rounds(0, rounds), progress());
    double scan = Objects.requireNonNull(times.get(Step.ROCKSDB_SCAN)).median();
    new Table<Map.Entry<Step, Timing>>()
        .label("step", row -> row.getKey().label())
        .figure("time", row -> Units.time(row.getValue().median()))
        .figure("spread", row -> Units.percent(row.getValue().spread()))
        .figure("share of\na scan", row -> Units.percent(row.getValue().median() / scan))
        .print(out(), List.copyOf(times.entrySet()));
  }
}
