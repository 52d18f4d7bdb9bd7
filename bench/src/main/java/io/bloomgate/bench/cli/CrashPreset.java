package io.bloomgate.bench.cli;

import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.harness.Harness;
import io.bloomgate.bench.scenario.Crashes;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "crash", description = "Bytes read after a kill, and bytes written to spare them.")
final class CrashPreset extends DatasetCommand {
  @Option(names = "--pause", paramLabel = "SECONDS", description = "Quiet time after the load.")
  int pauseSeconds = 30;

  @Option(names = "--kills", paramLabel = "N", description = "Kills during steady writing.")
  int kills = 10;

  CrashPreset() {
    super(1024, 2_000_000);
  }

  @Override
  void validate() {
    require(
        keyCounts.stream().allMatch(keys -> (kills + 4L) * keys / 3 <= 2_000_000_000),
        "--keys times --kills is too large");
  }

  @Override
  void measure(Harness harness, Dataset data) throws Exception {
    new Crashes(harness, data, options()).measure(pauseSeconds, kills);
  }
}
