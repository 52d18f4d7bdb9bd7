package io.bloomgate.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.Codec;
import io.bloomgate.GateStats;
import io.bloomgate.SegmentInfo;
import io.bloomgate.internal.upkeep.RebuildStep;
import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.TestEnvironment;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.rocksdb.BuiltinComparator;

/**
 * Upkeep on a real RocksDB. After the first build nothing waits for it, as that would make it
 * hurry.
 */
class StoreUpkeepTest extends StoreFixture {
  private final Random random = new Random(1);

  private KeyValueStore<Long, byte[]> open(StoreBuilder builder) {
    KeyValueStore<Long, byte[]> db = own(builder.open(Codec.int64(), Codec.bytes()));
    db.awaitFilters();
    return db;
  }

  private static long scattered(long n) {
    return 2 * n * 0x9E3779B97F4A7C15L;
  }

  private void put(KeyValueStore<Long, byte[]> db, LongStream keys, int valueBytes) {
    byte[] value = new byte[valueBytes];
    random.nextBytes(value);
    keys.forEach(key -> db.put(key, value));
  }

  private static double worstExpectedRate(KeyValueStore<Long, byte[]> db) {
    return db.segments().stream().mapToDouble(SegmentInfo::expectedRate).max().orElseThrow();
  }

  @Test
  void filterThatOverfillsAfterABurstOfDeletesIsRebuiltWithoutALookup() {
    KeyValueStore<Long, byte[]> db = open(builder());
    put(db, LongStream.range(0, 9000).map(StoreUpkeepTest::scattered), 10);
    db.awaitFilters();
    LongStream.range(0, 3020).forEach(n -> db.delete(scattered(n)));
    put(db, LongStream.range(9000, 60_000).map(StoreUpkeepTest::scattered), 10);

    Eventually.await("a filter that meets the rate", () -> worstExpectedRate(db) < 0.01);
    GateStats before = db.stats();
    assertThat(LongStream.range(0, 30_000).filter(n -> db.contains(scattered(n) + 1))).isEmpty();
    assertThat(db.stats().minus(before).falsePositiveRate()).isLessThan(0.01);
  }

  @ParameterizedTest
  @EnumSource
  void rangeDeleteIsWorthAScanOnlyIfItRemovesMuch(BuiltinComparator order) {
    KeyValueStore<Long, byte[]> db =
        open(builder().familyOptions((name, options) -> options.setComparator(order)));
    put(db, LongStream.range(0, 2000), 10_000);
    db.flush();
    db.awaitFilters();
    GateStats before = db.stats();

    for (long key = 100; key < 2000; key += 200) {
      db.deleteRange(key, key + 1);
      db.awaitFilters();
    }
    assertThat(db.stats().rebuilds()).isEqualTo(before.rebuilds());

    for (long key = -600; key < 0; key += 3) {
      db.deleteRange(key, key + 1);
      db.awaitFilters();
    }
    assertThat(db.stats().keys()).as("after deleting empty ranges").isGreaterThan(1900);

    db.deleteRange(0L, 1900L);
    Eventually.await("a smaller filter", () -> db.stats().filterBytes() < before.filterBytes() / 4);
    assertThat(LongStream.range(1901, 2000)).allMatch(db::contains);
  }

  @Test
  void ascendingKeysSealTheirSegmentsAndAreAllFound() {
    KeyValueStore<Long, byte[]> db = open(builder());
    for (long key = 0; key < 12_000; key += 50) {
      put(db, LongStream.range(key, key + 50), 2000);
      Eventually.await("upkeep to keep up", () -> worstExpectedRate(db) < 0.009);
    }
    // A rebuild makes one segment of so few keys. Only sealing, which scans none of them, makes
    // more.
    assertThat(db.segments()).hasSizeGreaterThan(1);
    assertThat(LongStream.range(0, 12_000)).allMatch(db::contains);
  }

  @Test
  void scanThatHangsHoldsUpNoOtherStore() {
    CompletableFuture<Void> hanging = new CompletableFuture<>();
    CompletableFuture<Void> released = new CompletableFuture<>();
    TestEnvironment onSharedThreads =
        TestEnvironment.onSharedThreads(
            step -> {
              if (step == RebuildStep.SCANNED) {
                hanging.complete(null);
                released.join();
              }
            });
    try {
      for (int i = 0; i < 5; i++) {
        own(KeyValueStore.builder(root.resolve("stuck" + i)).environment(onSharedThreads).open());
      }
      hanging.join();
      assertThat(open(KeyValueStore.builder(directory)).stats().filteredSegments()).isOne();
    } finally {
      released.complete(null);
    }
  }
}
