package io.bloomgate.store;

import static io.bloomgate.PrefixShape.length;
import static io.bloomgate.PrefixShape.through;
import static io.bloomgate.store.TextStores.keysOf;
import static io.bloomgate.store.TextStores.open;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.Codec;
import io.bloomgate.GateStats;
import io.bloomgate.PrefixShape;
import io.bloomgate.ScanStats;
import io.bloomgate.SegmentInfo;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;

/** Which shapes of prefix a store chooses to filter, and when it lets them go. */
class PrefixLearningTest extends StoreFixture {
  private static final int IDS = 5000;

  private final Random random = new Random(1);

  /** Stores three keys under the prefix of each even id. */
  private KeyValueStore<String, String> fill(StoreBuilder builder, IntFunction<String> prefix) {
    KeyValueStore<String, String> store = own(open(builder));
    Batch<String, String> batch = store.batch();
    for (int id = 0; id < 2 * IDS; id += 2) {
      for (String suffix : List.of("2026-01-03", "2026-01-17", "2026-02-01")) {
        batch.put(prefix.apply(id) + suffix, "v");
      }
    }
    store.write(batch);
    store.awaitFilters();
    return store;
  }

  /**
   * Scans odd ids, and checks that the store has learned to skip them within the promised count.
   */
  private void assertLearns(
      KeyValueStore<?, ?> store, IntConsumer emptyScan, PrefixShape... expected) {
    for (int i = 0; i < 100_000 && (i % 1000 > 0 || TestShapes.of(store).isEmpty()); i++) {
      emptyScan.accept(2 * random.nextInt(IDS) + 1);
    }
    store.awaitFilters();
    assertThat(TestShapes.of(store)).containsExactlyInAnyOrder(expected);
    ScanStats before = store.stats().scans();
    for (int id = 1; id < 2 * IDS; id += 2) {
      emptyScan.accept(id);
    }
    ScanStats counted = store.stats().scans().minus(before);
    assertThat(counted.opened()).isEqualTo(counted.empty()).isLessThan(counted.skipped() / 50);
  }

  private static String delimited(int id) {
    return "user:" + id + ":";
  }

  private static String fixed(int id) {
    return Integer.toString(1_000_000 + id);
  }

  @Test
  void delimitedPrefixIsLearnedAndCountedApartFromGets() {
    var store = fill(builder(), PrefixLearningTest::delimited);
    long keyBytes = store.stats().filterBytes();
    assertLearns(
        store,
        id -> assertThat(keysOf(store.scanPrefix(delimited(id)))).isEmpty(),
        through(':', 2));
    for (int id = 0; id < 2 * IDS; id += 2) {
      assertThat(keysOf(store.scanPrefix(delimited(id)))).hasSize(3);
    }
    GateStats stats = store.stats();
    GateStats shape = stats.scans().shapes().get(through(':', 2));
    assertThat(stats.lookups()).isZero();
    assertThat(shape.keys()).isEqualTo(IDS);
    assertThat(shape.found()).isEqualTo(IDS);
    assertThat(shape.skipped()).isEqualTo(stats.scans().skipped());
    assertThat(stats.filterBytes()).isEqualTo(keyBytes + shape.filterBytes());
    assertThat(store.segments())
        .extracting(SegmentInfo::shape)
        .containsExactly(null, through(':', 2));
  }

  @Test
  void twoKindsOfScanGetTwoShapes() {
    var store = fill(builder(), id -> id % 4 == 0 ? fixed(id / 2) : delimited(id / 2 - 1));
    assertLearns(
        store,
        id -> {
          assertThat(store.containsPrefix(fixed(id))).isFalse();
          assertThat(store.containsPrefix(delimited(id))).isFalse();
        },
        length(7),
        through(':', 2));
  }

  @Test
  void rangesWithinAPrefixAreLearnedEvenIfEachIsWrittenToAtOnce() {
    var store = fill(builder(), PrefixLearningTest::delimited);
    int[] nextId = {2 * IDS};
    assertLearns(
        store,
        unused -> {
          String user = delimited(nextId[0]++);
          assertThat(keysOf(store.scan(user + "2026-01-01", user + "2026-01-31"))).isEmpty();
          store.put(user + "2026-01-09", "v");
        },
        through(':', 2));
  }

  @Test
  void scansThatStartWithASeekAreLearned() {
    var store = fill(builder(), PrefixLearningTest::delimited);
    assertLearns(
        store,
        id -> {
          String user = delimited(id);
          assertThat(keysOf(store.scanPrefix(user).descending().seek(user + "2026-02"))).isEmpty();
        },
        through(':', 2));
  }

  @Test
  void storedPrefixExtractorIsPreferred() {
    var store =
        fill(
            builder().familyOptions((name, options) -> options.useFixedLengthPrefixExtractor(7)),
            PrefixLearningTest::fixed);
    assertThat(TestShapes.of(store)).isEmpty();
    assertLearns(
        store,
        id ->
            assertThat(keysOf(store.scan(fixed(id) + "2026-01", fixed(id) + "2026-03"))).isEmpty(),
        length(7));
  }

  @Test
  void leadingPartsOfACompositeKeyAreLearned() {
    var codec = Codec.tuple(Codec.int64(), Codec.utf8(), Codec.int64());
    var store = own(builder().open(codec, Codec.utf8()));
    for (long id = 0; id < 2 * IDS; id += 2) {
      store.put(List.of(id % 100, "label" + id, id), "v");
    }
    assertLearns(
        store,
        id -> assertThat(store.containsPrefix(codec.prefix(id % 50 * 2L, "label" + id))).isFalse(),
        length(8).then(through(0, 1)));

    long skipped = store.stats().scans().skipped();
    for (long id = 0; id < 100; id++) {
      try (var range =
          store.scanBetween(
              codec.prefix(id, "label" + id, id), codec.prefix(id, "label" + id, id + 1))) {
        assertThat(range.keys()).hasSize(id % 2 == 0 ? 1 : 0);
      }
    }
    assertThat(store.stats().scans().skipped() - skipped).isBetween(45L, 50L);
    try (var all = store.scanBetween(null, codec.prefix(2L))) {
      assertThat(all.keys()).hasSize(IDS / 50).allMatch(key -> key.get(0).equals(0L));
    }
  }

  @Test
  void noShapeIsAddedThatWouldSkipNothing() {
    var store = fill(builder(), PrefixLearningTest::delimited);
    for (int i = 0; i < 50_000; i++) {
      String user = delimited(2 * random.nextInt(IDS));
      assertThat(keysOf(store.scan(user + "2026-01-04", user + "2026-01-16"))).isEmpty();
    }
    store.awaitFilters();
    assertThat(store.stats().scans()).isEqualTo(new ScanStats(0, 50_000, 50_000, Map.of()));
  }

  @Test
  void shapeThatStopsPayingIsDroppedUnlessItIsDeclared() {
    var store = fill(builder(), PrefixLearningTest::delimited);
    store.filterPrefixes(length(6));
    TestShapes.learn(store, Codec.utf8().encode(delimited(4001)));
    store.awaitFilters();
    assertThat(TestShapes.of(store)).containsExactly(length(6), through(':', 2));

    Batch<String, String> overwrites = store.batch();
    for (int i = 0; i < 1000; i++) {
      overwrites.put(delimited(0) + i % 10, "");
    }
    for (int round = 0; round < 300; round++) {
      store.write(overwrites);
      for (int id = 1; id < 200; id += 2) {
        assertThat(store.containsPrefix(delimited(id + 1000))).isFalse();
      }
    }
    store.awaitFilters();
    assertThat(TestShapes.of(store)).as("while it skips scans").hasSize(2);

    GateStats before = store.stats();
    for (int round = 0; round < 260; round++) {
      store.write(overwrites);
    }
    store.awaitFilters();
    assertThat(TestShapes.of(store)).containsExactly(length(6));
    assertThat(store.stats().filterBytes()).isLessThan(before.filterBytes());
    assertThat(store.stats().scans().skipped()).isEqualTo(before.scans().skipped());
    assertThat(store.stats().rebuilds()).isGreaterThanOrEqualTo(before.rebuilds());
  }

  @Test
  void fifthShapeTakesThePlaceOfOneThatIsNoLongerUsed() {
    var store = own(open(builder()));
    for (int length = 9; length > 4; length--) {
      TestShapes.learn(store, Codec.utf8().encode("x".repeat(length)));
      store.awaitFilters();
    }
    assertThat(TestShapes.of(store)).hasSize(4).contains(length(5));
  }
}
