package io.bloomgate.store;

import static io.bloomgate.store.StoreException.Reason.REFUSED;
import static io.bloomgate.store.TextStores.assertFails;
import static io.bloomgate.store.TextStores.assertFilters;
import static io.bloomgate.store.TextStores.assertHolds;
import static io.bloomgate.store.TextStores.entries;
import static io.bloomgate.store.TextStores.family;
import static io.bloomgate.store.TextStores.fill;
import static io.bloomgate.store.TextStores.key;
import static io.bloomgate.store.TextStores.keys;
import static io.bloomgate.store.TextStores.keysOf;
import static io.bloomgate.store.TextStores.open;
import static io.bloomgate.store.TextStores.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bloomgate.PrefixShape;
import io.bloomgate.store.internal.rocks.DroppedFamilyException;
import io.bloomgate.store.internal.rocks.RocksInternals;
import io.bloomgate.testing.Eventually;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.rocksdb.BuiltinComparator;

/** Dropping a column family, under everything that may still use it. */
class DroppingTest extends StoreFixture {
  private static final int KEYS = 2000;

  private List<Path> tables() throws IOException {
    return TestFiles.list(directory, ".*\\.sst");
  }

  private static void assertDropped(ThrowingCallable... calls) {
    for (ThrowingCallable call : calls) {
      assertThatThrownBy(call)
          .isInstanceOf(DroppedFamilyException.class)
          .hasMessageContaining("\"old\"");
    }
  }

  @Test
  void viewsStayDeadAndTheNameStartsEmpty() {
    var store = own(open(builder()));
    var old = family(store, "old");
    fill(old, 0, KEYS);
    old.filterPrefixes(PrefixShape.length(4));
    old.awaitFilters();
    for (int i = 0; i < 3; i++) {
      assertHolds(old, 0, 1);
    }
    var map = old.asMap();
    var snapshot = own(store.snapshot());
    var before = snapshot.of(old);
    store.dropFamily("old");
    assertThat(store.families()).containsExactly("default");
    var again = family(store, "old");
    assertThat(again.first()).isNull();

    for (var reader : List.of(old, before)) {
      assertDropped(
          () -> reader.get(key(0)),
          () -> reader.get("absent"),
          () -> reader.get("absent", ByteBuffer.allocate(9)),
          () -> reader.contains("absent"),
          () -> reader.getAll(List.of()),
          () -> reader.containsPrefix("absent"),
          reader::first);
    }
    assertDropped(
        () -> old.put("k", "v"),
        () -> old.putIfAbsent("k", "v"),
        () -> old.putAllIfAbsent(List.of(), List.of()),
        () -> old.compute("k", (key, value) -> value),
        () -> old.deleteRange(null, null),
        () -> old.bulkLoad(entries(0, 1).iterator()),
        () -> old.ingest(List.of()),
        () -> old.property("rocksdb.stats"),
        () -> old.dropFamily("old"),
        () -> snapshot.of(old),
        () -> map.get("absent"),
        old::snapshot,
        old::flush,
        old::compact,
        old::awaitFilters);
    assertThat(old.stats().filterBytes()).isZero();
    assertThat(again.family.backend().id()).isGreaterThan(old.family.backend().id());
    assertThat(warnings.take()).isEmpty();
  }

  @Test
  void defaultUnknownAndReadOnlyFamiliesAreRefused() {
    var store = own(open(builder()));
    family(store, "kept");
    assertFails(REFUSED, "default", () -> store.dropFamily("default"));
    assertThatThrownBy(() -> store.dropFamily("typo"))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("typo");
    var reader = own(open(builder().readOnly(true)));
    assertFails(REFUSED, "read-only", () -> reader.dropFamily("kept"));
    assertThat(store.families()).containsExactly("default", "kept");
  }

  @Test
  void batchThatNamesItIsRefusedWhole() {
    try (var store = open(builder())) {
      Batch<String, String> batch = store.batch().put("torn", "v");
      batch.in(family(store, "old")).put("k", "v");
      store.dropFamily("old");
      assertDropped(() -> store.write(batch));
      store.put("later", "v");
    }
    assertThat(keysOf(own(open(builder())).scan())).containsExactly("later");
  }

  @Test
  void openCursorsGoOnAndKeepTheFilesUntilTheyClose() throws IOException {
    var store = own(open(builder()));
    var old = family(store, "old");
    fill(old, 0, KEYS);
    old.flush();
    old.awaitFilters();
    old.first();
    var cursor = old.scan();
    var empty = old.scanPrefix("absent");
    store.dropFamily("old");
    assertThat(keysOf(empty)).isEmpty();
    assertThat(tables()).hasSize(1);
    assertThat(keysOf(cursor.seek(key(1)))).isEqualTo(keys(1, KEYS));
    assertThat(tables()).isEmpty();
    assertThat(RocksInternals.handle(old.family.backend()).isOwningHandle()).isFalse();
  }

  @Test
  void closeReleasesTheCursorOfADroppedFamily() throws IOException {
    var store = own(open(builder()));
    fill(family(store, "old"), 0, KEYS);
    store.flush();
    var cursor = family(store, "old").scan();
    store.dropFamily("old");
    store.close();
    assertThatThrownBy(cursor::next).hasMessageContaining("is closed");
    assertThat(tables()).isEmpty();
  }

  @Test
  void bulkLoadInProgressEnds() {
    var store = own(open(builder()));
    var old = family(store, "old");
    var dropping =
        entries(0, 10).stream()
            .map(
                entry -> {
                  if (entry.getKey().equals(key(9))) {
                    store.dropFamily("old");
                  }
                  return entry;
                });
    assertDropped(() -> old.bulkLoad(dropping.iterator()));
    store.put("later", "v");
  }

  @Test
  void newFamilyOfTheSameNameGetsNoneOfTheStoredOptions() {
    StoreBuilder reversing =
        builder()
            .familyOptions(
                (name, o) -> o.setComparator(BuiltinComparator.REVERSE_BYTEWISE_COMPARATOR));
    try (var store = open(reversing)) {
      family(store, "old");
    }
    var store = own(open(builder()));
    store.dropFamily("old");
    fill(family(store, "old"), 0, 3);
    assertThat(keysOf(family(store, "old").scan())).isEqualTo(keys(0, 3));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void savedFiltersServeAfterACloseAndIdsAreNotReused(boolean unlogged) {
    int id;
    try (var store = open(builder())) {
      fill(store, 0, KEYS);
      store.awaitFilters();
      var old = family(store, "old");
      id = old.family.backend().id();
      fill(unlogged ? old.unlogged() : old, 0, KEYS);
      store.dropFamily("old");
    }
    for (int opens = 0; opens < 2; opens++) {
      try (var store = open(builder())) {
        assertFilters(store, 0, KEYS);
        assertThat(warnings.take()).isEmpty();
      }
    }
    assertThat(family(own(open(builder())), "new").family.backend().id()).isGreaterThan(id);
  }

  @Test
  void nothingOfDroppedFamiliesIsKept() throws Exception {
    var store = own(open(builder()));
    List<WeakReference<Object>> dropped = new ArrayList<>();
    // More rounds than there are permits for a full memtable Bloom filter.
    for (int round = 0; round < 20; round++) {
      dropped.addAll(fillAndDrop(store));
    }
    family(store, "last");
    assertThat(Files.readString(TestFiles.newest(directory, "OPTIONS-.*")))
        .doesNotContain("memtable_prefix_bloom_size_ratio=0.000001");
    Eventually.await(
        "the dropped families to be collected",
        () -> {
          System.gc();
          return dropped.stream().allMatch(reference -> reference.refersTo(null));
        });
  }

  private static List<WeakReference<Object>> fillAndDrop(KeyValueStore<String, String> store) {
    var old = family(store, "old");
    fill(old, 0, 100);
    old.awaitFilters();
    assertThat(old.first()).isNotNull();
    store.dropFamily("old");
    return List.of(
        new WeakReference<>(old.family.backend()), new WeakReference<>(old.family.segments()));
  }

  @Test
  void dropsRaceWithEveryKindOfCall() throws Exception {
    var store = own(open(builder().segmentKeys(50)));
    var current = new AtomicReference<>(family(store, "old"));
    AtomicInteger written = new AtomicInteger();
    AtomicInteger copies = new AtomicInteger();
    List<Consumer<KeyValueStore<String, String>>> calls =
        List.of(
            old -> {
              int next = written.get();
              Batch<String, String> batch = store.batch().put(key(next), value(next));
              batch.in(old).put(key(next), value(next));
              store.write(batch);
              written.incrementAndGet();
              old.unlogged().put("unlogged", "v");
            },
            old -> {
              old.get("unlogged");
              keysOf(old.scan());
              old.property("rocksdb.levelstats");
              old.stats();
            },
            old -> {
              store.flush();
              store.database.saves().saveNow();
              store.checkpoint(root.resolve("copy" + copies.incrementAndGet()));
            });
    AtomicBoolean done = new AtomicBoolean();
    ExecutorService threads = Executors.newCachedThreadPool();
    List<Future<?>> running = new ArrayList<>();
    try {
      calls.forEach(call -> running.add(threads.submit(() -> repeat(call, current, done))));
      for (int round = 0; round < 30; round++) {
        store.dropFamily("old");
        current.set(family(store, "old"));
        fill(current.get(), 0, 200);
      }
    } finally {
      done.set(true);
      threads.shutdown();
    }
    for (Future<?> thread : running) {
      thread.get();
    }
    assertThat(keysOf(store.scan())).isEqualTo(keys(0, written.get()));
    store.close();
    assertHolds(own(open(builder())), 0, written.get());
    assertThat(warnings.take()).isEmpty();
  }

  private static <T> void repeat(Consumer<T> call, AtomicReference<T> family, AtomicBoolean done) {
    while (!done.get()) {
      try {
        call.accept(family.get());
      } catch (DroppedFamilyException expected) {
        Thread.onSpinWait();
      }
    }
  }
}
