package io.bloomgate.bench.contender;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.data.KeyShape;
import io.bloomgate.bench.harness.Harness;
import io.bloomgate.store.KeyValueStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NewStoreOptionsTest {
  @TempDir Path fresh;
  @TempDir Path gate;
  @TempDir Path peer;

  @Test
  void bloomgateHasANewStoresOptionsAndItsPeerOnlyMoreFilterBitsAndCache() throws Exception {
    KeyValueStore.open(fresh).close();
    EngineOptions cached = EngineOptions.UNCACHED.withCacheBytes(1 << 20);
    try (Harness harness = Harness.standard()) {
      Dataset data = new Dataset(KeyShape.UNIFORM, 200, 20, 1);
      LoadedData loaded = new LoadedData(data, TreeLayout.COMPACTED, cached, harness);
      loaded.opener(EngineKind.BLOOMGATE).open(gate, cached).close();
      try (Engine engine = loaded.opener(EngineKind.SAME_MEMORY).open(peer, cached)) {
        assertThat(engine.property("rocksdb.block-cache-capacity")).isEqualTo(33 << 20);
      }
    }

    assertThat(changedOptions(gate)).isEmpty();
    assertThat(changedOptions(peer)).singleElement().asString().contains("filter_policy=");
  }

  private List<String> changedOptions(Path scratch) throws IOException {
    List<String> lines = storedOptions(MoreFiles.listFiles(scratch).get(0));
    lines.removeAll(storedOptions(fresh));
    return lines;
  }

  private static List<String> storedOptions(Path database) throws IOException {
    Path newest =
        MoreFiles.listFiles(database).stream()
            .filter(file -> file.getFileName().toString().startsWith("OPTIONS-"))
            .max(Comparator.naturalOrder())
            .orElseThrow();
    return new ArrayList<>(Files.readAllLines(newest));
  }
}
