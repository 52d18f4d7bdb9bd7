package io.bloomgate.bench.scenario;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bloomgate.Codec;
import io.bloomgate.bench.contender.Client;
import io.bloomgate.bench.contender.Engine;
import io.bloomgate.bench.contender.EngineKind;
import io.bloomgate.bench.contender.EngineOptions;
import io.bloomgate.bench.contender.LoadedData;
import io.bloomgate.bench.contender.RocksEngine;
import io.bloomgate.bench.contender.TreeLayout;
import io.bloomgate.bench.contender.TreeShape;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.data.KeyShape;
import io.bloomgate.bench.data.LookupStream;
import io.bloomgate.bench.harness.Harness;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class LoadedDataTest {
  private final Dataset data = new Dataset(KeyShape.TENANT, 2_000, 20, 1);
  private Harness harness;
  @TempDir Path scratch;

  @BeforeEach
  void open() throws IOException {
    harness = Harness.standard();
  }

  @AfterEach
  void close() throws IOException {
    harness.close();
  }

  @ParameterizedTest
  @CsvSource({"LEVELED, 3, true", "WRITTEN, 1, true", "COMPACTED, 1, false"})
  void aLayoutHoldsEveryEntry(TreeLayout layout, int files, boolean memtable) throws Exception {
    LoadedData loaded = new LoadedData(data, layout, EngineOptions.UNCACHED, harness);

    assertThat(loaded.shape().levels().stream().mapToInt(TreeShape.Level::files).sum())
        .isEqualTo(files);
    assertThat(loaded.shape().memtableKeys() > 0).isEqualTo(memtable);
    try (Engine engine = loaded.opener(EngineKind.BLOOM).open(scratch, loaded.options())) {
      assertThat(((RocksEngine) engine).scanKeys()).isEqualTo(data.size());
      LookupLoop.getEach(engine, LookupStream.mixed(data, data.size(), 0, index -> index));
    }
  }

  @ParameterizedTest
  @EnumSource
  void everyKindOfWrongAnswerIsCaught(EngineKind kind) throws Exception {
    LoadedData loaded = new LoadedData(data, TreeLayout.LEVELED, EngineOptions.UNCACHED, harness);
    try (Engine engine = loaded.opener(kind).open(scratch, loaded.options())) {
      Client<byte[]> client = engine.client(Codec.bytes(), data.valueBytes());
      client.put(data.absentKey(1), data.value(1));
      client.put(data.key(2), data.value(9));
      client.put(data.key(3), Arrays.copyOf(data.value(3), 19));

      assertWrong(engine, data, 1, 1, "is absent, but was found");
      assertWrong(engine, data, 0, 2, "not its own");
      assertWrong(engine, data, 0, 3, "not its own");
      assertWrong(engine, data.resized(10 * data.size()), 0, 19_999, "was reported absent");
    }
  }

  private static void assertWrong(Engine engine, Dataset data, int absent, int index, String how) {
    assertThatThrownBy(
            () -> LookupLoop.getEach(engine, LookupStream.mixed(data, 1, absent, step -> index)))
        .hasMessageEndingWith(how);
  }
}
