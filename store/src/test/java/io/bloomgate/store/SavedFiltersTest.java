package io.bloomgate.store;

import static io.bloomgate.store.PlainRocksDb.bytes;
import static io.bloomgate.store.TextStores.assertFilters;
import static io.bloomgate.store.TextStores.assertHolds;
import static io.bloomgate.store.TextStores.family;
import static io.bloomgate.store.TextStores.fill;
import static io.bloomgate.store.TextStores.open;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.bloomgate.GateStats;
import io.bloomgate.store.internal.saved.FilterFile;
import io.bloomgate.store.internal.saved.SavedFilters;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.rocksdb.BackupEngine;
import org.rocksdb.BackupEngineOptions;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.Env;
import org.rocksdb.InfoLogLevel;
import org.rocksdb.IngestExternalFileOptions;
import org.rocksdb.Logger;
import org.rocksdb.Options;
import org.rocksdb.RestoreOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.WriteOptions;

/** Saved filters are used when they describe this very database, and never otherwise. */
class SavedFiltersTest extends StoreFixture {
  private static final int KEYS = 2000;
  private static final String UNSEEN = "z, which the saved filters lack";

  @BeforeEach
  void saveFilters() {
    fillAndClose(builder());
  }

  private static void fillAndClose(StoreBuilder builder) {
    try (var store = open(builder.segmentKeys(500))) {
      for (var family : List.of(store, family(store, "other"))) {
        fill(family, 0, KEYS);
        family.awaitFilters();
      }
    }
  }

  private static PlainRocksDb plain(Path directory) throws RocksDBException {
    return new PlainRocksDb(directory, db -> {}, o -> {}, "other");
  }

  private void assertLoaded(StoreBuilder builder) {
    try (var store = open(builder.segmentKeys(500))) {
      for (var family : List.of(store, family(store, "other"))) {
        assertFilters(family, 0, KEYS);
        assertHolds(family, 0, KEYS);
        family.awaitFilters();
        assertThat(family.stats().passedThrough()).isZero();
        assertThat(family.stats().rebuilds()).isZero();
      }
    }
    assertThat(warnings.take()).isEmpty();
  }

  private void assertRebuilt(StoreBuilder builder, String family) {
    try (var store = open(builder)) {
      assertThat(warnings.take()).singleElement().asString().contains("Rebuilding the filters");
      assertThat(family(store, family).get(UNSEEN)).isEqualTo("v");
      family(store, family).awaitFilters();
      assertThat(family(store, family).get(UNSEEN)).isEqualTo("v");
    }
  }

  private void copyFilters(Path from, Path to) throws Exception {
    Files.copy(
        from.resolve(FilterFile.NAME),
        to.resolve(FilterFile.NAME),
        StandardCopyOption.REPLACE_EXISTING);
  }

  @Test
  void reopeningNeedsNoScan() throws Exception {
    assertLoaded(builder());
    assertLoaded(builder().readOnly(true));
    assertLoaded(builder());
    assertLoaded(TestStores.builder(TestFiles.copy(directory, root.resolve("copy"))));
  }

  @Test
  void compactionThatClosingInterruptsLeavesTheFiltersValid() {
    for (int round = 0; round < 10; round++) {
      try (var store = open(builder().segmentKeys(500))) {
        fill(store, 0, KEYS);
      }
    }
    assertLoaded(builder());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void writeByPlainRocksDbMakesThemStale(boolean readOnly) throws Exception {
    try (PlainRocksDb plain = plain(directory)) {
      plain.put(UNSEEN, "v");
    }
    assertRebuilt(builder().readOnly(readOnly), "default");
  }

  @Test
  void ingestByPlainRocksDbMakesThemStale() throws Exception {
    try (PlainRocksDb plain = plain(directory)) {
      long sequence = plain.db.getLatestSequenceNumber();
      plain.ingest(root.resolve("file.sst"), UNSEEN, "v");
      assertThat(plain.db.getLatestSequenceNumber()).isEqualTo(sequence);
    }
    assertRebuilt(builder(), "default");
  }

  @Test
  void reusedManifestHidesNoIngest() throws Exception {
    TestFiles.replace(
        TestFiles.newest(directory, "OPTIONS-\\d+"),
        "reuse_manifest_on_open=false",
        "reuse_manifest_on_open=true");
    assertLoaded(builder());
    assertLoaded(builder());
    Path saved = TestFiles.copy(directory, root.resolve("saved"));
    Path manifest = TestFiles.newest(directory, "MANIFEST.*");
    try (var store = open(directory)) {
      store.bulkLoad(Map.of(UNSEEN, "v").entrySet().iterator());
    }
    assertThat(TestFiles.newest(directory, "MANIFEST.*")).isEqualTo(manifest);
    copyFilters(saved, directory);
    assertRebuilt(builder(), "default");
  }

  @Test
  void copyThatDivergedByEquallyManyWritesCannotLendItsFilters() throws Exception {
    Path twin = TestFiles.copy(directory, root.resolve("twin"));
    try (var one = open(directory);
        var other = open(twin)) {
      one.put(UNSEEN, "v");
      other.put(UNSEEN.replace('w', 'x'), "v");
    }
    copyFilters(twin, directory);
    assertRebuilt(builder(), "default");
  }

  @Test
  void restoredBackupThatWasWrittenOnMakesThemStale() throws Exception {
    String backups = Files.createDirectory(root.resolve("backups")).toString();
    var engine = own(BackupEngine.open(Env.getDefault(), own(new BackupEngineOptions(backups))));
    try (PlainRocksDb plain = plain(directory)) {
      engine.createNewBackup(plain.db);
    }
    try (var store = open(directory)) {
      store.put("lost", "v");
      store.awaitFilters();
    }
    Path saved = TestFiles.copy(directory, root.resolve("saved"));
    engine.restoreDbFromLatestBackup(
        directory.toString(), directory.toString(), own(new RestoreOptions(false)));
    try (PlainRocksDb plain = plain(directory)) {
      plain.put(UNSEEN, "v");
    }
    copyFilters(saved, directory);
    warnings.take();
    assertRebuilt(builder(), "default");
  }

  @Test
  void destroyedAndRecreatedDatabaseMakesThemStale() throws Exception {
    RocksDB.destroyDB(directory.toString(), own(new Options()));
    try (PlainRocksDb plain = plain(directory)) {
      for (int i = 0; i < 2 * KEYS; i++) {
        plain.put(UNSEEN, "v");
      }
    }
    assertRebuilt(builder(), "default");
  }

  @Test
  void droppedAndRefilledFamilyMakesThemStale() throws Exception {
    Path file =
        PlainRocksDb.sstFile(root.resolve("file.sst"), sst -> sst.put(bytes(UNSEEN), bytes("v")));
    try (PlainRocksDb plain = plain(directory)) {
      plain.db.dropColumnFamily(plain.families.get(1));
      var family = new ColumnFamilyDescriptor(bytes("other"), own(new ColumnFamilyOptions()));
      plain.db.ingestExternalFile(
          plain.db.createColumnFamily(family),
          List.of(file.toString()),
          own(new IngestExternalFileOptions()));
    }
    assertRebuilt(builder(), "other");
  }

  @Test
  void crashMakesThemStaleIfNothingSaysWhatTheyCover() throws Exception {
    var store = own(open(directory));
    store.put(UNSEEN, "v");
    Path crashed = TestFiles.copy(directory, root.resolve("crashed"));
    Files.delete(TestFiles.newest(crashed, "BLOOMGATE-COVERAGE.*"));
    assertRebuilt(TestStores.builder(crashed), "default");
  }

  @Test
  void crashThatLostUnloggedWritesCannotLendItsSequenceNumbers() throws Exception {
    Path crashed = root.resolve("crashed");
    try (PlainRocksDb plain = plain(directory)) {
      plain.db.put(own(new WriteOptions()).setDisableWAL(true), bytes("lost"), bytes("v"));
      TestFiles.copy(directory, crashed);
    }
    try (var store = open(directory)) {
      store.awaitFilters();
    }
    try (PlainRocksDb plain = plain(crashed)) {
      plain.put(UNSEEN, "v");
    }
    copyFilters(directory, crashed);
    warnings.take();
    assertRebuilt(TestStores.builder(crashed), "default");
  }

  @Test
  void writerThatSlipsInBetweenTheDigestAndTheLockIsNoticed() {
    AtomicBoolean slipped = new AtomicBoolean();
    // RocksDB logs its version before it takes the lock.
    Logger intruder =
        new Logger(InfoLogLevel.INFO_LEVEL) {
          @Override
          protected void log(InfoLogLevel level, String message) {
            if (!slipped.getAndSet(true)) {
              try (PlainRocksDb plain = plain(directory)) {
                plain.ingest(root.resolve("file.sst"), UNSEEN, "v");
              } catch (RocksDBException e) {
                throw new AssertionError(e);
              }
            }
          }
        };
    try (var store = open(builder().dbOptions(o -> o.setLogger(own(intruder))))) {
      assertThat(store.get(UNSEEN)).isEqualTo("v");
      assertThat(warnings.take()).singleElement().asString().contains("another process");
    }
  }

  @Test
  void writerThatSlipsInBetweenCloseAndTheDigestStopsTheSave() throws Exception {
    SavedFilters.Stamp stamp = SavedFilters.stamp(directory, 0, 0);
    plain(directory).close();
    assertThatIOException()
        .isThrownBy(() -> SavedFilters.save(directory, directory, stamp, Map.of()))
        .withMessageContaining("another process");
  }

  @Test
  void smallerBudgetIsKeptFromTheStartAndALargerOneIsUsedAgain() {
    try (var store = open(builder().segmentKeys(500).filterBudgetBytes(1500))) {
      var other = family(store, "other");
      assertThat(store.stats().filterBytes() + other.stats().filterBytes())
          .isLessThanOrEqualTo(1500);
      assertHolds(store, 0, KEYS);
      store.awaitFilters();
      assertHolds(other, 0, KEYS);
    }
    var store = own(open(builder().segmentKeys(500)));
    store.awaitFilters();
    assertHolds(store, 0, KEYS);
    assertFilters(store, 0, KEYS);
    assertThat(warnings.take()).isEmpty();
  }

  @Test
  void smallerSegmentsAreSplitFromTheLoadedOnes() {
    var store = own(open(builder().segmentKeys(50)));
    assertHolds(store, 0, KEYS);
    store.awaitFilters();
    assertHolds(store, 0, KEYS);
    assertThat(store.segments()).allMatch(segment -> segment.keys() <= 50);
    assertThat(store.stats()).extracting(GateStats::passedThrough).isEqualTo(0L);
  }
}
