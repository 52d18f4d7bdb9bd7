package io.bloomgate.store;

import static io.bloomgate.store.StoreException.Reason.REFUSED;
import static io.bloomgate.store.TextStores.assertFails;
import static io.bloomgate.store.TextStores.family;
import static io.bloomgate.store.TextStores.key;
import static io.bloomgate.store.TextStores.open;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.Codec;
import io.bloomgate.GateStats;
import io.bloomgate.PrefixShape;
import io.bloomgate.testing.Eventually;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.rocksdb.BuiltinComparator;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.CompactionStyle;
import org.rocksdb.HashSkipListMemTableConfig;
import org.rocksdb.PlainTableConfig;
import org.rocksdb.RemoveEmptyValueCompactionFilter;
import org.rocksdb.RocksDBException;
import org.rocksdb.StringAppendOperator;

/** The promises of docs/expiry.md. */
class ExpiryTest extends StoreFixture {
  private static final Duration WINDOW = Duration.ofSeconds(12);

  private final SteppedClock clock = new SteppedClock();

  @AfterEach
  void nothingWasWorthAWarning() {
    assertThat(warnings.take()).isEmpty();
  }

  private StoreBuilder expiring() {
    return builder().clock(clock).expireAfterWrite(WINDOW);
  }

  private long diskBytes() throws IOException {
    return TestFiles.list(directory, ".*").stream().mapToLong(file -> file.toFile().length()).sum();
  }

  private int generations() throws RocksDBException {
    return (int)
        PlainExpiry.columnFamilies(directory).stream()
            .filter(name -> name.startsWith("bloomgate."))
            .count();
  }

  @ParameterizedTest
  @ValueSource(strings = {"default", "events"})
  void aSteadyLoadStaysWithinItsBoundsAndLeavesNothing(String name) throws Exception {
    int keysASecond = 3000;
    long windowKeys = keysASecond * WINDOW.toSeconds();
    KeyValueStore<byte[], byte[]> store =
        own(builder().clock(clock).expireAfterWrite(name, WINDOW).open())
            .createFamily(name, Codec.bytes(), Codec.bytes());
    Random random = new Random(1);
    long rebuilds = 0;
    for (int second = 0; second < 3 * WINDOW.toSeconds(); second++) {
      Batch<byte[], byte[]> batch = store.batch();
      for (int i = 0; i < keysASecond; i++) {
        batch.put(bytes(random, 16), bytes(random, 100));
      }
      store.write(batch);
      clock.step(1000);
      store.awaitFilters();
      // A flush has its entries in both the WAL and a file.
      Eventually.await("the disk's bound", () -> diskBytes() < 2 * windowKeys * (16 + 8 + 100));
      rebuilds = second < WINDOW.toSeconds() ? store.stats().rebuilds() : rebuilds;
      assertThat(store.stats().rebuilds()).isEqualTo(rebuilds);
      assertThat(store.stats().filterBytes()).isLessThan((long) (2 * windowKeys * 2.2));
    }
    GateStats before = store.stats();
    for (int i = 0; i < 20_000; i++) {
      assertThat(store.contains(bytes(random, 16))).isFalse();
    }
    assertThat(store.stats().minus(before).skipped()).isGreaterThan(19_800);

    clock.step(WINDOW.toMillis());
    Eventually.await("the disk to come back", () -> diskBytes() < 200_000 && generations() == 1);
    assertThat(store.stats().filterBytes()).isLessThan(before.filterBytes() / 20);
  }

  private static byte[] bytes(Random random, int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return bytes;
  }

  @Test
  void nothingAccumulatesOverManyTurnovers() throws Exception {
    open(expiring()).close();
    KeyValueStore<String, String> store = own(open(builder().clock(clock)));
    for (int turn = 0; turn < 120 * Integer.getInteger("bloomgate.seeds", 1); turn++) {

      store.put(key(turn), "");
      try (Snapshot<String, String> snapshot = store.snapshot();
          Cursor<String, String> cursor = store.scan()) {
        clock.step(WINDOW.toMillis());
        store.awaitFilters();
        assertThat(snapshot.get(key(turn))).isEmpty();
        assertThat(cursor.next()).isTrue();
      }
    }
    store.awaitFilters();
    assertThat(generations()).isEqualTo(1);
    assertThat(store.target.rocks().families()).hasSize(2);
    assertThat(store.longProperty("rocksdb.num-snapshots")).isZero();
    Eventually.await("few files", () -> TestFiles.list(directory, ".*").size() < 25);
    // RocksDB's MANIFEST lists every change since the open.
    long manifest = TestFiles.newest(directory, "MANIFEST-\\d+").toFile().length();
    assertThat(diskBytes() - manifest).isLessThan(200_000);
  }

  @Test
  void aShortenedDurationKeepsFewGenerationsAndTheOldDeadlines() throws Exception {
    long day = Duration.ofDays(1).toMillis();
    try (KeyValueStore<String, String> store =
        open(expiring().expireAfterWrite(Duration.ofDays(1)))) {
      store.put("old", "");
    }
    KeyValueStore<String, String> store = own(open(expiring()));
    for (long left = day; left > 0; left /= 2) {
      clock.set(day - left);
      store.awaitFilters();
      store.put("new", "");
      assertThat(store.get("old")).isEmpty();
      assertThat(generations()).isLessThan(7);
    }
    clock.set(day + WINDOW.toMillis());
    store.awaitFilters();
    assertThat(generations()).isEqualTo(1);
  }

  @Test
  void scansReplaceAHashedMemtableOnceEvenIfTheOptionsHashTheNext() throws Exception {
    KeyValueStore<String, String> store =
        own(
            open(
                expiring()
                    .familyOptions(
                        (name, options) ->
                            options
                                .useCappedPrefixExtractor(2)
                                .setMemTableConfig(
                                    new HashSkipListMemTableConfig().setBucketCount(64)))));
    store.put("key", "");
    for (int i = 0; i < 10; i++) {
      assertThat(store.first()).isEqualTo(Map.entry("key", ""));
      store.awaitFilters();
    }
    assertThat(generations()).isEqualTo(2);
  }

  @Test
  void statsCountEachLookupOnce() {
    KeyValueStore<String, String> store = own(open(expiring()));
    store.put("expired", "");
    for (int i = 0; i < 3; i++) {
      clock.step(4000);
      store.put("live", "");
      store.awaitFilters();
    }
    List<String> keys = List.of("expired", "live", "never");
    GateStats before = store.stats();
    assertThat(store.getAll(keys)).containsExactly(null, "", null);
    assertThat(keys).filteredOn(store::contains).containsExactly("live");
    GateStats counted = store.stats().minus(before);
    assertThat(
            List.of(
                counted.skipped(),
                counted.found(),
                counted.falsePositives(),
                counted.passedThrough()))
        .containsExactly(2L, 2L, 2L, 0L);
  }

  @Test
  void plainRocksDbReadsTheDocumentedFormat() throws Exception {
    try (KeyValueStore<String, String> store =
        open(builder().clock(clock).expireAfterWrite("events", WINDOW))) {
      KeyValueStore<String, String> events = family(store, "events");
      clock.set(0x100);
      List.of("a", "b", "c").forEach(key -> events.put(key, "1"));
      clock.set(0x1100);
      events.awaitFilters();
      events.write(events.batch().put("a", "2").delete("b"));
      clock.set(0x2100);
      events.awaitFilters();
      assertThat(store.families()).containsExactly("default", "events");
    }
    PlainExpiry plain = PlainExpiry.read(directory, "events");
    HexFormat hex = HexFormat.of();
    assertThat(hex.formatHex(plain.record()))
        .isEqualTo(
            String.join(
                    "",
                    "00000001 0000000000002ee0 0000000000002100",
                    "0000000000000003 7fffffffffffffff 8000000000000000",
                    "0000000000000002 0000000000001100 0000000000003fe0",
                    "0000000000000001 0000000000000100 0000000000002fe0")
                .replace(" ", ""));
    assertThat(hex.formatHex(plain.generations().get(2L).get("a"))).isEqualTo("0000000000003fe032");
    assertThat(hex.formatHex(plain.generations().get(2L).get("b"))).isEqualTo("8000000000000000");
    assertThat(plain.liveAt(0x2fdf)).isEqualTo(Map.of("a", "2", "c", "1"));
    assertThat(plain.liveAt(0x2fe0)).isEqualTo(Map.of("a", "2"));
  }

  @Test
  void callsThatDoNotCombineAreRefusedByName() {
    KeyValueStore<String, String> store = own(open(expiring()));
    assertFails(REFUSED, "combine with merge", () -> store.merge("key", ""));
    assertFails(REFUSED, "combine with merge", () -> store.batch().merge("key", ""));
    assertFails(
        REFUSED,
        "combine with bulkLoad",
        () -> store.bulkLoad(TextStores.entries(0, 1).iterator()));
    assertFails(REFUSED, "combine with ingest", () -> store.ingest(List.of(root.resolve("a.sst"))));
    assertFails(
        REFUSED, "combine with filterPrefixes", () -> store.filterPrefixes(PrefixShape.length(1)));
    assertFails(
        REFUSED, "kept for entries that expire", () -> family(store, "bloomgate.generation.7.x"));
    assertThat(store.first()).isNull();
  }

  @Test
  void optionsThatDoNotCombineAreRefusedByName() {
    StringAppendOperator append = own(new StringAppendOperator(','));
    RemoveEmptyValueCompactionFilter filter = own(new RemoveEmptyValueCompactionFilter());
    Map<String, Consumer<ColumnFamilyOptions>> refused =
        Map.of(
            "merge operator", options -> options.setMergeOperator(append),
            "comparator",
                options -> options.setComparator(BuiltinComparator.REVERSE_BYTEWISE_COMPARATOR),
            "compaction filter", options -> options.setCompactionFilter(filter),
            "FIFO", options -> options.setCompactionStyle(CompactionStyle.FIFO),
            "plain or cuckoo", options -> options.setTableFormatConfig(new PlainTableConfig()));
    refused.forEach(
        (words, tuning) ->
            assertFails(
                REFUSED,
                words,
                () ->
                    own(
                        open(
                            expiring().familyOptions((name, options) -> tuning.accept(options))))));
    open(expiring()).close();
    assertFails(REFUSED, "merge operator", () -> own(open(builder().mergeOperator(append))));
  }

  @ParameterizedTest
  @ValueSource(strings = {"key", "bloomgate.expiry"})
  void expiryForEntriesWithoutItIsRefusedAndChangesNoSetting(String key) {
    try (KeyValueStore<String, String> store = open(expiring())) {
      family(store, "plain").put(key, "kept");
    }
    StoreBuilder both =
        expiring().expireAfterWrite(Duration.ofMillis(1)).expireAfterWrite("plain", WINDOW);
    assertFails(REFUSED, "written without it", () -> own(open(both)));

    KeyValueStore<String, String> store = own(open(builder().clock(clock)));
    store.put("key", "");
    clock.step(WINDOW.toMillis() - 1);
    assertThat(store.get("key")).isEmpty();
    assertThat(family(store, "plain").get(key)).isEqualTo("kept");
  }

  @Test
  void concurrentMemtableWritesAreRefusedWhileAGenerationIsHashed() {
    expiring().open().close();
    assertFails(
        StoreException.Reason.REFUSED,
        "allow_concurrent_memtable_write",
        () -> builder().dbOptions(o -> o.setAllowConcurrentMemtableWrite(true)).open());
  }

  @Test
  void aMistypedFamilyAndAClockThatIsFarBehindAreWarnedOf() {
    AtomicLong millis = new AtomicLong(1_000_000);
    try (var store =
        expiring()
            .clock(() -> Instant.ofEpochMilli(millis.get()))
            .expireAfterWrite("evnts", WINDOW)
            .open()) {
      millis.set(0);
      store.awaitFilters();
      store.awaitFilters();
      assertThat(warnings.take()).singleElement().asString().contains("1000 s behind");
    }
    assertThat(warnings.take()).singleElement().asString().contains("[evnts]");
  }

  @Test
  void anotherProgramsEntryIsRefused() throws Exception {
    open(expiring()).close();
    try (PlainRocksDb plain =
        new PlainRocksDb(
            directory, options -> {}, options -> {}, "bloomgate.generation.1.default")) {
      plain.put("key", "no deadline");
    }
    assertFails(REFUSED, "another program", () -> own(open(expiring())));
    assertThat(warnings.take()).allMatch(warning -> warning.contains("it is stale"));
  }
}
