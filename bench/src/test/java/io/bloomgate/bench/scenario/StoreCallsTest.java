package io.bloomgate.bench.scenario;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bloomgate.Codec;
import io.bloomgate.bench.contender.Engine;
import io.bloomgate.bench.contender.EngineKind;
import io.bloomgate.bench.contender.EngineOptions;
import io.bloomgate.bench.contender.LoadedData;
import io.bloomgate.bench.contender.TreeLayout;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.data.KeyShape;
import io.bloomgate.bench.data.KeySpace;
import io.bloomgate.bench.data.RandomKeys;
import io.bloomgate.bench.harness.Harness;
import io.bloomgate.bench.harness.Work;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs each call's work in this JVM. The work checks its answers itself. */
class StoreCallsTest {
  private static final List<LoadedData> loaded = new ArrayList<>();
  private static Harness harness;
  @TempDir Path scratch;

  @BeforeAll
  static void load() throws Exception {
    harness = Harness.standard();
    for (KeySpace keys : List.of(new RandomKeys(16), KeyShape.SEQUENTIAL, KeyShape.URLS)) {
      Dataset data = new Dataset(keys, 200, 20, 1);
      loaded.add(new LoadedData(data, TreeLayout.LEVELED, EngineOptions.UNCACHED, harness));
    }
  }

  @AfterAll
  static void remove() throws IOException {
    harness.close();
  }

  static Stream<String> names() {
    return scenarios(loaded.get(0).data()).map(Scenario::name);
  }

  @ParameterizedTest
  @MethodSource("names")
  void bothEnginesAnswerRightWhenTheKeysWrapAround(String name) throws Exception {
    LoadedData fitting =
        loaded.stream()
            .filter(each -> StoreCalls.missingKeys(find(name, each), each.data()).isEmpty())
            .findFirst()
            .orElseThrow();
    for (EngineKind kind : List.of(EngineKind.BLOOM, EngineKind.BLOOMGATE)) {
      Engine engine = open(fitting, kind, name);
      assertThatCode(() -> run(find(name, fitting), engine)).doesNotThrowAnyException();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "get-present",
        "contains-present",
        "getall-present",
        "map-present",
        "snapshot-present",
        "floor",
        "scan-long",
        "scan-descending",
        "compute"
      })
  void aLostEntryEndsTheRun(String name) throws Exception {
    LoadedData whole = loaded.get(0);
    Engine lossy = open(whole, EngineKind.BLOOMGATE, name);
    lossy.client(Codec.bytes(), 0).delete(whole.data().key(100));

    assertThatThrownBy(() -> run(find(name, whole), lossy)).hasMessageStartingWith("wrong answer");
  }

  private static Stream<Scenario> scenarios(Dataset data) {
    return Stream.concat(
        StoreCalls.of(data).stream(),
        Stream.of(
            Workloads.deduplication(data),
            Workloads.churn(data),
            Workloads.readsWhileWriting(data)));
  }

  private static Scenario find(String name, LoadedData on) {
    return scenarios(on.data()).filter(each -> each.name().equals(name)).findFirst().orElseThrow();
  }

  private Engine open(LoadedData on, EngineKind kind, String name) throws Exception {
    return on.opener(kind)
        .open(scratch, on.options().withCacheBytes(1 << 20).withCounters(name.equals("merge")));
  }

  private static void run(Scenario scenario, Engine engine) throws Exception {
    try (engine;
        Work work = scenario.script().work(engine)) {
      for (int step = 0; step < 2; step++) {
        work.prepare(150).run();
      }
    }
  }
}
