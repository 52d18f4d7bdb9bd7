package io.bloomgate.store;

import static io.bloomgate.store.StoreException.Reason.CORRUPTION;
import static io.bloomgate.store.TextStores.assertFails;
import static io.bloomgate.store.TextStores.assertHolds;
import static io.bloomgate.store.TextStores.family;
import static io.bloomgate.store.TextStores.fill;
import static io.bloomgate.store.TextStores.key;
import static io.bloomgate.store.TextStores.keysOf;
import static io.bloomgate.store.TextStores.open;
import static io.bloomgate.store.TextStores.value;
import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.store.internal.base.DatabaseFiles;
import io.bloomgate.store.internal.damage.DurableState;
import io.bloomgate.store.internal.rocks.RocksFamily;
import io.bloomgate.store.internal.rocks.RocksInternals;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.rocksdb.FlushOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.WALRecoveryMode;

/** Damages the WAL and the MANIFEST of a store whose process has died. */
class DamageTest extends StoreFixture {
  private static final String WAL = "\\d+\\.log";
  private static final String MANIFEST = "MANIFEST-\\d+";

  enum Damage {
    EARLY_BIT,
    LENGTH_OF_A_LATE_RECORD,
    LAST_BYTE,
    ZEROED_PAGE,
    DELETED;

    void apply(Path wal) throws IOException {
      long size = Files.size(wal);
      switch (this) {
        case EARLY_BIT -> TestFiles.flipByte(wal, size / 10);
        case LENGTH_OF_A_LATE_RECORD -> TestFiles.flipByte(wal, size - 2 * RECORD + 5);
        case LAST_BYTE -> TestFiles.flipByte(wal, size - 1);
        case ZEROED_PAGE -> zero(wal, 4096, 8192);
        case DELETED -> Files.delete(wal);
      }
    }
  }

  /** The bytes in the WAL of a put whose number has three digits. */
  private static final int RECORD = 7 + 12 + 1 + 10 + 5;

  private static void zero(Path file, long from, long to) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    Arrays.fill(bytes, (int) from, (int) to, (byte) 0);
    Files.write(file, bytes);
  }

  private static void cut(Path file, long length) throws IOException {
    try (RandomAccessFile open = new RandomAccessFile(file.toFile(), "rw")) {
      open.setLength(length);
    }
  }

  private static void put(KeyValueStore<String, String> store, int from, int to) {
    IntStream.range(from, to).forEach(i -> store.put(key(i), value(i)));
  }

  /** Leaves in {@link #directory} what a kill after the writes would. */
  private void crashAfter(Consumer<KeyValueStore<String, String>> writes) throws IOException {
    crashAfter(TestStores.builder(root.resolve("live")), writes);
  }

  private void crashAfter(StoreBuilder live, Consumer<KeyValueStore<String, String>> writes)
      throws IOException {
    try (var store = open(live)) {
      writes.accept(store);
      DatabaseFiles.delete(directory);
      TestFiles.copy(root.resolve("live"), directory);
    }
  }

  /** Flushes as RocksDB does when a memtable is full, without the store's knowledge. */
  private static void flushBehind(KeyValueStore<?, ?> store) {
    RocksFamily backend = store.family.backend();
    try (FlushOptions flush = new FlushOptions().setWaitForFlush(true)) {
      RocksInternals.db(backend).flush(flush, RocksInternals.handle(backend));
    } catch (RocksDBException e) {
      throw new AssertionError(e);
    }
  }

  /**
   * Leaves 100 synced writes in the first WAL, and returns another family that has flushed past it.
   */
  private static KeyValueStore<String, String> startSecondWal(KeyValueStore<String, String> store) {
    var other = family(store, "other");
    put(store.synced(), 0, 100);
    put(other, 0, 100);
    flushBehind(other);
    return other;
  }

  private void assertRefusedThenSalvaged(String cause) throws IOException {
    assertRefusedUnchanged(builder(), CORRUPTION, cause);
    assertRefusedUnchanged(builder().readOnly(true), CORRUPTION, "salvage(true)");
    assertOpensAndKeepsTheFiles(builder().salvage(true));
  }

  private void assertOpensAndKeepsTheFiles(StoreBuilder builder) throws IOException {
    var before = TestFiles.contents(directory);
    before.keySet().removeIf(file -> !file.toString().matches(WAL + "|" + MANIFEST));
    open(builder).close();
    Path copy = TestFiles.newest(directory, "BLOOMGATE-DAMAGED-.*");
    assertThat(TestFiles.contents(copy)).containsAllEntriesOf(before);
    assertThat(warnings.take()).anyMatch(error -> error.contains(copy.toString()));
    open(directory).close();
    assertThat(warnings.take()).isEmpty();
  }

  private void assertOpensQuietly(int entries) throws IOException {
    try (var store = open(directory)) {
      assertHolds(store, 0, entries);
    }
    assertThat(warnings.take()).allMatch(warning -> warning.contains("it is stale"));
    assertThat(TestFiles.list(directory, "BLOOMGATE-DAMAGED-.*")).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void lostSyncedWritesAreRefusedUntilSalvaged(Damage damage) throws IOException {
    crashAfter(store -> put(store.synced(), 0, 1000));
    damage.apply(TestFiles.newest(directory, WAL));
    assertRefusedThenSalvaged("the WAL");
    List<String> left = keysOf(own(open(directory)).scan());
    assertThat(left).hasSizeLessThan(1000).isEqualTo(TextStores.keys(0, left.size()));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, RECORD, 500 * RECORD})
  void walThatIsCutWithinItsSyncedWritesIsRefused(int lost) throws IOException {
    crashAfter(store -> put(store.synced(), 0, 1000));
    Path wal = TestFiles.newest(directory, WAL);
    cut(wal, Files.size(wal) - lost);
    assertRefusedThenSalvaged("is intact only up to");
  }

  @ParameterizedTest
  @EnumSource
  void lostUnsyncedWritesAreReportedAndTheFilesKept(Damage damage) throws IOException {
    crashAfter(store -> put(store, 0, 1000));
    damage.apply(TestFiles.newest(directory, WAL));
    assertOpensAndKeepsTheFiles(builder());
  }

  @Test
  void syncedWriteVouchesForThoseBeforeItAndNotForThoseAfter() throws IOException {
    Consumer<KeyValueStore<String, String>> writes =
        store -> {
          put(store, 0, 500);
          put(store.synced(), 500, 501);
          put(store, 501, 1000);
        };
    crashAfter(writes);
    Path wal = TestFiles.newest(directory, WAL);
    TestFiles.flipByte(wal, 100);
    assertRefusedUnchanged(builder(), CORRUPTION, "the WAL");
    TestFiles.flipByte(wal, 100);
    TestFiles.flipByte(wal, Files.size(wal) - 499 * RECORD + 10);
    assertOpensAndKeepsTheFiles(builder());
    assertHolds(own(open(directory)), 0, 501);
  }

  @Test
  void tornTailJustOpensWhereverItEnds() throws IOException {
    Random random = new Random(1);
    for (int round = 0; round < 20; round++) {
      long[] synced = new long[1];
      DatabaseFiles.delete(root.resolve("live"));
      crashAfter(
          store -> {
            put(store.synced(), 0, 10);
            synced[0] = root.resolve("live/000004.log").toFile().length();
            IntStream.range(0, 20).forEach(i -> store.put("big" + i, "x".repeat(i * 4000)));
          });
      Path wal = TestFiles.newest(directory, WAL);
      long end = synced[0] + random.nextInt((int) (Files.size(wal) - synced[0]));
      if (round % 2 == 0) {
        cut(wal, end);
      } else {
        zero(wal, end, Files.size(wal));
      }
      assertOpensQuietly(10);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void olderWalIsMissedEvenThoughAnotherFamilyHasFlushedPastIt(boolean deleted) throws IOException {
    crashAfter(store -> put(startSecondWal(store).synced(), 100, 200));
    Path older = TestFiles.list(directory, WAL).get(0);
    if (deleted) {
      Files.delete(older);
    } else {
      cut(older, 0);
    }
    assertRefusedUnchanged(builder(), CORRUPTION, older.getFileName().toString());
  }

  @Test
  void familyThatHasFlushedPastATornWalNeedsSalvaging() throws IOException {
    crashAfter(
        store -> {
          var other = family(store, "other");
          put(other, 0, 100);
          put(store, 0, 100);
          flushBehind(other);
          put(store, 100, 200);
        });
    Path older = TestFiles.list(directory, WAL).get(0);
    cut(older, Files.size(older) - 3);
    assertFails(CORRUPTION, "salvage(true)", () -> open(directory));
    try (var readOnly = open(builder().salvage(true).readOnly(true))) {
      assertHolds(readOnly, 100, 200);
    }
    assertOpensAndKeepsTheFiles(builder().salvage(true));
    var store = own(open(directory));
    assertHolds(store, 0, 99);
    assertHolds(store, 100, 200);
    assertHolds(family(store, "other"), 0, 100);
    assertThat(PlainRocksDb.storedOptions(directory)).containsValue("kPointInTimeRecovery");
  }

  @Test
  void walThatHasBeenFlushedIsNotMissed() throws IOException {
    crashAfter(
        store -> {
          put(store.synced(), 0, 100);
          flushBehind(store);
          put(store, 100, 200);
        });
    assertOpensQuietly(200);
  }

  @ParameterizedTest
  @ValueSource(strings = {"flush", "background", "close", "plain"})
  void manifestThatLacksFlushedTablesIsRefused(String how) throws Exception {
    if (how.equals("plain")) {
      try (PlainRocksDb plain = new PlainRocksDb(directory)) {
        for (int i = 0; i < 3; i++) {
          plain.put(key(i), value(i));
          plain.flush();
        }
      }
    } else if (how.equals("close")) {
      try (var store = open(directory)) {
        fill(store, 0, 100);
        flushBehind(store);
        fill(store, 100, 200);
      }
    } else {
      crashAfter(
          store -> {
            for (int i = 0; i < 3; i++) {
              fill(store, 100 * i, 100 * i + 100);
              if (how.equals("flush")) {
                store.flush();
              } else {
                flushBehind(store);
              }
            }
            put(store, 300, 400);
          });
    }
    Path manifest = TestFiles.newest(directory, MANIFEST);
    cut(manifest, Files.size(manifest) / 2);
    List<Path> tables = TestFiles.list(directory, ".*sst");
    assertRefusedThenSalvaged("MANIFEST");
    Path copy = TestFiles.newest(directory, "BLOOMGATE-DAMAGED-.*");
    assertThat(copy.resolve(tables.get(tables.size() - 1).getFileName())).exists();
  }

  @ParameterizedTest
  @ValueSource(strings = {"background", "checkpoint", "plain"})
  void manifestThatIsCutBetweenRecordsLosesNothingInSilence(String how) throws Exception {
    Consumer<KeyValueStore<String, String>> writes =
        store -> {
          var other = family(store, "other");
          for (int i = 0; i < 3; i++) {
            fill(store, 100 * i, 100 * i + 100);
            fill(other, 100 * i, 100 * i + 100);
            flushBehind(other);
            flushBehind(store);
          }
        };
    if (how.equals("checkpoint")) {
      DatabaseFiles.delete(directory);
      try (var store = open(root.resolve("live"))) {
        writes.accept(store);
        store.checkpoint(directory);
      }
    } else {
      crashAfter(writes);
    }
    if (how.equals("plain")) {
      Files.delete(directory.resolve(DurableState.FILE));
    }
    Path whole = TestFiles.copy(directory, root.resolve("whole"));
    List<Path> tables = TestFiles.list(directory, ".*sst");
    Path manifest = TestFiles.newest(directory, MANIFEST);
    ByteBuffer records = ByteBuffer.wrap(Files.readAllBytes(manifest)).order(LITTLE_ENDIAN);
    int losses = 0;
    for (int end = 0; end < records.limit(); end += 7 + records.getShort(end + 4)) {
      DatabaseFiles.delete(directory);
      TestFiles.copy(whole, directory);
      cut(manifest, end);
      try (var store = open(directory)) {
        if (keysOf(store.scan()).size() < 300) {
          losses++;
          assertThat(how).isEqualTo("plain");
          Path copy = TestFiles.newest(directory, "BLOOMGATE-DAMAGED-.*");
          assertThat(warnings.take()).anyMatch(error -> error.contains(copy.toString()));
          assertThat(tables).allMatch(table -> Files.exists(copy.resolve(table.getFileName())));
        }
      } catch (StoreException e) {
        losses++;
        assertThat(e.reason()).isEqualTo(CORRUPTION);
        assertThat(tables).allMatch(Files::exists);
      }
      warnings.take();
    }
    assertThat(losses).isGreaterThanOrEqualTo(3);
  }

  @Test
  void damagedManifestIsSentToRepairRatherThanSalvage() throws IOException {
    crashAfter(store -> put(store.synced(), 0, 100));
    TestFiles.flipByte(TestFiles.newest(directory, MANIFEST), 20);
    assertRefusedUnchanged(builder(), CORRUPTION, "ldb repair");
    assertFails(CORRUPTION, "ldb repair", () -> open(builder().salvage(true)));
    assertThat(warnings.take()).isNotEmpty();
  }

  @ParameterizedTest
  @EnumSource(names = {"AbsoluteConsistency", "TolerateCorruptedTailRecords"})
  void salvageOverridesAStrictRecoveryModeOnce(WALRecoveryMode mode) throws IOException {
    crashAfter(
        TestStores.builder(root.resolve("live"))
            .dbOptions(options -> options.setWalRecoveryMode(mode)),
        store -> put(store.synced(), 0, 1000));
    Damage.EARLY_BIT.apply(TestFiles.newest(directory, WAL));
    assertRefusedThenSalvaged("the WAL");
    assertHolds(own(open(directory)), 0, 50);
    assertThat(PlainRocksDb.storedOptions(directory)).containsValue("k" + mode);
  }

  @Test
  void ownersWalThatIsGoneIsReported() throws Exception {
    try (PlainRocksDb plain = new PlainRocksDb(directory)) {
      plain.put(key(0), value(0));
    }
    Files.delete(TestFiles.newest(directory, WAL));
    assertOpensAndKeepsTheFiles(builder());
  }

  @Test
  void walDirectoryThatIsEmptyIsRefused() throws Exception {
    Path wals = root.resolve("wals");
    try (PlainRocksDb plain =
        new PlainRocksDb(directory, o -> o.setWalDir(wals.toString()), o -> {})) {
      plain.put(key(0), value(0));
    }
    Files.move(wals, root.resolve("unmounted"));
    Files.createDirectory(wals);
    assertRefusedUnchanged(builder(), StoreException.Reason.REFUSED, "has no WAL files");
  }

  @Test
  void checkpointCopiedOverItsOriginalOpens() throws Exception {
    Path checkpoint = root.resolve("checkpoint");
    try (var store = open(directory)) {
      put(store, 0, 100);
      store.checkpoint(checkpoint);
      put(store, 100, 200);
    }
    for (Path file : TestFiles.list(directory, ".*(sst|log)")) {
      Files.delete(file);
    }
    for (Path file : TestFiles.list(checkpoint, ".*")) {
      Files.copy(file, directory.resolve(file.getFileName()), REPLACE_EXISTING);
    }
    assertOpensQuietly(100);
  }

  @Test
  void recycledWalThatIsNotWrittenYetIsNoDamage() throws IOException {
    try (var store = open(builder().dbOptions(options -> options.setRecycleLogFileNum(2)))) {
      for (int i = 0; i < 4; i++) {
        put(store.synced(), 100 * i, 100 * i + 100);
        store.flush();
      }
    }
    assertOpensQuietly(400);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void manifestThatTracksWalsOpensWithATornRecordOrWithoutOptions(boolean hasOptions)
      throws Exception {
    Path live = root.resolve("live");
    open(live).close();
    String option = "track_and_verify_wals_in_manifest=";
    TestFiles.replace(TestFiles.newest(live, "OPTIONS-\\d+"), option + "false", option + "true");
    crashAfter(
        store -> {
          startSecondWal(store);
          put(store.synced(), 100, 200);
        });
    Files.write(
        TestFiles.newest(directory, MANIFEST), new byte[] {1, 2, 3, 4, 40, 0, 1, 9}, APPEND);
    for (Path file : TestFiles.list(directory, hasOptions ? "" : "OPTIONS-\\d+")) {
      Files.delete(file);
    }
    for (StoreBuilder way : List.of(builder().readOnly(true), builder().allowUpgrade(true))) {
      try (var store = open(way)) {
        assertHolds(store, 0, 200);
      }
    }
    warnings.take();
  }

  @Test
  void syncedWriteThatStartsANewWalIsVouchedFor() throws IOException {
    Path live = root.resolve("live");
    crashAfter(
        TestStores.builder(live)
            .familyOptions((name, options) -> options.setWriteBufferSize(1 << 16)),
        store -> {
          // Its unflushed write keeps the first WAL, so that the second is easy to see.
          put(family(store, "other"), 0, 1);
          for (int i = 0; live.toFile().list((in, name) -> name.matches(WAL)).length < 2; i++) {
            store.synced().put(key(i), "x".repeat(10_000));
          }
          flushBehind(store);
        });
    List<Path> wals = TestFiles.list(directory, WAL);
    cut(wals.get(1), Files.size(wals.get(1)) / 2);
    assertRefusedUnchanged(builder(), CORRUPTION, wals.get(1).getFileName().toString());
  }

  @Test
  void killBeforeAnOpenHasStoredItsOptionsIsNoDamage() throws Exception {
    crashAfter(store -> put(store.synced(), 0, 1));
    Path options = TestFiles.newest(directory, "OPTIONS-\\d+");
    new PlainRocksDb(directory).close();
    Files.delete(TestFiles.newest(directory, "OPTIONS-\\d+"));
    assertThat(TestFiles.newest(directory, "OPTIONS-\\d+")).isEqualTo(options);
    assertOpensQuietly(1);
  }

  @Test
  void tornWalThatAnOpenHasKeptIsNoDamageLater() throws IOException {
    Path live = root.resolve("live");
    StoreBuilder keeping = TestStores.builder(live).dbOptions(options -> options.setAllow2pc(true));
    crashAfter(keeping, store -> put(store, 0, 101));
    Path first = TestFiles.newest(directory, WAL);
    cut(first, Files.size(first) - 3);
    DatabaseFiles.delete(live);
    TestFiles.copy(directory, live);
    crashAfter(keeping, store -> put(store, 100, 200));
    assertOpensQuietly(200);
  }

  @Test
  void walsThatRecoveryKeepsStayVouchedFor() throws IOException {
    StoreBuilder live =
        TestStores.builder(root.resolve("live"))
            .dbOptions(options -> options.setAvoidFlushDuringRecovery(true));
    crashAfter(
        live,
        store -> {
          put(store.synced(), 0, 100);
          put(store, 100, 101);
        });
    Path first = TestFiles.newest(directory, WAL);
    cut(first, Files.size(first) - 3);
    DatabaseFiles.delete(root.resolve("live"));
    TestFiles.copy(directory, root.resolve("live"));
    crashAfter(live, store -> put(store.synced(), 100, 200));

    TestFiles.copy(directory, root.resolve("spare"));
    assertOpensQuietly(200);
    DatabaseFiles.delete(directory);
    TestFiles.copy(root.resolve("spare"), directory);
    Files.delete(first);
    assertRefusedUnchanged(builder(), CORRUPTION, "is gone");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "recycle_log_file_num=2",
        "wal_compression=kZSTD",
        "manual_wal_flush=true",
        "track_and_verify_wals=true",
        "track_and_verify_wals_in_manifest=true",
        "max_manifest_file_size=1"
      })
  void otherKindsOfLogAreReadRight(String option) throws Exception {
    Path live = root.resolve("live");
    open(live).close();
    TestFiles.replace(
        TestFiles.newest(live, "OPTIONS-\\d+"), "(?<= )" + option.replaceAll("=.*", "=.*"), option);
    crashAfter(
        store -> {
          for (int round = 0; round < 3; round++) {
            put(store.synced(), 0, 3000);
            flushBehind(store);
          }
          put(store.synced(), 3000, 4500);
        });
    TestFiles.copy(directory, root.resolve("spare"));
    assertOpensQuietly(4500);
    DatabaseFiles.delete(directory);
    TestFiles.copy(root.resolve("spare"), directory);
    TestFiles.flipByte(TestFiles.newest(directory, WAL), 100);
    if (option.startsWith("recycle")) {
      assertOpensAndKeepsTheFiles(builder());
    } else {
      assertRefusedUnchanged(builder(), CORRUPTION, "the WAL");
    }
  }

  @Test
  void whatTheOwnerDoesLaterIsNoDamage() throws Exception {
    crashAfter(store -> put(store.synced(), 0, 100));
    new PlainRocksDb(directory).close();
    assertOpensQuietly(100);

    RocksDB.destroyDB(directory.toString(), own(new org.rocksdb.Options()));
    try (PlainRocksDb plain = new PlainRocksDb(directory)) {
      plain.put(key(0), value(0));
    }
    assertOpensQuietly(1);
  }

  @Test
  void damagedRecordOfWhatIsDurableIsIgnored() throws IOException {
    crashAfter(store -> put(store.synced(), 0, 100));
    Path record = directory.resolve(DurableState.FILE);
    assertThat(DurableState.read(directory)).isNotNull();
    for (int i = 0; i < Files.size(record); i++) {
      TestFiles.flipByte(record, i);
      assertThat(DurableState.read(directory)).isNull();
      TestFiles.flipByte(record, i);
    }
    cut(record, 20);
    assertOpensQuietly(100);
  }
}
