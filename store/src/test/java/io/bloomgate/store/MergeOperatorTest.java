package io.bloomgate.store;

import static io.bloomgate.store.PlainRocksDb.bytes;
import static io.bloomgate.store.StoreException.Reason.REFUSED;
import static io.bloomgate.store.TextStores.assertFails;
import static io.bloomgate.store.TextStores.family;
import static io.bloomgate.store.TextStores.open;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.google.common.primitives.Bytes;
import io.bloomgate.Codec;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.MergeOperator;
import org.rocksdb.RocksDBException;
import org.rocksdb.StringAppendOperator;
import org.rocksdb.UInt64AddOperator;

/** Opening without the right merge operator would drop the WAL from its first merge on. */
class MergeOperatorTest extends StoreFixture {
  private void writeUnflushedMerges(MergeOperator operator) throws RocksDBException {
    try (PlainRocksDb plain =
        new PlainRocksDb(directory, db -> {}, o -> o.setMergeOperator(operator), "other")) {
      for (ColumnFamilyHandle family : plain.families) {
        plain.db.merge(family, bytes("list"), bytes("a"));
        plain.db.merge(family, bytes("list"), bytes("b"));
      }
      plain.put("later", "v");
    }
  }

  private void assertAppends(StoreBuilder builder, byte[] delimiter) throws Exception {
    Map<String, String> options = PlainRocksDb.storedOptions(directory);
    try (var store = builder.open()) {
      store.merge(bytes("list"), bytes("c"));
      store.awaitFilters();
      assertThat(store.get(bytes("list")))
          .isEqualTo(Bytes.concat(bytes("a"), delimiter, bytes("b"), delimiter, bytes("c")));
      assertThat(store.contains(bytes("later"))).isTrue();
    }
    assertThat(PlainRocksDb.storedOptions(directory)).isEqualTo(options);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        ",", ";", "", " ", ", ", "#", ":", "\\", "\n", "\r\n", "\t", "=", "{", "}", "{}", ";}", "é",
        "\u2028", "$1", "\\n"
      })
  void stringAppendIsRestoredWithItsDelimiter(String delimiter) throws Exception {
    writeUnflushedMerges(own(new StringAppendOperator(delimiter)));
    assertAppends(builder(), bytes(delimiter));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 0x85, 0xff})
  void stringAppendIsRestoredWithADelimiterThatIsNotText(int delimiter) throws Exception {
    writeUnflushedMerges(own(new StringAppendOperator((char) delimiter)));
    assertAppends(builder(), new byte[] {(byte) delimiter});
  }

  @Test
  void suppliedOperatorIsAcceptedIfItIsTheStoredOne() throws Exception {
    var operator = own(new StringAppendOperator(';'));
    writeUnflushedMerges(operator);
    assertAppends(builder().mergeOperator(operator), bytes(";"));
  }

  @Test
  void otherOperatorOrDelimiterIsRefused() throws Exception {
    writeUnflushedMerges(own(new StringAppendOperator((char) 0xfe)));
    assertRefusedUnchanged(builder().mergeOperator(own(new UInt64AddOperator())), "UInt64Add");
    assertRefusedUnchanged(
        builder().mergeOperator("other", own(new StringAppendOperator((char) 0xff))), "\"other\"");
  }

  @Test
  void emptyDelimiterIsAsBindingAsAnyOther() throws Exception {
    writeUnflushedMerges(own(new StringAppendOperator("")));
    assertRefusedUnchanged(
        builder().mergeOperator(own(new StringAppendOperator(','))), "delimiter=,");
  }

  @Test
  void counterIsRestored() throws Exception {
    byte[] one = {1, 0, 0, 0, 0, 0, 0, 0};
    try (PlainRocksDb plain =
        new PlainRocksDb(directory, db -> {}, o -> o.setMergeOperatorName("uint64add"))) {
      plain.db.merge(bytes("count"), one);
    }
    try (var store = TestStores.builder(directory).open()) {
      store.merge(bytes("count"), one);
      assertThat(store.get(bytes("count"))).containsExactly(2, 0, 0, 0, 0, 0, 0, 0);
    }
  }

  @Test
  void counterCountsWithItsCodecAndRefusesTheOthers() {
    var operator = own(new UInt64AddOperator());
    StoreBuilder builder = builder().mergeOperator(operator).mergeOperator("other", operator);
    assertFails(REFUSED, "Codec.counter()", () -> builder.open(Codec.utf8(), Codec.int64()));
    assertThat(directory).isEmptyDirectory();
    var store = own(builder.open(Codec.utf8(), Codec.counter()));
    store.merge("visits", 1L);
    store.write(store.batch().merge("visits", 1L).merge("visits", 5L).merge("visits", -4L));
    assertThat(store.get("visits")).isEqualTo(3);

    assertFails(REFUSED, "counter", () -> store.family("default", Codec.utf8(), Codec.int64()));
    assertFails(REFUSED, "counter", () -> store.createFamily("other", Codec.utf8(), Codec.int64()));
    assertThat(store.families()).containsExactly("default");
    var text = store.family("default", Codec.utf8(), Codec.utf8());
    assertFails(REFUSED, "counter", () -> text.merge("visits", "12345678"));
    var raw = store.family("default", Codec.utf8(), Codec.bytes());
    assertFails(REFUSED, "counter", () -> raw.batch().merge("visits", new byte[] {1}));
    assertThat(store.get("visits")).isEqualTo(3);
  }

  private static Codec<Long> usersOwn(Codec<Long> bytes) {
    return new Codec<>() {
      @Override
      public byte[] encode(Long value) {
        return bytes.encode(value);
      }

      @Override
      public Long decode(byte[] stored) {
        return bytes.decode(stored);
      }
    };
  }

  @Test
  void usersCodecAddsOnlyIfItHasTheBytesOfACounter() {
    StoreBuilder builder =
        builder().familyOptions((name, o) -> o.setMergeOperatorName("uint64add"));
    var store = own(builder.open(Codec.utf8(), usersOwn(Codec.counter())));
    store.merge("visits", 200L);
    store.merge("visits", 200L);
    var other = store.family("default", Codec.utf8(), usersOwn(Codec.int64()));
    assertFails(REFUSED, "Codec.counter()", () -> other.merge("visits", 1L));
    assertThat(store.get("visits")).isEqualTo(400);
  }

  @Test
  void xorRefusesNumbersWhoseSignItWouldFlip() {
    StoreBuilder builder = builder().familyOptions((name, o) -> o.setMergeOperatorName("bytesxor"));
    var store = own(builder.open(Codec.utf8(), Codec.int64()));
    assertFails(REFUSED, "Codec.counter()", () -> store.merge("flags", 1L));
  }

  @ParameterizedTest
  @ValueSource(strings = {"stringappend", "stringappendtest", "max"})
  void otherOperatorsRefuseOperandsThatTheyWouldGarble(String operator) {
    StoreBuilder builder = builder().familyOptions((name, o) -> o.setMergeOperatorName(operator));
    var store = own(builder.open(Codec.utf8(), Codec.counter()));
    store.put("visits", 256L);
    assertFails(REFUSED, "would garble", () -> store.merge("visits", 1L));
    assertThat(store.get("visits")).isEqualTo(256);
  }

  @Test
  void appendRefusesNumbersAndTuples() {
    var store = own(builder().mergeOperator(own(new StringAppendOperator(','))).open());
    var numbers = store.family("default", Codec.utf8(), Codec.int32());
    var tuples = store.family("default", Codec.utf8(), Codec.tuple(Codec.utf8()));
    assertFails(REFUSED, "would garble", () -> numbers.merge("key", 1));
    assertFails(REFUSED, "would garble", () -> tuples.merge("key", List.of("part")));
  }

  @Test
  void operatorThatCannotBeRestoredIsRefusedByName() throws Exception {
    writeUnflushedMerges(own(new StringAppendOperator(',')));
    TestFiles.replace(
        TestFiles.newest(directory, "OPTIONS-\\d+"),
        "merge_operator=.*",
        "merge_operator=OwnersOperator");
    assertRefusedUnchanged(builder(), "OwnersOperator");
    assertRefusedUnchanged(builder().readOnly(true), "OwnersOperator");
  }

  @Test
  void delimiterThatAnOldVersionDidNotStoreIsNotGuessed() throws Exception {
    var operator = own(new StringAppendOperator(';'));
    writeUnflushedMerges(operator);
    TestFiles.replace(
        TestFiles.newest(directory, "OPTIONS-\\d+"),
        "merge_operator=.*",
        "merge_operator=StringAppendOperator");
    TestFiles.replace(
        TestFiles.newest(directory, "OPTIONS-\\d+"),
        "rocksdb_version=.*",
        "rocksdb_version=6.29.4");
    assertRefusedUnchanged(builder(), "StringAppendOperator");
    var store = own(open(builder().mergeOperator(operator).mergeOperator("other", operator)));
    assertThat(store.get("list")).isEqualTo("a;b");
  }

  @Test
  void withoutStoredOptionsEveryFamilyWithMergesInTheWalNeedsItsOperator() throws Exception {
    var operator = own(new StringAppendOperator(';'));
    writeUnflushedMerges(operator);
    for (Path file : TestFiles.list(directory, "OPTIONS-\\d+")) {
      Files.delete(file);
    }
    StoreBuilder builder = builder().allowUpgrade(true);
    assertRefusedUnchanged(builder, "merge operator");
    assertRefusedUnchanged(builder.mergeOperator(operator), "merge operator");
    var store = own(open(builder.mergeOperator("other", operator)));
    assertThat(family(store, "other").get("list")).isEqualTo("a;b");
    assertThat(store.get("later")).isEqualTo("v");
  }

  @Test
  void familyThatTheStoredOptionsLackStillNeedsItsOperator() throws Exception {
    writeUnflushedMerges(own(new StringAppendOperator(';')));
    TestFiles.replace(
        TestFiles.newest(directory, "OPTIONS-\\d+"), "(?s)\\[CFOptions \"other\".*", "");
    assertRefusedUnchanged(builder(), "merge operator");
  }

  @Test
  void operatorOfANewStoreIsRememberedAndMergedKeysAreFound() {
    try (var store = open(builder().mergeOperator(own(new StringAppendOperator('+'))))) {
      store.awaitFilters();
      store.merge("list", "a");
      for (int i = 0; i < 5; i++) {
        assertThat(store.get("list")).isEqualTo("a");
      }
      store.merge("list", "b");
      assertThat(store.get("list")).isEqualTo("a+b");
    }
    var store = own(open(directory));
    store.write(store.batch().merge("list", "c").merge("new", "d"));
    assertThat(store.getAll(List.of("list", "new"))).containsExactly("a+b+c", "d");
  }

  @Test
  void mergeWithoutAnOperatorIsRefusedAndLaterWritesSurviveACrash() throws Exception {
    var store = own(open(directory));
    assertFails(REFUSED, "no merge operator", () -> store.merge("k", "v"));
    assertFails(REFUSED, "no merge operator", () -> store.batch().merge("k", "v"));
    store.put("later", "v");
    assertThat(own(open(TestFiles.copy(directory, root.resolve("crashed")))).get("later"))
        .isEqualTo("v");
  }

  @Test
  void closedOperatorIsRejected() {
    StringAppendOperator operator = new StringAppendOperator();
    operator.close();
    assertThatIllegalArgumentException()
        .isThrownBy(builder().mergeOperator(operator)::open)
        .withMessageContaining("closed");
  }
}
