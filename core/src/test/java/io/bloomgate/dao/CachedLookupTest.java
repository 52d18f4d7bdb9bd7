package io.bloomgate.dao;

import static io.bloomgate.dao.FakeDao.ready;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bloomgate.Codec;
import io.bloomgate.testing.Eventually;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class CachedLookupTest {
  private final FakeDao dao = new FakeDao(100);
  private final Gate<Long> gate =
      ready(dao.builder().soleWriter().autoCommit().cacheBytes(1 << 20));
  private final CachedLookup<Long, String, RuntimeException> rows =
      gate.cached(dao::find, String::length);

  @AfterEach
  void close() {
    gate.close();
  }

  /** Looks a key up often enough for it to be cached, if it can be. */
  private String warm(long id) {
    rows.get(id);
    rows.get(id);
    return rows.get(id);
  }

  private boolean isCached(long id) {
    warm(id);
    int calls = dao.calls.get();
    rows.get(id);
    return dao.calls.get() == calls;
  }

  @Test
  void hotValuesAndFalsePositivesAreCachedUntilWritten() {
    dao.rows.remove(2L);
    assertThat(isCached(1)).isTrue();
    assertThat(isCached(2)).isTrue();
    assertThat(gate.stats().backendLookups()).isEqualTo(dao.calls.get());
    gate.delete(1L, () -> dao.rows.remove(1L));
    gate.write(2L, () -> dao.put(2));
    assertThat(rows.get(1L)).isNull();
    assertThat(rows.get(2L)).isEqualTo("row 2");
  }

  @Test
  void twoLookupsNeverSeeEachOthersValues() {
    warm(1);
    assertThat(gate.<Long, RuntimeException>cached(id -> id, id -> 8).get(1L)).isEqualTo(1L);
  }

  @Test
  void spellingsOfOneKeyKeepTheirOwnValuesAndShareTheirWrites() {
    Map<String, String> exact = new TreeMap<>(Map.of("bob", "small", "BOB", "large"));
    GateBuilder<String> builder =
        Gate.builder(Codec.utf8()).keys(exact.keySet()::forEach).normalizer(TextKeys::fold);
    try (Gate<String> text = ready(builder.soleWriter().autoCommit().cacheBytes(1 << 20))) {
      CachedLookup<String, String, RuntimeException> names = text.cached(exact::get, v -> 8);
      for (int i = 0; i < 3; i++) {
        assertThat(names.get("bob")).isEqualTo("small");
        assertThat(names.get("BOB")).isEqualTo("large");
      }
      text.write("Bob", () -> exact.put("BOB", "new"));
      assertThat(names.get("BOB")).isEqualTo("new");
    }
  }

  @Test
  void keyOfAnOpenTransactionIsNotCachedUntilItEnds() {
    warm(1);
    try (Transaction open = gate.transaction()) {
      gate.write(1L, () -> {});
      assertThat(CompletableFuture.supplyAsync(() -> warm(1)).join()).isEqualTo("row 1");
      dao.rows.put(1L, "committed");
      assertThat(CompletableFuture.supplyAsync(() -> warm(1)).join()).isEqualTo("committed");
    }
    assertThat(isCached(1)).isTrue();
  }

  @Test
  void readsInATransactionNeitherUseNorFillTheCache() {
    warm(1);
    try (Transaction open = gate.transaction()) {
      dao.rows.put(1L, "old snapshot");
      dao.rows.put(2L, "old snapshot");
      assertThat(warm(1)).isEqualTo("old snapshot");
      assertThat(warm(2)).isEqualTo("old snapshot");
      dao.put(2);
    }
    assertThat(rows.get(2L)).isEqualTo("row 2");
  }

  @Test
  void generatedAndUnknownKeysAreNeverHiddenByACachedAbsent() {
    dao.rows.keySet().removeAll(Set.of(1L, 2L));
    warm(1);
    warm(2);
    gate.writeGenerated(
        () -> {
          dao.put(1);
          assertThat(rows.get(1L)).isNotNull();
          return 1L;
        },
        id -> id);
    assertThat(rows.get(1L)).isNotNull();
    gate.writeUnknownKeys(() -> dao.put(2));
    assertThat(rows.get(2L)).isNotNull();
    assertThat(isCached(2)).isTrue();
  }

  @Test
  void failedWriteThatLandsLaterIsSeen() {
    assertThatThrownBy(() -> gate.write(1L, () -> Integer.parseInt("timed out")))
        .isInstanceOf(NumberFormatException.class);
    warm(1);
    dao.rows.put(1L, "late");
    assertThat(rows.get(1L)).isEqualTo("late");
  }

  @Test
  void rescanAndCloseEmptyTheCache() {
    warm(1);
    dao.rows.put(1L, "migrated");
    gate.rescan();
    assertThat(warm(1)).isEqualTo("migrated");
    gate.close();
    dao.put(1);
    assertThat(rows.get(1L)).isEqualTo("row 1");
  }

  @Test
  void batchLoadsOnlyWhatIsNeitherAbsentNorCached() {
    warm(1);
    List<Long> asked = new ArrayList<>();
    Map<Long, String> found =
        rows.getAll(
            List.of(1L, 2L, -1L),
            ids -> {
              asked.addAll(ids);
              return dao.findAll(ids);
            });
    assertThat(asked).containsExactly(2L);
    assertThat(found).containsOnlyKeys(1L, 2L);
  }

  @Test
  void writeDuringABatchLoadLeavesNothingStale() {
    dao.rows.remove(2L);
    List<Long> ids = List.of(1L, 2L);
    rows.getAll(ids, dao::findAll);
    rows.getAll(
        ids,
        misses -> {
          Map<Long, String> stale = dao.findAll(misses);
          gate.writeAll(ids, () -> dao.rows.putAll(Map.of(1L, "new", 2L, "new")));
          return stale;
        });
    assertThat(rows.getAll(ids, dao::findAll)).isEqualTo(Map.of(1L, "new", 2L, "new"));
  }

  /** A lookup whose first load reads its row and then waits. */
  private final class SlowLoad {
    final CountDownLatch read = new CountDownLatch(1);
    final CompletableFuture<Void> finish = new CompletableFuture<>();
    final CachedLookup<Long, String, RuntimeException> lookup = gate.cached(this::load, v -> 8);

    String load(long id) {
      String row = dao.find(id);
      if (read.getCount() > 0) {
        read.countDown();
        finish.join();
      }
      return row;
    }

    /** Starts a lookup, and returns when it has had to wait. */
    FutureTask<String> start() throws InterruptedException {
      FutureTask<String> task = new FutureTask<>(() -> lookup.get(1L));
      Thread thread = new Thread(task);
      thread.start();
      read.await();
      Eventually.await("the thread to wait", () -> thread.getState() == Thread.State.WAITING);
      return task;
    }
  }

  @Test
  void concurrentLoadsShareOneCall() throws Exception {
    SlowLoad slow = new SlowLoad();
    List<FutureTask<String>> lookups = List.of(slow.start(), slow.start(), slow.start());
    slow.finish.complete(null);
    for (FutureTask<String> lookup : lookups) {
      assertThat(lookup.get()).isEqualTo("row 1");
    }
    assertThat(dao.calls).hasValue(1);
  }

  @Test
  void loadThatBeganBeforeAWriteIsNotShared() throws Exception {
    SlowLoad slow = new SlowLoad();
    FutureTask<String> early = slow.start();
    gate.write(1L, () -> dao.rows.put(1L, "new"));
    assertThat(slow.lookup.get(1L)).isEqualTo("new");
    slow.finish.complete(null);
    assertThat(early.get()).isEqualTo("row 1");
    assertThat(slow.lookup.get(1L)).isEqualTo("new");
  }

  @Test
  void failureOfASharedLoadStaysWithItsCaller() throws Exception {
    SlowLoad slow = new SlowLoad();
    FutureTask<String> first = slow.start();
    FutureTask<String> second = slow.start();
    slow.finish.completeExceptionally(new IOException("interrupted"));
    assertThatThrownBy(first::get).hasRootCauseMessage("interrupted");
    assertThat(second.get()).isEqualTo("row 1");
  }

  @Test
  void readersNeverGoBackBehindAFinishedWrite() throws Exception {
    AtomicLongArray finished = new AtomicLongArray(4);
    LongStream.range(0, 4).forEach(id -> dao.rows.put(id, "0"));
    List<Callable<Void>> threads = new ArrayList<>();
    for (int thread = 0; thread < 4; thread++) {
      long own = thread;
      Random random = new Random(thread);
      threads.add(
          () -> {
            for (int i = 1; i < 60_000; i++) {
              long id = random.nextInt(4);
              long floor = finished.get((int) id);
              String row =
                  random.nextBoolean()
                      ? rows.get(id)
                      : rows.getAll(List.of(id, own), dao::findAll).get(id);
              assertThat(Long.parseLong(row)).isGreaterThanOrEqualTo(floor);
              if (random.nextInt(20) == 0) {
                String next = Integer.toString(i);
                gate.write(own, () -> dao.rows.put(own, next));
                finished.set((int) own, i);
              }
            }
            return null;
          });
    }
    Race.run(threads);
    assertThat(gate.stats().cacheHits()).isPositive();
  }
}
