package io.bloomgate.store;

import static io.bloomgate.store.TextStores.assertHolds;
import static io.bloomgate.store.TextStores.family;
import static io.bloomgate.store.TextStores.fill;
import static io.bloomgate.store.TextStores.key;
import static io.bloomgate.store.TextStores.open;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.testing.Eventually;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.rocksdb.LRUCache;
import org.rocksdb.WriteBufferManager;

/** Memtables, WALs and files. A manager gives some tests the default bounds in a smaller size. */
class NativeBoundTest extends StoreFixture {
  private static final String KILOBYTE = "x".repeat(1000);
  private static final String BLOOM_SHARE = "[CFOptions \"%s\"]  memtable_prefix_bloom_size_ratio";

  private static long memtableBytes(List<KeyValueStore<String, String>> families) {
    return families.stream()
        .mapToLong(each -> each.family.backend().property("rocksdb.cur-size-all-mem-tables"))
        .sum();
  }

  private static long walBytes(Path directory) throws IOException {
    return TestFiles.list(directory, ".*\\.log").stream().mapToLong(f -> f.toFile().length()).sum();
  }

  private static void putKilobytes(KeyValueStore<String, String> store, int count) {
    IntStream.range(0, count).forEach(i -> store.put(key(i), KILOBYTE));
  }

  private WriteBufferManager manager(long bytes) {
    return own(new WriteBufferManager(bytes, own(new LRUCache(2 * bytes))));
  }

  @Test
  void defaultBoundFlushesFamiliesThatAreEachFarFromFull() throws Exception {
    var store = own(open(directory));
    String megabyte = KILOBYTE.repeat(1000);
    List<KeyValueStore<String, String>> families =
        IntStream.range(0, 10).mapToObj(i -> family(store, "f" + i)).toList();
    for (int i = 0; i < 30; i++) {
      for (var each : families) {
        each.write(each.batch().put(key(i), megabyte));
      }
    }
    Eventually.await("a flush", () -> memtableBytes(families) < 256 << 20);
    Eventually.await("a shorter WAL", () -> walBytes(directory) < 256 << 20);
    families.forEach(each -> assertThat(each.get(key(0))).isEqualTo(megabyte));
  }

  @Test
  void idleStoresAreFlushedSoThatABusyOneWritesLargeFiles() throws Exception {
    long bytes = 16 << 20;
    WriteBufferManager manager = manager(bytes);
    List<KeyValueStore<String, String>> idle = new ArrayList<>();
    for (int i = 0; i < 16; i++) {
      Path each = root.resolve("idle-" + i);
      new PlainRocksDb(each).close();
      idle.add(own(open(TestStores.builder(each).writeBufferManager(manager, bytes))));
      // In an adopted database, the manager counts a whole block of 1 MB for this.
      putKilobytes(idle.get(i), 10);
    }
    var busy =
        own(
            open(
                builder()
                    .writeBufferManager(manager, bytes)
                    .familyOptions((name, options) -> options.setDisableAutoCompactions(true))));
    putKilobytes(busy, 40_000);

    assertThat(TestFiles.list(directory, ".*\\.sst")).hasSizeBetween(2, 20);
    assertThat(memtableBytes(idle)).isLessThan(bytes / 2);
    idle.forEach(each -> assertThat(each.get(key(9))).isEqualTo(KILOBYTE));
  }

  @Test
  void idleFamiliesDoNotPinTheWal() throws Exception {
    long bytes = 8 << 20;
    var store = own(open(builder().writeBufferManager(manager(bytes), bytes)));
    for (int i = 0; i < 2; i++) {
      fill(family(store, "idle-" + i), 0, 1);
    }
    for (int round = 0; round < 30; round++) {
      putKilobytes(store, 1000);
      // This keeps the memtables far below their bound, and frees none of the WAL.
      store.family.backend().flush(true);
    }
    Eventually.await("a shorter WAL", () -> walBytes(directory) <= bytes);
    assertHolds(family(store, "idle-1"), 0, 1);
  }

  @Test
  void onlyAFewFamiliesPayForAMemtableBloomFilterAndEachOpenChoosesAgain() throws Exception {
    Path late = root.resolve("late");
    try (var store = open(directory)) {
      List<KeyValueStore<String, String>> families =
          IntStream.range(0, 30).mapToObj(i -> family(store, "f" + i)).toList();
      families.forEach(each -> fill(each, 0, 1));
      assertThat(memtableBytes(families)).isLessThan(22 << 20);
      try (var other = open(late)) {
        putKilobytes(other, 10);
        assertThat(memtableBytes(List.of(other))).isLessThan(200_000);
      }

      Path owners = root.resolve("owners");
      new PlainRocksDb(
              owners,
              db -> {},
              o -> o.setMemtableWholeKeyFiltering(true).setMemtablePrefixBloomSizeRatio(0.02))
          .close();
      open(owners).close();
      assertThat(PlainRocksDb.storedOptions(owners))
          .containsEntry(BLOOM_SHARE.formatted("default"), "0.020000");
    }
    var alone = own(open(late));
    fill(alone, 0, 1);
    assertThat(memtableBytes(List.of(alone))).isGreaterThan(1 << 20);
    assertThat(alone.family.backend().arenaBlockBytes()).isEqualTo(1 << 20);
  }

  @Test
  void newStoresAndAllButAFewAdoptedOnesPreallocateNothing() throws Exception {
    own(open(directory));
    assertThat(preallocates(directory)).isFalse();
    List<Boolean> adopted = new ArrayList<>();
    for (int i = 0; i < 5; i++) {
      Path each = root.resolve("adopted-" + i);
      new PlainRocksDb(each).close();
      own(open(each));
      adopted.add(preallocates(each));
    }
    assertThat(adopted).containsExactly(true, true, true, false, false);
  }

  private static boolean preallocates(Path directory) throws IOException {
    Map<String, String> stored = PlainRocksDb.storedOptions(directory);
    return Boolean.parseBoolean(stored.get("[DBOptions]  allow_fallocate"));
  }

  @Test
  void shortRunsThatAppendDoNotLeaveAFileEach() throws Exception {
    for (int i = 0; i < 40; i++) {
      try (var store = open(directory)) {
        fill(store, 10 * i, 10 * i + 10);
        store.awaitFilters();
      }
    }
    assertThat(TestFiles.list(directory, ".*\\.sst")).hasSizeLessThan(20);
    var store = own(open(directory));
    assertHolds(store, 0, 400);
    store.awaitFilters();
    assertThat(store.stats().rebuilds()).as("the saved filters still count").isZero();
  }

  /** Trims the head of a queue, in a JVM whose heap is fixed and touched. */
  static final class Trims {
    public static void main(String[] arguments) throws IOException {
      try (var store = open(Path.of(arguments[0]))) {
        fill(store, 0, 3000);
        long before = peakKilobytes();
        for (int i = 1; i < 3000; i++) {
          store.deleteRange(key(0), key(i));
          if (i % 100 == 0) {
            assertThat(store.get(key(i - 1))).isNull();
          }
        }
        assertThat(TextStores.keysOf(store.scan())).containsExactly(key(2999));
        store.flush();
        assertThat(peakKilobytes() - before).isLessThan(64 << 10);
      }
    }

    private static long peakKilobytes() throws IOException {
      String status = Files.readString(Path.of("/proc/self/status"));
      return Long.parseLong(status.replaceAll("(?s).*\\nVmHWM:\\s*(\\d+).*", "$1"));
    }
  }

  @Test
  @EnabledOnOs(value = OS.LINUX, disabledReason = "reads /proc")
  void overlappingRangeDeletesTakeLittleMemory() throws Exception {
    new RocksJvms(root.resolve("jvm")).start(Trims.class, directory).finish();
  }
}
