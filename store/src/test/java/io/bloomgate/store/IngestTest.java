package io.bloomgate.store;

import static io.bloomgate.store.PlainRocksDb.bytes;
import static io.bloomgate.store.StoreException.Reason.CORRUPTION;
import static io.bloomgate.store.StoreException.Reason.IO;
import static io.bloomgate.store.StoreException.Reason.REFUSED;
import static io.bloomgate.store.TextStores.assertFails;
import static io.bloomgate.store.TextStores.assertFilters;
import static io.bloomgate.store.TextStores.assertHolds;
import static io.bloomgate.store.TextStores.entries;
import static io.bloomgate.store.TextStores.fill;
import static io.bloomgate.store.TextStores.key;
import static io.bloomgate.store.TextStores.keys;
import static io.bloomgate.store.TextStores.keysOf;
import static io.bloomgate.store.TextStores.open;
import static io.bloomgate.store.TextStores.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.bloomgate.store.internal.saved.FilterFile;
import io.bloomgate.testing.TestEnvironment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.rocksdb.BuiltinComparator;
import org.rocksdb.RocksDBException;
import org.rocksdb.StringAppendOperator;

/** Ingested files and bulk loads. Small ones are read for their keys; large ones cause a scan. */
class IngestTest extends StoreFixture {
  private static final int SMALL = 2000;
  private static final int LARGE = 101_000;

  private KeyValueStore<String, String> store;

  @BeforeEach
  void openWithAFewKeys() {
    store = own(open(builder().segmentKeys(20_000)));
    fill(store, 0, 10);
    store.awaitFilters();
  }

  private Path file(int from, int to) throws RocksDBException {
    return PlainRocksDb.sstFile(
        root.resolve(from + ".sst"),
        sst -> {
          for (int i = from; i < to; i++) {
            sst.put(bytes(key(i)), bytes(value(i)));
          }
        });
  }

  private void assertUnharmed() throws Exception {
    assertThat(keysOf(store.scan())).isEqualTo(keys(0, 10));
    assertThat(TestFiles.list(directory, "BLOOMGATE-LOAD.*")).isEmpty();
    store.awaitFilters();
    store.put(key(10), value(10));
    store.close();
    store = own(open(directory));
    assertHolds(store, 0, 11);
    assertThat(warnings.take()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {SMALL, LARGE})
  void ingestedKeysAreFoundAtOnceButNotByAnOlderSnapshot(int size) throws Exception {
    var before = own(store.snapshot());
    Path file = file(10, size);
    store.ingest(List.of(file));
    assertHolds(store, size - 1000, size);
    store.awaitFilters();
    assertHolds(store, 0, size);
    assertFilters(store, 0, size);
    assertThat(before.getAll(keys(9, 11))).containsExactly(value(9), null);
    assertThat(file).exists();
  }

  @Test
  void modestLoadDoesNotStartTheScanOfALargeUnscannedFamilyOver() throws Exception {
    store.bulkLoad(entries(10, 30_000).iterator());
    store.close();
    Files.delete(directory.resolve(FilterFile.NAME));
    TestEnvironment neverScans =
        new TestEnvironment() {
          @Override
          public void execute(Runnable task) {}
        };
    store = own(open(builder().environment(neverScans)));
    long version = store.family.segments().version();

    store.bulkLoad(entries(30_000, 30_000 + LARGE).iterator());
    assertThat(store.family.segments().version()).isEqualTo(version);

    var empty = TextStores.family(store, "empty");
    version = empty.family.segments().version();
    empty.bulkLoad(entries(0, LARGE).iterator());
    assertThat(empty.family.segments().version()).isGreaterThan(version);
  }

  @Test
  void overlappingFilesReplaceAndDeleteCachedValuesInOrder() throws Exception {
    IntStream.range(0, 3).forEach(round -> assertHolds(store, 0, 10));
    Path last =
        PlainRocksDb.sstFile(
            root.resolve("last.sst"),
            sst -> {
              sst.put(bytes(key(8)), bytes("new"));
              sst.delete(bytes(key(9)));
              sst.delete(bytes(key(10)));
            });
    store.ingest(List.of(file(5, 12), last));
    assertThat(store.getAll(keys(7, 12))).containsExactly(value(7), "new", null, null, value(11));
  }

  @Test
  void fileThatIsMissingOrNoSstIsNamedAndNothingIsIngested() throws Exception {
    Path good = file(10, 20);
    Path text = Files.writeString(root.resolve("text.sst"), "no table ".repeat(100));
    assertFails(IO, "missing.sst", () -> store.ingest(List.of(good, root.resolve("missing.sst"))));
    assertFails(CORRUPTION, "text.sst", () -> store.ingest(List.of(good, text)));
    store.ingest(List.of());
    assertUnharmed();
  }

  @ParameterizedTest
  @ValueSource(ints = {SMALL, LARGE})
  void corruptFileIsNotIngested(int size) throws Exception {
    Path file = file(5, size);
    TestFiles.flipByte(file, Files.size(file) / 2);
    assertFails(CORRUPTION, "5.sst", () -> store.ingest(List.of(file)));
    assertUnharmed();
  }

  @ParameterizedTest
  @ValueSource(ints = {SMALL, LARGE})
  void mergesAreNotIngestedWithoutAnOperator(int size) throws Exception {
    Path file =
        PlainRocksDb.sstFile(
            root.resolve("merges.sst"),
            sst -> {
              for (String key : keys(0, size)) {
                sst.merge(bytes(key), bytes("operand"));
              }
            });
    assertFails(REFUSED, "merge operator", () -> store.ingest(List.of(file)));
    assertUnharmed();
  }

  @Test
  void keysThatAFileOnlyMergesAreFound() throws Exception {
    var merging =
        own(
            open(
                TestStores.builder(root.resolve("merging"))
                    .mergeOperator(own(new StringAppendOperator()))));
    merging.awaitFilters();
    merging.ingest(
        List.of(
            PlainRocksDb.sstFile(
                root.resolve("merge.sst"), sst -> sst.merge(bytes("k"), bytes("v")))));
    assertThat(merging.get("k")).isEqualTo("v");
  }

  @Test
  void fileInAnotherOrderIsNotIngested() throws Exception {
    Path file =
        PlainRocksDb.sstFile(
            root.resolve("reversed.sst"),
            options -> options.setComparator(BuiltinComparator.REVERSE_BYTEWISE_COMPARATOR),
            sst -> {
              sst.put(bytes("b"), bytes("v"));
              sst.put(bytes("a"), bytes("v"));
            });
    assertFails(REFUSED, "ReverseBytewiseComparator", () -> store.ingest(List.of(file)));
    assertUnharmed();
  }

  @Test
  void bulkLoadThatFillsSeveralFilesIsWhole() throws Exception {
    String large = "v".repeat(1 << 20);
    assertThat(store.bulkLoad(keys(5, 75).stream().map(key -> Map.entry(key, large)).iterator()))
        .isEqualTo(70);
    assertThat(store.bulkLoad(entries(0, 0).iterator())).isZero();
    assertThat(TestFiles.list(directory, ".*\\.sst")).hasSize(3);
    assertThat(keys(5, 75)).allMatch(key -> large.equals(store.get(key)));
    assertHolds(store, 0, 5);
  }

  @Test
  void bulkLoadOutOfOrderOrFromAFailingSourceLoadsNothing() throws Exception {
    for (int last : new int[] {19, 15}) {
      List<Map.Entry<String, String>> entries = new ArrayList<>(entries(10, 20));
      entries.add(Map.entry(key(last), "again"));
      assertThatIllegalArgumentException()
          .isThrownBy(() -> store.bulkLoad(entries.iterator()))
          .withMessageContaining("Entry 11");
    }
    assertThatExceptionOfType(ArithmeticException.class)
        .isThrownBy(
            () ->
                store.bulkLoad(
                    IntStream.range(10, 20)
                        .mapToObj(i -> Map.entry(key(i), value(1 / (15 - i))))
                        .iterator()));
    assertUnharmed();
  }
}
