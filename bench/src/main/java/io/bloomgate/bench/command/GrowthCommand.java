package io.bloomgate.bench.command;

import io.bloomgate.bench.contender.GateDatabase;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.data.Order;
import io.bloomgate.bench.experiment.Growth;
import io.bloomgate.bench.harness.Table;
import io.bloomgate.bench.harness.Units;
import io.bloomgate.bench.harness.Workspace;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Prints {@link Growth}. */
@Command(name = "growth", description = "Segments, memory and rate as a store grows from empty.")
public final class GrowthCommand extends DatasetCommand {
  @Option(names = "--order", split = ",", paramLabel = "ORDER", description = "Orders of the keys.")
  List<Order> orders = List.of(Order.values());

  GrowthCommand() {
    super(Dataset.MIN_VALUE_BYTES, 10_000_000);
  }

  @Override
  void measure(Dataset data, Workspace workspace) throws Exception {
    workspace.requireSpace(2L * data.size() * data.entryBytes());
    List<Growth> rows = new ArrayList<>();
    for (Order order : orders) {
      Path directory = workspace.newDirectory("growth");
      try (GateDatabase db = new GateDatabase(directory, settings())) {
        rows.addAll(Growth.measure(db, data, order, progress()));
      }
      workspace.delete(directory);
    }
    new Table<Growth>()
        .label("order", row -> row.order().toString())
        .figure("keys", row -> Units.count(row.keys()))
        .figure("segments", row -> Units.count(row.stats().segments()))
        .figure("filter\nmemory", row -> Units.bytes((double) row.stats().filterBytes()))
        .figure("bits a key\nsettled", row -> bitsPerKey(row.stats().filterBytes(), row.keys()))
        .figure("bits a key\nat most", row -> Units.number(row.peakBitsPerKey()))
        .figure("not skipped\nsettled", row -> Units.percent(row.settled().rate()))
        .figure("not skipped\ngrowing", row -> Units.percent(row.whileGrowing().rate()))
        .figure("rebuilds", row -> Units.count(row.stats().rebuilds()))
        .figure("upkeep\nCPU", row -> Units.time((double) row.stats().upkeepNanos()))
        .print(out(), rows);
  }
}
