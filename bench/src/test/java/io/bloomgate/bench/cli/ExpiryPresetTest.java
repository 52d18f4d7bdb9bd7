package io.bloomgate.bench.cli;

import static io.bloomgate.bench.cli.CommandRun.number;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ExpiryPresetTest {
  @TempDir Path directory;

  private CommandRun run(String cases, String contenders) {
    return CommandRun.of(
            "expiry",
            "--window=5k",
            "--one-jvm",
            "--cases=" + cases,
            "--contenders=" + contenders,
            "--dir=" + directory)
        .succeeded();
  }

  @Test
  void aPeerOpensWithTheOptionsOfAGeneration() {
    assertThat(run("put-all-if-absent", "ttl-hashed").rows("ttl-hashed")).hasSize(1);
  }

  @Test
  void writesGetsAndScansAreAnsweredRightly() {
    CommandRun run = run("latency,get-absent,scan", "ttl-bloom,bloomgate");

    assertThat(run.out()).containsSubsequence("latency:", "p99.9", "get-absent:", "scan:");
    assertThat(run.rows("ttl-bloom")).hasSize(4);
    List<String> gate = run.rows("bloomgate").get(0);
    assertThat(number(gate.get(6))).as("disk").isPositive();
    assertThat(number(gate.get(8))).as("filter memory").isPositive();
    assertThat(directory).isEmptyDirectory();
  }

  @Test
  void aWindowThatIsTooSmallIsRefused() {
    CommandRun.of("expiry", "--window", 100).failedWith("--window must be from 5k");
  }
}
