package io.bloomgate.dao;

import static io.bloomgate.dao.FakeDao.eventually;
import static io.bloomgate.dao.FakeDao.ready;
import static io.bloomgate.dao.FakeDao.rebuild;
import static io.bloomgate.dao.FakeDao.skips;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bloomgate.internal.Segments.Step;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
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
import org.junit.jupiter.params.provider.ValueSource;

class WritesTest {
  private final FakeDao dao = new FakeDao(1000);

  private static long fail() throws IOException {
    throw new IOException("timed out");
  }

  @Test
  void keyIsInTheFilterBeforeTheWriteRuns() {
    try (Gate<Long> gate = ready(dao.builder().soleWriter())) {
      assertThat(gate.write(-1L, () -> skips(gate, -1L))).isFalse();
      assertThat(gate.writeAll(List.of(-2L, -3L), () -> skips(gate, -3L))).isFalse();
    }
  }

  @ParameterizedTest
  @EnumSource(Step.class)
  void uncommittedWriteAtAnyStepOfARebuildSurvivesLaterOnes(Step step) {
    AtomicReference<Runnable> once = new AtomicReference<>(() -> {});
    GateBuilder<Long> builder = dao.builder().soleWriter();
    builder.steps =
        reached -> {
          if (reached == step) {
            once.getAndSet(() -> {}).run();
          }
        };
    try (Gate<Long> gate = ready(builder)) {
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
  void scanForgetsOnlyTheKeysThatItSaw() {
    try (Gate<Long> gate = ready(dao.builder().soleWriter())) {
      gate.write(-1L, () -> dao.put(-1));
      gate.write(-2L, () -> {});
      assertThat(gate.pending.size()).isEqualTo(2);
      rebuild(gate);
      assertThat(gate.pending.size()).isEqualTo(1);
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
    try (Gate<Long> gate = ready(dao.builder().soleWriter())) {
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
      assertThatThrownBy(() -> gate.writeGenerated(() -> dao.put(-1) + fail(), id -> id))
          .hasMessage("timed out");
      assertThat(gate.get(-1L, dao::find)).isNotNull();
      assertThat(gate.<Long, RuntimeException>writeGenerated(() -> dao.put(-2), id -> null))
          .isEqualTo(-2);
      gate.awaitFilters();
      assertThat(gate.getAll(List.of(-1L, -2L), dao::findAll)).hasSize(2);
      assertThat(skips(gate, -3L)).isTrue();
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
  void updatesAloneCauseScansThatEmptyThePendingSet() throws Exception {
    GateBuilder<Long> builder = dao.builder().soleWriter();
    builder.pendingLimit = 400;
    try (Gate<Long> gate = ready(builder)) {
      for (long from = 0; from < 1000; from += 100) {
        gate.writeAll(LongStream.range(from, from + 100).boxed().toList(), () -> {});
        eventually(() -> gate.pending.size() == 0);
      }
      assertThat(gate.stats().rebuilds()).isEqualTo(1);
      assertThat(LongStream.range(-1000, 0).filter(id -> !skips(gate, id)).count()).isLessThan(3);
    }
  }

  @Test
  void pendingSetStaysBoundedAndLosesNoKey() {
    GateBuilder<Long> builder = dao.builder().soleWriter();
    builder.pendingLimit = 1000;
    try (Gate<Long> gate = ready(builder)) {
      for (long id = -2500; id < 0; id++) {
        gate.write(id, () -> {});
        assertThat(gate.pending.size()).isLessThan(1000);
      }
      rebuild(gate);
      assertThat(LongStream.range(-2500, 0)).noneMatch(id -> skips(gate, id));
      assertThat(LongStream.range(5000, 6000).filter(id -> skips(gate, id)).count())
          .isGreaterThan(950);
    }
  }

  @Test
  void transactionTooLargeToTrackEndsInAScan() {
    GateBuilder<Long> builder = dao.builder().soleWriter();
    builder.pendingLimit = 10;
    try (Gate<Long> gate = ready(builder)) {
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

  @ParameterizedTest
  @ValueSource(ints = {64, 1 << 20})
  void lateCommitsRacingWithRebuildsAreAlwaysFound(int pendingLimit) throws Exception {
    GateBuilder<Long> builder = dao.builder().soleWriter();
    builder.pendingLimit = pendingLimit;
    try (Gate<Long> gate = ready(builder)) {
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
