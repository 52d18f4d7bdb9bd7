package io.bloomgate.bench.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@EnabledOnOs(value = OS.LINUX, disabledReason = "reads /proc")
class MemoryPresetTest {
  @TempDir Path parent;

  /** Forty databases that each preallocated a WAL would take many times the bound on the disk. */
  @Test
  void manyStoresAndFamiliesStayWithinWhatTheBoundsExplain() {
    CommandRun run =
        CommandRun.of("many", "--keys", "20k", "--parts", 40, "--dir", parent).succeeded();

    for (String layout : List.of("40 stores", "40 families")) {
      assertThat(run.rows(layout).get(0))
          .filteredOn(cell -> cell.endsWith("x"))
          .extracting(ratio -> Double.parseDouble(ratio.replace("x", "")))
          .hasSize(3)
          .allMatch(ratio -> ratio > 0 && ratio < 1);
    }
    assertThat(parent).isEmptyDirectory();
  }
}
