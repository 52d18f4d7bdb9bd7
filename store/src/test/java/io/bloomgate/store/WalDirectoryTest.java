package io.bloomgate.store;

import static io.bloomgate.store.TextStores.assertFilters;
import static io.bloomgate.store.TextStores.assertHolds;
import static io.bloomgate.store.TextStores.fill;
import static io.bloomgate.store.TextStores.key;
import static io.bloomgate.store.TextStores.keys;
import static io.bloomgate.store.TextStores.open;
import static io.bloomgate.store.TextStores.value;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.rocksdb.RocksDBException;

/** A database that keeps its WAL in another directory, with a write that is only there. */
class WalDirectoryTest extends StoreFixture {
  private Path wal;

  @BeforeEach
  void writeToTheWal() throws RocksDBException {
    wal = root.resolve("the wal;#1");
    put(0);
  }

  private void put(int number) throws RocksDBException {
    try (PlainRocksDb plain =
        new PlainRocksDb(directory, db -> db.setWalDir(wal.toString()), o -> {})) {
      plain.put(key(number), value(number));
    }
  }

  @Test
  void isAdoptedAndItsSavedFiltersGoStaleWithTheWal() throws Exception {
    Map<String, String> options = PlainRocksDb.storedOptions(directory);
    try (var store = open(directory)) {
      store.awaitFilters();
      assertHolds(store, 0, 1);
    }
    assertThat(PlainRocksDb.storedOptions(directory)).isEqualTo(options);
    try (var store = open(directory)) {
      assertFilters(store, 0, 1);
    }
    assertThat(warnings.take()).isEmpty();
    put(1);
    assertHolds(own(open(directory)), 0, 2);
    assertThat(warnings.take()).singleElement().asString().contains("stale");
  }

  @Test
  void missingWalDirectoryIsRefusedUntilTheUserNamesIt() throws Exception {
    Path moved = Files.move(wal, root.resolve("moved"));
    assertRefusedUnchanged(builder(), wal.toString());
    assertHolds(own(open(builder().dbOptions(o -> o.setWalDir(moved.toString())))), 0, 1);
  }

  @Test
  void copyDoesNotConsumeTheWalOfTheOriginal() throws Exception {
    Path copy = TestFiles.copy(directory, root.resolve("copy"));
    assertRefusedUnchanged(TestStores.builder(copy), wal.toString());
    String ownWal = TestFiles.copy(wal, root.resolve("wal of the copy")).toString();
    assertHolds(own(open(TestStores.builder(copy).dbOptions(o -> o.setWalDir(ownWal)))), 0, 1);
    assertHolds(own(open(directory)), 0, 1);
  }

  @Test
  void copyWithWalFilesOfItsOwnIsRefusedUntilTheUserChooses() throws Exception {
    for (Path file : TestFiles.list(wal, ".*\\.log")) {
      Files.copy(file, directory.resolve(file.getFileName()));
    }
    assertRefusedUnchanged(builder(), "WAL files of its own");
    assertHolds(own(open(builder().dbOptions(o -> o.setWalDir("")))), 0, 1);
  }

  @Test
  void movedDatabaseKeepsItsWalDirectory() throws Exception {
    assertHolds(own(open(Files.move(directory, root.resolve("moved")))), 0, 1);
  }

  @Test
  void walDirectoryCanBeChangedOnlyOnceItsWritesAreFlushed() throws Exception {
    StoreBuilder elsewhere = builder().dbOptions(o -> o.setWalDir(root.resolve("new").toString()));
    assertRefusedUnchanged(elsewhere, wal.toString());
    open(directory).close();
    assertHolds(own(open(elsewhere)), 0, 1);
  }

  @Test
  void checkpointHasAWalOfItsOwn() throws Exception {
    try (var store = open(directory)) {
      store.awaitFilters();
      store.checkpoint(root.resolve("checkpoint"));
      fill(store, 1, 2);
      Map<Path, String> before = TestFiles.contents(wal);
      try (var checkpoint = open(root.resolve("checkpoint"))) {
        assertFilters(checkpoint, 0, 1);
        assertThat(checkpoint.getAll(keys(0, 2))).containsExactly(value(0), null);
      }
      assertThat(TestFiles.contents(wal)).isEqualTo(before);
    }
    assertHolds(own(open(directory)), 0, 2);
  }
}
