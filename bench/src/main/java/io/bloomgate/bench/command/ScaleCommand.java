package io.bloomgate.bench.command;

import io.bloomgate.bench.contender.Tree;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.experiment.Build;
import io.bloomgate.bench.harness.Table;
import io.bloomgate.bench.harness.Units;
import io.bloomgate.bench.harness.Workspace;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** Prints a {@link Build} for each key count. */
@Command(name = "scale", description = "Build time and filter memory against the number of keys.")
public final class ScaleCommand extends DatasetCommand {
  @Mixin TreeOption tree = new TreeOption();

  private final List<Build> builds = new ArrayList<>();

  ScaleCommand() {
    super(Dataset.MIN_VALUE_BYTES, 1_000_000, 10_000_000, 100_000_000);
  }

  @Override
  void measure(Dataset data, Workspace workspace) throws Exception {
    Tree loaded = tree.load(this, data, workspace);
    builds.add(
        progress()
            .during("Building Bloomgate's filters", () -> Build.measure(data, loaded, settings())));
  }

  @Override
  void finishShape() {
    new Table<Build>()
        .figure("keys", row -> Units.count(row.keys()))
        .figure("build\ntime", row -> Units.time((double) row.nanos()))
        .figure("time\na key", row -> Units.time((double) row.nanos() / row.keys()))
        .figure("upkeep\nCPU", row -> Units.time((double) row.stats().upkeepNanos()))
        .figure("segments", row -> Units.count(row.stats().segments()))
        .figure("filter\nmemory", row -> Units.bytes((double) row.stats().filterBytes()))
        .figure("bits\na key", row -> bitsPerKey(row.stats().filterBytes(), row.keys()))
        .figure("absent keys\nnot skipped", row -> Units.percent(row.leak().rate()))
        .print(out(), builds);
    builds.clear();
  }
}
