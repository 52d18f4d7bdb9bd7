package io.bloomgate.store;

import static io.bloomgate.store.PlainRocksDb.bytes;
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

import io.bloomgate.Codec;
import io.bloomgate.SegmentInfo;
import io.bloomgate.testing.Eventually;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.rocksdb.AbstractCompactionFilter;
import org.rocksdb.AbstractCompactionFilterFactory;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.BuiltinComparator;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.CompactionOptionsFIFO;
import org.rocksdb.CompactionStyle;
import org.rocksdb.ComparatorOptions;
import org.rocksdb.CompressionType;
import org.rocksdb.DBOptions;
import org.rocksdb.HashLinkedListMemTableConfig;
import org.rocksdb.HashSkipListMemTableConfig;
import org.rocksdb.IndexType;
import org.rocksdb.MemTableConfig;
import org.rocksdb.Options;
import org.rocksdb.PlainTableConfig;
import org.rocksdb.RemoveEmptyValueCompactionFilter;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.SstPartitionerFixedPrefixFactory;
import org.rocksdb.Transaction;
import org.rocksdb.TransactionDB;
import org.rocksdb.TransactionDBOptions;
import org.rocksdb.TtlDB;
import org.rocksdb.VectorMemTableConfig;
import org.rocksdb.WriteOptions;

/** Plain RocksDB writes a database, the store uses it, and plain RocksDB gets it back intact. */
class AdoptionTest extends StoreFixture {
  record Owner(
      String name, boolean gated, Consumer<DBOptions> db, Consumer<ColumnFamilyOptions> family) {
    @Override
    public String toString() {
      return name;
    }
  }

  private static Owner gated(String name, Consumer<ColumnFamilyOptions> family) {
    return new Owner(name, true, db -> {}, family);
  }

  private static Owner database(String name, Consumer<DBOptions> db) {
    return new Owner(name, true, db, family -> {});
  }

  private static Owner table(String name, Consumer<BlockBasedTableConfig> tuning) {
    return gated(
        name,
        family -> {
          BlockBasedTableConfig table = new BlockBasedTableConfig();
          tuning.accept(table);
          family.useFixedLengthPrefixExtractor(7).setTableFormatConfig(table);
        });
  }

  private static Owner memtable(String name, MemTableConfig memtable) {
    return new Owner(
        name,
        true,
        db -> db.setAllowConcurrentMemtableWrite(false),
        family -> family.useFixedLengthPrefixExtractor(7).setMemTableConfig(memtable));
  }

  static Stream<Owner> owners() {
    return Stream.of(
        gated("defaults", o -> {}),
        gated("reversed", o -> o.setComparator(BuiltinComparator.REVERSE_BYTEWISE_COMPARATOR)),
        gated(
            "reversed with prefixes",
            o ->
                o.setComparator(BuiltinComparator.REVERSE_BYTEWISE_COMPARATOR)
                    .useCappedPrefixExtractor(7)
                    .setMemtablePrefixBloomSizeRatio(0.1)),
        table(
            "prefix Bloom",
            t -> t.setFilterPolicy(new BloomFilter(7.5)).setWholeKeyFiltering(false)),
        table("hash index", t -> t.setIndexType(IndexType.kHashSearch)),
        table("no block cache", t -> t.setNoBlockCache(true)),
        table(
            "partitioned index",
            t ->
                t.setIndexType(IndexType.kTwoLevelIndexSearch)
                    .setFilterPolicy(new BloomFilter(12))
                    .setPartitionFilters(true)
                    .setCacheIndexAndFilterBlocks(true)
                    .setFormatVersion(4)
                    .setBlockSize(512)),
        memtable(
            "hash skip list", new HashSkipListMemTableConfig().setBucketCount(100).setHeight(6)),
        memtable("hash linked list", new HashLinkedListMemTableConfig().setBucketCount(100)),
        memtable("vector", new VectorMemTableConfig().setReservedSize(50)),
        new Owner(
            "plain table",
            false,
            db -> db.setAllowMmapReads(true),
            o -> o.useFixedLengthPrefixExtractor(7).setTableFormatConfig(new PlainTableConfig())),
        gated(
            "blob files",
            o -> o.setEnableBlobFiles(true).setMinBlobSize(0).setEnableBlobGarbageCollection(true)),
        gated("FIFO", o -> o.setCompactionStyle(CompactionStyle.FIFO).setTtl(1_000_000)),
        gated("universal", o -> o.setCompactionStyle(CompactionStyle.UNIVERSAL).setNumLevels(3)),
        gated(
            "compression by level",
            o ->
                o.setCompressionPerLevel(
                        List.of(CompressionType.NO_COMPRESSION, CompressionType.ZSTD_COMPRESSION))
                    .setBottommostCompressionType(CompressionType.ZLIB_COMPRESSION)
                    .setMaxBytesForLevelMultiplier(7.123456)),
        gated(
            "partitioner",
            o -> o.setSstPartitionerFactory(new SstPartitionerFixedPrefixFactory(7))),
        gated("uint64add", o -> o.setMergeOperatorName("uint64add")),
        new Owner(
            "in-place updates",
            true,
            db -> db.setAllowConcurrentMemtableWrite(false),
            o -> o.setInplaceUpdateSupport(true)),
        database("manual WAL flush", db -> db.setManualWalFlush(true).setAtomicFlush(true)),
        database("recycled WALs", db -> db.setRecycleLogFileNum(2).setMaxOpenFiles(50)),
        database(
            "archived WALs", db -> db.setWalTtlSeconds(1000).setAvoidFlushDuringRecovery(true)),
        database("two-phase commit", db -> db.setAllow2pc(true).setTwoWriteQueues(true)),
        database("unordered writes", db -> db.setUnorderedWrite(true)),
        database("off-peak hours", db -> db.setDailyOffpeakTimeUTC("01:00-04:30")));
  }

  @ParameterizedTest
  @MethodSource("owners")
  void ownerKeepsItsDataAndEveryOption(Owner owner) throws Exception {
    write(owner);
    Map<String, String> options = PlainRocksDb.storedOptions(directory);

    Map<Path, String> before = TestFiles.contents(root);
    try (var store = open(builder().segmentKeys(100).readOnly(true))) {
      store.awaitFilters();
      assertHolds(store, 0, 600);
    }
    assertThat(TestFiles.contents(root)).isEqualTo(before);

    try (var store = open(builder().segmentKeys(100))) {
      for (var family : List.of(store, family(store, "other"))) {
        assertHolds(family, 0, 600);
        fill(family, 600, 900);
        family.delete(key(0));
        family.awaitFilters();
        assertHolds(family, 1, 900);
        if (owner.gated) {
          assertFilters(family, 0, 900);
          assertThat(keysOf(family.scan(key(50), key(750)))).hasSameElementsAs(keys(50, 750));
        }
      }
    }
    assertThat(PlainRocksDb.storedOptions(directory))
        .containsAllEntriesOf(options)
        .hasSameSizeAs(options);

    try (var store = open(builder().segmentKeys(100))) {
      assertHolds(store, 1, 900);
      assertThat(store.stats().passedThrough()).isEqualTo(owner.gated ? 0 : 899);
    }
    try (PlainRocksDb plain = new PlainRocksDb(directory, owner.db, owner.family, "other")) {
      assertThat(plain.get(key(0))).isNull();
      for (int i = 1; i < 900; i++) {
        assertThat(plain.get(key(i))).isEqualTo(value(i));
      }
    }
    assertThat(warnings.take()).isEmpty();
  }

  /** Leaves half the entries in files and half in the WAL. */
  private void write(Owner owner) throws RocksDBException {
    try (PlainRocksDb plain = new PlainRocksDb(directory, owner.db, owner.family, "other")) {
      for (int i = 0; i < 600; i++) {
        for (ColumnFamilyHandle family : plain.families) {
          plain.db.put(family, bytes(key(i)), bytes(value(i)));
        }
        if (i == 300) {
          plain.flush();
        }
      }
      plain.db.flushWal(false);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"a b", "a#b", "a:b\\c", "a]b[", "a\nb", "é😀", "a=b;c", "a\"b"})
  void familyWithAnOddNameKeepsItsOptions(String name) throws Exception {
    try (PlainRocksDb plain =
        new PlainRocksDb(directory, db -> {}, o -> o.setMergeOperatorName("max"), name)) {
      plain.db.merge(plain.families.get(1), bytes("k"), bytes("v"));
    }
    Map<String, String> options = PlainRocksDb.storedOptions(directory);
    try (var store = open(directory)) {
      assertThat(store.families()).containsExactly("default", name);
      assertThat(family(store, name).get("k")).isEqualTo("v");
    }
    assertThat(PlainRocksDb.storedOptions(directory)).isEqualTo(options);
  }

  static Stream<Owner> ownersThatHashPrefixes() {
    return owners().filter(owner -> owner.name.matches("hash .*|plain table"));
  }

  @ParameterizedTest
  @MethodSource("ownersThatHashPrefixes")
  void keyThatRocksDbWouldNotFindAgainIsRefused(Owner owner) throws Exception {
    write(owner);
    var store = own(open(directory));
    String words = "a prefix of 7 bytes";

    assertFails(REFUSED, words, () -> store.put("sixsix", "v"));
    assertFails(REFUSED, words, () -> store.batch().put("", "v"));
    assertFails(REFUSED, words, () -> store.compute("a", (key, old) -> "v"));
    assertFails(
        REFUSED,
        owner.name.equals("plain table") ? "has no bulk loads" : words,
        () -> store.bulkLoad(List.of(Map.entry("a", "v")).iterator()));

    store.put("7 bytes", "v");
    store.flush();
    assertThat(store.getAll(List.of("7 bytes", "sixsix"))).containsExactly("v", null);
  }

  @Test
  void keyShorterThanThePrefixOfAFilterIsFound() throws Exception {
    write(table("", t -> t.setFilterPolicy(new BloomFilter(10)).setWholeKeyFiltering(false)));
    var store = own(open(directory));
    store.put("a", "v");
    store.flush();
    assertThat(store.get("a")).isEqualTo("v");
  }

  @Test
  void walIsReplayedAfterAnOpenWithBestEffortsRecovery() throws Exception {
    new PlainRocksDb(directory).close();
    try (PlainRocksDb owner =
        new PlainRocksDb(directory, db -> db.setBestEffortsRecovery(true), o -> {})) {
      owner.put("only in the WAL", "v");
    }
    assertThat(own(open(directory)).get("only in the WAL")).isEqualTo("v");
  }

  @Test
  void tableConfigThatDropsRocksDbsFiltersIsWarnedOfOnce() {
    open(directory).close();
    StoreBuilder tuned =
        builder().familyOptions((name, o) -> o.setTableFormatConfig(new BlockBasedTableConfig()));

    open(tuned).close();
    assertThat(warnings.take()).singleElement().asString().contains("filter policy");

    open(tuned).close();
    assertThat(warnings.take()).isEmpty();
  }

  @Test
  void familyThatRocksDbWritesItselfPassesThrough() throws Exception {
    write(database("statistics", db -> db.setPersistStatsToDisk(true)));
    try (var store = open(directory)) {
      assertHolds(store, 0, 600);
      assertThat(family(store, "___rocksdb_stats_history___").segments())
          .allMatch(segment -> segment.state() == SegmentInfo.State.SUSPENDED);
    }
  }

  @Test
  void customComparatorMustBeSuppliedAndThenPassesThrough() throws Exception {
    var comparator = own(new CaseBlindComparator(own(new ComparatorOptions())));
    write(gated("case-blind", o -> o.setComparator(comparator)));
    assertRefusedUnchanged(builder(), "test.CaseBlind");
    assertRefusedUnchanged(builder().readOnly(true), "test.CaseBlind");

    try (var store = open(builder().familyOptions((name, o) -> o.setComparator(comparator)))) {
      store.awaitFilters();
      for (int i = 0; i < 5; i++) {
        store.put("ada", value(i));
        assertThat(store.get("ADA")).isEqualTo(value(i));
      }
      assertThat(store.putIfAbsent("Ada", "late")).isFalse();
      assertThat(keysOf(store.scan("A", "b"))).containsExactly("ada");
      assertThat(store.stats().skipped()).isZero();
      assertFails(REFUSED, "custom comparator", () -> store.scanPrefix("a"));
    }
  }

  @Test
  void newFamilyWithACustomComparatorFindsAKeyUnderEverySpelling() {
    var comparator = own(new CaseBlindComparator(own(new ComparatorOptions())));
    var store = own(open(builder().familyOptions((name, o) -> o.setComparator(comparator))));
    store.put("ada", "v");
    assertThat(store.get("ADA")).isEqualTo("v");
    store.flush();
    assertThat(store.get("ADA")).isEqualTo("v");
  }

  @Test
  void anotherOrderThanTheStoredOneIsRefused() throws Exception {
    write(gated("defaults", o -> {}));
    assertRefusedUnchanged(
        builder()
            .familyOptions(
                (name, o) -> o.setComparator(BuiltinComparator.REVERSE_BYTEWISE_COMPARATOR)),
        "ReverseBytewiseComparator");
  }

  @Test
  void keyThatACompactionFilterDropsIsNotServedFromTheCache() throws Exception {
    var filter = own(new RemoveEmptyValueCompactionFilter());
    write(gated("filter", o -> o.setCompactionFilter(filter)));
    Map<String, String> options = PlainRocksDb.storedOptions(directory);
    try (var store = open(directory)) {
      store.put("empty", "");
      for (int i = 0; i < 5; i++) {
        assertThat(store.get("empty")).isEmpty();
      }
      store.compact();
      assertThat(store.get("empty")).isNull();
    }
    assertThat(PlainRocksDb.storedOptions(directory)).isEqualTo(options);
  }

  @Test
  void keyThatFifoCompactionDropsIsNotServedFromTheCache() throws Exception {
    var fifo = own(new CompactionOptionsFIFO()).setMaxTableFilesSize(1);
    new PlainRocksDb(
            directory,
            db -> {},
            o -> o.setCompactionStyle(CompactionStyle.FIFO).setCompactionOptionsFIFO(fifo))
        .close();
    try (var store = open(directory)) {
      store.put("old", "v");
      for (int i = 0; i < 5; i++) {
        assertThat(store.get("old")).isEqualTo("v");
      }
      // A background compaction may take the file first, and then this does not wait for it.
      Eventually.await(
          "the file to be dropped",
          () -> {
            store.compact();
            return store.asMap().isEmpty();
          });
      assertThat(store.get("old")).isNull();
    }
  }

  @Test
  void compactionFilterOfTheOwnersMustBeSuppliedForWriting() throws Exception {
    var factory =
        own(
            new AbstractCompactionFilterFactory<RemoveEmptyValueCompactionFilter>() {
              @Override
              public RemoveEmptyValueCompactionFilter createCompactionFilter(
                  AbstractCompactionFilter.Context context) {
                return new RemoveEmptyValueCompactionFilter();
              }

              @Override
              public String name() {
                return "OwnersFactory";
              }
            });
    write(gated("factory", o -> o.setCompactionFilterFactory(factory)));
    assertRefusedUnchanged(builder(), "OwnersFactory");
    try (var store = open(builder().readOnly(true))) {
      assertHolds(store, 0, 600);
    }
    try (var store =
        open(builder().familyOptions((n, o) -> o.setCompactionFilterFactory(factory)))) {
      assertHolds(store, 0, 600);
    }
  }

  @Test
  void keysWrittenWhilePassingThroughAreFoundOnceTheFamilyIsGatedAgain() throws Exception {
    try (var store = open(directory)) {
      fill(store, 0, 100);
      store.awaitFilters();
    }
    var filter = own(new RemoveEmptyValueCompactionFilter());
    try (var store = open(builder().familyOptions((name, o) -> o.setCompactionFilter(filter)))) {
      store.bulkLoad(entries(100, 200).iterator());
      fill(store, 200, 300);
    }
    TestFiles.replace(
        TestFiles.newest(directory, "OPTIONS-\\d+"),
        "compaction_filter=.*",
        "compaction_filter=nullptr");
    try (var store = open(directory)) {
      assertHolds(store, 0, 300);
      store.awaitFilters();
      assertFilters(store, 0, 300);
    }
  }

  @Test
  void ttlDatabaseIsRefused() throws Exception {
    try (Options options = new Options().setCreateIfMissing(true);
        TtlDB ttl = TtlDB.open(options, directory.toString(), 1000, false)) {
      ttl.put(bytes("k"), bytes("v"));
    }
    assertRefusedUnchanged(builder(), "TtlDB");
    assertRefusedUnchanged(builder().readOnly(true), "TtlDB");
  }

  @Test
  void databaseWithUserTimestampsIsRefused() throws Exception {
    Properties text = new Properties();
    text.put("comparator", "leveldb.BytewiseComparator.u64ts");
    var family = own(ColumnFamilyOptions.getColumnFamilyOptionsFromProps(text));
    var options = own(new Options(own(new DBOptions()), family)).setCreateIfMissing(true);
    RocksDB.open(options, directory.toString()).closeE();
    assertRefusedUnchanged(builder(), "timestamps");
  }

  @Test
  void preparedTransactionIsStillThereForItsOwner() throws Exception {
    var options = own(new Options()).setCreateIfMissing(true);
    var transactions = own(new TransactionDBOptions());
    Path crashed = root.resolve("crashed");
    try (TransactionDB db = TransactionDB.open(options, transactions, directory.toString());
        Transaction transaction = db.beginTransaction(own(new WriteOptions()))) {
      transaction.setName("pending");
      transaction.put(bytes("k"), bytes("v"));
      transaction.prepare();
      TestFiles.copy(directory, crashed);
    }
    try (var store = open(crashed)) {
      fill(store, 0, 10);
      store.awaitFilters();
      assertThat(store.get("k")).isNull();
    }
    try (TransactionDB db = TransactionDB.open(options, transactions, crashed.toString())) {
      assertThat(db.getAllPreparedTransactions()).hasSize(1);
      assertThat(db.get(bytes(key(9)))).isEqualTo(bytes(value(9)));
    }
  }

  @Test
  void tuningChangesOnlyWhatItNamesAndIsStored() throws Exception {
    write(table("tuned", t -> t.setBlockSize(1234)));
    Map<String, String> expected = PlainRocksDb.storedOptions(directory);
    expected.put("[DBOptions]  max_background_jobs", "5");
    expected.put("[CFOptions \"other\"]  write_buffer_size", "1048576");
    open(builder()
            .dbOptions(o -> o.setMaxBackgroundJobs(5))
            .familyOptions(
                (name, o) ->
                    o.setWriteBufferSize(name.equals("other") ? 1 << 20 : o.writeBufferSize())))
        .close();
    open(directory).close();
    assertThat(PlainRocksDb.storedOptions(directory)).isEqualTo(expected);
  }

  @Test
  void tuningThatRocksDbRejectsChangesNothing() throws Exception {
    write(gated("defaults", o -> {}));
    assertRefusedUnchanged(
        builder().directReads(true).dbOptions(o -> o.setAllowMmapReads(true)), "mmap");
    assertRefusedUnchanged(
        builder()
            .familyOptions(
                (name, o) ->
                    o.setBlobGarbageCollectionAgeCutoff(7).setEnableBlobGarbageCollection(true)),
        "cutoff");
  }

  @Test
  void newDatabaseHasRocksDbsOwnFiltersOn() throws Exception {
    open(directory).close();
    assertThat(PlainRocksDb.storedOptions(directory))
        .containsEntry(
            "[TableOptions/BlockBasedTable \"default\"]  filter_policy", "bloomfilter:10:false")
        .containsEntry("[CFOptions \"default\"]  memtable_whole_key_filtering", "true");
  }

  @Test
  void readOnlyStoreSeesOneMomentOfADatabaseThatItsOwnerHasOpen() throws Exception {
    PlainRocksDb plain = own(new PlainRocksDb(directory));
    plain.put("early", "v");
    var store = own(open(builder().readOnly(true)));
    plain.put("late", "v");
    plain.db.compactRange();
    store.awaitFilters();
    assertThat(store.getAll(List.of("early", "late"))).containsExactly("v", null);
  }

  @Test
  void familiesWhoseNamesAreNotTextAreListedApartAndReachable() throws Exception {
    try (PlainRocksDb plain = new PlainRocksDb(directory)) {
      for (byte[] name : new byte[][] {{(byte) 0x80}, {(byte) 0x81}, bytes("\uFFFD"), {'a', 0}}) {
        try (var added = plain.db.createColumnFamily(new ColumnFamilyDescriptor(name))) {
          plain.db.put(added, bytes("name"), name);
        }
      }
    }
    var store = own(TestStores.builder(directory).open());
    assertThat(store.families()).containsExactly("default", "\uDC80", "\uDC81", "\uFFFD", "a\0");
    assertThat(store.family("\uDC81", Codec.utf8(), Codec.bytes()).get("name"))
        .containsExactly(0x81);
    assertThat(store.createFamily("\uDC80", Codec.utf8(), Codec.bytes()).get("name"))
        .containsExactly(0x80);
  }

  @Test
  void fileWithAKeyThatAHashIndexWouldNotFindIsRefused() throws Exception {

    new PlainRocksDb(
            directory,
            db -> {},
            o -> o.useFixedLengthPrefixExtractor(4).setTableFormatConfig(hashIndex()))
        .close();
    Path file =
        PlainRocksDb.sstFile(
            root.resolve("short.sst"),
            records -> {
              records.put(bytes("1000"), bytes("v"));
              records.put(bytes("999"), bytes("v"));
            });
    var store = own(open(directory));
    assertFails(StoreException.Reason.REFUSED, "a key of 3", () -> store.ingest(List.of(file)));
    assertThat(store.get("1000")).isNull();
  }

  private static BlockBasedTableConfig hashIndex() {
    return new BlockBasedTableConfig().setIndexType(IndexType.kHashSearch);
  }

  @Test
  void fileWithAHashIndexOfItsOwnIsCheckedToo() throws Exception {
    Path file =
        PlainRocksDb.sstFile(
            root.resolve("short.sst"),
            o -> o.useFixedLengthPrefixExtractor(4).setTableFormatConfig(hashIndex()),
            records -> records.put(bytes("999"), bytes("v")));
    var store = own(open(builder().familyOptions((name, o) -> o.useFixedLengthPrefixExtractor(4))));
    assertFails(StoreException.Reason.REFUSED, "a key of 3", () -> store.ingest(List.of(file)));
  }

  @Test
  void existingFamilyHashesOnlyAPrefixThatEveryKeyHas() throws Exception {
    try (var store = open(directory)) {
      IntStream.range(0, 3000).forEach(i -> store.put("" + i, "v"));
    }
    assertRefusedUnchanged(
        builder()
            .familyOptions(
                (name, o) -> o.useFixedLengthPrefixExtractor(4).setTableFormatConfig(hashIndex())),
        "useCappedPrefixExtractor");
    var store =
        own(
            open(
                builder()
                    .familyOptions(
                        (name, o) ->
                            o.useCappedPrefixExtractor(4)
                                .setTableFormatConfig(
                                    hashIndex().setFilterPolicy(new BloomFilter(10))))));
    store.put("1000", "v");
    store.compact();
    assertThat(IntStream.range(0, 3000)).allMatch(i -> store.get("" + i) != null);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void ownerOpensANewFamilyWithItsOwnNumberOfLevels(int levels) throws Exception {
    Consumer<ColumnFamilyOptions> owners =
        o -> o.setCompactionStyle(CompactionStyle.UNIVERSAL).setNumLevels(levels);
    new PlainRocksDb(directory, db -> {}, owners).close();
    try (var store = open(directory)) {
      var added = family(store, "added");
      added.put("key", "v");
      added.compact();
    }
    PlainRocksDb owner = own(new PlainRocksDb(directory, db -> {}, owners, "added"));
    assertThat(owner.db.get(owner.families.get(1), bytes("key"))).isEqualTo(bytes("v"));
  }
}
