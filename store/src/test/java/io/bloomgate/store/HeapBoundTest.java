package io.bloomgate.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.Codec;
import io.bloomgate.GateStats;
import io.bloomgate.internal.memory.HeapShares;
import io.bloomgate.testing.Eventually;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** The value cache that stores share, and large values beside it. */
class HeapBoundTest extends StoreFixture {
  private static KeyValueStore<Long, byte[]> open(StoreBuilder builder) {
    return builder.open(Codec.int64(), Codec.bytes());
  }

  private static long allocatedBy(Runnable action) {
    var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    long before = threads.getCurrentThreadAllocatedBytes();
    action.run();
    return threads.getCurrentThreadAllocatedBytes() - before;
  }

  private static long liveHeap() {
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }

  /** Writes 4 KB values, and reads each often enough to be cached. */
  private static void fillCache(KeyValueStore<Long, byte[]> store, int keys) {
    for (long key = 0; key < keys; key++) {
      store.put(key, new byte[4000]);
      for (int i = 0; i < 3; i++) {
        assertThat(store.get(key)).hasSize(4000);
      }
    }
  }

  private static long hitsOn(KeyValueStore<Long, byte[]> store, int keys) {
    GateStats before = store.stats();
    LongStream.range(0, keys).forEach(store::get);
    return store.stats().minus(before).cacheHits();
  }

  /** In the child's 32 MB, each of the stores could fill the whole share for caches. */
  static final class TenStores {
    public static void main(String[] arguments) {
      List<KeyValueStore<Long, byte[]>> stores = new ArrayList<>();
      for (int i = 0; i < 10; i++) {
        stores.add(open(TestStores.builder(Path.of(arguments[0], "store-" + i))));
      }
      fillCache(stores.get(0), 1);
      long empty = liveHeap();
      stores.forEach(store -> fillCache(store, 1000));
      assertThat(liveHeap() - empty).isBetween(HeapShares.CACHES / 2, HeapShares.CACHES * 3 / 2);
      stores.subList(1, 10).forEach(KeyValueStore::close);
      assertThat(liveHeap() - empty).isLessThan(HeapShares.CACHES);
      stores.get(0).close();
      assertThat(liveHeap() - empty).isLessThan(HeapShares.CACHES / 4);
    }
  }

  @Test
  void valueCachesOfAllStoresFitOneShareAndGiveItBack() throws Exception {
    new RocksJvms(root.resolve("jvm")).start(TenStores.class, root).finish();
  }

  @Test
  void closingAStoreKeepsTheEntriesOfOthersAndLetsGoOfTheStore() {
    KeyValueStore<Long, byte[]> staying = own(open(builder()));
    fillCache(staying, 100);
    WeakReference<?> closed = fillAndClose(root.resolve("other"));

    assertThat(hitsOn(staying, 100)).isEqualTo(100);
    Eventually.await(
        "the closed store to be collected",
        () -> {
          System.gc();
          return closed.get() == null;
        });
  }

  private static WeakReference<?> fillAndClose(Path directory) {
    try (var store = open(TestStores.builder(directory))) {
      fillCache(store, 100);
      return new WeakReference<>(store.family.backend());
    }
  }

  @Test
  void storesDoNotSeeEachOthersEntries() {
    KeyValueStore<Long, byte[]> first = own(open(builder()));
    KeyValueStore<Long, byte[]> second = own(open(TestStores.builder(root.resolve("second"))));
    first.put(1L, new byte[1]);
    second.put(1L, new byte[2]);
    for (int i = 0; i < 4; i++) {
      assertThat(first.get(1L)).hasSize(1);
      assertThat(second.get(1L)).hasSize(2);
    }
    assertThat(second.stats().cacheHits()).isPositive();
  }

  @Test
  void containsNeverBringsAValueToTheHeap() {
    KeyValueStore<Long, byte[]> store = own(open(builder()));
    store.put(1L, new byte[4 << 20]);
    assertThat(store.contains(1L)).isTrue();

    assertThat(allocatedBy(() -> LongStream.range(0, 4).forEach(n -> store.contains(1L))))
        .isLessThan(1 << 20);
    assertThat(store.stats().cacheHits()).isGreaterThanOrEqualTo(2);
  }

  @Test
  void cachedPresenceIsNeverTakenForAValue() {
    KeyValueStore<Long, byte[]> store = own(open(builder()));
    List<Runnable> reads =
        List.of(
            () -> assertThat(store.get(1L)).containsExactly(7),
            () -> assertThat(store.getAll(List.of(1L)).get(0)).containsExactly(7),
            () -> assertThat(store.compute(1L, (key, old) -> old)).containsExactly(7));
    for (Runnable read : reads) {
      store.put(1L, new byte[] {7});
      LongStream.range(0, 3).forEach(n -> store.contains(1L));
      read.run();
    }
    LongStream.range(0, 3).forEach(n -> store.contains(1L));
    store.delete(1L);
    assertThat(store.contains(1L)).isFalse();
  }

  @Test
  void valueThatIsTooLargeForTheCacheIsNotCopiedForIt() {
    KeyValueStore<Long, byte[]> store = own(open(builder().cacheBytes(1 << 20)));
    store.put(1L, new byte[4 << 20]);
    assertThat(store.get(1L)).hasSize(4 << 20);

    assertThat(allocatedBy(() -> store.get(1L))).isLessThan(6 << 20);
    assertThat(allocatedBy(() -> store.getAll(List.of(1L)))).isLessThan(6 << 20);
  }
}
