package io.bloomgate.bench.scenario;

import io.bloomgate.bench.contender.Engine;
import io.bloomgate.bench.contender.EngineKind;
import io.bloomgate.bench.contender.EngineOptions;
import io.bloomgate.bench.contender.GateEngine;
import io.bloomgate.bench.contender.LoadedData;
import io.bloomgate.bench.contender.RocksEngine;
import io.bloomgate.bench.contender.Tree;
import io.bloomgate.bench.data.Answers;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.harness.Comparison;
import io.bloomgate.bench.harness.Harness;
import io.bloomgate.bench.harness.PerRound;
import io.bloomgate.bench.harness.Schedule;
import io.bloomgate.bench.harness.TextTable;
import io.bloomgate.bench.harness.Timings;
import io.bloomgate.bench.harness.Work;
import java.io.IOException;
import java.nio.file.Path;

/** How soon a store is fully filtered after it is opened, with and without saved filters. */
public final class Reopening {

  /** What is timed. Each starts from a closed directory. */
  private enum Way {
    OPEN("RocksDB: open"),
    SCAN("RocksDB: open and scan the keys"),
    BUILD("Bloomgate: open and build the filters"),
    LOAD("Bloomgate: open with saved filters");

    final String label;

    Way(String label) {
      this.label = label;
    }
  }

  private Reopening() {}

  public static TextTable measure(Harness harness, LoadedData loaded, int rounds) throws Exception {
    Tree tree = loaded.flushed();
    EngineOptions options = loaded.options();
    Comparison comparison = harness.compare("opening", Schedule.whole(rounds, 1).withWarmUps(1));
    for (Way way : Way.values()) {
      comparison.add(way.label, scratch -> work(way, tree, options, scratch));
    }
    Timings timings = comparison.run();
    return TextTable.of(
        timings.all(),
        (timing, row) -> {
          PerRound share = timings.of(Way.SCAN.label).speedOver(timing);
          row.label("step", timing.label()).time("time", timing.nanos().median());
          row.percent("spread", share.spread()).percent("share of\na scan", share.median());
        });
  }

  private static Work work(Way way, Tree tree, EngineOptions options, Path scratch)
      throws IOException {
    Path kept = tree.copy(scratch);
    if (way == Way.LOAD) {
      try (Engine saving = new GateEngine(kept, options)) {
        saving.awaitFilters();
      }
    }
    return Work.eachTurn(
        () -> openOnce(way, way == Way.BUILD ? tree.copy(scratch) : kept, tree.data(), options));
  }

  private static Work openOnce(Way way, Path directory, Dataset data, EngineOptions options) {
    EngineKind kind = way == Way.BUILD || way == Way.LOAD ? EngineKind.BLOOMGATE : EngineKind.BLOOM;
    Engine[] opened = new Engine[1];
    Work.Step open =
        () -> {
          opened[0] = kind.open(directory, options);
          opened[0].awaitFilters();
          Answers.require(
              way != Way.SCAN || ((RocksEngine) opened[0]).scanKeys() == data.size(),
              "a scan missed keys");
        };
    return new Work(one -> open)
        .afterTurn(
            () -> {
              try (Engine engine = opened[0]) {
                boolean scanned =
                    way == Way.LOAD && ((GateEngine) engine).store().stats().rebuilds() > 0;
                Answers.require(
                    !scanned, "a cleanly closed store scanned its keys when it reopened");
                LookupLoop.readBack(engine, data);
                return "";
              }
            });
  }
}
