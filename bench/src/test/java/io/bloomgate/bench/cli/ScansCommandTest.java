package io.bloomgate.bench.cli;

import static io.bloomgate.bench.cli.CommandRun.number;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the prefix scans at a tiny size. Times are never asserted. */
class ScansCommandTest {
  private static final int SHAPES = 8;
  private static final int REACHED_ROCKSDB = 12;
  private static final int BLOCKS = 13;

  @TempDir Path parent;

  @Test
  void everyCaseRunsOnTheShapesThatItShould() {
    CommandRun run =
        CommandRun.of(
                "--scans",
                "--keys",
                "11k",
                "--one-jvm",
                "--rounds",
                1,
                "--turn-millis",
                1,
                "--dir",
                parent)
            .succeeded();
    List<List<String>> gate = run.rows("Bloomgate");
    List<String> emptyFixed = gate.get(0);

    assertThat(gate).hasSize(7);
    assertThat(run.rows("Bloomgate, adopted")).hasSize(6);
    assertThat(run.rows("RocksDB, same memory")).hasSize(7);
    assertThat(gate.subList(0, 5)).allMatch(row -> row.get(SHAPES).equals("length(8)"));
    assertThat(gate.get(1)).last().asString().startsWith("1,100 deleted keys healed after");
    assertThat(gate.get(5)).contains("length(8) and length(8)+through(':',1)");
    assertThat(gate.get(6)).contains("through(':',2)");
    assertThat(number(emptyFixed.get(REACHED_ROCKSDB))).isLessThan(5);
    assertThat(number(run.rows("RocksDB, prefix Bloom").get(0).get(BLOCKS)))
        .as("the peer's prefix Bloom is at work")
        .isLessThan(number(run.rows("RocksDB, no extractor").get(0).get(BLOCKS)) / 3);
    assertThat(parent).isEmptyDirectory();
  }
}
