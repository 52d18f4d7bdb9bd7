package io.bloomgate.bench.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs each preset with peers at a tiny size. Times are never asserted. */
class PeerPresetsTest {
  @TempDir Path parent;
  @TempDir Path files;

  @AfterEach
  void nothingIsLeftBehind() {
    assertThat(parent).isEmptyDirectory();
  }

  @Test
  void callsHasARowForEachChosenCallThatTheKeysAllow() {
    CommandRun run =
        run(
            "calls",
            "--one-jvm",
            "--keys",
            200,
            "--key-bytes",
            8,
            "--threads",
            "1,2",
            "--calls",
            "long-absent,uuid,proxy-absent");

    assertThat(run.rows("long-absent")).hasSize(2);
    assertThat(run.out()).containsPattern("RocksDB, Bloom\\(10\\) +spread +RocksDB, same memory");
    assertThat(run.rows("proxy-absent")).hasSize(2);
    assertThat(run.rows("get-absent")).isEmpty();
    assertThat(run.out()).contains("about 8 bytes", "uuid-present, use --key-bytes 16");
  }

  @Test
  void callsTakesEmptyValuesAndSetsUpWhatEachCallNeeds() {
    String calls = "map-present,merge,delete-range";

    CommandRun run = run("calls", "--one-jvm", "--keys", 200, "--value-bytes", 0, "--calls", calls);

    assertThat(run.out()).contains("values of 0 bytes");
    assertThat(calls.split(",")).allSatisfy(call -> assertThat(run.rows(call)).hasSize(1));
  }

  @Test
  void ycsbRunsOnTheLoadedTree() {
    assertThat(run("ycsb", "--keys", 200, "--workloads", "d", "--one-jvm").rows("D").get(0))
        .endsWith("95% read, 5% insert; latest");
  }

  @Test
  void theSpellCheckSaysHowManyWordsAreAbsent() throws IOException {
    Path stored =
        Files.write(files.resolve("a"), IntStream.range(0, 100).mapToObj(i -> "wört" + i).toList());
    Path words = Files.write(files.resolve("b"), List.of("wört1", "x", "y", "z"));

    CommandRun run =
        run(
            "workloads",
            "--workloads",
            "spell",
            "--one-jvm",
            "--dictionary",
            stored,
            "--words",
            words);

    assertThat(run.rows("spell").get(0)).endsWith("4 words among 100, 75.0% absent");
  }

  @Test
  void churnHasOneRowWhateverTheThreads() {
    CommandRun run =
        run("workloads", "--workloads", "churn", "--keys", 200, "--threads", "1,2", "--one-jvm");

    assertThat(run.rows("churn")).hasSize(1);
  }

  private CommandRun run(Object... words) {
    return CommandRun.of(
            Stream.concat(
                    Stream.of(words), Stream.of("--rounds", 1, "--turn-millis", 1, "--dir", parent))
                .toArray())
        .succeeded();
  }
}
