package io.bloomgate.bench.cli;

import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.harness.Harness;
import io.bloomgate.bench.harness.TextTable;
import io.bloomgate.bench.scenario.ManyStores;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The preset that shows the bounds that all stores of a JVM share. */
@Command(name = "many", description = "Memory and disk of many stores or families in a small heap.")
final class MemoryPreset extends DatasetCommand {
  @Option(names = "--parts", paramLabel = "N", description = "Stores, or families of one store.")
  int parts = 200;

  @Option(
      names = "--layout",
      split = ",",
      paramLabel = "NAME",
      description = "What the parts are: ${COMPLETION-CANDIDATES}.")
  List<ManyStores.Layout> layouts = List.of(ManyStores.Layout.values());

  MemoryPreset() {
    super(100, 10_000_000);
  }

  @Override
  void validate() {
    require(keyCounts.stream().allMatch(keys -> keys >= parts), "--parts must not exceed --keys");
    require(!given("--segment-keys"), "many runs with the default settings, not --segment-keys");
  }

  @Override
  void measure(Harness harness, Dataset data) throws Exception {
    TextTable table = new TextTable();
    for (ManyStores.Layout layout : layouts) {
      try (var stage = harness.progress().start(parts + " " + layout, 1)) {
        ManyStores.measure(harness, data, layout, parts, table);
        stage.advance(1);
      }
    }
    harness.println(table);
  }
}
