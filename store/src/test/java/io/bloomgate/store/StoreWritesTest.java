package io.bloomgate.store;

import static io.bloomgate.store.StoreException.Reason.REFUSED;
import static io.bloomgate.store.TextStores.assertFails;
import static io.bloomgate.store.TextStores.assertHolds;
import static io.bloomgate.store.TextStores.family;
import static io.bloomgate.store.TextStores.fill;
import static io.bloomgate.store.TextStores.key;
import static io.bloomgate.store.TextStores.keys;
import static io.bloomgate.store.TextStores.keysOf;
import static io.bloomgate.store.TextStores.open;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.bloomgate.Codec;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.rocksdb.ComparatorOptions;
import org.rocksdb.PlainTableConfig;
import org.rocksdb.Statistics;
import org.rocksdb.StringAppendOperator;
import org.rocksdb.TickerType;

/** Range deletes, compute, batches, synced writes, flushing and compaction. */
class StoreWritesTest extends StoreFixture {
  /** RocksDB logs a write before it checks it, and then cannot replay its log past a bad one. */
  private void assertLaterWritesSurviveACrash(
      KeyValueStore<String, String> store, StoreBuilder copy) throws Exception {
    store.put("later", "v");
    TestFiles.copy(directory, root.resolve("crashed"));
    assertThat(own(open(copy)).get("later")).isEqualTo("v");
  }

  @Test
  void rangeDeleteIsHalfOpenAndReachesTheCache() {
    var store = own(open(directory));
    fill(store, 0, 10);
    IntStream.range(0, 3).forEach(round -> assertHolds(store, 0, 10));
    store.deleteRange(key(2), key(8));
    store.deleteRange(key(9), key(9));
    assertThatIllegalArgumentException().isThrownBy(() -> store.deleteRange(key(9), key(0)));
    assertThat(keys(0, 10).stream().filter(store::contains))
        .containsExactly(key(0), key(1), key(8), key(9));
  }

  @Test
  void backwardRangeUnderACustomComparatorDoesNoHarm() throws Exception {
    var comparator = own(new CaseBlindComparator(own(new ComparatorOptions())));
    var store = own(open(builder().familyOptions((name, o) -> o.setComparator(comparator))));
    List.of("a", "b", "c").forEach(key -> store.put(key, "v"));
    store.deleteRange("C", "a");
    store.deleteRange("b", "C");
    assertThat(keysOf(store.scan())).containsExactly("a", "c");
    assertLaterWritesSurviveACrash(
        store,
        TestStores.builder(root.resolve("crashed"))
            .familyOptions((name, o) -> o.setComparator(comparator)));
  }

  @Test
  void rangeDeleteThatTheTableFormatLacksIsRefused() throws Exception {
    var store =
        own(
            open(
                builder()
                    .dbOptions(o -> o.setAllowMmapReads(true))
                    .familyOptions(
                        (name, o) ->
                            o.useCappedPrefixExtractor(2)
                                .setTableFormatConfig(new PlainTableConfig()))));
    assertThatExceptionOfType(StoreException.class).isThrownBy(() -> store.deleteRange("a", "b"));
    assertLaterWritesSurviveACrash(store, TestStores.builder(root.resolve("crashed")));
    assertFails(REFUSED, "table format", () -> store.deleteRange("a", "b"));
  }

  @Test
  void computeLosesNoUpdateAmongThreads() {
    var store = own(builder().open(Codec.utf8(), Codec.int64()));
    IntStream.range(0, 4000)
        .parallel()
        .forEach(i -> store.compute(key(i % 2), (k, n) -> n == null ? 1 : n + 1));
    assertThat(store.getAll(keys(0, 2))).containsExactly(2000L, 2000L);
  }

  @Test
  void computeMayReadButAFailureOrAWriteInItChangesNothing() {
    var store = own(open(directory));
    fill(store, 0, 2);
    assertThatExceptionOfType(NumberFormatException.class)
        .isThrownBy(() -> store.compute(key(0), (key, old) -> "" + Integer.parseInt(old)));
    assertThatIllegalStateException()
        .isThrownBy(() -> store.compute(key(0), (key, old) -> store.asMap().remove(key(1))))
        .withMessageContaining("must not write");
    assertHolds(store, 0, 2);
    assertThat(store.compute(key(0), (key, old) -> old + store.get(key(1)))).isEqualTo("v0v1");
    assertThat(store.compute(key(0), (key, old) -> null)).isNull();
    assertThat(store.contains(key(0))).isFalse();
  }

  @Test
  void batchSpansFamiliesInOrderAndCanBeWrittenAgain() {
    var names = own(open(directory));
    var ages = names.createFamily("ages", Codec.utf8(), Codec.int64());
    names.awaitFilters();
    ages.awaitFilters();
    var batch =
        names.batch().put("ada", "Byron").put("bob", "Bob").delete("bob").put("ada", "Lovelace");
    batch.in(ages).put("bob", 36L);
    var before = own(names.snapshot());
    for (int i = 0; i < 2; i++) {
      ages.write(batch);
      assertThat(names.getAll(List.of("ada", "bob"))).containsExactly("Lovelace", null);
      assertThat(ages.getAll(List.of("ada", "bob"))).containsExactly(null, 36L);
      ages.delete("bob");
    }
    assertThat(before.of(ages).get("bob")).isNull();
    batch.clear();
    names.write(batch);
    assertThat(ages.get("bob")).isNull();
  }

  @Test
  void batchOfAnotherStoreIsRejected() {
    var store = own(open(directory));
    var other = own(open(root.resolve("other")));
    assertThatIllegalArgumentException().isThrownBy(() -> store.write(other.batch().put("k", "v")));
    assertThatIllegalArgumentException().isThrownBy(() -> store.batch().in(other));
    assertThatIllegalArgumentException().isThrownBy(() -> store.snapshot().of(other));
    assertThat(other.get("k")).isNull();
  }

  @Test
  void everyKindOfSyncedWriteSyncsTheWalAndNoOtherDoes() {
    var statistics = own(new Statistics());
    StoreBuilder builder =
        builder()
            .mergeOperator(own(new StringAppendOperator()))
            .dbOptions(o -> o.setStatistics(statistics));
    try (var store = open(builder)) {
      writeInSevenWays(store);
      assertThat(statistics.getAndResetTickerCount(TickerType.WAL_FILE_SYNCED)).isZero();
      writeInSevenWays(family(store.synced(), "default"));
      assertThat(statistics.getAndResetTickerCount(TickerType.WAL_FILE_SYNCED)).isEqualTo(7);
    }
    try (var store = open(builder.syncWrites(true))) {
      statistics.getAndResetTickerCount(TickerType.WAL_FILE_SYNCED);
      writeInSevenWays(store);
      assertThat(statistics.getTickerCount(TickerType.WAL_FILE_SYNCED)).isEqualTo(7);
    }
  }

  private static void writeInSevenWays(KeyValueStore<String, String> store) {
    store.putIfAbsent("k", "v");
    store.put("k", "v");
    store.merge("k", "v");
    store.compute("k", (key, old) -> "v");
    store.write(store.batch().put("k", "v"));
    store.delete("k");
    store.deleteRange("a", "z");
  }

  @Test
  void writeSurvivesACrashEvenWhereTheOwnerBuffersTheWal() throws Exception {
    assertLaterWritesSurviveACrash(
        own(open(builder().dbOptions(o -> o.setManualWalFlush(true)))),
        TestStores.builder(root.resolve("crashed")));
  }

  @Test
  void flushPutsEveryFamilyInFilesAndCompactionDropsWhatWasDeleted() throws Exception {
    var store = own(open(directory));
    fill(store, 0, 100);
    fill(family(store, "other"), 0, 100);
    store.flush();
    assertThat(TestFiles.list(directory, ".*\\.sst")).hasSize(2);
    store.deleteRange("a", "z");
    store.compact();
    store.close();
    assertThat(TestFiles.list(directory, ".*\\.sst")).hasSize(1);
    assertHolds(family(own(open(directory)), "other"), 0, 100);
  }
}
