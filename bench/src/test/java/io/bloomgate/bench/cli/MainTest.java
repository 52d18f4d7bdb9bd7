package io.bloomgate.bench.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.testing.ChildJvm;
import io.bloomgate.testing.Eventually;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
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
          --scans find-2                    | find-2
          --scans ,                         | --scans needs a value
          --scans --shape urls              | cannot be combined
          --scans --keys 10k                | find-1000 needs --keys of at least 10100
          --fast                            | Unknown option
          putz                              | putz
          --keys 1k puts                    | puts
          calls --calls uuid                | none fits these keys; use --key-bytes 16
          budget --bits 0                   | --bits must be from 1
          budget --ranges 15                | multiple of 10
          turnover --keys 500M              | must stay under
          inspect                           | DIR
          calls --value-bytes 2M            | --value-bytes must be from 0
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
    CommandRun.of((Object[]) line.split(" ")).failedWith(cause);
  }

  @Test
  void theDirectoryMustExistAndIsNeverMade() throws IOException {
    Path file = Files.writeString(parent.resolve("file"), "mine");

    CommandRun.of("--dir", file).failedWith("is not a directory");
    CommandRun.of("--dir", parent.resolve("missing")).failedWith("is not a directory");

    assertThat(file).hasContent("mine");
    assertThat(parent.resolve("missing")).doesNotExist();
  }

  @Test
  void aRunTooLargeForTheDiskIsRefusedAtOnce() {
    CommandRun.of("--dir", parent, "--keys", "1000M", "--value-bytes", 1 << 20)
        .failedWith("needs about");

    assertThat(parent).isEmptyDirectory();
  }

  @Test
  void theVersionIsThatOfTheBuild() {
    assertThat(CommandRun.of("--version").succeeded().out())
        .matches("bloomgate-bench \\d+\\.\\d+\\S*\\R");
  }

  @Test
  void helpNamesTheCommandsAndTheirOptions() {
    assertThat(CommandRun.of("--help").succeeded().out())
        .containsSubsequence(
            "  lookups", "  report", "  dao", "  inspect", "Presets:", "  calls", "  jmh");
    assertThat(CommandRun.of("lookups", "-h").succeeded().out()).contains("--absent", "sequential");
  }

  @Test
  @DisabledOnOs(value = OS.WINDOWS, disabledReason = "destroy() runs no shutdown hooks there")
  void aRunThatIsStoppedCleansUp() throws Exception {
    try (ChildJvm child =
        ChildJvm.start(List.of(), Main.class, "--dir", parent, "--keys", "1k", "--rounds", "1M")) {
      Eventually.await("the counts", () -> child.output().contains("Counting reads"));
      assertThat(parent).isNotEmptyDirectory();

      child.process().toHandle().destroy();

      assertThat(child.exitCode()).isNotZero();
      assertThat(parent).isEmptyDirectory();
    }
  }

  @Test
  @DisabledOnOs(value = OS.WINDOWS, disabledReason = "destroy() runs no shutdown hooks there")
  void aRunThatIsStoppedLeavesNoMeasuringJvmBehind() throws Exception {
    Object[] line = {
      "calls", "--dir", parent, "--calls", "get-absent", "--rounds", "1M", "--keys", 100
    };
    try (ChildJvm child = ChildJvm.start(List.of(), Main.class, line)) {
      Eventually.await("three JVMs", () -> child.process().children().count() == 3);
      List<ProcessHandle> forks = child.process().children().toList();

      child.process().toHandle().destroy();

      assertThat(child.exitCode()).isNotZero();
      assertThat(forks).noneMatch(ProcessHandle::isAlive);
      assertThat(parent).isEmptyDirectory();
    }
  }

  @Test
  void everyJmhSuiteRunsWithTheArgumentsGiven() throws IOException {
    Path results = parent.resolve("results.csv");

    CommandRun.of(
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
}
