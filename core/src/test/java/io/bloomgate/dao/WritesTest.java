package io.bloomgate.dao;

import static io.bloomgate.dao.FakeDao.ready;
import static io.bloomgate.dao.FakeDao.rebuild;
import static io.bloomgate.dao.FakeDao.skips;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bloomgate.dao.internal.gate.PendingKeys;
import io.bloomgate.internal.upkeep.RebuildStep;
import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.TestEnvironment;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class WritesTest {
  private final FakeDao dao = new FakeDao(1000);

  private static long fail() throws IOException {
    throw new IOException("timed out");
  }

  private static long violate() {
    throw new IllegalStateException(new SQLException("duplicate key", "23505"));
  }

  @Test
  void keyIsInTheFilterBeforeTheWriteRuns() {
    try (Gate<Long> gate = ready(dao.builder().soleWriter())) {
      assertThat(gate.write(-1L, () -> skips(gate, -1L))).isFalse();
      assertThat(gate.writeAll(List.of(-2L, -3L), () -> skips(gate, -3L))).isFalse();
    }
  }

  @ParameterizedTest
  @EnumSource(RebuildStep.class)
  void uncommittedWriteAtAnyStepOfARebuildSurvivesLaterOnes(RebuildStep step) {
    AtomicReference<Runnable> once = new AtomicReference<>(() -> {});
    TestEnvironment environment =
        new TestEnvironment(
            reached -> {
              if (reached == step) {
                once.getAndSet(() -> {}).run();
              }
            });
    try (Gate<Long> gate =
        dao.builder().soleWriter().build(environment, PendingKeys.DEFAULT_LIMIT)) {
      gate.awaitFilters();
      once.set(() -> gate.write(-1L, () -> {}));
      for (int i = 0; i < 3; i++) {
        rebuild(gate);
        assertThat(skips(gate, -1L)).isFalse();
      }
    }
  }

  @Test
  void writeThatCommitsJustAfterTheScanMissedItIsFound() {
    AtomicReference<Runnable> afterScan = new AtomicReference<>(() -> {});
    KeyScan<Long> scan =
        sink -> {
          dao.forEach(sink);
          afterScan.get().run();
        };
    try (Gate<Long> gate = ready(dao.builder().keys(scan).soleWriter().autoCommit())) {
      Transaction open = gate.transaction();
      gate.write(-1L, () -> {});
      afterScan.set(
          () -> {
            dao.put(-1);
            open.close();
          });
      rebuild(gate);
      assertThat(gate.get(-1L, dao::find)).isNotNull();
    }
  }

  @Test
  void openWriteSurvivesAnOlderRowGivingUpItsKey() {
    try (Gate<Long> gate = ready(dao.builder().soleWriter())) {
      gate.write(1L, () -> {});
      rebuild(gate);
      gate.write(-2L, () -> dao.rows.put(-2L, dao.rows.remove(1L)));
      rebuild(gate);
      dao.put(1);
      assertThat(gate.get(1L, dao::find)).isNotNull();
    }
  }

  @Test
  void failedWriteSurvivesAnOlderRowGivingUpItsKey() {
    try (Gate<Long> gate = ready(dao.builder().soleWriter().autoCommit())) {
      assertThatThrownBy(() -> gate.write(1L, WritesTest::fail)).hasMessage("timed out");
      rebuild(gate);
      gate.changeKey(1L, -2L, () -> dao.rows.put(-2L, dao.rows.remove(1L)));
      rebuild(gate);
      dao.put(1);
      assertThat(gate.get(1L, dao::find)).isNotNull();
    }
  }

  @Test
  void changeOfKeyEmptiesTheCacheOfBoth() {
    try (Gate<Long> gate = ready(dao.builder().soleWriter().autoCommit().cacheBytes(1 << 20))) {
      CachedLookup<Long, String, RuntimeException> rows = gate.cached(dao::find, String::length);
      gate.delete(2L, () -> dao.rows.remove(2L));
      for (int i = 0; i < 3; i++) {
        assertThat(rows.get(1L)).isEqualTo("row 1");
        assertThat(rows.get(2L)).isNull();
      }
      assertThat(gate.stats().cacheHits()).isEqualTo(2);
      gate.changeKey(1L, 2L, () -> dao.rows.put(2L, dao.rows.remove(1L)));
      assertThat(rows.get(1L)).isNull();
      assertThat(rows.get(2L)).isEqualTo("row 1");
    }
  }

  @Test
  void scanDuringAWriteDoesNotCountAsSeeingIt() {
    try (Gate<Long> gate = ready(dao.builder().soleWriter())) {
      gate.write(1L, () -> rebuild(gate));
      dao.rows.remove(1L);
      rebuild(gate);
      assertThat(skips(gate, 1L)).isFalse();
    }
  }

  @Test
  void openWriteSurvivesTheDeleteOfAnOlderRowWithItsKey() {
    try (Gate<Long> gate = ready(dao.builder().soleWriter())) {
      gate.write(1L, () -> {});
      rebuild(gate);
      gate.delete(1L, () -> dao.rows.remove(1L));
      rebuild(gate);
      dao.put(1);
      assertThat(gate.get(1L, dao::find)).isNotNull();
    }
  }

  @Test
  void keysOfEndedTransactionsAreForgotten() {
    try (Gate<Long> gate = ready(dao.builder().soleWriter().autoCommit())) {
      try (Transaction outer = gate.transaction()) {
        try (Transaction inner = gate.transaction()) {
          gate.write(-1L, () -> {});
        }
        rebuild(gate);
        assertThat(CompletableFuture.supplyAsync(() -> skips(gate, -1L)).join()).isFalse();
      }
      rebuild(gate);
      assertThat(skips(gate, -1L)).isTrue();
    }
  }

  @Test
  void autoCommitForgetsAWriteThatReturnedButNotOneThatFailed() {
    try (Gate<Long> gate = ready(dao.builder().soleWriter().autoCommit())) {
      gate.write(-1L, () -> {});
      assertThatThrownBy(() -> gate.write(-2L, WritesTest::fail)).hasMessage("timed out");
      rebuild(gate);
      assertThat(skips(gate, -1L)).isTrue();
      assertThat(skips(gate, -2L)).isFalse();
    }
  }

  @Test
  void asynchronousWriteLastsUntilItCompletes() {
    try (Gate<Long> gate = ready(dao.builder().soleWriter().autoCommit())) {
      CompletableFuture<Long> write = new CompletableFuture<>();
      assertThat(gate.write(-1L, () -> write)).isSameAs(write);
      FutureTask<Long> opaque = new FutureTask<>(() -> 0L);
      assertThat(gate.write(-2L, () -> opaque)).isSameAs(opaque);
      rebuild(gate);
      assertThat(skips(gate, -1L)).isFalse();
      write.complete(0L);
      rebuild(gate);
      assertThat(skips(gate, -1L)).isTrue();
      assertThat(skips(gate, -2L)).isFalse();
    }
  }

  @Test
  void writeThatRunsOnlyWhenItsResultIsUsedSurvivesARebuild() {
    Flow.Publisher<Long> publisher = subscriber -> {};
    Supplier<Long> supplier = () -> 0L;
    try (Gate<Long> gate = ready(dao.builder().soleWriter().autoCommit())) {
      assertThat(gate.write(-1L, () -> publisher)).isSameAs(publisher);
      assertThat(gate.write(-2L, () -> supplier)).isSameAs(supplier);
      LongStream stream = gate.write(-3L, () -> LongStream.of(-3).map(dao::put));
      assertThat(gate.write(-4L, () -> "done")).isEqualTo("done");
      rebuild(gate);
      assertThat(stream.sum()).isEqualTo(-3);
      assertThat(List.of(-1L, -2L, -3L)).noneMatch(key -> skips(gate, key));
      assertThat(skips(gate, -4L)).isTrue();
    }
  }

  @Test
  void deletedKeysLeaveUnderAutoCommitButNotForOlderTransactions() {
    try (Gate<Long> gate = ready(dao.builder().soleWriter().autoCommit())) {
      List<Long> all = List.copyOf(dao.rows.keySet());
      try (Transaction reader = gate.transaction()) {
        CompletableFuture.runAsync(() -> gate.deleteAll(all, dao.rows::clear)).join();
        rebuild(gate);
        assertThat(skips(gate, 1L)).isFalse();
      }
      assertThat(skips(gate, 1L)).isTrue();
    }
  }

  @Test
  void generatedKeyIsVisibleAtEveryMomentAndNeedsNoScan() {
    try (Gate<Long> gate = ready(dao.builder().soleWriter())) {
      gate.writeGenerated(
          () -> {
            dao.put(-1);
            assertThat(gate.get(-1L, dao::find)).isNotNull();
            return -1L;
          },
          id -> id);
      gate.writeAllGenerated(() -> List.of(-2L, -3L), ids -> ids);
      assertThat(dao.scans).hasValue(1);
      rebuild(gate);
      assertThat(List.of(-1L, -2L, -3L)).noneMatch(id -> skips(gate, id));
      assertThat(skips(gate, -4L)).isTrue();
    }
  }

  @Test
  void generatedKeyOfAFutureIsReadWhenItCompletes() {
    try (Gate<Long> gate = ready(dao.builder().soleWriter())) {
      CompletableFuture<Long> insert = new CompletableFuture<>();
      assertThat(gate.writeGenerated(() -> insert, CompletableFuture::join)).isSameAs(insert);
      assertThat(skips(gate, -2L)).isFalse();
      insert.complete(-1L);
      assertThat(skips(gate, -1L)).isFalse();
      assertThat(skips(gate, -2L)).isTrue();
    }
  }

  @Test
  void generatedKeyThatNeverArrivesIsFoundByAScan() {
    try (Gate<Long> gate = ready(dao.builder().soleWriter().autoCommit())) {
      assertThatThrownBy(() -> gate.writeGenerated(() -> dao.put(-1) + violate(), id -> id))
          .hasMessageContaining("duplicate key");
      assertThat(gate.get(-1L, dao::find)).isNotNull();
      assertThat(gate.<Long, RuntimeException>writeGenerated(() -> dao.put(-2), id -> null))
          .isEqualTo(-2);
      gate.awaitFilters();
      assertThat(gate.getAll(List.of(-1L, -2L), dao::findAll)).hasSize(2);
      assertThat(skips(gate, -3L)).isTrue();
    }
  }

  @Test
  void generatedKeyThatLandsLongAfterATimeOutIsFound() {
    try (Gate<Long> gate = ready(dao.builder().soleWriter().autoCommit())) {
      assertThatThrownBy(() -> gate.writeGenerated(WritesTest::fail, id -> id))
          .hasMessage("timed out");
      rebuild(gate);
      dao.put(-1);
      assertThat(gate.get(-1L, dao::find)).isNotNull();
      assertThat(gate.whyPassingThrough().orElseThrow()).contains("failedWritesEndWithin");
      assertThat(gate.stats().filteredSegments()).isZero();
    }
  }

  @Test
  void gateFiltersAgainOnceAFailedWriteMustHaveEnded() throws InterruptedException {
    GateBuilder<Long> builder = dao.builder().soleWriter().autoCommit();
    try (Gate<Long> patient = ready(builder.failedWritesEndWithin(Duration.ofHours(1)));
        Gate<Long> brisk = ready(builder.failedWritesEndWithin(Duration.ofMillis(1)))) {
      for (Gate<Long> gate : List.of(patient, brisk)) {
        assertThatThrownBy(() -> gate.writeUnknownKeys(() -> dao.put(-1) + fail()))
            .hasMessage("timed out");
      }
      Eventually.await("the key to be skipped", () -> skips(brisk, -2L));
      assertThat(skips(brisk, -1L)).isFalse();
      rebuild(patient);
      assertThat(skips(patient, -2L)).isFalse();
    }
  }

  @Test
  void commitThatLandsAfterItsTimeOutIsFound() {
    try (Gate<Long> gate = ready(dao.builder().soleWriter().autoCommit())) {
      try (Transaction mark = gate.transaction()) {
        gate.write(-1L, () -> {});
        assertThatThrownBy(() -> mark.commit(WritesTest::fail)).hasMessage("timed out");
      }
      try (Transaction mark = gate.transaction()) {
        gate.write(-2L, () -> {});
        assertThatThrownBy(() -> mark.commit(WritesTest::violate)).hasMessageContaining("key");
      }
      rebuild(gate);
      assertThat(skips(gate, -1L)).isFalse();
      assertThat(skips(gate, -2L)).isTrue();
    }
  }

  @Test
  void cancelledTaskMayStillLand() {
    try (Gate<Long> gate = ready(dao.builder().soleWriter().autoCommit())) {
      FutureTask<Long> task = new FutureTask<>(() -> 0L);
      task.cancel(true);
      assertThat(gate.write(-1L, () -> task)).isSameAs(task);
      rebuild(gate);
      assertThat(skips(gate, -1L)).isFalse();
    }
  }

  @Test
  void failureThatWroteNothingCostsNothing() {
    try (Gate<Long> gate =
        ready(dao.builder().soleWriter().nothingWrittenOn(IOException.class::isInstance))) {
      assertThatThrownBy(() -> gate.writeGenerated(WritesTest::fail, id -> id))
          .hasMessage("timed out");
      assertThat(skips(gate, -1L)).isTrue();
      assertThat(dao.scans).hasValue(1);
    }
  }

  @Test
  void unknownKeysPassThroughUntilAScanAfterTheirTransaction() {
    try (Gate<Long> gate = ready(dao.builder().soleWriter())) {
      try (Transaction open = gate.transaction()) {
        gate.writeUnknownKeys(() -> {});
        rebuild(gate);
        dao.put(-1);
        assertThat(CompletableFuture.supplyAsync(() -> skips(gate, -1L)).join()).isFalse();
      }
      assertThat(skips(gate, -1L)).isFalse();
      gate.awaitFilters();
      assertThat(skips(gate, -1L)).isFalse();
      assertThat(skips(gate, -2L)).isTrue();
    }
  }

  @Test
  void unknownKeysWithNoKnownEndOpenTheGateAndSayWhy() {
    try (Gate<Long> gate = ready(dao.builder().soleWriter())) {
      gate.writeUnknownKeys(() -> {});
      rebuild(gate);
      assertThat(skips(gate, -1L)).isFalse();
      assertThat(gate.whyPassingThrough().orElseThrow()).contains("autoCommit()");
    }
  }

  @Test
  void keptKeysNeedNoScanAndKeepTheRateAsTheyGrow() {
    try (Gate<Long> gate = ready(dao.builder().soleWriter().falsePositiveRate(0.001))) {
      LongStream.range(-600_000, 0).forEach(id -> gate.write(id, () -> {}));
      long bytes = gate.stats().filterBytes();
      LongStream.range(-600_000, 0).forEach(id -> gate.write(id, () -> {}));
      assertThat(dao.scans).hasValue(1);
      rebuild(gate);
      assertThat(gate.stats().filterBytes()).isEqualTo(bytes);
      assertThat(LongStream.range(-600_000, 1000).filter(id -> skips(gate, id)).count()).isZero();
      assertThat(LongStream.range(1000, 201_000).filter(id -> !skips(gate, id)).count())
          .isLessThan(200);
    }
  }

  @Test
  void unfinishedWorkInsideAResultKeepsItsKey() {
    CompletableFuture<Object> running = new CompletableFuture<>();
    Iterable<Object> lazy = () -> List.of().iterator();
    List<Object> results =
        List.of(
            List.of(running),
            new Object[] {running},
            Map.of(1, List.of(running)),
            Optional.of(running),
            CompletableFuture.<Object>completedFuture(List.of(running)),
            List.of().iterator(),
            lazy);
    try (Gate<Long> gate = ready(dao.builder().soleWriter().autoCommit())) {
      long key = -1;
      for (Object result : results) {
        gate.write(key, () -> result);
        rebuild(gate);
        assertThat(skips(gate, dao.put(key--))).as("%s", result).isFalse();
      }
    }
  }

  @Test
  void scannedKeysThatWantTheWholeBudgetAreStillFiltered() {
    KeyScan<Long> keys = sink -> LongStream.range(0, 50_000).forEach(sink::accept);
    try (Gate<Long> gate = ready(dao.builder().keys(keys).soleWriter().filterBudgetBytes(80_000))) {
      assertThat(LongStream.range(0, 50_000)).allMatch(gate::mightContain);
      assertThat(LongStream.range(-1000, 0).filter(gate::mightContain).count()).isLessThan(50);
    }
  }

  @Test
  void keptKeysStayWithinTheBudgetAndLoseNone() {
    try (Gate<Long> gate = ready(dao.builder().soleWriter().filterBudgetBytes(50_000))) {
      LongStream.range(-100_000, 0).forEach(id -> gate.write(id, () -> {}));
      rebuild(gate);
      assertThat(gate.stats().filterBytes()).isLessThanOrEqualTo(50_000);
      assertThat(LongStream.range(-100_000, 1000).filter(id -> skips(gate, id)).count()).isZero();
    }
  }

  @Test
  void transactionTooLargeToTrackEndsInAScan() {
    GateBuilder<Long> builder = dao.builder().soleWriter().autoCommit();
    try (Gate<Long> gate = builder.build(new TestEnvironment(), 10)) {
      gate.awaitFilters();
      try (Transaction open = gate.transaction()) {
        LongStream.range(-50, 0).forEach(id -> gate.write(id, () -> {}));
        rebuild(gate);
        assertThat(gate.whyPassingThrough()).isPresent();
        LongStream.range(-50, 0).forEach(dao::put);
      }
      gate.awaitFilters();
      assertThat(LongStream.range(-50, 0)).noneMatch(id -> skips(gate, id));
      assertThat(skips(gate, -51L)).isTrue();
    }
  }

  @Test
  void lateCommitsRacingWithRebuildsAreAlwaysFound() throws Exception {
    try (Gate<Long> gate = ready(dao.builder().soleWriter())) {
      List<Callable<Void>> threads = new ArrayList<>();
      for (int seed = 1; seed <= 3; seed++) {
        long first = seed * 1_000_000L;
        Random random = new Random(seed);
        threads.add(
            () -> {
              commitLate(gate, first, random);
              return null;
            });
      }
      Race.run(threads);
      gate.awaitFilters();
      assertThat(dao.rows.keySet()).noneMatch(id -> skips(gate, id));
      assertThat(gate.stats().rebuilds()).isGreaterThan(10);
    }
  }

  private void commitLate(Gate<Long> gate, long first, Random random) {
    List<Long> open = new ArrayList<>();
    for (long next = first; next < first + 10_000; next++) {
      long id = next;
      if (random.nextInt(10) == 0) {
        gate.writeGenerated(() -> id, generated -> generated);
      } else {
        gate.write(id, () -> {});
      }
      open.add(id);
      if (open.size() > random.nextInt(500)) {
        long committed = dao.put(open.remove(random.nextInt(open.size())));
        assertThat(gate.get(committed, dao::find)).as("key %d", committed).isNotNull();
      }
      if (random.nextInt(500) == 0) {
        rebuild(gate);
      }
    }
  }
}
