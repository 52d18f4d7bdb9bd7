package io.bloomgate.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.Codec;
import io.bloomgate.GateStats;
import io.bloomgate.store.internal.saved.FilterFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** In the child's 32 MB of heap, neither all filters nor one segment's hashes fit their share. */
class SmallHeapTest extends StoreFixture {
  private static final long KEYS = 7_000_000;
  private static final byte[] EMPTY = {};

  private static LongStream loaded() {
    return LongStream.range(0, 100_000).map(n -> 2 * n + 1);
  }

  static final class Child {
    public static void main(String[] arguments) {
      try (KeyValueStore<Long, byte[]> store =
          TestStores.builder(Path.of(arguments[0])).open(Codec.int64(), Codec.bytes())) {
        long written = 0;
        for (; store.stats().rebuilds() < 2 && written < KEYS; written++) {
          store.put(-1 - written * 977, EMPTY);
          assertThat(store.contains(2 * written)).isTrue();
        }
        store.awaitFilters();
        assertThat(LongStream.range(0, written).allMatch(n -> store.contains(-1 - n * 977)))
            .isTrue();
        assertThat(new Random(1).longs(30_000, 0, KEYS).allMatch(n -> store.contains(2 * n)))
            .isTrue();

        GateStats before = store.stats();
        assertThat(new Random(2).longs(30_000, 0, KEYS).noneMatch(n -> store.contains(2 * n + 1)))
            .isTrue();
        GateStats stats = store.stats().minus(before);
        assertThat(stats.skipped()).isGreaterThan(27_000);
        assertThat(stats.filterBytes()).isLessThanOrEqualTo(Runtime.getRuntime().maxMemory() / 4);

        // Too many keys to keep on this heap, so the load reads them back from its files.
        store.bulkLoad(loaded().mapToObj(key -> Map.entry(key, EMPTY)).iterator());
        assertThat(loaded().allMatch(store::contains)).isTrue();
      }
    }
  }

  @Test
  void databaseTooLargeForTheHeapIsSlowerAndStillRight() throws Exception {
    try (KeyValueStore<Long, byte[]> store =
        TestStores.builder(directory).open(Codec.int64(), Codec.bytes())) {
      store.bulkLoad(LongStream.range(0, KEYS).mapToObj(n -> Map.entry(2 * n, EMPTY)).iterator());
    }
    Files.delete(directory.resolve(FilterFile.NAME));
    RocksJvms jvms = new RocksJvms(root.resolve("jvm"));
    assertThat(jvms.start(Child.class, directory).finish()).doesNotContain("WARNING");
  }
}
