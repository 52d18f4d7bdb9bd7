package io.bloomgate.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MainTest {
  @TempDir Path parent;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --keys 0                          | is not a count
          --keys 1.5                        | is not a count
          --keys 9999M                      | is not a count
          --keys 99                         | --keys must be at least 100
          --keys ,                          | --keys needs a value
          --shape cubes                     | --shape
          --value-bytes 3                   | --value-bytes must be from 4
          --absent 101                      | --absent must be from 0 to 100
          --absent NaN                      | --absent must be from 0 to 100
          --threads 2k                      | --threads must be at most
          --contenders leveldb              | --contenders
          --fast                            | Unknown option
          putz                              | putz
          --keys 1k puts                    | puts
          budget --bits 0                   | --bits must be from 1
          budget --ranges 15                | multiple of 10
          turnover --keys 500M              | must stay under
          inspect                           | DIR
          calls --calls gets                | no call 'gets'
          calls --key-bytes 7               | --key-bytes must be from 8 to 1000
          calls --key-bytes 8 --shape urls  | needs --shape uniform
          ycsb --value-bytes 15             | multiple of 10
          ycsb --shape urls                 | Unknown option
          workloads --words no-such-file --dictionary . | install Debian's wngerman
          report --keys 1k,2k               | one value each
          report --out pom.xml/report       | not a writable directory
          --keys-file a --keys 1k           | cannot be combined
          --keys-file no-such-file          | does not exist
          --lookups-file a                  | needs --keys-file or --db
          --family a                        | needs --db
          --db .                            | not a RocksDB directory
          """)
  void aBadOptionGetsOneLine(String line, String cause) {
    Run.of((Object[]) line.split(" ")).failedWith(cause);
  }

  @Test
  void theDirectoryMustExistAndIsNeverMade() throws IOException {
    Path file = Files.writeString(parent.resolve("file"), "mine");

    Run.of("--dir", file).failedWith("is not a directory");
    Run.of("--dir", parent.resolve("missing")).failedWith("is not a directory");

    assertThat(file).hasContent("mine");
    assertThat(parent.resolve("missing")).doesNotExist();
  }

  @Test
  void aRunTooLargeForTheDiskIsRefusedAtOnce() {
    Run.of("--dir", parent, "--keys", "1000M", "--value-bytes", 1 << 20).failedWith("needs about");

    assertThat(parent).isEmptyDirectory();
  }

  @Test
  void helpNamesTheCommandsAndTheirOptions() {
    assertThat(Run.of("--help").succeeded().out()).contains("lookups", "inspect", "jmh");
    assertThat(Run.of("lookups", "-h").succeeded().out()).contains("--absent", "sequential");
  }

  @Test
  @DisabledOnOs(value = OS.WINDOWS, disabledReason = "destroy() runs no shutdown hooks there")
  void aRunThatIsStoppedCleansUp() throws Exception {
    Process child = start("--dir", parent.toString(), "--keys", "1k", "--rounds", "1M");
    try (BufferedReader output = child.inputReader(StandardCharsets.UTF_8)) {
      assertThat(output.lines().anyMatch(line -> line.contains("Counting reads"))).isTrue();
      assertThat(parent).isNotEmptyDirectory();

      child.toHandle().destroy();

      assertThat(child.waitFor()).isNotZero();
      assertThat(parent).isEmptyDirectory();
    } finally {
      child.destroyForcibly();
    }
  }

  @Test
  @DisabledOnOs(value = OS.WINDOWS, disabledReason = "destroy() runs no shutdown hooks there")
  void aRunThatIsStoppedLeavesNoMeasuringJvmBehind() throws Exception {
    Process child =
        start(
            "calls",
            "--dir",
            parent.toString(),
            "--keys",
            "100",
            "--calls",
            "gate-absent",
            "--rounds",
            "1M");
    while (child.isAlive() && child.children().findAny().isEmpty()) {
      Thread.sleep(20);
    }
    ProcessHandle fork = child.children().findAny().orElseThrow();
    try {
      child.toHandle().destroy();

      assertThat(child.waitFor()).isNotZero();
      assertThat(fork.isAlive()).isFalse();
      assertThat(parent).isEmptyDirectory();
    } finally {
      child.destroyForcibly();
      fork.destroyForcibly();
    }
  }

  @Test
  void everyJmhSuiteRunsWithTheArgumentsGiven() throws IOException {
    Path results = parent.resolve("results.csv");

    Run.of(
            "jmh",
            "-f0",
            "-wi",
            0,
            "-i1",
            "-r1ms",
            "-pkeys=2k",
            "-foe",
            true,
            "-vSILENT",
            "-rff",
            results)
        .succeeded();

    assertThat(Files.readString(results))
        .contains(".bloomgate\"", ".bloomgateBatch", ".guava", ".fastFilter")
        .contains(".absentGet", ".presentGet", ".put");
  }

  private static Process start(String... args) throws IOException {
    List<String> java =
        List.of(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-cp",
            System.getProperty("java.class.path"),
            Main.class.getName());
    return new ProcessBuilder(Stream.concat(java.stream(), Stream.of(args)).toList())
        .redirectErrorStream(true)
        .start();
  }
}
