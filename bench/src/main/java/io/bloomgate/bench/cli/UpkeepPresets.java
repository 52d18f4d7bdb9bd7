package io.bloomgate.bench.cli;

import io.bloomgate.bench.contender.GateEngine;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.data.KeyOrder;
import io.bloomgate.bench.harness.Harness;
import io.bloomgate.bench.harness.ProcessIo;
import io.bloomgate.bench.harness.TextTable;
import io.bloomgate.bench.harness.Workspace;
import io.bloomgate.bench.scenario.Growth;
import io.bloomgate.bench.scenario.RebuildLatency;
import io.bloomgate.bench.scenario.SkewedMisses;
import io.bloomgate.bench.scenario.SteadyLoads;
import io.bloomgate.bench.scenario.Turnover;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The presets that watch Bloomgate's upkeep. They have no peer to take turns with. */
final class UpkeepPresets {
  private UpkeepPresets() {}

  @Command(name = "rebuild", description = "Read latency during rebuilds, against an idle store.")
  static final class Rebuild extends DatasetCommand.OnTree {
    @Override
    void measure(Harness harness, Dataset data) throws Exception {
      Path directory = Path.of(load(harness, data).flushed().directory());
      try (GateEngine gate = new GateEngine(directory, options())) {
        RebuildLatency.measure(harness, gate, data);
      }
    }
  }

  @Command(name = "growth", description = "Segments, memory and rate as a store grows from empty.")
  static final class Grow extends DatasetCommand {
    @Option(names = "--order", split = ",", paramLabel = "ORDER", description = "Orders of keys.")
    List<KeyOrder> orders = List.of(KeyOrder.values());

    Grow() {
      super(Dataset.MIN_VALUE_BYTES, 10_000_000);
    }

    @Override
    void measure(Harness harness, Dataset data) throws Exception {
      harness.workspace().requireSpace(2L * data.size() * data.entryBytes());
      TextTable table = new TextTable();
      for (KeyOrder order : orders) {
        Path directory = harness.workspace().newDirectory("growth");
        try (GateEngine gate = new GateEngine(directory, options())) {
          Growth.fromEmpty(gate, data, order, harness.progress(), table);
        }
        Workspace.deleteTree(directory);
      }
      harness.println(table);
    }
  }

  @Command(name = "turnover", description = "Rate and memory after every key has been replaced.")
  static final class Replace extends DatasetCommand {
    @Option(names = "--turnovers", paramLabel = "N", description = "Replacements of every key.")
    int turnovers = 10;

    @Option(names = "--pattern", split = ",", paramLabel = "NAME", description = "Where keys land.")
    List<Turnover.Pattern> patterns = List.of(Turnover.Pattern.values());

    Replace() {
      super(Dataset.MIN_VALUE_BYTES, 500_000);
    }

    @Override
    void validate() {
      require(
          keyCounts.stream().allMatch(keys -> (turnovers + 1L) * keys <= 2_000_000_000),
          "--keys times --turnovers must stay under 2,000M");
    }

    @Override
    void measure(Harness harness, Dataset live) throws Exception {
      Dataset all = live.resized((turnovers + 1) * live.size());
      TextTable table = new TextTable();
      for (Turnover.Pattern pattern : patterns) {
        Path directory = harness.workspace().newDirectory("turnover");
        try (GateEngine gate = new GateEngine(directory, options())) {
          new Turnover(gate, all, live.size(), pattern).measure(harness.progress(), table);
        }
        Workspace.deleteTree(directory);
      }
      harness.println(table);
    }
  }

  @Command(
      name = "budget",
      description = "Too little filter memory and skewed misses, against an even spread.")
  static final class Skew extends DatasetCommand.OnTree {
    @Option(names = "--bits", paramLabel = "N", description = "The budget, in bits a key.")
    double bitsPerKey = 4;

    @Option(
        names = "--ranges",
        paramLabel = "N",
        description = "Equal key ranges, a random tenth of which get nine in ten misses.")
    int ranges = 10;

    @Option(
        names = "--periods",
        paramLabel = "N",
        description = "Periods, with upkeep between two.")
    int periods = 4;

    Skew() {
      valueBytes = Dataset.MIN_VALUE_BYTES;
    }

    @Override
    void validate() {
      require(bitsPerKey >= 1 && bitsPerKey <= 32, "--bits must be from 1 to 32");
      require(ranges % 10 == 0, "--ranges must be a multiple of 10");
      require(keyCounts.stream().allMatch(keys -> keys > ranges), "--ranges must be below --keys");
    }

    @Override
    void measure(Harness harness, Dataset data) throws Exception {
      harness.println(
          new SkewedMisses(bitsPerKey, ranges, periods).measure(harness, load(harness, data)));
    }
  }

  @Command(name = "steady", description = "Rate and cost of upkeep under windows, queues and more.")
  static final class Steady extends DatasetCommand {
    @Option(names = "--seconds", paramLabel = "N", description = "How long each load runs.")
    double seconds = 20;

    Steady() {
      super(100, 100_000);
    }

    @Override
    void validate() {
      require(
          ProcessIo.isAvailable(), "steady needs Linux, whose /proc tells what a thread has read");
      require(keyCounts.stream().allMatch(keys -> keys >= 1000), "--keys must be at least 1,000");
      require(seconds >= 0.1 && seconds <= 1e6, "--seconds must be from 0.1 to a million");
    }

    @Override
    void measure(Harness harness, Dataset data) throws Exception {
      harness.println(new SteadyLoads(harness, seconds).measure(data.size(), valueBytes));
    }
  }

  @Command(name = "scale", description = "Build time and filter memory against the number of keys.")
  static final class Scale extends DatasetCommand.OnTree {
    private final TextTable table = new TextTable();

    Scale() {
      valueBytes = Dataset.MIN_VALUE_BYTES;
      keyCounts = List.of(1_000_000, 10_000_000, 100_000_000);
    }

    @Override
    void measure(Harness harness, Dataset data) throws Exception {
      Growth.overExistingKeys(harness, load(harness, data), table);
      if (table.rows().size() == keyCounts.size()) {
        harness.println(table);
        table.clear();
      }
    }
  }
}
