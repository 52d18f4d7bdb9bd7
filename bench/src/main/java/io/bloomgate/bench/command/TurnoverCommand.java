package io.bloomgate.bench.command;

import io.bloomgate.bench.contender.GateDatabase;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.experiment.Turnover;
import io.bloomgate.bench.experiment.Turnover.Pattern;
import io.bloomgate.bench.harness.Count;
import io.bloomgate.bench.harness.Table;
import io.bloomgate.bench.harness.Units;
import io.bloomgate.bench.harness.Workspace;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Prints {@link Turnover}. */
@Command(name = "turnover", description = "Rate and memory after every key has been replaced.")
public final class TurnoverCommand extends DatasetCommand {
  @Option(
      names = "--turnovers",
      paramLabel = "N",
      converter = Count.class,
      description = "How many times every key is replaced.")
  int turnovers = 10;

  @Option(
      names = "--pattern",
      split = ",",
      paramLabel = "NAME",
      description = "Where new keys land.")
  List<Pattern> patterns = List.of(Pattern.values());

  TurnoverCommand() {
    super(Dataset.MIN_VALUE_BYTES, 500_000);
  }

  @Override
  void validate() {
    require(
        keyCounts.stream().allMatch(keys -> (turnovers + 1L) * keys <= 2_000_000_000),
        "--keys times --turnovers must stay under 2,000M");
  }

  @Override
  void measure(Dataset live, Workspace workspace) throws Exception {
    Dataset all = live.resized((turnovers + 1) * live.size());
    List<Turnover.Result> rows = new ArrayList<>();
    for (Pattern pattern : patterns) {
      Path directory = workspace.newDirectory("turnover");
      try (GateDatabase db = new GateDatabase(directory, settings())) {
        rows.addAll(Turnover.measure(db, all, live.size(), pattern, progress()));
      }
      workspace.delete(directory);
    }
    new Table<Turnover.Result>()
        .label("pattern", row -> row.pattern().toString())
        .figure("turnovers", row -> Units.count(row.turnovers()))
        .figure("segments", row -> Units.count(row.stats().segments()))
        .figure("filter\nmemory", row -> Units.bytes((double) row.stats().filterBytes()))
        .figure("bits a\nlive key", row -> bitsPerKey(row.stats().filterBytes(), live.size()))
        .figure("not skipped\nnever stored", row -> Units.percent(row.neverStored().rate()))
        .figure("not skipped\njust deleted", row -> Units.percent(row.deleted().rate()))
        .figure("the same,\nasked again", row -> Units.percent(row.deletedAgain().rate()))
        .figure("rebuilds", row -> Units.count(row.stats().rebuilds()))
        .figure("upkeep\nCPU", row -> Units.time((double) row.stats().upkeepNanos()))
        .print(out(), rows);
  }
}
