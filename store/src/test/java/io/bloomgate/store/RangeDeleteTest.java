package io.bloomgate.store;

import static io.bloomgate.store.TextStores.family;
import static io.bloomgate.store.TextStores.fill;
import static io.bloomgate.store.TextStores.key;
import static io.bloomgate.store.TextStores.keys;
import static io.bloomgate.store.TextStores.keysOf;
import static io.bloomgate.store.TextStores.open;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.bloomgate.Codec;
import io.bloomgate.testing.Eventually;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.rocksdb.BuiltinComparator;
import org.rocksdb.ComparatorOptions;

/** Range deletes with open bounds and in batches, beyond what {@link ModelTest} has. */
class RangeDeleteTest extends StoreFixture {
  /**
   * Each batch of a writer has one low key, and one that is higher than all before, while another
   * thread empties the store. A batch that came in after a delete had chosen its end would be left
   * with only its high key.
   */
  @ParameterizedTest
  @EnumSource(BuiltinComparator.class)
  void openRangeDeleteIsAtomicAmongWriters(BuiltinComparator order) {
    var store = own(open(builder().familyOptions((name, options) -> options.setComparator(order))));
    for (int round = 0; round < 100; round++) {
      int first = 20 * round;
      CompletableFuture<Void> writer =
          CompletableFuture.runAsync(
              () ->
                  keys(first, first + 20)
                      .forEach(key -> store.write(store.batch().put("a", key).put(key, "v"))));
      do {
        store.deleteRange(round % 2 == 0 ? null : "a", null);
        try (var moment = store.snapshot()) {
          var highest = moment.last();
          assertThat(moment.get("a")).isEqualTo(highest == null ? null : highest.getKey());
        }
      } while (!writer.isDone());
      writer.join();
    }
  }

  @Test
  void batchDeletesRangesOfSeveralFamiliesAndOfTheirCaches() {
    var store = own(open(directory));
    var other = family(store, "other");
    fill(store, 0, 10);
    fill(other, 0, 10);
    for (int round = 0; round < 3; round++) {
      assertThat(List.of(store.contains(key(0)), other.contains(key(9)))).containsOnly(true);
    }
    var batch = store.batch().put("z", "v").deleteRange(null, key(8));
    batch.in(other).deleteRange(key(2), null).put(key(5), "after");
    store.write(batch);
    assertThat(List.of(store.contains(key(0)), other.contains(key(9)))).containsOnly(false);

    // An open bound is looked up again at each write.
    other.put("zz", "v");
    store.write(batch);
    assertThat(keysOf(store.scan())).containsExactly(key(8), key(9), "z");
    assertThat(keysOf(other.scan())).containsExactly(key(0), key(1), key(5));
  }

  @Test
  void backwardRangeIsRefusedAsItIsAddedToABatch() {
    var store = own(open(directory));
    var batch = store.batch().put("k", "v");
    assertThatIllegalArgumentException().isThrownBy(() -> batch.deleteRange("z", "a"));
    store.write(batch);
    assertThat(store.get("k")).isEqualTo("v");
  }

  @Test
  void customComparatorJudgesTheRangesOfABatch() {
    var comparator = own(new CaseBlindComparator(own(new ComparatorOptions())));
    var store = own(open(builder().familyOptions((name, o) -> o.setComparator(comparator))));
    var batch = store.batch();
    List.of("a", "B", "c", "D", "e", "F").forEach(key -> batch.put(key, "v"));
    store.write(batch.deleteRange("b", "C").deleteRange("D", "c").deleteRange("E", null));
    assertThat(keysOf(store.scan())).containsExactly("a", "c", "D");
  }

  @Test
  void manyRangeDeletesInBatchesBringOnAFlush() {
    var store = own(open(directory));
    fill(store, 0, 300);
    for (int i = 0; i < 260; i += 2) {
      store.write(store.batch().deleteRange(null, key(i)).deleteRange(null, key(i + 1)));
    }
    Eventually.await(
        "a flush", () -> store.family.backend().property("rocksdb.total-sst-files-size") > 0);
    assertThat(keysOf(store.scan())).isEqualTo(keys(259, 300));
  }

  @ParameterizedTest
  @ValueSource(strings = {"separate", "overlapping", "between reads"})
  void onlyRangeDeletesThatSlowTheMemtableFlushIt(String kind) {
    var store = own(open(directory));
    for (int i = 0; i < 600; i++) {
      store.deleteRange(key(2 * i), key(2 * i + (kind.equals("overlapping") ? 3 : 2)));
      if (kind.equals("between reads")) {
        assertThat(store.first()).isNull();
      }
    }
    assertThat(store.longProperty("rocksdb.num-entries-active-mem-table"))
        .isEqualTo(kind.equals("separate") ? 600 : 600 - 2 * 255);
  }

  /** The entries are too many to be scanned merely because a range was deleted. */
  @Test
  void filesOfRangeDeletesDoNotMakeSmallRangesLookLarge() {
    int keys = 100_000;
    var store =
        own(
            builder()
                .familyOptions((name, options) -> options.setDisableAutoCompactions(true))
                .open(Codec.int64(), Codec.bytes()));
    SplittableRandom random = new SplittableRandom(1);
    byte[] value = new byte[400];
    store.bulkLoad(
        LongStream.range(0, keys)
            .peek(n -> random.nextBytes(value))
            .mapToObj(n -> Map.entry(n, value))
            .iterator());
    store.awaitFilters();
    long rebuilds = store.stats().rebuilds();
    for (int file = 0; file < 25; file++) {
      random.longs(200, 0, keys).forEach(from -> store.deleteRange(from, from + 1));
      store.flush();
      store.awaitFilters();
    }
    assertThat(store.stats().rebuilds()).isEqualTo(rebuilds);
  }

  @ParameterizedTest
  @ValueSource(strings = {"ascending", "descending", "custom"})
  void overlappingRangesOfABatchDeleteWhatTheyWouldOneByOne(String order) {
    var caseBlind = own(new CaseBlindComparator(own(new ComparatorOptions())));
    var store =
        own(
            open(
                builder()
                    .familyOptions(
                        (name, options) -> {
                          if (order.equals("custom")) {
                            options.setComparator(caseBlind);
                          } else if (order.equals("descending")) {
                            options.setComparator(BuiltinComparator.REVERSE_BYTEWISE_COMPARATOR);
                          }
                        })));
    SplittableRandom random = new SplittableRandom(1);
    for (int round = 0; round < 100; round++) {
      fill(store, 0, 40);
      TreeSet<String> expected = new TreeSet<>(keys(0, 40));
      var batch = store.batch();
      for (int i = 0; i < 8; i++) {
        int from = random.nextInt(40);
        String to = key(from + random.nextInt(12));
        String put = key(random.nextInt(40));
        batch.deleteRange(key(from), to).put(put, "v");
        expected.subSet(key(from), to).clear();
        expected.add(put);
      }
      store.write(batch);
      assertThat(keysOf(store.scan().ascending())).containsExactlyElementsOf(expected);
    }
  }

  @Test
  void rocksDbGetsNoOverlappingRangesInOneBatch() {
    var store = own(open(directory));
    var batch = store.batch();
    keys(1, 200).forEach(to -> batch.deleteRange(key(0), to));
    store.write(batch);
    assertThat(store.longProperty("rocksdb.num-entries-active-mem-table")).isEqualTo(1);
  }
}
