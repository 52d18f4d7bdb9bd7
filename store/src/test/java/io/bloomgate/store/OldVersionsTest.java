package io.bloomgate.store;

import static io.bloomgate.store.PlainRocksDb.bytes;
import static io.bloomgate.store.StoreException.Reason.REFUSED;
import static io.bloomgate.store.TextStores.assertFails;
import static io.bloomgate.store.TextStores.family;
import static io.bloomgate.store.TextStores.open;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.bloomgate.store.internal.rocks.RocksInternals;
import io.bloomgate.testing.ChildJvm;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.iq80.leveldb.DB;
import org.iq80.leveldb.impl.Iq80DBFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.ThrowingConsumer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.RocksDB;
import org.rocksdb.StringAppendOperator;

/** Real older versions write a database, and open it again after the store has used it. */
class OldVersionsTest extends StoreFixture {
  private static final String AS_CREATED = "[flushed=1, logged=2]";

  private ChildJvm owner;

  private void startOwner(String version) throws IOException {
    owner =
        new RocksJvms(root.resolve("jvm"))
            .startWith(RocksJvms.withRocksDb(version), OldRocksDb.class);
  }

  @AfterEach
  void stopOwner() {
    if (owner != null) {
      owner.close();
    }
  }

  private String ask(String command, Path database) throws InterruptedException {
    owner.send(command + " " + database);
    return owner.readLine();
  }

  private StoreBuilder builder(Path database) {
    return TestStores.builder(database).mergeOperator(own(new StringAppendOperator(',')));
  }

  /** Returns the entries as {@link OldRocksDb} prints them. */
  private static String entriesOf(KeyValueStore<String, String> store) {
    StringBuilder all = new StringBuilder();
    for (String name : store.families()) {
      all.append(new ArrayList<>(family(store, name).asMap().entrySet()));
    }
    return all.toString();
  }

  private Path tableFile(int format) throws Exception {
    return PlainRocksDb.sstFile(
        root.resolve(format + ".sst"),
        o -> o.setTableFormatConfig(new BlockBasedTableConfig().setFormatVersion(format)),
        file -> file.put(bytes("flushed"), bytes("ingested")));
  }

  private Map<String, ThrowingConsumer<KeyValueStore<String, String>>> calls() {
    Map<String, ThrowingConsumer<KeyValueStore<String, String>>> calls = new LinkedHashMap<>();
    calls.put("nothing", KeyValueStore::awaitFilters);
    calls.put("put", store -> store.put("k", "v"));
    calls.put("synced", store -> store.synced().put("k", "v"));
    calls.put("delete", store -> store.delete("flushed"));
    calls.put("merge", store -> store.merge("logged", "3"));
    calls.put("batch", store -> store.write(store.batch().put("k", "v").delete("logged")));
    calls.put("deleteRange", store -> store.deleteRange("a", "g"));
    calls.put("bulkLoad", store -> store.bulkLoad(TextStores.entries(0, 3).iterator()));
    calls.put("ingest", store -> store.ingest(List.of(tableFile(5))));
    calls.put("flush", KeyValueStore::flush);
    calls.put("compact", KeyValueStore::compact);
    calls.put("createFamily", store -> family(store, "new").put("k", "v"));
    calls.put(
        "all in a new family",
        store -> {
          var added = family(store, "new");
          added.bulkLoad(TextStores.entries(0, 3).iterator());
          added.put("k", "v");
          added.compact();
        });
    return calls;
  }

  @ParameterizedTest
  @ValueSource(strings = {"6.29.5", "8.11.4", "9.7.4", "10.1.3"})
  void ownerOpensItsDatabaseAfterEachKindOfCall(String version) throws Throwable {
    startOwner(version);
    for (var call : calls().entrySet()) {
      Path database = root.resolve(call.getKey());
      Path killed = root.resolve(call.getKey() + " and a kill");
      Path checkpoint = root.resolve(call.getKey() + " and a checkpoint");
      assertThat(ask("create", database)).isEqualTo(AS_CREATED);
      String expected;
      int families;
      try (var store = open(builder(database))) {
        assertThat(entriesOf(store)).isEqualTo(AS_CREATED);
        call.getValue().accept(store);
        expected = entriesOf(store);
        families = store.families().size();
        RocksDB db = RocksInternals.db(store.family.backend());
        db.pauseBackgroundWork();
        TestFiles.copy(database, killed);
        db.continueBackgroundWork();
        store.checkpoint(checkpoint);
      }
      assertThat(ask("options", database)).isEqualTo(families + " families");
      for (Path state : List.of(database, killed, checkpoint)) {
        assertThat(ask("read", state)).as("%s", state).isEqualTo(expected);
        try (var again = open(builder(state))) {
          assertThat(entriesOf(again)).as("%s", state).isEqualTo(expected);
        }
      }
    }
    assertThat(warnings.take()).allMatch(warning -> warning.contains("it is stale"));
  }

  @Test
  void newerTableFormatNeedsAllowing() throws Exception {
    startOwner("9.7.4");
    ask("create", directory);
    StoreBuilder tuned =
        builder().familyOptions((name, o) -> o.setTableFormatConfig(new BlockBasedTableConfig()));
    assertRefusedUnchanged(tuned, "setFormatVersion(6)");
    Path newer = tableFile(7);
    try (var store = open(directory)) {
      assertFails(REFUSED, "allowUpgrade(true)", () -> store.ingest(List.of(newer)));
    }
    assertThat(ask("read", directory)).isEqualTo(AS_CREATED);
    try (var store = open(tuned.allowUpgrade(true))) {
      store.ingest(List.of(newer));
      assertThat(store.get("flushed")).isEqualTo("ingested");
    }
  }

  private void assertReadOnlyUntilAllowed(String cause, String entries) throws Exception {
    assertRefusedUnchanged(builder(directory), cause);
    var before = TestFiles.contents(directory);
    try (var store = open(builder(directory).readOnly(true))) {
      assertThat(entriesOf(store)).isEqualTo(entries);
    }
    assertThat(TestFiles.contents(directory)).isEqualTo(before);
    try (var store = open(builder(directory).allowUpgrade(true))) {
      assertThat(entriesOf(store)).isEqualTo(entries);
    }
    assertThat(entriesOf(own(open(builder(directory))))).isEqualTo(entries);
  }

  @Test
  void versionFiveIsNotUpgradedUnasked() throws Exception {
    assumeFalse(
        System.getProperty("os.name").startsWith("Mac")
            && System.getProperty("os.arch").equals("aarch64"),
        "RocksDB 5 has no library for this platform");
    startOwner("5.18.4");
    assertThat(ask("create", directory)).isEqualTo(AS_CREATED);
    assertReadOnlyUntilAllowed("RocksDB 5.18", AS_CREATED);
  }

  @Test
  void levelDbIsNotUpgradedUnasked() throws Exception {
    try (DB db = Iq80DBFactory.factory.open(directory.toFile(), new org.iq80.leveldb.Options())) {
      db.put(bytes("logged"), bytes("2"));
    }
    assertReadOnlyUntilAllowed("LevelDB", "[logged=2]");
  }
}
