package io.bloomgate.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.NavigableSet;
import java.util.Random;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.BuiltinComparator;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.HashSkipListMemTableConfig;
import org.rocksdb.IndexType;
import org.rocksdb.RocksDBException;
import org.rocksdb.Statistics;
import org.rocksdb.TickerType;

/** Scans of databases that plain RocksDB wrote with prefix Bloom filters. */
class PrefixExtractorTest extends StoreFixture {
  /** Neighbours, and the bytes at which a successor carries. */
  private static final byte[] BYTES = {0, 1, 2, -2, -1};

  private final Random random = new Random(Long.getLong("bloomgate.seed", 1));
  private final NavigableSet<byte[]> model = new TreeSet<>(Arrays::compareUnsigned);

  /** Takes an extractor such as "fixed2", "capped3" or "none", and one more option. */
  private Consumer<ColumnFamilyOptions> tuning(String extractor, String extra) {
    return options -> {
      int length = extractor.charAt(extractor.length() - 1) - '0';
      if (extractor.startsWith("fixed")) {
        options.useFixedLengthPrefixExtractor(length);
      } else if (extractor.startsWith("capped")) {
        options.useCappedPrefixExtractor(length);
      }
      var table =
          new BlockBasedTableConfig().setFilterPolicy(own(new BloomFilter(20))).setBlockSize(64);
      switch (extra) {
        case "reversed" -> options.setComparator(BuiltinComparator.REVERSE_BYTEWISE_COMPARATOR);
        case "hash memtable" ->
            options.setMemTableConfig(new HashSkipListMemTableConfig().setBucketCount(16));
        case "hash index" -> table.setIndexType(IndexType.kHashSearch);
        case "partitioned" ->
            table
                .setIndexType(IndexType.kTwoLevelIndexSearch)
                .setPartitionFilters(true)
                .setMetadataBlockSize(64);
        default -> table.setWholeKeyFiltering(false);
      }
      options
          .setTableFormatConfig(table)
          .setMemtablePrefixBloomSizeRatio(0.01)
          .setWriteBufferSize(1 << 20)
          .setDisableAutoCompactions(true);
    };
  }

  private PlainRocksDb plain(String extractor, String extra) throws RocksDBException {
    return new PlainRocksDb(
        directory,
        options -> options.setAllowConcurrentMemtableWrite(false),
        tuning(extractor, extra));
  }

  private byte[] randomKey() {
    byte[] key = new byte[random.nextInt(5)];
    for (int i = 0; i < key.length; i++) {
      key[i] = BYTES[random.nextInt(BYTES.length)];
    }
    return key;
  }

  private void writeFiles(String extractor, String extra, boolean compact) throws RocksDBException {
    try (var plain = plain(extractor, extra)) {
      for (int i = 1; i <= 75; i++) {
        byte[] key = randomKey();
        if (i % 5 == 0) {
          byte[] victim = model.ceiling(key) == null ? key : model.ceiling(key);
          plain.db.delete(victim);
          model.remove(victim);
        } else {
          plain.db.put(key, key);
          model.add(key);
        }
        if (i % 25 == 0) {
          plain.flush();
        }
      }
      if (compact) {
        plain.db.compactRange();
      }
    }
  }

  @ParameterizedTest
  @CsvSource({
    "fixed2, fixed2, prefixes only",
    "capped2, capped2, prefixes only",
    "capped3, capped3, partitioned",
    "fixed3, fixed1, prefixes only",
    "capped3, fixed2, partitioned",
    "fixed1, capped3, prefixes only",
    "none, fixed2, prefixes only",
    "capped2, capped2, reversed",
    "capped2, capped2, hash memtable",
    "capped2, capped2, hash index"
  })
  void noScanMissesAKey(String earlier, String current, String extra) throws Exception {
    writeFiles(earlier, extra, true);
    writeFiles(earlier, extra, false);
    writeFiles(current, extra, false);
    var store = own(builder().open());
    for (int i = 0; i < 1500; i++) {
      byte[] from = randomKey();
      byte[] to = endFor(from);
      if (i % 100 == 10) {
        store.put(from, from);
        model.add(from);
      } else if (i % 100 == 60 && from.length > 1) {
        store.deleteRange(from, to);
        model.subSet(from, to).clear();
      } else if (i == 750) {
        store.flush();
      }
      NavigableSet<byte[]> range = model.subSet(from, true, to, false);
      boolean descending = random.nextInt(4) == 0;
      NavigableSet<byte[]> expected = descending ? range.descendingSet() : range;
      try (var cursor = store.scan(from, to)) {
        assertThat(hex((descending ? cursor.descending() : cursor.ascending()).keys().toList()))
            .as("%s, descending: %s", hex(List.of(from, to)), descending)
            .isEqualTo(hex(expected));
        byte[] target = random.nextBoolean() || range.isEmpty() ? randomKey() : range.last();
        assertThat(cursor.seek(target).next() ? cursor.key() : null)
            .isEqualTo(expected.ceiling(target));
      }
    }
  }

  /** Returns an end that is mostly close to the start: the successor of its first bytes. */
  private byte[] endFor(byte[] from) {
    byte[] to = Arrays.copyOf(from, random.nextInt(from.length + 1));
    for (int i = to.length - 1; i >= 0; i--) {
      if (++to[i] != 0) {
        return to;
      }
    }
    byte[] other = randomKey();
    return Arrays.compareUnsigned(from, other) < 0 ? other : Arrays.copyOf(from, from.length + 1);
  }

  private static List<String> hex(Iterable<byte[]> keys) {
    List<String> texts = new ArrayList<>();
    keys.forEach(key -> texts.add(HexFormat.of().formatHex(key)));
    return texts;
  }

  /** The range is within one prefix of today, and RocksDB's check of the old file says so too. */
  @Test
  void shortKeyBetweenAPrefixAndItsSuccessorIsFound() throws Exception {
    try (var plain = plain("fixed3", "prefixes only")) {
      plain.db.put(new byte[] {7, 0, 0}, new byte[0]);
      plain.db.put(new byte[] {7, 2}, new byte[0]);
      plain.flush();
    }
    plain("fixed1", "prefixes only").close();
    var store = own(builder().open());
    try (var keys = store.scan(new byte[] {7, 1, -1}, new byte[] {7, 2, 0}).keys()) {
      assertThat(hex(keys.toList())).containsExactly("0702");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"fixed2", "capped2"})
  void emptyScansUseTheDatabasesOwnFilters(String extractor) throws Exception {
    try (var plain = plain(extractor, "prefixes only")) {
      for (int i = 0; i <= 200; i += 2) {
        plain.db.put(new byte[] {7, (byte) i, 1}, new byte[0]);
      }
      plain.flush();
    }
    Statistics statistics = own(new Statistics());
    var store = own(builder().dbOptions(options -> options.setStatistics(statistics)).open());
    var snapshot = own(store.snapshot());
    for (int i = 1; i < 200; i += 2) {
      assertThat(store.containsPrefix(new byte[] {7, (byte) i})).isFalse();
      assertThat(snapshot.containsPrefix(new byte[] {7, (byte) i, 1})).isFalse();
    }
    assertThat(
            statistics.getTickerCount(TickerType.NON_LAST_LEVEL_SEEK_FILTERED)
                + statistics.getTickerCount(TickerType.LAST_LEVEL_SEEK_FILTERED))
        .isBetween(190L, 200L);
  }
}
