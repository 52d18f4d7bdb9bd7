package io.bloomgate.dao;

import static io.bloomgate.dao.FakeDao.ready;
import static io.bloomgate.dao.FakeDao.rebuild;
import static io.bloomgate.dao.FakeDao.skips;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bloomgate.Codec;
import io.bloomgate.GateStats;
import io.bloomgate.testing.Eventually;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class GateTest {
  private final FakeDao dao = new FakeDao(1000);

  @Test
  void absentKeysSkipTheBackendAtTheDefaultRate() {
    FakeDao large = new FakeDao(50_000);
    try (Gate<Long> gate = ready(Gate.builder(Codec.int64()).keys(large::forEach).soleWriter())) {
      for (long id = 0; id < 250_000; id++) {
        assertThat(gate.get(id, large::find)).isEqualTo(large.rows.get(id));
      }
      GateStats stats = gate.stats();
      assertThat(stats.lookups()).isEqualTo(250_000);
      assertThat(stats.backendLookups()).isEqualTo(large.calls.get());
      assertThat(stats.skipped()).isGreaterThan(199_600);
      assertThat(gate.whyPassingThrough()).isEmpty();
    }
  }

  @Test
  void eachKindOfLookupHasItsOwnAbsent() {
    try (Gate<Long> gate = ready(dao.builder().soleWriter())) {
      for (long id : List.of(7L, -7L)) {
        String row = dao.rows.get(id);
        assertThat(gate.find(id, k -> Optional.ofNullable(dao.find(k))))
            .isEqualTo(Optional.ofNullable(row));
        assertThat(gate.contains(id, k -> dao.find(k) != null)).isEqualTo(row != null);
        assertThat(gate.getAsync(id, k -> completedFuture(dao.find(k)))).isCompletedWithValue(row);
        assertThat(gate.findAsync(id, k -> completedFuture(Optional.ofNullable(dao.find(k)))))
            .isCompletedWithValue(Optional.ofNullable(row));
      }
      assertThat(dao.calls).hasValue(4);
      assertThat(gate.stats().found()).isEqualTo(4);
      assertThat(gate.stats().skipped()).isEqualTo(4);
    }
  }

  @Test
  void batchAsksOnceForThePossibleKeysOnly() {
    try (Gate<Long> gate = ready(dao.builder().soleWriter())) {
      dao.rows.remove(3L);
      List<Long> ids = List.of(5L, -1L, 3L, 2L, -2L);
      List<List<Long>> asked = new ArrayList<>();
      Map<Long, String> found =
          gate.getAll(
              ids,
              possible -> {
                asked.add(possible);
                return dao.findAll(possible);
              });
      assertThat(asked).containsExactly(List.of(5L, 3L, 2L));
      assertThat(found).containsOnlyKeys(5L, 2L);
      assertThat(gate.stats().falsePositives()).isEqualTo(1);
      assertThat(gate.findAll(ids, k -> List.copyOf(dao.findAll(k).keySet()), id -> id))
          .containsExactly(5L, 2L);
      assertThat(gate.getAllAsync(ids, k -> completedFuture(dao.findAll(k))))
          .isCompletedWithValue(found);
      assertThat(gate.getAll(List.of(-1L, -2L), dao::findAll)).isEmpty();
      assertThat(dao.calls).hasValue(3);
    }
  }

  @Test
  void checkedExceptionsReachTheCallerAsTheyAre() {
    IOException failure = new IOException("down");
    Gate.Loader<Long, String, IOException> loader =
        id -> {
          throw failure;
        };
    try (Gate<Long> gate = ready(dao.builder().soleWriter())) {
      assertThatThrownBy(() -> gate.get(1L, loader)).isSameAs(failure);
      assertThatThrownBy(() -> gate.write(1L, () -> loader.load(1L))).isSameAs(failure);
      assertThat(gate.stats().lookups()).isZero();
    }
  }

  @Test
  void passesThroughUntilTheFirstScanIsDone() {
    CountDownLatch mayScan = new CountDownLatch(1);
    KeyScan<Long> slow =
        sink -> {
          mayScan.await();
          dao.forEach(sink);
        };
    try (Gate<Long> gate = dao.builder().keys(slow).soleWriter().build()) {
      assertThat(skips(gate, -1L)).isFalse();
      assertThat(gate.whyPassingThrough()).hasValue("the key scan has not finished");
      assertThat(gate.awaitFilters(Duration.ZERO)).isFalse();
      mayScan.countDown();
      assertThat(gate.awaitFilters(Duration.ofDays(1))).isTrue();
      assertThat(skips(gate, -1L)).isTrue();
    }
  }

  @Test
  void failingScanIsExplainedAndRetried() throws Exception {
    AtomicBoolean down = new AtomicBoolean(true);
    KeyScan<Long> flaky =
        sink -> {
          sink.accept(1L);
          if (down.get()) {
            throw new IOException("connection reset");
          }
          dao.forEach(sink);
        };
    try (Gate<Long> gate = dao.builder().keys(flaky).soleWriter().build()) {
      assertThatThrownBy(gate::awaitFilters)
          .isInstanceOf(GateException.class)
          .hasCauseInstanceOf(IOException.class);
      assertThat(gate.whyPassingThrough().orElseThrow()).contains("connection reset");
      assertThat(gate.get(2L, dao::find)).isNotNull();
      down.set(false);
      Eventually.await("the key to be skipped", () -> skips(gate, -1L));
    }
  }

  @Test
  void scanThatSwallowsTheSinksExceptionIsNotComplete() {
    KeyScan<String> careless =
        sink -> {
          try {
            List.of("a", "\uD800", "b").forEach(sink);
          } catch (RuntimeException swallowed) {
            return;
          }
        };
    try (Gate<String> gate =
        Gate.builder(Codec.utf8()).keys(careless).exactKeys().soleWriter().build()) {
      assertThatThrownBy(gate::awaitFilters).hasMessageContaining("unpaired surrogate");
      assertThat(skips(gate, "b")).isFalse();
    }
  }

  @Test
  void scanThatIsCalledOffAndSwallowsThatIsNotComplete() {
    FakeDao large = new FakeDao(5000);
    AtomicReference<Runnable> midway = new AtomicReference<>(() -> {});
    KeyScan<Long> careless =
        sink -> {
          midway.getAndSet(() -> {}).run();
          try {
            large.forEach(sink);
          } catch (RuntimeException swallowed) {
            return;
          }
        };
    try (Gate<Long> gate = ready(large.builder().keys(careless).exactKeys().soleWriter())) {
      midway.set(gate::rescan);
      rebuild(gate);
      assertThat(large.rows.keySet()).noneMatch(id -> skips(gate, id));
      assertThat(gate.stats().failedRebuilds()).isZero();
      assertThat(skips(gate, -1L)).isTrue();
    }
  }

  @Test
  void sinkTakesKeysFromSeveralThreadsAndIgnoresNull() {
    KeyScan<Long> parallel =
        sink -> {
          sink.accept(null);
          LongStream.range(0, 200_000).boxed().parallel().forEach(sink);
        };
    try (Gate<Long> gate = ready(dao.builder().keys(parallel).soleWriter())) {
      assertThat(gate.stats().keys()).isEqualTo(200_000);
      assertThat(LongStream.range(0, 200_000).filter(id -> skips(gate, id))).isEmpty();
    }
  }

  @Test
  void keyAfterTheScanReturnedOpensTheGate() {
    AtomicReference<Consumer<Long>> leaked = new AtomicReference<>();
    try (Gate<Long> gate = ready(dao.builder().keys(leaked::set).soleWriter())) {
      assertThatThrownBy(() -> leaked.get().accept(1L)).isInstanceOf(RuntimeException.class);
      assertThat(gate.get(2L, dao::find)).isNotNull();
      assertThat(gate.whyPassingThrough().orElseThrow()).contains("returned before");
      assertThatThrownBy(() -> rebuild(gate)).hasMessageContaining("returned before");
      assertThat(gate.get(2L, dao::find)).isNotNull();
    }
  }

  @Test
  void growsWithoutBeingGivenASize() {
    try (Gate<Long> gate = ready(dao.builder().falsePositiveRate(0.001).soleWriter())) {
      LongStream.range(0, 100_000).forEach(id -> gate.write(id, () -> dao.put(id)));
      gate.awaitFilters();
      assertThat(LongStream.range(0, 100_000).filter(id -> skips(gate, id))).isEmpty();
      assertThat(LongStream.range(-100_000, 0).filter(id -> !skips(gate, id)).count())
          .isLessThan(200);
    }
  }

  @Test
  void healsWhenLookupsShowThatKeysHaveGone() {
    try (Gate<Long> gate = ready(dao.builder().soleWriter().autoCommit())) {
      dao.rows.clear();
      LongStream.range(0, 1000).forEach(id -> gate.get(id, dao::find));
      gate.awaitFilters();
      assertThat(LongStream.range(0, 1000)).allMatch(id -> skips(gate, id));
    }
  }

  @Test
  void exhaustedBudgetPassesThrough() {
    try (Gate<Long> gate = ready(dao.builder().filterBudgetBytes(0).soleWriter())) {
      assertThat(gate.get(1L, dao::find)).isNotNull();
      assertThat(gate.whyPassingThrough().orElseThrow()).contains("budget");
    }
  }

  @Test
  void closedGateGoesToTheBackend() {
    Gate<Long> gate = ready(dao.builder().soleWriter());
    gate.close();
    gate.close();
    gate.write(-1L, () -> dao.put(-1));
    dao.put(-2);
    assertThat(gate.getAll(List.of(-1L, -2L), dao::findAll)).hasSize(2);
    assertThat(gate.whyPassingThrough()).hasValue("the gate is closed");
    assertThatThrownBy(gate::awaitFilters).hasMessageContaining("closed");
  }

  @Test
  void textKeysNeedANormalizerOrExactEquality() {
    GateBuilder<String> builder =
        Gate.builder(Codec.utf8()).keys(sink -> sink.accept("Zoë Straße")).soleWriter();
    assertThatThrownBy(builder::build).hasMessageContaining("exactKeys()");
    try (Gate<String> gate = ready(builder.normalizer(TextKeys::fold))) {
      assertThat(List.of("ZOE STRASSE", "zoë straße  ", "Ｚoe stra\u00adße"))
          .noneMatch(key -> skips(gate, key));
      assertThat(skips(gate, "Zoë Strand")).isTrue();
      assertThat(TextKeys.fold("٣ァっ")).isEqualTo("3あつ");
    }
    try (Gate<String> gate = ready(builder.exactKeys())) {
      assertThat(skips(gate, "Zoë Straße")).isFalse();
      assertThat(skips(gate, "zoë straße")).isTrue();
    }
    try (Gate<String> gate = ready(builder.normalizer(key -> key.replace(" ", "")))) {
      assertThat(gate.<String, RuntimeException>get("Z o ëStraße", key -> key))
          .isEqualTo("Z o ëStraße");
    }
  }

  @Test
  void keyWithoutBytesIsLookedUpInTheBackendAndNeverWritten() {
    try (Gate<String> gate =
        ready(Gate.builder(Codec.utf8()).keys(sink -> {}).exactKeys().soleWriter())) {
      assertThat(skips(gate, "\uD800")).isFalse();
      assertThatThrownBy(() -> gate.write("\uD800", () -> dao.put(-1)))
          .hasMessageContaining("unpaired surrogate");
      assertThatThrownBy(() -> gate.write(null, () -> dao.put(-1))).hasMessageContaining("null");
      assertThat(dao.rows).doesNotContainKey(-1L);
    }
  }

  @Test
  void builderNamesWhatIsMissingOrWrong() {
    ChangeFeed<Long> feed = new TestFeed();
    assertThatThrownBy(Gate.builder(Codec.int64()).soleWriter()::build)
        .hasMessageContaining("keys(");
    assertThatThrownBy(dao.builder()::build).hasMessageContaining("soleWriter()");
    assertThatThrownBy(dao.builder().soleWriter().changes(feed)::build)
        .hasMessageContaining("either");
    assertThatThrownBy(dao.builder().soleWriter().cacheBytes(1)::build)
        .hasMessageContaining("autoCommit()");
    assertThatThrownBy(dao.builder().changes(feed).autoCommit().cacheBytes(1)::build)
        .hasMessageContaining("soleWriter()");
    assertThatThrownBy(() -> dao.builder().falsePositiveRate(Double.NaN))
        .hasMessageContaining("NaN");
    assertThatThrownBy(() -> dao.builder().cacheBytes(-1)).hasMessageContaining("-1");
  }

  @Test
  void scanThatWaitsForEverGivesUpItsThreadOnceTheGateIsClosed() throws InterruptedException {
    CompletableFuture<Thread> scanning = new CompletableFuture<>();
    Gate<Long> stuck =
        Gate.builder(Codec.int64())
            .keys(
                sink -> {
                  scanning.complete(Thread.currentThread());
                  new CountDownLatch(1).await();
                })
            .soleWriter()
            .build();
    Thread thread = scanning.join();
    stuck.close();
    thread.join(60_000);
    assertThat(thread.isAlive()).isFalse();
  }
}
