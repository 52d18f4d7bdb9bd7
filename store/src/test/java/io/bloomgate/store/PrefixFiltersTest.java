package io.bloomgate.store;

import static io.bloomgate.PrefixShape.length;
import static io.bloomgate.PrefixShape.through;
import static io.bloomgate.store.TextStores.assertFails;
import static io.bloomgate.store.TextStores.keysOf;
import static io.bloomgate.store.TextStores.open;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.bloomgate.GateStats;
import io.bloomgate.PrefixShape;
import io.bloomgate.ScanStats;
import io.bloomgate.SegmentInfo;
import io.bloomgate.internal.upkeep.RebuildStep;
import io.bloomgate.store.internal.base.DatabaseFiles;
import io.bloomgate.store.internal.damage.DurableState;
import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.TestEnvironment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.rocksdb.BuiltinComparator;
import org.rocksdb.RemoveEmptyValueCompactionFilter;

/** No scan misses an entry, whatever happens to a prefix filter. */
class PrefixFiltersTest extends StoreFixture {
  private static final PrefixShape SHAPE = through(':', 1);

  /** Sorts as the numbers do. */
  private static String prefix(int id) {
    return (1_000_000 + id) + ":";
  }

  private static void fill(KeyValueStore<String, String> store, int from, int to) {
    Batch<String, String> batch = store.batch();
    for (int id = from; id < to; id++) {
      batch.put(prefix(id) + "a", "v").put(prefix(id) + "b", "v").put("no prefix " + id, "v");
    }
    store.write(batch);
  }

  private static void deleteAll(KeyValueStore<String, String> store, int from, int to) {
    Batch<String, String> batch = store.batch();
    IntStream.range(from, to)
        .forEach(id -> batch.delete(prefix(id) + "a").delete(prefix(id) + "b"));
    store.write(batch);
  }

  private KeyValueStore<String, String> filtered(StoreBuilder builder) {
    var store = own(open(builder.segmentKeys(200)));
    fill(store, 0, 1000);
    store.filterPrefixes(SHAPE);
    store.awaitFilters();
    return store;
  }

  private static void assertFound(StoreReader<String, String> store, int from, int to) {
    assertThat(IntStream.range(from, to).filter(id -> !store.containsPrefix(prefix(id))))
        .as("the prefixes that are missed")
        .isEmpty();
  }

  private static void assertSkips(KeyValueStore<String, String> store, int from, int to) {
    ScanStats before = store.stats().scans();
    assertThat(IntStream.range(from, to).filter(id -> store.containsPrefix(prefix(id)))).isEmpty();
    assertThat(store.stats().scans().minus(before).skipped()).isGreaterThan((to - from) * 9L / 10);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void everyScanWithinAnAbsentPrefixIsSkippedAndNoOther(boolean reversed) {
    var store =
        filtered(
            reversed
                ? builder()
                    .familyOptions(
                        (name, options) ->
                            options.setComparator(BuiltinComparator.REVERSE_BYTEWISE_COMPARATOR))
                : builder());
    assertFound(store, 0, 1000);
    for (int id = 1000; id < 1200; id++) {
      String prefix = prefix(id);
      assertThat(keysOf(store.scanPrefix(prefix))).isEmpty();
      assertThat(keysOf(store.scanPrefix(prefix + "a").descending())).isEmpty();
      assertThat(keysOf(store.scan(prefix + "a", prefix + "z"))).isEmpty();
      assertThat(keysOf(store.scan(prefix, prefix.replace(':', ';')))).isEmpty();
    }
    long skipped = store.stats().scans().skipped();
    assertThat(skipped).isGreaterThan(750);
    assertThat(keysOf(store.scan("0:", prefix(1)))).hasSize(2);
    assertThat(keysOf(store.scanPrefix("100000"))).hasSize(20);
    assertThat(keysOf(store.scanPrefix("no prefix 99"))).hasSize(11);
    assertThat(store.stats().scans().skipped()).isEqualTo(skipped);
  }

  @Test
  void skippedCursorClosesLikeAnyOther() {
    var store = filtered(builder());
    Cursor<String, String> closed = store.scanPrefix("missing:");
    Cursor<String, String> open = store.scanPrefix("missing:");
    Snapshot<String, String> snapshot = store.snapshot();
    assertThat(store.stats().scans().skipped()).isEqualTo(2);
    closed.close();
    assertThatIllegalStateException().isThrownBy(closed::next);
    snapshot.close();
    assertThatIllegalStateException().isThrownBy(() -> snapshot.containsPrefix("missing:"));
    assertThatIllegalStateException().isThrownBy(() -> snapshot.scan("missing:a", "missing:b"));
    store.close();
    assertThatIllegalStateException().isThrownBy(open::next);
    assertThatIllegalStateException().isThrownBy(() -> store.scanPrefix("missing:"));
    assertThatIllegalStateException().isThrownBy(() -> store.filterPrefixes(length(3)));
  }

  @Test
  void snapshotSeesPrefixesThatWereDeletedBeforeAShapeWasBuiltOrRebuilt() {
    var store = filtered(builder());
    Snapshot<String, String> snapshot = own(store.snapshot());
    deleteAll(store, 0, 1000);
    store.filterPrefixes(length(7));
    store.awaitFilters();
    assertThat(store.stats().scans().shapes().get(SHAPE).keys()).isZero();
    assertSkips(store, 0, 1000);
    assertFound(snapshot, 0, 1000);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void prefixWhoseKeysWereAllDeletedHeals(boolean scansAPart) {
    var store = own(open(builder()));
    fill(store, 0, 20_000);
    Batch<String, String> puts = store.batch();
    Batch<String, String> deletes = store.batch();
    for (int i = 0; i < 5000; i++) {
      puts.put("gone:" + i, "v");
      deletes.delete("gone:" + i);
    }
    store.write(puts);
    store.filterPrefixes(SHAPE);
    store.awaitFilters();
    store.write(deletes);
    Eventually.await(
        "a skipped scan",
        () -> {
          for (int i = 0; i < 20; i++) {
            assertThat(
                    keysOf(scansAPart ? store.scan("gone:0", "gone:9") : store.scanPrefix("gone:")))
                .isEmpty();
          }
          return store.stats().scans().skipped() > 0;
        });
    assertFound(store, 0, 20_000);
  }

  @ParameterizedTest
  @EnumSource
  void writeAtAnyStepOfTheFirstBuildIsFound(RebuildStep at) {
    AtomicReference<Runnable> once = new AtomicReference<>();
    Consumer<RebuildStep> hook =
        step -> {
          Runnable write = step == at ? once.getAndSet(null) : null;
          if (write != null) {
            write.run();
          }
        };
    var store = own(open(builder().environment(new TestEnvironment(hook))));
    fill(store, 0, 10);
    store.awaitFilters();
    once.set(() -> fill(store, 10, 20));
    store.filterPrefixes(SHAPE);
    store.awaitFilters();
    assertThat(once).hasValue(null);
    assertFound(store, 0, 20);
  }

  /** A lock on the keys holds up an ingest after the filters have heard of it. */
  @ParameterizedTest
  @ValueSource(ints = {10, 100_001})
  void shapeThatIsAddedDuringAnIngestWaitsForIt(int entries) throws Exception {
    var store = own(open(builder()));
    store.awaitFilters();
    CompletableFuture<Void> locked = new CompletableFuture<>();
    CompletableFuture<Void> release = new CompletableFuture<>();
    Thread holder =
        new Thread(
            () ->
                store.compute(
                    "lock",
                    (key, old) -> {
                      locked.complete(null);
                      release.join();
                      return null;
                    }));
    holder.start();
    locked.join();
    Thread loader =
        new Thread(
            () ->
                store.bulkLoad(
                    IntStream.range(0, entries)
                        .mapToObj(id -> Map.entry(prefix(id), ""))
                        .iterator()));
    try {
      loader.start();
      Eventually.await("the ingest", () -> loader.getState() == Thread.State.WAITING);
      store.filterPrefixes(SHAPE);
      assertThat(store.awaitFilters(Duration.ofMillis(50))).isFalse();
      assertThat(store.stats().scans().shapes().get(SHAPE).rebuilds()).isZero();
    } finally {
      release.complete(null);
    }
    loader.join();
    holder.join();
    assertFound(store, 0, 10);
    store.awaitFilters();
    assertFound(store, 0, entries);
    assertSkips(store, 200_000, 201_000);
  }

  @ParameterizedTest
  @ValueSource(ints = {10, 100_001})
  void ingestReachesAShapeThatIsBuilt(int entries) {
    var store = filtered(builder());
    store.close();
    var reopened = own(open(builder()));
    reopened.bulkLoad(
        IntStream.range(0, entries).mapToObj(id -> Map.entry(prefix(5000 + id), "")).iterator());
    assertFound(reopened, 5000, 5010);
    reopened.awaitFilters();
    assertFound(reopened, 5000, 5000 + entries);
  }

  @Test
  void shapesAreSavedOnClosingAndInCheckpoints() {
    var store = filtered(builder());
    Path checkpoint = root.resolve("checkpoint");
    store.checkpoint(checkpoint);
    store.close();
    for (Path saved : new Path[] {directory, checkpoint}) {
      var reopened = own(open(TestStores.builder(saved).readOnly(true)));
      assertFound(reopened, 0, 1000);
      assertSkips(reopened, 1000, 2000);
      GateStats shape = reopened.stats().scans().shapes().get(SHAPE);
      assertThat(shape.passedThrough()).isZero();
      assertThat(shape.segments()).isGreaterThan(1);
    }
    assertThat(warnings.take()).isEmpty();
  }

  @Test
  void afterACrashSavedShapesCatchUpWithoutAScan() throws IOException {
    var store = filtered(builder());
    store.flush();
    store.database.saves().saveNow();
    fill(store, 1000, 1010);
    store.flush();
    fill(store, 1010, 1020);
    var crashed = own(open(TestFiles.copy(directory, root.resolve("crashed"))));
    assertFound(crashed, 0, 1020);
    crashed.database.awaitCatchUp(Long.MAX_VALUE);
    assertThat(crashed.segments())
        .filteredOn(segment -> SHAPE.equals(segment.shape()))
        .isNotEmpty()
        .noneMatch(segment -> segment.state() == SegmentInfo.State.UNBUILT);
    assertFound(crashed, 0, 1020);
    assertSkips(crashed, 2000, 3000);
    assertThat(warnings.take()).isEmpty();
  }

  /** Only the prefix filter has been rebuilt, so only its version can call for the flush. */
  @Test
  void saveMakesDurableTheDeletesThatAShapeHasShed() throws IOException {
    var store = own(open(builder()));
    fill(store, 0, 1000);
    store.awaitFilters();
    store.flush();
    store.database.saves().saveNow();
    deleteAll(store, 0, 10);
    store.filterPrefixes(SHAPE);
    store.awaitFilters();
    store.database.saves().saveNow();

    Path copy = TestFiles.copy(directory, root.resolve("crashed"));
    Files.delete(copy.resolve(DurableState.FILE));
    for (Path wal : DatabaseFiles.list(copy, DatabaseFiles.WAL)) {
      Files.write(wal, new byte[0]);
    }
    var crashed = own(open(copy));
    crashed.database.awaitCatchUp(Long.MAX_VALUE);
    assertThat(TestShapes.of(crashed)).containsExactly(SHAPE);
    assertThat(keysOf(crashed.scan(null, "no"))).isNotEmpty().allMatch(crashed::containsPrefix);
  }

  @Test
  void familyThatCannotBeFilteredRefusesAShapeAndUsesNoSavedOne() {
    filtered(builder()).close();
    var filter = own(new RemoveEmptyValueCompactionFilter());
    var store =
        own(open(builder().familyOptions((name, options) -> options.setCompactionFilter(filter))));
    assertFails(
        StoreException.Reason.REFUSED, "compaction filter", () -> store.filterPrefixes(SHAPE));
    assertThat(store.containsPrefix("missing:")).isFalse();
    assertThat(store.stats().scans().skipped()).isZero();
  }

  @Test
  void fifthDeclaredShapeIsRefusedAndThoseOfEarlierOpensMakeRoom() {
    for (int round = 0; round < 3; round++) {
      try (var store = open(builder())) {
        for (int length = 1; length <= 4; length++) {
          store.filterPrefixes(length(4 * round + length));
          store.filterPrefixes(length(4 * round + length));
        }
        assertThatIllegalArgumentException()
            .isThrownBy(() -> store.filterPrefixes(SHAPE))
            .withMessageContaining("4 declared prefix shapes");
        assertThat(TestShapes.of(store))
            .hasSize(round == 0 ? 4 : 8)
            .contains(length(4 * round + 1));
      }
    }
  }
}
