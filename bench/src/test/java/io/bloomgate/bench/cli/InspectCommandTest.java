package io.bloomgate.bench.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.hash.Hashing;
import com.google.common.io.MoreFiles;
import io.bloomgate.Codec;
import io.bloomgate.PrefixShape;
import io.bloomgate.bench.harness.Printable;
import io.bloomgate.store.KeyValueStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.RocksDB;

class InspectCommandTest {
  @TempDir Path directory;

  @Test
  void aStoreIsListedFromItsSavedFiltersAndLeftAsItWas() throws IOException {
    int segments;
    try (KeyValueStore<String, String> db =
        KeyValueStore.builder(directory).segmentKeys(500).open(Codec.utf8(), Codec.utf8())) {
      for (int i = 0; i < 2_000; i++) {
        db.put("user\u001b[" + i, "");
      }
      db.awaitFilters();
      segments = db.segments().size();
    }
    Map<Path, String> before = contents();

    String out = CommandRun.of("inspect", directory).succeeded().out();

    assertThat(contents()).isEqualTo(before);
    assertThat(segments).isGreaterThan(3);
    assertThat(out.lines().filter(line -> line.endsWith("ready"))).hasSize(segments);
    assertThat(out).contains("\"user\\x1b[", "scans for this listing: 0,").doesNotContain("\u001b");
  }

  @Test
  void eachShapeIsListedWithItsOwnSegments() {
    try (KeyValueStore<String, String> db =
        KeyValueStore.builder(directory).open(Codec.utf8(), Codec.utf8())) {
      for (int i = 0; i < 300; i++) {
        db.put("user:" + i % 30 + ":" + i, "");
      }
      db.filterPrefixes(PrefixShape.through(':', 2));
      db.filterPrefixes(PrefixShape.length(6));
      db.awaitFilters();
    }

    CommandRun run = CommandRun.of("inspect", directory).succeeded();

    assertThat(run.out())
        .containsSubsequence(
            "Column family",
            "ready",
            "Prefix shape through(':',2)",
            "prefixes: about",
            "ready",
            "Prefix shape length(6)",
            "ready");
    assertThat(run.rows("(start)")).hasSize(3);
    assertThat(CommandRun.number(run.rows("(start)").get(1).get(2))).isBetween(25.0, 35.0);
    assertThat(
            CommandRun.of("--db", directory, "--one-jvm", "--rounds", 1, "--turn-millis", 1)
                .succeeded()
                .rows("Bloomgate")
                .get(0)
                .get(10))
        .as("lookups counts only the segments of whole keys")
        .isEqualTo("1");
  }

  @Test
  void anExpiringFamilyIsListedOnceWithEachGeneration() throws IOException {
    AtomicReference<Instant> now = new AtomicReference<>(Instant.now());
    var builder =
        KeyValueStore.builder(directory).expireAfterWrite(Duration.ofHours(1)).clock(now::get);
    try (KeyValueStore<String, String> db = builder.open(Codec.utf8(), Codec.utf8())) {
      db.put("old", "");
      now.set(now.get().plus(Duration.ofMinutes(30)));
      db.awaitFilters();
      db.put("new", "");
    }
    Map<Path, String> before = contents();

    CommandRun run = CommandRun.of("inspect", directory).succeeded();

    assertThat(contents()).isEqualTo(before);
    assertThat(run.out()).containsOnlyOnce("Column family").contains("expire: 2 generations");
    assertThat(run.rows("(start)")).hasSize(2);
  }

  @Test
  void everyFamilyOfAPlainDatabaseIsListedAndLeftAsItWas() throws Exception {
    RocksDB.loadLibrary();
    try (RocksDB db = RocksDB.open(directory.toString());
        ColumnFamilyHandle orders =
            db.createColumnFamily(new ColumnFamilyDescriptor("orders".getBytes(UTF_8)))) {
      for (byte i = 0; i < 77; i++) {
        db.put(orders, new byte[] {i}, new byte[0]);
      }
    }
    Map<Path, String> before = contents();

    String out = CommandRun.of("inspect", directory).succeeded().out();

    assertThat(contents()).isEqualTo(before);
    assertThat(out).containsSubsequence("\"default\"", "about 0", "\"orders\"", "about 77");
  }

  @Test
  void whatIsNotADatabaseIsRefusedAndNotTurnedIntoOne() {
    CommandRun.of("inspect", directory).failedWith("is not a RocksDB directory");
    CommandRun.of("inspect", directory.resolve("missing")).failedWith("is not a RocksDB directory");

    assertThat(directory).isEmptyDirectory();
  }

  @Test
  void aBrokenDatabaseGetsOneLine() throws IOException {
    Files.writeString(directory.resolve("CURRENT"), "MANIFEST-000404\n");

    CommandRun.of("inspect", directory).failedWith("MANIFEST-000404");
  }

  @Test
  void quotingIsUnambiguous() {
    assertThat(Printable.quote(new byte[] {'a', ' ', '"', '\\', '\n', 0x7f, (byte) 0x9b}))
        .isEqualTo("\"a \\\"\\\\\\x0a\\x7f\\x9b\"");
  }

  private Map<Path, String> contents() throws IOException {
    Map<Path, String> contents = new TreeMap<>();
    for (Path file : MoreFiles.listFiles(directory)) {
      contents.put(
          file,
          MoreFiles.asByteSource(file).hash(Hashing.sha256())
              + " "
              + Files.getLastModifiedTime(file));
    }
    return contents;
  }
}
