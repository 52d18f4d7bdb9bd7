package io.bloomgate.bench.cli;

import io.bloomgate.bench.harness.Harness;
import io.bloomgate.bench.harness.Schedule;
import io.bloomgate.bench.harness.Units;
import io.bloomgate.bench.scenario.DaoComparison;
import io.bloomgate.bench.scenario.ScratchTable;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Runs a {@link DaoComparison} on a table of its own. */
@Command(name = "dao", description = "A gate in front of a JDBC DAO.")
final class DaoCommand implements Callable<Integer> {
  @Spec
  @SuppressWarnings("NullAway.Init") // Set by picocli.
  CommandSpec spec;

  @Option(
      names = "--url",
      paramLabel = "JDBC_URL",
      description = "H2 or PostgreSQL. Only a new table is touched, and it is dropped at the end.")
  String url = "jdbc:h2:mem:bloomgate";

  @Option(names = "--rows", paramLabel = "N", description = "Stored rows.")
  int rows = 1_000_000;

  @Option(names = "--rounds", paramLabel = "N", description = "Timed rounds.")
  int rounds = 41;

  @Option(names = "--turn-millis", paramLabel = "N", description = "A contender's time in a round.")
  int turnMillis = 40;

  @Option(names = "--seed", paramLabel = "N", description = "Seed of the lookups.")
  long seed = 1;

  @Override
  public Integer call() throws Exception {
    try (Harness harness =
            DatasetCommand.harness(spec, Path.of(System.getProperty("java.io.tmpdir")));
        ScratchTable table = new ScratchTable(url)) {
      harness.println("Data: " + Units.count(rows) + " rows in " + table.product());
      table.load(rows, harness.progress());
      DaoComparison.print(
          harness, Schedule.timed(rounds, turnMillis).withWarmUps(5), table, rows, seed);
    }
    return ExitCode.OK;
  }
}
