package io.bloomgate.store;

import static io.bloomgate.store.PlainRocksDb.bytes;
import static io.bloomgate.store.TextStores.assertFails;
import static io.bloomgate.store.TextStores.assertFilters;
import static io.bloomgate.store.TextStores.assertHolds;
import static io.bloomgate.store.TextStores.entries;
import static io.bloomgate.store.TextStores.family;
import static io.bloomgate.store.TextStores.fill;
import static io.bloomgate.store.TextStores.key;
import static io.bloomgate.store.TextStores.open;
import static io.bloomgate.store.TextStores.value;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.store.internal.base.DatabaseFiles;
import io.bloomgate.store.internal.damage.DurableState;
import io.bloomgate.store.internal.rocks.RocksInternals;
import io.bloomgate.store.internal.saved.FilterFile;
import io.bloomgate.store.internal.saved.SavedFilters;
import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.TestEnvironment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.rocksdb.BackupEngine;
import org.rocksdb.BackupEngineOptions;
import org.rocksdb.BuiltinComparator;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.DBOptions;
import org.rocksdb.DbPath;
import org.rocksdb.Env;
import org.rocksdb.InfoLogLevel;
import org.rocksdb.Logger;
import org.rocksdb.Options;
import org.rocksdb.RemoveEmptyValueCompactionFilter;
import org.rocksdb.RestoreOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.StringAppendOperator;

/**
 * After a crash, filters that were saved while the store ran are completed from what has changed,
 * or else are not used at all.
 */
class ResumingTest extends StoreFixture {
  /** Enough that a few hundred more make no rebuild due, which would hide a missing key. */
  private static final int KEYS = 4000;

  private static final int MORE = 20;
  private static final String COVERAGE = "BLOOMGATE-COVERAGE-.*";

  /** Holds the database's directory and any other of its files. */
  private Path disk;

  @BeforeEach
  void chooseDisk() throws IOException {
    disk = Files.createDirectory(root.resolve("disk"));
    directory = disk.resolve("db");
  }

  /** Upkeep that does nothing, not even a catch-up, until it is released. */
  private final class HeldUpkeep extends TestEnvironment {
    final CountDownLatch released = new CountDownLatch(1);

    HeldUpkeep() {
      Future<?> unused = executor().submit(() -> released.await(2, MINUTES));
      own(released::countDown);
    }
  }

  /** Opens a store with all its keys in a table, and saves filters that fit them. */
  private KeyValueStore<String, String> openFilledAndSaved(StoreBuilder builder) {
    var store = own(open(builder));
    fill(store, 0, KEYS);
    store.flush();
    rebuildAndSave(store);
    return store;
  }

  private static void rebuildAndSave(KeyValueStore<String, String> store) {
    store.family.segments().invalidate();
    store.awaitFilters();
    store.database.saves().saveNow();
  }

  private static RocksDB db(KeyValueStore<?, ?> store) {
    return RocksInternals.db(store.family.backend());
  }

  /** Copies the files as a kill would leave them now. */
  private Path image(KeyValueStore<?, ?> store, String name) throws Exception {
    db(store).pauseBackgroundWork();
    try {
      // This keeps the store's own looks from changing a file.
      synchronized (store.database.saves()) {
        return TestFiles.copy(disk, root.resolve(name));
      }
    } finally {
      db(store).continueBackgroundWork();
    }
  }

  private void restore(Path image) throws IOException {
    DatabaseFiles.delete(disk);
    Files.move(image, disk);
  }

  private void crash(KeyValueStore<?, ?> store) throws Exception {
    Path image = image(store, "crashed");
    store.close();
    restore(image);
  }

  private void copySavedFilters(Path from, Path to) throws IOException {
    for (Path file : TestFiles.list(from, COVERAGE + "|" + FilterFile.NAME)) {
      Files.copy(file, to.resolve(file.getFileName()), REPLACE_EXISTING);
    }
  }

  private void assertResumed(KeyValueStore<String, String> store, int keys) {
    store.database.awaitCatchUp(Long.MAX_VALUE);
    assertHolds(store, 0, keys);
    assertFilters(store, 0, KEYS);
    assertThat(store.stats().rebuilds()).isZero();
    assertThat(warnings.take()).isEmpty();
  }

  /** Opens with upkeep held up, so that no rebuild can repair filters that were wrongly trusted. */
  private void assertNotResumed(StoreBuilder builder, String cause, int keys) {
    HeldUpkeep upkeep = new HeldUpkeep();
    var store = own(open(builder.environment(upkeep)));
    assertHolds(store, 0, keys);
    assertThat(warnings.take()).anyMatch(warning -> warning.contains(cause));
    upkeep.released.countDown();
    store.awaitFilters();
    assertThat(store.stats().rebuilds()).isPositive();
    assertHolds(store, 0, keys);
  }

  enum Layout {
    PLAIN,
    BLOB_FILES,
    DB_PATHS,
    WAL_DIR,
    REVERSED,
    KEPT_WAL,
    READ_ONLY
  }

  private StoreBuilder builder(Layout layout) {
    return switch (layout) {
      case PLAIN, READ_ONLY -> builder();
      case BLOB_FILES -> builder().familyOptions((name, o) -> o.setEnableBlobFiles(true));
      case DB_PATHS ->
          builder()
              .dbOptions(o -> o.setDbPaths(List.of(new DbPath(disk.resolve("tables"), 1L << 30))));
      case WAL_DIR -> builder().dbOptions(o -> o.setWalDir(disk.resolve("wal").toString()));
      case REVERSED ->
          builder()
              .familyOptions(
                  (name, o) -> o.setComparator(BuiltinComparator.REVERSE_BYTEWISE_COMPARATOR));
      case KEPT_WAL -> builder().dbOptions(o -> o.setAvoidFlushDuringRecovery(true));
    };
  }

  @ParameterizedTest
  @EnumSource
  void keysInNewTablesAndInTheWalAreAddedWithoutAScan(Layout layout) throws Exception {
    var store = openFilledAndSaved(builder(layout));
    fill(store, KEYS, KEYS + MORE);
    store.flush();
    for (int i = KEYS + MORE; i < KEYS + 2 * MORE; i++) {
      store.bulkLoad(entries(i, i + 1).iterator());
    }
    fill(store, KEYS + 2 * MORE, KEYS + 3 * MORE);
    crash(store);
    assertResumed(own(open(builder(layout).readOnly(layout == Layout.READ_ONLY))), KEYS + 3 * MORE);
  }

  @Test
  void mergedKeysAreAdded() throws Exception {
    StoreBuilder builder = builder().mergeOperator(own(new StringAppendOperator(',')));
    var store = openFilledAndSaved(builder);
    for (int i = KEYS; i < KEYS + MORE; i++) {
      store.merge(key(i), value(i));
    }
    crash(store);
    assertResumed(own(open(builder)), KEYS + MORE);
  }

  @Test
  void filtersFromACleanCloseServeAfterTheNextCrash() throws Exception {
    openFilledAndSaved(builder()).close();
    byte[] saved = Files.readAllBytes(directory.resolve(FilterFile.NAME));
    var store = own(open(builder()));
    fill(store, KEYS, KEYS + MORE);
    crash(store);
    assertThat(directory.resolve(FilterFile.NAME)).hasBinaryContent(saved);
    assertResumed(own(open(builder())), KEYS + MORE);
  }

  @Test
  void lookupsPassThroughUntilTheCatchUpIsDoneAndSnapshotsKeepTheirKeys() throws Exception {
    var store = openFilledAndSaved(builder());
    fill(store, KEYS, KEYS + MORE);
    crash(store);
    HeldUpkeep upkeep = new HeldUpkeep();
    store = own(open(builder().environment(upkeep)));
    assertHolds(store, 0, KEYS + MORE);
    assertThat(store.stats().passedThrough()).isEqualTo(KEYS + MORE);
    assertThat(store.awaitFilters(Duration.ofMillis(1))).isFalse();

    var snapshot = store.snapshot();
    for (int i = KEYS; i < KEYS + MORE; i++) {
      store.delete(key(i));
    }
    store.put("written meanwhile", "v");
    store.compact();
    upkeep.released.countDown();
    assertResumed(store, KEYS);
    assertHolds(snapshot, 0, KEYS + MORE);
    assertThat(store.get("written meanwhile")).isEqualTo("v");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void crashOrCloseDuringTheCatchUpCostsNoScan(boolean closes) throws Exception {
    var store = openFilledAndSaved(builder());
    fill(store, KEYS, KEYS + MORE);
    crash(store);
    store = own(open(builder().environment(new HeldUpkeep())));
    fill(store, KEYS + MORE, KEYS + 2 * MORE);
    if (closes) {
      store.close();
    } else {
      crash(store);
    }
    store = own(open(builder()));
    assertResumed(store, KEYS + 2 * MORE);
    crash(store);
    assertResumed(own(open(builder())), KEYS + 2 * MORE);
  }

  @Test
  void checkpointDuringTheCatchUpLacksNoKey() throws Exception {
    var store = openFilledAndSaved(builder());
    fill(store, KEYS, KEYS + MORE);
    crash(store);
    own(open(builder().environment(new HeldUpkeep()))).checkpoint(root.resolve("copy"));
    assertHolds(own(open(root.resolve("copy"))), 0, KEYS + MORE);
  }

  @ParameterizedTest
  @EnumSource(names = {"PLAIN", "BLOB_FILES", "DB_PATHS"})
  void whatCompactionsMakeOfCoveredTablesIsNotRead(Layout layout) throws Exception {
    var store = openFilledAndSaved(builder(layout));
    fill(store, 0, KEYS);
    store.flush();
    store.database.saves().saveNow();
    store.compact();
    crash(store);
    store = own(open(builder(layout).environment(new HeldUpkeep())));
    assertThat(store.database.awaitCatchUp(0)).isTrue();
    assertResumed(store, KEYS);
  }

  @Test
  void compactionThatMixesInNewKeysIsRead() throws Exception {
    var store = openFilledAndSaved(builder());
    fill(store, KEYS - 1, KEYS + MORE);
    store.compact();
    crash(store);
    assertResumed(own(open(builder())), KEYS + MORE);
  }

  @Test
  void keysWrittenAndLoadedDuringASaveAreNotLost() throws Exception {
    var store = openFilledAndSaved(builder());
    AtomicInteger next = new AtomicInteger(KEYS);
    AtomicBoolean saved = new AtomicBoolean();
    // A rebuild and a write before the save make it flush, and so give the writer time.
    store.family.segments().invalidate();
    store.awaitFilters();
    var writer =
        CompletableFuture.runAsync(
            () -> {
              for (int i = KEYS; !saved.get(); next.set(++i)) {
                if (i % 50 == 0) {
                  store.bulkLoad(entries(i, i + 1).iterator());
                } else {
                  store.put(key(i), value(i));
                }
              }
            });
    Eventually.await("the writer", () -> next.get() > KEYS + 1);
    store.database.saves().saveNow();
    saved.set(true);
    writer.join();
    crash(store);
    var resumed = own(open(builder()));
    resumed.database.awaitCatchUp(Long.MAX_VALUE);
    assertHolds(resumed, 0, next.get());
    assertThat(warnings.take()).isEmpty();
  }

  private void loseTheWal() throws IOException {
    Files.delete(directory.resolve(DurableState.FILE));
    for (Path wal : DatabaseFiles.list(directory, DatabaseFiles.WAL)) {
      Files.write(wal, new byte[0]);
    }
  }

  /** Checks that lookups find all that a scan does, before any rebuild can repair the filters. */
  private void assertLookupsAgreeWithAScan(StoreBuilder builder) {
    var store = own(open(builder.environment(new HeldUpkeep())));
    assertThat(store.getAll(TextStores.keysOf(store.scan()))).isNotEmpty().doesNotContainNull();
    assertThat(warnings.take()).isEmpty();
  }

  private static void deleteSome(KeyValueStore<String, String> store) {
    for (int i = 0; i < MORE; i++) {
      store.delete(key(i));
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void lostDeletesBringBackNoKeyThatARebuildHasDropped(boolean asARange) throws Exception {
    var store = openFilledAndSaved(builder());
    if (asARange) {
      store.deleteRange(key(0), key(MORE));
    } else {
      deleteSome(store);
    }
    rebuildAndSave(store);
    crash(store);
    loseTheWal();
    assertLookupsAgreeWithAScan(builder());
  }

  /** The filters are saved as a checkpoint's are: whole, and beside a WAL that holds writes. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void deletesThatWereReplayedButNotFlushedAreNotTakenForDurable(boolean saves) throws Exception {
    var store = openFilledAndSaved(builder(Layout.KEPT_WAL));
    deleteSome(store);
    store.family.segments().invalidate();
    store.awaitFilters();
    long sequence = db(store).getLatestSequenceNumber();
    crash(store);
    SavedFilters.save(
        directory,
        directory,
        SavedFilters.stamp(directory, sequence, sequence),
        Map.of(0, store.family.filters()));
    store = own(open(builder(Layout.KEPT_WAL).environment(new HeldUpkeep())));
    if (saves) {
      store.database.saves().saveNow();
    }
    crash(store);
    loseTheWal();
    assertLookupsAgreeWithAScan(builder());
  }

  @Test
  void saveFlushesOnlyAfterARebuild() throws Exception {
    var store = openFilledAndSaved(builder());
    List<Path> tables = DatabaseFiles.list(directory, DatabaseFiles.TABLE);
    deleteSome(store);
    store.database.saves().saveNow();
    assertThat(DatabaseFiles.list(directory, DatabaseFiles.TABLE)).isEqualTo(tables);
    crash(store);
    loseTheWal();
    assertResumed(own(open(builder())), KEYS);
  }

  @Test
  void restoredBackupThatBringsBackDeletedKeysIsScanned() throws Exception {
    var store = openFilledAndSaved(builder());
    String backups = Files.createDirectory(root.resolve("backups")).toString();
    var engine = own(BackupEngine.open(Env.getDefault(), own(new BackupEngineOptions(backups))));
    engine.createNewBackup(db(store));
    deleteSome(store);
    rebuildAndSave(store);
    Path crashed = image(store, "crashed");
    store.close();
    engine.restoreDbFromLatestBackup(
        directory.toString(), directory.toString(), own(new RestoreOptions(false)));
    copySavedFilters(crashed.resolve("db"), directory);
    Files.deleteIfExists(directory.resolve(DurableState.FILE));
    assertNotResumed(builder(), "it is stale", KEYS);
  }

  /** It has the same identity, options and name of its MANIFEST, and lacks only the last flush. */
  @Test
  void diskSnapshotFromJustBeforeTheSaveIsScanned() throws Exception {
    var store = openFilledAndSaved(builder());
    Path older = image(store, "older");
    deleteSome(store);
    rebuildAndSave(store);
    copySavedFilters(image(store, "newer").resolve("db"), older.resolve("db"));
    store.close();
    restore(older);
    assertNotResumed(builder(), "it is stale", KEYS);
  }

  /** Both copies get a MANIFEST and OPTIONS of the same name, and tables of the same numbers. */
  @Test
  void copyThatDivergedCannotLendItsFilters() throws Exception {
    openFilledAndSaved(builder()).close();
    Path common = TestFiles.copy(disk, root.resolve("common"));
    var twin = own(open(builder()));
    fill(twin, 2 * KEYS, 2 * KEYS + MORE);
    twin.flush();
    twin.database.saves().saveNow();
    Path ofTwin = image(twin, "twin");
    twin.close();
    restore(common);
    var store = own(open(builder()));
    for (int half = 0; half < 2; half++) {
      fill(store, KEYS + half * MORE, KEYS + (half + 1) * MORE);
      store.flush();
    }
    crash(store);
    copySavedFilters(ofTwin.resolve("db"), directory);
    assertNotResumed(builder(), "it is stale", KEYS + 2 * MORE);
  }

  /** Leaves a crashed store whose newest table holds the deletes of keys that its filters lack. */
  private void crashWithDeletesInATable(StoreBuilder builder) throws Exception {
    var store = openFilledAndSaved(builder);
    store.compact();
    deleteSome(store);
    rebuildAndSave(store);
    crash(store);
  }

  /** Brings the deleted keys back without adding a table. */
  private static void dropTheDeletes(RocksDB db) throws RocksDBException {
    db.pauseBackgroundWork();
    db.promoteL0(1);
    db.deleteFilesInRanges(
        db.getDefaultColumnFamily(), List.of(bytes(key(0)), bytes(key(MORE))), true);
    db.continueBackgroundWork();
    assertThat(db.get(bytes(key(0)))).isNotNull();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void openByAnotherProgramMeansAScan(boolean reusesManifest) throws Exception {
    crashWithDeletesInATable(builder());
    Path manifest = DatabaseFiles.manifest(directory);
    Properties text = new Properties();
    text.setProperty("reuse_manifest_on_open", String.valueOf(reusesManifest));
    var options =
        own(
            new Options(
                own(DBOptions.getDBOptionsFromProps(text)), own(new ColumnFamilyOptions())));
    try (RocksDB plain = RocksDB.open(options, directory.toString())) {
      dropTheDeletes(plain);
    }
    assertThat(DatabaseFiles.manifest(directory).equals(manifest)).isEqualTo(reusesManifest);
    assertNotResumed(builder(), "it is stale", KEYS);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void programThatSlipsInDuringTheOpenMeansAScan(boolean readOnly) throws Exception {
    crashWithDeletesInATable(builder());
    AtomicBoolean slipped = new AtomicBoolean();
    // RocksDB first logs before it takes the lock or reads the MANIFEST.
    Logger intruder =
        new Logger(InfoLogLevel.INFO_LEVEL) {
          @Override
          protected void log(InfoLogLevel level, String message) {
            if (!slipped.getAndSet(true)) {
              try (PlainRocksDb plain = new PlainRocksDb(directory)) {
                dropTheDeletes(plain.db);
              } catch (RocksDBException e) {
                throw new AssertionError(e);
              }
            }
          }
        };
    own(intruder);
    assertNotResumed(
        builder().readOnly(readOnly).dbOptions(o -> o.setLogger(intruder)),
        "another process",
        KEYS);
  }

  @Test
  void familyThatHasPassedThroughIsNoLongerCovered() throws Exception {
    crashWithDeletesInATable(builder());
    var filter = own(new RemoveEmptyValueCompactionFilter());
    var store = own(open(builder().familyOptions((name, o) -> o.setCompactionFilter(filter))));
    // As a compaction filter that skips ahead could.
    dropTheDeletes(db(store));
    crash(store);
    TestFiles.replace(
        TestFiles.newest(directory, "OPTIONS-\\d+"),
        "compaction_filter=.*",
        "compaction_filter=nullptr");
    Files.delete(directory.resolve(DurableState.FILE));
    assertResumed(own(open(builder())), KEYS);
  }

  @Test
  void bestEffortsRecoveryMeansAScan() throws Exception {
    crashWithDeletesInATable(builder());
    Files.delete(TestFiles.newest(directory, ".*\\.sst"));
    assertNotResumed(builder().dbOptions(o -> o.setBestEffortsRecovery(true)), "it is stale", KEYS);
  }

  @Test
  void salvageOfADamagedStoreMeansAScan() throws Exception {
    var store = openFilledAndSaved(builder());
    store.synced().put("lost", "v");
    crash(store);
    Files.write(TestFiles.newest(directory, ".*\\.log"), new byte[0]);
    assertNotResumed(builder().salvage(true), "it is stale", KEYS);
  }

  @Test
  void damagedCoverageMeansAScan() throws Exception {
    crash(openFilledAndSaved(builder()));
    Path coverage = TestFiles.newest(directory, COVERAGE);
    TestFiles.flipByte(coverage, Files.size(coverage) - 5);
    assertNotResumed(builder(), "it is stale", KEYS);
  }

  @Test
  void changedTableThatCannotBeReadLeavesNoFilter() throws Exception {
    var store = openFilledAndSaved(builder());
    fill(store, KEYS, 2 * KEYS);
    store.flush();
    crash(store);
    Path table = TestFiles.newest(directory, ".*\\.sst");
    TestFiles.flipByte(table, Files.size(table) / 4);
    var resumed = own(open(builder()));
    assertFails(StoreException.Reason.CORRUPTION, "build the filters", resumed::awaitFilters);
    assertHolds(resumed, 2 * KEYS - MORE, 2 * KEYS);
    assertThat(warnings.take()).anyMatch(warning -> warning.contains("changes cannot be read"));
  }

  @Test
  void familyCreatedAfterTheSaveIsScannedAlone() throws Exception {
    var store = openFilledAndSaved(builder());
    fill(family(store, "late"), 0, MORE);
    store.database.saves().look();
    crash(store);
    store = own(open(builder()));
    assertResumed(store, KEYS);
    family(store, "late").awaitFilters();
    assertHolds(family(store, "late"), 0, MORE);
  }

  @Test
  void coverageFollowsRocksDbToANewManifest() throws Exception {
    StoreBuilder builder =
        builder()
            .dbOptions(o -> o.setMaxManifestFileSize(1))
            .familyOptions((name, o) -> o.setDisableAutoCompactions(true));
    var store = openFilledAndSaved(builder);
    Path manifest = DatabaseFiles.manifest(directory);
    int keys = KEYS;
    for (; DatabaseFiles.manifest(directory).equals(manifest); keys++) {
      assertThat(keys).isLessThan(KEYS + 200);
      store.bulkLoad(entries(keys, keys + 1).iterator());
    }
    store.database.saves().look();
    crash(store);
    assertResumed(own(open(builder)), keys);
  }

  @Test
  void saveThatFailsOrIsCutShortLeavesTheEarlierOne() throws Exception {
    var store = openFilledAndSaved(builder());
    fill(store, KEYS, KEYS + MORE);
    Path partial = Files.createDirectory(directory.resolve(FilterFile.NAME + ".partial"));
    assertFails(StoreException.Reason.IO, "save the filters", store.database.saves()::saveNow);
    // A kill between the last two steps leaves the next save's coverage, but not its filters.
    Path before = image(store, "before");
    store.database.saves().saveNow();
    Path next = TestFiles.newest(directory, COVERAGE);
    Files.copy(next, before.resolve("db").resolve(next.getFileName()));
    store.close();
    restore(before);
    Files.write(partial, Arrays.copyOf(Files.readAllBytes(directory.resolve(FilterFile.NAME)), 99));
    assertResumed(own(open(builder())), KEYS + MORE);
    assertThat(TestFiles.list(directory, COVERAGE + "|.*partial")).hasSize(1);
  }

  @Test
  void crashStraightAfterACreateOrADropResumes() throws Exception {
    var store = own(open(builder()));
    fill(store, 0, KEYS);
    fill(family(store, "old"), 0, MORE);
    fill(family(store, "kept"), 0, KEYS);
    store.flush();
    family(store, "old").awaitFilters();
    rebuildAndSave(family(store, "kept"));
    rebuildAndSave(store);
    // With this held, none of the store's own looks can renew the coverage.
    Path dropped;
    Path created;
    synchronized (store.database.saves()) {
      family(store, "old").put("only in the WAL", "v");
      store.dropFamily("old");
      dropped = image(store, "dropped");
      fill(family(store, "old"), MORE, 2 * MORE);
      created = image(store, "created");
    }
    store.close();
    for (Path image : List.of(dropped, created)) {
      restore(image);
      try (var resumed = open(builder())) {
        assertResumed(resumed, KEYS);
        assertResumed(family(resumed, "kept"), KEYS);
        assertThat(TextStores.keysOf(family(resumed, "old").scan()))
            .isEqualTo(TextStores.keys(MORE, image.equals(created) ? 2 * MORE : MORE));
      }
    }
  }

  @Test
  void familyThatIsDroppedBeforeItHasCaughtUpLetsItsTablesGo() throws Exception {
    var store = openFilledAndSaved(builder());
    rebuildAndSave(family(store, "old"));
    fill(family(store, "old"), 0, MORE);
    crash(store);
    HeldUpkeep upkeep = new HeldUpkeep();
    var resumed = own(open(builder().environment(upkeep)));
    resumed.dropFamily("old");
    upkeep.released.countDown();
    assertResumed(resumed, KEYS);
    Eventually.await("its table to go", () -> TestFiles.list(directory, ".*\\.sst").size() == 1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void unloggedDeletesThatARebuildHasSeenCauseNoFalseNegative(boolean saved) throws Exception {
    var store = openFilledAndSaved(builder());
    store.unlogged().deleteRange(key(0), key(KEYS / 2));
    fill(store.unlogged(), KEYS, KEYS + MORE);
    store.put("logged", "v");
    store.syncWal();
    store.family.segments().invalidate();
    store.awaitFilters();
    if (saved) {
      store.database.saves().saveNow();
    }
    crash(store);
    var resumed = own(open(builder()));
    resumed.database.awaitCatchUp(Long.MAX_VALUE);
    // A save flushes the deletes, and without one the crash loses them.
    assertThat(resumed.first().getKey()).isEqualTo(key(saved ? KEYS / 2 : 0));
    assertThat(resumed.contains(key(KEYS))).isEqualTo(saved);
    assertThat(TextStores.keysOf(resumed.scan())).contains("logged").allMatch(resumed::contains);
    assertThat(warnings.take()).isEmpty();
  }

  @Test
  void flushesOfUnloggedWritesAloneDoNotLookLikeDamage() throws Exception {
    var store = openFilledAndSaved(builder());
    for (int i = KEYS; i < KEYS + 2; i++) {
      fill(store.unlogged(), i, i + 1);
      store.flush();
    }
    store.unlogged().delete(key(0));
    crash(store);
    assertResumed(own(open(builder())), KEYS + 2);
  }
}
