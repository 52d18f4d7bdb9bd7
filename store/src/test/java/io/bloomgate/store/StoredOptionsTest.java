package io.bloomgate.store;

import static io.bloomgate.store.StoreException.Reason.CORRUPTION;
import static io.bloomgate.store.TextStores.assertFails;
import static io.bloomgate.store.TextStores.assertHolds;
import static io.bloomgate.store.TextStores.key;
import static io.bloomgate.store.TextStores.open;
import static io.bloomgate.store.TextStores.value;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.rocksdb.BuiltinComparator;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.DbPath;

/** Databases whose OPTIONS file is missing, damaged, or from another version of RocksDB. */
class StoredOptionsTest extends StoreFixture {
  /** Returns the OPTIONS file of a database with one key in a file and one in the WAL. */
  private Path write(Consumer<ColumnFamilyOptions> tuning) throws Exception {
    try (PlainRocksDb plain = new PlainRocksDb(directory, db -> {}, tuning, "other")) {
      plain.put(key(0), value(0));
      plain.flush();
      plain.put(key(1), value(1));
    }
    return TestFiles.newest(directory, "OPTIONS-\\d+");
  }

  private void deleteOptions() throws Exception {
    for (Path file : TestFiles.list(directory, "OPTIONS-\\d+")) {
      Files.delete(file);
    }
  }

  @Test
  void databaseWithoutStoredOptionsOpensWithItsWal() throws Exception {
    write(o -> {});
    deleteOptions();
    assertRefusedUnchanged(builder(), "allowUpgrade");
    assertHolds(own(open(builder().allowUpgrade(true))), 0, 2);
  }

  @Test
  void withoutStoredOptionsAnUnknownOrderIsRefused() throws Exception {
    write(o -> o.setComparator(BuiltinComparator.REVERSE_BYTEWISE_COMPARATOR));
    deleteOptions();
    assertRefusedUnchanged(builder().allowUpgrade(true), "ReverseBytewiseComparator");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "(?s).*",
        "(?s)\\[CFOptions \"default.*",
        "(?s)(?<=CFOptions \"other\"]\n).*",
        "(?s)\\[TableOptions/BlockBasedTable \"other.*",
        "(?s)(?<=block_size=40).{0,900}\\z",
        "(?<=max_open_files)="
      })
  void damagedOptionsAreRefused(String lost) throws Exception {
    TestFiles.replace(write(o -> {}), lost, "");
    assertRefusedUnchanged(builder(), CORRUPTION, "OPTIONS-");
  }

  @Test
  void valueThatCannotBeParsedIsRefusedByName() throws Exception {
    TestFiles.replace(write(o -> {}), "compaction_style=.*", "compaction_style=kSideways");
    assertRefusedUnchanged(builder(), "kSideways");
  }

  @Test
  void optionsOfAnOlderVersionAreAdoptedWithoutTheObsoleteOnes() throws Exception {
    Path file = write(o -> o.setWriteBufferSize(1 << 20));
    TestFiles.replace(file, "rocksdb_version=.*", "rocksdb_version=6.29.4");
    TestFiles.replace(file, "filter_policy=.*", "filter_policy=rocksdb.BuiltinBloomFilter");
    TestFiles.replace(
        file,
        "\\[DBOptions]",
        "$0\n  long_gone=1\n  wal_dir=" + directory.toString().replace("\\", "/"));
    TestFiles.replace(file, "\\[(CF|Table)Options.*", "$0\n  long_gone=1");
    assertHolds(own(open(directory)), 0, 2);
    assertThat(PlainRocksDb.storedOptions(directory))
        .containsEntry("[CFOptions \"other\"]  write_buffer_size", "1048576")
        .containsValue("bloomfilter:10:false");
  }

  @ParameterizedTest
  @ValueSource(strings = {"DBOptions", "CFOptions", "TableOptions"})
  void unknownOptionOfANewerVersionIsRefusedByName(String section) throws Exception {
    Path file = write(o -> {});
    TestFiles.replace(file, "rocksdb_version=.*", "rocksdb_version=99.0.0");
    TestFiles.replace(file, "\\[" + section + ".*", "$0\n  from_the_future=1");
    assertRefusedUnchanged(builder(), "from_the_future");
  }

  @Test
  void newerVersionWithOnlyKnownOptionsIsAdopted() throws Exception {
    TestFiles.replace(write(o -> {}), "rocksdb_version=.*", "rocksdb_version=99.0.0");
    assertHolds(own(open(directory)), 0, 2);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "prefix_extractor",
        "memtable_factory",
        "table_factory",
        "filter_policy",
        "sst_partitioner_factory",
        "compaction_filter",
        "flush_block_policy_factory"
      })
  void pluginOfTheOwnersIsRefusedByName(String option) throws Exception {
    TestFiles.replace(write(o -> {}), " " + option + "=.*", " " + option + "=OwnersPlugin");
    assertRefusedUnchanged(builder(), "OwnersPlugin");
  }

  @Test
  void dataFilesInOtherDirectoriesMustBeNamed() throws Exception {
    var paths = List.of(new DbPath(root.resolve("data"), 1L << 30));
    try (PlainRocksDb plain = new PlainRocksDb(directory, db -> db.setDbPaths(paths), o -> {})) {
      plain.put(key(0), value(0));
      plain.flush();
    }
    assertFails(CORRUPTION, ".sst", () -> open(directory).close());
    assertHolds(own(open(builder().dbOptions(db -> db.setDbPaths(paths)))), 0, 1);
  }
}
