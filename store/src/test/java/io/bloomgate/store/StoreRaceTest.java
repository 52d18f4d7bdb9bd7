package io.bloomgate.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.Codec;
import io.bloomgate.PrefixShape;
import io.bloomgate.internal.upkeep.RebuildStep;
import io.bloomgate.testing.TestEnvironment;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Writers, readers and rebuilds at once, on real RocksDB. */
class StoreRaceTest {
  private static final int WRITERS = 4;
  private static final int KEYS_A_WRITER = 1500;

  @TempDir Path directory;

  private static long key(int writer, long n) {
    return (n * WRITERS + writer) * 0x9E3779B97F4A7C15L;
  }

  @ParameterizedTest
  @EnumSource
  void acknowledgedWritesAreFoundWhileRebuildsPauseAt(RebuildStep pauseAt) throws Exception {
    ExecutorService threads = Executors.newCachedThreadPool();
    try (KeyValueStore<Long, Long> store =
        TestStores.builder(directory)
            .segmentKeys(100)
            .environment(
                new TestEnvironment(step -> LockSupport.parkNanos(step == pauseAt ? 300_000 : 0)))
            .open(Codec.int64(), Codec.int64())) {
      AtomicLongArray written = new AtomicLongArray(WRITERS);
      List<Future<?>> writers = new ArrayList<>();
      for (int i = 0; i < WRITERS; i++) {
        int writer = i;
        writers.add(threads.submit(() -> write(store, writer, written)));
      }
      Future<?> shapes = threads.submit(() -> changeShapes(store, writers));
      Random random = new Random(1);
      while (!writers.stream().allMatch(Future::isDone)
          && !Thread.currentThread().isInterrupted()) {
        int writer = random.nextInt(WRITERS);
        long count = written.get(writer);
        if (count > 0) {
          long n = count - 1 - random.nextLong(Math.min(count, 50));
          assertThat(store.get(key(writer, n))).isEqualTo(n);
          assertThat(store.containsPrefix(key(writer, n))).isTrue();
        }
      }
      for (Future<?> writer : writers) {
        writer.get();
      }
      shapes.get();
      store.awaitFilters();
      assertThat(store.asMap().keySet())
          .hasSize(WRITERS * KEYS_A_WRITER)
          .allMatch(store::contains)
          .allMatch(store::containsPrefix);
      assertThat(store.stats().scans().shapes()).isNotEmpty();
      assertThat(store.stats().rebuilds()).isGreaterThan(50);
    } finally {
      threads.shutdownNow();
    }
  }

  /** Adds and drops shapes, under each of which nearly every key has a prefix of its own. */
  private static void changeShapes(KeyValueStore<Long, Long> store, List<Future<?>> writers) {
    for (int length = 4;
        !writers.stream().allMatch(Future::isDone);
        length = 4 + (length + 1) % 4) {
      TestShapes.learn(store, new byte[length]);
      store.awaitFilters(Duration.ofMillis(20));
      TestShapes.dropLearned(store);
      if (length == 7) {
        store.filterPrefixes(PrefixShape.length(8));
      }
    }
    store.filterPrefixes(PrefixShape.length(8));
  }

  /** Synced writes are long in flight, and make the others queue behind them. */
  private static void write(KeyValueStore<Long, Long> store, int writer, AtomicLongArray written) {
    for (long n = 0; n < KEYS_A_WRITER; n++) {
      long key = key(writer, n);
      KeyValueStore<Long, Long> target = n % 8 == 0 ? store.synced() : store;
      switch (writer) {
        case 0 -> target.put(key, n);
        case 1 -> assertThat(target.putIfAbsent(key, n)).isTrue();
        case 2 -> target.write(target.batch().put(key, n).delete(key + 1));
        default -> target.asMap().merge(key, n, Long::sum);
      }
      assertThat(store.get(key)).isEqualTo(n);
      assertThat(store.containsPrefix(key)).isTrue();
      written.set(writer, n + 1);
    }
  }

  @Test
  void snapshotSeesKeysThatWereDeletedAndRebuiltAway() {
    try (KeyValueStore<Long, Long> store =
        TestStores.builder(directory).open(Codec.int64(), Codec.int64())) {
      List<Long> keys = LongStream.range(0, 2000).boxed().toList();
      store.bulkLoad(keys.stream().map(key -> Map.entry(key, key)).iterator());
      store.awaitFilters();
      try (Snapshot<Long, Long> snapshot = store.snapshot()) {
        assertThat(keys).noneMatch(key -> snapshot.contains(-1 - key));
        assertThat(store.stats().skipped()).isGreaterThan(1900);
        keys.forEach(store::delete);
        store.awaitFilters();
        assertThat(store.stats().keys()).isZero();
        assertThat(snapshot.getAll(keys)).isEqualTo(keys);
        assertThat(keys).allMatch(snapshot::contains).noneMatch(store::contains);
      }
    }
  }
}
