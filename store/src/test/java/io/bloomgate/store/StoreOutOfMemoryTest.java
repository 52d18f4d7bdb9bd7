package io.bloomgate.store;

import static io.bloomgate.store.TextStores.assertFilters;
import static io.bloomgate.store.TextStores.fill;
import static io.bloomgate.store.TextStores.key;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.testing.AllocationFailures;
import io.bloomgate.testing.TestEnvironment;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StoreOutOfMemoryTest {
  @ParameterizedTest
  @ValueSource(
      strings = {"put", "synced", "delete", "compute", "batch", "deleteRange", "load", "rebuild"})
  void storeStaysRightAndKeepsRebuildingWhereverMemoryRunsOut(String action, @TempDir Path root)
      throws Exception {
    assertThat(AllocationFailures.atEachPoint(Scenario.class, action, root)).isGreaterThan(3);
  }

  /** Compares lookups with a scan, which goes past the filters and the cache. */
  static final class Scenario implements AllocationFailures.Scenario {
    private static final List<String> KEYS = List.of(key(1), key(2), "new", "newer", "during");

    private KeyValueStore<String, String> store;
    private volatile boolean writesDuringRebuild;

    @Override
    public void prepare(String action, Object root) {
      if (store == null) {
        StoreBuilder builder =
            TestStores.builder((Path) root)
                .environment(new TestEnvironment(step -> writeIfAsked()));
        store = TextStores.open(builder);
      }
      store.write(store.batch().delete("new").delete("newer").delete("during"));
      fill(store, 0, 20);
      rebuild();
      for (int i = 0; i < 3; i++) {
        KEYS.forEach(store::get);
      }
    }

    private void writeIfAsked() {
      if (writesDuringRebuild) {
        store.put("during", "v");
      }
    }

    private void rebuild() {
      store.family.segments().invalidate();
      assertThat(store.awaitFilters(Duration.ofSeconds(30))).isTrue();
    }

    @Override
    public void act(String action) {
      switch (action) {
        case "put" -> List.of(key(1), "new").forEach(key -> store.put(key, "v"));
        case "synced" -> store.synced().put("new", "v");
        case "delete" -> store.delete(key(1));
        case "compute" -> store.compute("new", (key, old) -> "v");
        case "batch" -> store.write(store.batch().delete(key(1)).put(key(2), "v").put("new", "v"));
        case "deleteRange" -> store.deleteRange(key(0), key(5));
        case "load" ->
            store.bulkLoad(List.of(Map.entry(key(1), "v"), Map.entry("new", "v")).iterator());
        default -> {
          writesDuringRebuild = true;
          store.family.segments().invalidate();
          store.awaitFilters();
        }
      }
    }

    @Override
    public void verify() {
      writesDuringRebuild = false;
      assertThat(store.awaitFilters(Duration.ofSeconds(30))).isTrue();
      requireRightAnswers();
      store.compute("newer", (key, old) -> "v");
      rebuild();
      requireRightAnswers();
      assertFilters(store, 0, 20);
    }

    private void requireRightAnswers() {
      Map<String, String> stored = new TreeMap<>();
      try (Cursor<String, String> all = store.scan()) {
        while (all.next()) {
          stored.put(all.key(), all.value());
        }
      }
      KEYS.forEach(key -> assertThat(store.get(key)).as(key).isEqualTo(stored.get(key)));
    }

    @Override
    public void close() {
      store.close();
    }
  }
}
