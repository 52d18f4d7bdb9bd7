package io.bloomgate.bench.cli;

import io.bloomgate.bench.contender.ExpiringKind;
import io.bloomgate.bench.harness.Harness;
import io.bloomgate.bench.harness.Machine;
import io.bloomgate.bench.harness.Units;
import io.bloomgate.bench.scenario.ExpiryCase;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(name = "expiry", description = "Deduplication within a window, against TtlDB.")
final class ExpiryPreset implements Callable<Integer> {
  @Spec
  @SuppressWarnings("NullAway.Init") // Set by picocli.
  CommandSpec spec;

  @Option(
      names = "--cases",
      split = ",",
      paramLabel = "CASE",
      description = "Of ${COMPLETION-CANDIDATES}. The second has the times of the first too.")
  List<ExpiryCase> cases =
      List.of(
          ExpiryCase.LATENCY, ExpiryCase.PUT_ALL_IF_ABSENT, ExpiryCase.GET_ABSENT, ExpiryCase.SCAN);

  @Option(
      names = "--contenders",
      split = ",",
      paramLabel = "NAME",
      description = "Speeds are against the first.")
  List<ExpiringKind> contenders = List.of(ExpiringKind.values());

  @Option(names = "--window", paramLabel = "N", description = "Distinct ids in a window.")
  int window = 4_000_000;

  @Option(names = "--rounds", paramLabel = "N", description = "Whole runs of each contender.")
  int rounds = 1;

  @Option(names = "--seed", paramLabel = "N", description = "Seed of the ids.")
  long seed = 1;

  @Option(names = "--one-jvm", description = "Start no other JVM: for debugging, not for figures.")
  boolean oneJvm;

  @Option(names = "--dir", paramLabel = "DIR", description = "Where to make a temporary directory.")
  Path parent = Path.of(System.getProperty("java.io.tmpdir"));

  @Override
  public Integer call() throws Exception {
    if (window < 5_000 || window > 500_000_000) {
      throw new ParameterException(spec.commandLine(), "--window must be from 5k to 500M");
    }
    try (Harness harness = DatasetCommand.harness(spec, parent)) {
      harness.workspace().requireSpace(200L * window);
      harness.println("Machine: " + Machine.summary());
      harness.println("Window: " + Units.count(window) + " ids of 16 bytes, with 8-byte values");
      for (ExpiryCase each : cases) {
        each.measure(harness, contenders, window, seed, rounds, oneJvm);
      }
    }
    return ExitCode.OK;
  }
}
