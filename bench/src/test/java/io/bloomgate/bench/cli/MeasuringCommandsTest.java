package io.bloomgate.bench.cli;

import static io.bloomgate.bench.cli.CommandRun.number;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.bloomgate.bench.contender.EngineKind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Runs each command at a tiny size, and checks its counts. Times are never asserted. */
class MeasuringCommandsTest {
  private static final String QUICK = " --rounds 1 --turn-millis 1";

  @TempDir Path parent;

  @AfterEach
  void nothingIsLeftBehind() {
    assertThat(parent).isEmptyDirectory();
  }

  @Test
  void filtersKeepAbsentLookupsFromRocksDbAndFromItsFiles() {
    CommandRun run = run("--keys 20k --one-jvm" + QUICK);
    int reached = 7;
    int blocks = 8;
    int falsePositives = 11;
    int memory = 13;
    List<String> plain = row(run, EngineKind.DEFAULT);
    List<String> bloom = row(run, EngineKind.BLOOM);
    List<String> gate = row(run, EngineKind.BLOOMGATE);

    assertThat(run.out()).contains("in the memtable, L0");
    assertThat(plain.get(reached)).isEqualTo("100%");
    assertThat(plain.get(falsePositives)).isEqualTo("n/a");
    assertThat(number(bloom.get(falsePositives))).isBetween(0.5, 1.5);
    assertThat(number(row(run, EngineKind.GUAVA).get(reached))).isBetween(0.5, 1.5);
    assertThat(number(gate.get(reached))).isBetween(0.01, 1.2);
    assertThat(number(gate.get(blocks))).isLessThan(number(bloom.get(blocks)) / 10);
    assertThat(number(row(run, EngineKind.SAME_MEMORY).get(memory)))
        .isCloseTo(number(gate.get(memory)), withinPercentage(10));
  }

  @Test
  void oneRunCoversEveryCombinationAskedFor() {
    CommandRun run =
        run(
            "--keys 500 --shape urls,uuid --absent 0,50 --threads 1,2 --tree compacted --times-only"
                + " --contenders bloomgate,bloom --one-jvm"
                + QUICK);

    assertThat(run.rows("Bloomgate")).hasSize(8);
    assertThat(run.rows(EngineKind.GUAVA.label())).isEmpty();
    assertThat(run.out())
        .contains("urls keys", "uuid keys", "50.0% absent", "0 keys in the memtable");
  }

  @Test
  void hotReadsHitTheValueCache() {
    List<List<String>> rows = run("cache --keys 500 --one-jvm" + QUICK).rows("Bloomgate");

    assertThat(rows).hasSize(3);
    assertThat(number(rows.get(0).get(6))).isPositive();
  }

  @Test
  void putsAreTimedInEachOrder() {
    CommandRun run = run("puts --keys 2500 --rounds 1 --one-jvm");

    assertThat(run.out()).contains("random order", "ascending order");
    assertThat(run.rows("Bloomgate")).hasSize(2).allSatisfy(row -> assertThat(row).hasSize(9));
    assertThat(run.rows(EngineKind.SAME_MEMORY.label())).hasSize(2);
  }

  @Test
  void reopeningIsComparedWithAScan() {
    CommandRun run = run("reopen --keys 1k --rounds 1");

    assertThat(run.rows("RocksDB: open and scan the keys").get(0)).endsWith("100%");
    assertThat(run.rows("Bloomgate: open with saved filters")).hasSize(1);
  }

  @Test
  void lookingUpDeletedKeysProvokesARebuild() {
    CommandRun run = run("rebuild --keys 30k --value-bytes 4");

    assertThat(run.out()).containsPattern("Rebuilds: [1-9]");
    assertThat(number(run.rows("present, idle").get(0).get(1))).isBetween(28_000.0, 32_000.0);
  }

  @Test
  void growthIsReportedAtEachPowerOfTen() {
    CommandRun run = run("growth --keys 5k --segment-keys 1k");

    for (String order : List.of("random", "ascending", "descending", "clustered")) {
      List<List<String>> rows = run.rows(order);
      assertThat(rows).extracting(row -> row.get(1)).containsExactly("10", "100", "1,000", "5,000");
      assertThat(number(rows.get(3).get(2))).isGreaterThanOrEqualTo(5);
    }
  }

  @Test
  void memoryFollowsTheLiveKeysThroughTurnovers() {
    CommandRun run = run("turnover --keys 2500 --turnovers 5");

    for (String pattern : List.of("random", "sliding")) {
      assertThat(run.rows(pattern)).hasSize(6);
      assertThat(number(run.rows(pattern).get(5).get(4))).isLessThan(30);
    }
  }

  @Test
  @EnabledOnOs(value = OS.LINUX, disabledReason = "reads /proc")
  void killedStoreIsReopenedAndChecked() {
    CommandRun run = run("crash --keys 2k --pause 1 --kills 1");
    assertThat(number(run.rows("after a pause and 1% more keys").get(0).get(3))).isPositive();
  }

  @Test
  void bothSpreadsKeepToTheBudget() {
    CommandRun run = run("budget --keys 30k --segment-keys 1k --periods 2");
    List<String> even = run.rows("one even filter (Guava)").get(0);

    assertThat(number(even.get(3))).isCloseTo(4, withinPercentage(2));
    assertThat(number(even.get(4))).isCloseTo(14.7, withinPercentage(25));
    assertThat(number(run.rows("Bloomgate, period 2").get(0).get(3))).isLessThanOrEqualTo(4);
  }

  @Test
  void scaleHasARowForEachSize() {
    CommandRun run = run("scale --keys 2k,20k");

    assertThat(run.rows("2,000")).hasSize(1);
    assertThat(number(run.rows("20,000").get(0).get(6))).isBetween(9.0, 13.0);
  }

  @Test
  void whatWasInTheDirectoryIsLeftAlone() throws IOException {
    Path file = Files.writeString(parent.resolve("CURRENT"), "mine");

    run("scale --keys 100");

    assertThat(file).hasContent("mine");
    Files.delete(file);
  }

  private CommandRun run(String line) {
    return CommandRun.of(
            Stream.concat(Stream.of(line.split(" ")), Stream.of("--dir", parent)).toArray())
        .succeeded();
  }

  private static List<String> row(CommandRun run, EngineKind contender) {
    return run.rows(contender.label()).get(0);
  }

  @Test
  @EnabledOnOs(value = OS.LINUX, disabledReason = "reads /proc")
  void steadyLoadsShowWhatIsNotSkipped() {
    CommandRun run = run("steady --keys 1k --seconds 0.2");
    assertThat(number(run.rows("50 families, 4 bits a key").get(0).get(1))).isBetween(5.0, 99.0);
    assertThat(number(run.rows("ascending, 1 KB values").get(0).get(1))).isLessThan(5);
  }
}
