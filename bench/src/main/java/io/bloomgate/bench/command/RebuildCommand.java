package io.bloomgate.bench.command;

import io.bloomgate.bench.contender.GateDatabase;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.experiment.RebuildLatency;
import io.bloomgate.bench.harness.Table;
import io.bloomgate.bench.harness.Units;
import io.bloomgate.bench.harness.Workspace;
import java.nio.file.Path;
import java.util.List;
import org.HdrHistogram.Histogram;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** Prints {@link RebuildLatency}. */
@Command(name = "rebuild", description = "Read latency during rebuilds, against an idle store.")
public final class RebuildCommand extends DatasetCommand {
  private record Row(String name, Histogram seen, Histogram idle) {}

  @Mixin TreeOption tree = new TreeOption();

  RebuildCommand() {
    super(100, 10_000_000);
  }

  @Override
  void measure(Dataset data, Workspace workspace) throws Exception {
    Path directory = tree.load(this, data, workspace).flushedCopy();
    RebuildLatency.Result result;
    try (GateDatabase db = new GateDatabase(directory, settings())) {
      result = progress().during("Reading", () -> RebuildLatency.measure(db, data));
    }
    println(
        "Rebuilds: %s, in %s of CPU time"
            .formatted(
                result.upkeep().rebuilds(), Units.time((double) result.upkeep().upkeepNanos())));
    Histogram absent = result.idle().absent();
    Histogram present = result.idle().present();
    new Table<Row>()
        .label("reads", Row::name)
        .figure("lookups", row -> Units.count(row.seen().getTotalCount()))
        .figure("p50", row -> Units.time(percentile(row.seen(), 50)))
        .figure("p99", row -> Units.time(percentile(row.seen(), 99)))
        .figure("p99.9", row -> Units.time(percentile(row.seen(), 99.9)))
        .figure("max", row -> Units.time(percentile(row.seen(), 100)))
        .figure(
            "p99 vs idle",
            row -> Units.ratio(percentile(row.seen(), 99) / percentile(row.idle(), 99)))
        .print(
            out(),
            List.of(
                new Row("absent, idle", absent, absent),
                new Row("absent, rebuilding", result.rebuilding().absent(), absent),
                new Row("present, idle", present, present),
                new Row("present, rebuilding", result.rebuilding().present(), present)));
  }

  private static double percentile(Histogram nanos, double percent) {
    return nanos.getTotalCount() == 0 ? Double.NaN : (double) nanos.getValueAtPercentile(percent);
  }
}
