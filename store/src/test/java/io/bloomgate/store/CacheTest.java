package io.bloomgate.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.Codec;
import io.bloomgate.GateStats;
import io.bloomgate.store.internal.rocks.RocksInternals;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CacheTest {
  @TempDir Path directory;

  private KeyValueStore<Long, byte[]> open(long cacheBytes) {
    KeyValueStore<Long, byte[]> store =
        TestStores.builder(directory).cacheBytes(cacheBytes).open(Codec.int64(), Codec.bytes());
    LongStream.range(0, 2000).forEach(key -> store.put(key, new byte[1000]));
    store.awaitFilters();
    return store;
  }

  @Test
  void callersCannotCorruptTheCacheThroughAnArray() {
    try (KeyValueStore<byte[], byte[]> store = TestStores.builder(directory).open()) {
      store.put(new byte[] {1}, new byte[] {7});
      store.put(new byte[] {2}, new byte[] {8});
      for (int i = 0; i < 5; i++) {
        byte[] key = {1};
        byte[] value = store.get(key);
        assertThat(value).containsExactly(7);
        value[0] = 0;
        key[0] = 2;
        value = store.getAll(List.of(key)).get(0);
        assertThat(value).containsExactly(8);
        value[0] = 0;
      }
      assertThat(store.stats().cacheHits()).isGreaterThanOrEqualTo(2);
    }
  }

  @Test
  void recurringKeysAndFalsePositivesAreCachedAndOthersAreNot() {
    try (KeyValueStore<Long, byte[]> store = open(64 << 20)) {
      LongStream.range(0, 2000).forEach(store::get);
      store.delete(5L);
      for (long key : new long[] {4, 5}) {
        LongStream.range(0, 3).forEach(n -> store.get(key));
        GateStats before = store.stats();
        assertThat(store.contains(key)).isEqualTo(key == 4);
        assertThat(store.stats().minus(before).cacheHits()).isEqualTo(1);
      }
      GateStats before = store.stats();
      LongStream.range(100, 2000).forEach(store::get);
      assertThat(store.stats().minus(before).cacheHits()).isLessThan(3);
    }
  }

  @Test
  void cacheHoldsNoMoreThanItsBytes() {
    try (KeyValueStore<Long, byte[]> store = open(100_000)) {
      LongStream.range(0, 6000).forEach(n -> store.get(n / 3));
      GateStats before = store.stats();
      LongStream.range(0, 2000).forEach(store::get);
      assertThat(store.stats().minus(before).cacheHits()).isBetween(1L, 100L);
    }
  }

  @Test
  void blockCacheIsSparedByScatteredReadsAndFilledByNearbyOnes() {
    try (KeyValueStore<Long, byte[]> store =
        TestStores.builder(directory)
            .cacheBytes(0)
            .blockCacheBytes(512 << 10)
            .open(Codec.int64(), Codec.bytes())) {
      store.bulkLoad(
          LongStream.range(0, 200_000).mapToObj(key -> Map.entry(key, new byte[100])).iterator());
      new Random(1).longs(8000, 0, 200_000).forEach(store::get);
      assertThat(RocksInternals.sparesBlockCache(store.family.backend())).isTrue();
      LongStream.range(0, 8000).forEach(store::get);
      assertThat(RocksInternals.sparesBlockCache(store.family.backend())).isFalse();
    }
  }

  @Test
  void valuesOfChangingLengthAreReadWhole() {
    try (KeyValueStore<Long, byte[]> store = open(0)) {
      Random random = new Random(1);
      List<byte[]> written = new ArrayList<>();
      for (int length : new int[] {0, 5, 3, 127, 128, 129, 1024, 0, 1000, 1025, 7, 100_000}) {
        byte[] value = new byte[length];
        random.nextBytes(value);
        store.put(-1L, value);
        assertThat(store.get(-1L)).isEqualTo(value);
        store.write(store.batch().put(-1000L + written.size(), value));
        written.add(value);
      }
      try (Cursor<Long, byte[]> cursor = store.scan()) {
        for (byte[] value : written) {
          assertThat(cursor.next()).isTrue();
          assertThat(cursor.value())
              .isEqualTo(value)
              .isEqualTo(cursor.value())
              .isNotSameAs(cursor.value());
        }
      }
    }
  }

  @Test
  void columnFamiliesDoNotSeeEachOthersEntries() {
    try (KeyValueStore<Long, byte[]> store = open(64 << 20)) {
      KeyValueStore<Long, String> other = store.createFamily("other", Codec.int64(), Codec.utf8());
      other.put(1L, "one");
      for (int i = 0; i < 4; i++) {
        assertThat(store.get(1L)).hasSize(1000);
        assertThat(other.get(1L)).isEqualTo("one");
      }
    }
  }
}
