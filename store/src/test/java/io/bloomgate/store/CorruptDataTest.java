package io.bloomgate.store;

import static io.bloomgate.store.StoreException.Reason.CORRUPTION;
import static io.bloomgate.store.TextStores.assertFails;
import static io.bloomgate.store.TextStores.assertFilters;
import static io.bloomgate.store.TextStores.assertHolds;
import static io.bloomgate.store.TextStores.entries;
import static io.bloomgate.store.TextStores.key;
import static io.bloomgate.store.TextStores.open;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.bloomgate.SegmentInfo;
import io.bloomgate.store.internal.saved.FilterFile;
import io.bloomgate.testing.Eventually;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Three files of 2,000 keys, of which the middle one has a corrupt first block. */
class CorruptDataTest extends StoreFixture {
  private static final String LOST = key(2001);

  private Path damaged;

  @BeforeEach
  void damageABlock() throws Exception {
    try (var store = open(builder().segmentKeys(2500))) {
      for (int from = 0; from < 6000; from += 2000) {
        store.bulkLoad(entries(from, from + 2000).iterator());
      }
      store.awaitFilters();
    }
    damaged = TestFiles.list(directory, ".*\\.sst").get(1);
    TestFiles.flipByte(damaged, 100);
  }

  private static void assertCorrupt(Runnable call) {
    assertFails(CORRUPTION, "corrupt", call::run);
  }

  private static void assertNeverAbsent(KeyValueStore<String, String> store) {
    // Repeated, as the cache takes only keys that it has seen before.
    for (int i = 0; i < 3; i++) {
      assertCorrupt(() -> store.get(LOST));
      assertCorrupt(() -> store.get(LOST, ByteBuffer.allocate(9)));
      assertCorrupt(() -> store.get(LOST, ByteBuffer.allocateDirect(9)));
      assertCorrupt(() -> store.contains(LOST));
      assertCorrupt(() -> store.containsPrefix(LOST));
      assertCorrupt(() -> store.floor(LOST));
      assertCorrupt(() -> store.ceiling(LOST));
      assertCorrupt(() -> store.getAll(List.of(LOST)));
      assertCorrupt(() -> store.getAll(List.of(key(1), LOST, key(5000))));
      assertCorrupt(() -> store.putIfAbsent(LOST, "new"));
      assertCorrupt(() -> store.compute(LOST, (key, old) -> "new"));
      assertCorrupt(() -> store.snapshot().get(LOST));
      assertFails(CORRUPTION, "corrupt", () -> store.asMap().size());
    }
    assertHolds(store, 0, 2000);
    assertHolds(store, 3000, 6000);
  }

  @Test
  void keyInACorruptBlockIsNeverAbsent() {
    assertNeverAbsent(own(open(directory)));
  }

  @Test
  void scanFailsEveryTimeInsteadOfEnding() {
    var cursor = own(open(directory)).scan(key(1999), null);
    assertThat(cursor.next()).isTrue();
    assertCorrupt(cursor::next);
    assertCorrupt(cursor::next);
    assertThatIllegalStateException().isThrownBy(cursor::value);
  }

  @Test
  void descendingScanAndStreamFailTooAndASeekLeadsPastTheDamage() {
    var store = own(open(directory));
    assertCorrupt(() -> own(store.scan()).keys().forEach(key -> {}));
    var cursor = own(store.scan().descending());
    assertCorrupt(() -> cursor.stream().forEach(entry -> {}));
    assertCorrupt(cursor::next);
    assertThat(cursor.seek(key(1000)).keys().count()).isEqualTo(1001);
  }

  @Test
  void rangeDeleteThatCannotFindItsEndChangesNothing() {
    var store = own(open(directory));
    store.deleteRange(key(2002), key(6000));
    assertCorrupt(() -> store.write(store.batch().put("a", "v").deleteRange(key(0), null)));
    assertThat(store.get("a")).isNull();
    assertHolds(store, 0, 2000);
  }

  @Test
  void segmentThatCannotBeScannedPassesThroughAndTheOthersAreBuilt() throws Exception {
    Files.delete(directory.resolve(FilterFile.NAME));
    try (var store = open(builder().segmentKeys(2500))) {
      assertCorrupt(store::awaitFilters);
      Eventually.await(
          "all segments but one to be built",
          () -> {
            assertThat(store.awaitFilters(Duration.ofMillis(10))).isFalse();
            return store.stats().filteredSegments() >= store.stats().segments() - 1;
          });
      assertNeverAbsent(store);
      assertFilters(store, 0, 2000);
      assertFilters(store, 4000, 6000);
      assertThat(store.segments())
          .filteredOn(s -> s.state() == SegmentInfo.State.UNBUILT)
          .hasSize(1);
      assertThat(warnings.take()).singleElement().asString().contains("a rebuild failed");
    }
    try (var store = open(builder().segmentKeys(2500))) {
      assertNeverAbsent(store);
    }

    TestFiles.flipByte(damaged, 100);
    var store = own(open(builder().segmentKeys(2500)));
    store.awaitFilters();
    assertHolds(store, 0, 6000);
    assertFilters(store, 2000, 4000);
  }
}
