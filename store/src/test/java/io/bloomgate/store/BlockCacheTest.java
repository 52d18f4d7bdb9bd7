package io.bloomgate.store;

import static io.bloomgate.store.TextStores.assertHolds;
import static io.bloomgate.store.TextStores.family;
import static io.bloomgate.store.TextStores.fill;
import static io.bloomgate.store.TextStores.open;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.rocksdb.Cache;
import org.rocksdb.LRUCache;
import org.rocksdb.WriteBufferManager;

/** The block cache that stores share, and one of the user's. */
class BlockCacheTest extends StoreFixture {
  /** Stored values that are not the defaults. RocksJava's table config knows only the last two. */
  private static final Map<String, String> TABLE_OPTIONS =
      Map.of(
          "filter_policy", "{id=ribbonfilter:7:1;bloom_before_level=1;}",
          "prepopulate_block_cache", "kFlushOnly",
          "max_auto_readahead_size", "131072",
          "detect_filter_construct_corruption", "true",
          "decouple_partitioned_filters", "false",
          "metadata_cache_options",
              "{unpartitioned_pinning=kAll;partition_pinning=kNone;top_level_index_pinning=kAll;}",
          "block_size", "8192",
          "cache_index_and_filter_blocks", "true");

  private static long property(KeyValueStore<?, ?> store, String name) {
    return store.family.backend().property("rocksdb.block-cache-" + name);
  }

  @Test
  void storesAndFamiliesShareOneCacheByDefault() throws Exception {
    new PlainRocksDb(root.resolve("adopted")).close();
    var adopted = own(open(root.resolve("adopted")));
    var busy = family(own(open(directory)), "busy");
    long before = property(adopted, "usage");
    fill(busy, 0, 20_000);
    busy.flush();
    assertHolds(busy, 0, 20_000);

    assertThat(property(adopted, "capacity")).isEqualTo(128 << 20);
    assertThat(property(adopted, "usage") - before).isGreaterThan(200_000);
  }

  @ParameterizedTest
  @ValueSource(longs = {1 << 20, 32 << 20})
  void aSizeGivesEachFamilyACacheOfItsOwn(long bytes) {
    var store = own(open(builder().blockCacheBytes(bytes)));
    var busy = family(store, "busy");
    fill(busy, 0, 20_000);
    busy.flush();
    assertHolds(busy, 0, 20_000);

    assertThat(property(busy, "capacity")).isEqualTo(bytes);
    assertThat(property(store, "usage")).isLessThan(property(busy, "usage") / 10);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void everyStoredOptionIsKept(boolean ownCache) throws Exception {
    new PlainRocksDb(directory, db -> {}, options -> {}, "other").close();
    Path file = TestFiles.newest(directory, "OPTIONS-\\d+");
    for (var option : TABLE_OPTIONS.entrySet()) {
      TestFiles.replace(file, " " + option.getKey() + "=.*", " " + option);
    }
    Map<String, String> stored = PlainRocksDb.storedOptions(directory);
    Cache cache = own(new LRUCache(3 << 20));
    StoreBuilder builder = builder();
    if (ownCache) {
      builder.blockCache(cache);
      builder.writeBufferManager(own(new WriteBufferManager(8 << 20, cache)), 8 << 20);
    }

    for (boolean readOnly : new boolean[] {false, true}) {
      try (var store = open(builder.readOnly(readOnly))) {
        assertThat(property(family(store, "other"), "capacity"))
            .isEqualTo(ownCache ? 3 << 20 : 128 << 20);
      }
      assertThat(PlainRocksDb.storedOptions(directory)).isEqualTo(stored);
    }
  }

  @Test
  void newFamilyHasTheSameOptionsWhateverItsCache() throws Exception {
    for (String name : new String[] {"shared", "own"}) {
      StoreBuilder builder =
          TestStores.builder(root.resolve(name))
              .familyOptions(
                  (family, options) ->
                      options.setWriteBufferSize(1 << 20).setTargetFileSizeBase(1 << 20));
      open(name.equals("own") ? builder.blockCacheBytes(1 << 20) : builder).close();
    }
    assertThat(PlainRocksDb.storedOptions(root.resolve("shared")))
        .isEqualTo(PlainRocksDb.storedOptions(root.resolve("own")));
  }

  @Test
  void closedCacheOrManagerIsRefused() {
    Cache cache = new LRUCache(1 << 20);
    WriteBufferManager manager = new WriteBufferManager(1 << 20, cache);
    assertThatIllegalArgumentException().isThrownBy(() -> builder().writeBufferManager(manager, 0));
    manager.close();
    cache.close();
    assertThatIllegalArgumentException()
        .isThrownBy(() -> builder().blockCache(cache).open())
        .withMessageContaining("block cache is closed");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> builder().writeBufferManager(manager, 1 << 20).open())
        .withMessageContaining("manager is closed");
  }
}
