package io.bloomgate.bench.contender;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.data.KeyShape;
import io.bloomgate.bench.data.Lookups;
import io.bloomgate.bench.harness.Progress;
import io.bloomgate.bench.harness.Workspace;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class TestbedTest {
  private final Dataset data = new Dataset(KeyShape.TENANT, 2_000, 20, 1);
  private Workspace workspace;

  @BeforeEach
  void makeWorkspace(@TempDir Path parent) throws IOException {
    workspace = Workspace.in(parent);
  }

  @AfterEach
  void removeWorkspace() throws IOException {
    workspace.close();
  }

  @ParameterizedTest
  @CsvSource({"LEVELED, 3, true", "WRITTEN, 1, true", "COMPACTED, 1, false"})
  void aLayoutHoldsEveryEntry(Layout layout, int files, boolean memtable) throws Exception {
    Testbed testbed = load(layout);

    assertThat(testbed.shape().levels().stream().mapToInt(TreeShape.Level::files).sum())
        .isEqualTo(files);
    assertThat(testbed.shape().memtableKeys() > 0).isEqualTo(memtable);
    try (Database db = testbed.open(Contender.BLOOM, Settings.UNCACHED)) {
      assertThat(((RocksDatabase) db).scanKeys()).isEqualTo(data.size());
      db.lookUp(Lookups.present(data, data.size(), index -> index), 0, data.size());
    }
  }

  @ParameterizedTest
  @EnumSource
  void everyKindOfWrongAnswerIsCaught(Contender contender) throws Exception {
    try (Database db = load(Layout.LEVELED).open(contender, Settings.UNCACHED)) {
      db.put(
          new byte[][] {data.absentKey(1), data.key(2), data.key(3)},
          new byte[][] {data.value(1), data.value(9), Arrays.copyOf(data.value(3), 19)});
      Dataset larger = data.resized(10 * data.size());

      assertThatThrownBy(() -> db.lookUp(Lookups.absent(data, 1, step -> 1), 0, 1))
          .hasMessageEndingWith("is absent, but was found");
      assertThatThrownBy(() -> db.lookUp(Lookups.present(data, 1, step -> 2), 0, 1))
          .hasMessageEndingWith("not its own");
      assertThatThrownBy(() -> db.lookUp(Lookups.present(data, 1, step -> 3), 0, 1))
          .hasMessageEndingWith("not its own");
      assertThatThrownBy(() -> db.lookUp(Lookups.present(larger, 1, step -> 19_999), 0, 1))
          .hasMessageEndingWith("was reported absent");
    }
  }

  private Testbed load(Layout layout) throws Exception {
    Progress silent = new Progress(new PrintWriter(Writer.nullWriter()));
    return new Testbed(data, layout, Settings.UNCACHED, workspace, silent);
  }
}
