package io.bloomgate.store;

import io.bloomgate.Codec;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jetbrains.lincheck.datastructures.IntGen;
import org.jetbrains.lincheck.datastructures.Operation;
import org.jetbrains.lincheck.datastructures.Param;
import org.jetbrains.lincheck.datastructures.StressOptions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.rocksdb.RocksDB;
import org.rocksdb.StringAppendOperator;

/** Races every kind of write with cached reads on real RocksDB, while segments split and merge. */
@Tag("lincheck")
public class LinearizabilityTest {
  private static KeyValueStore<Long, String> store;
  private static long nextBase;

  /** Each run has keys of its own in the one store. */
  @Param(name = "key", gen = IntGen.class, conf = "0:1")
  public static class Actual {
    private final long base;

    public Actual() {
      base = nextBase;
      nextBase += 4;
      // Puts a key into the filter and past the doorkeeper, so that its next load is cached.
      store.put(base, "start");
      store.get(base);
    }

    @Operation
    public String get(@Param(name = "key") int key) {
      return store.get(base + key);
    }

    @Operation
    public String getFirst() {
      return store.get(base);
    }

    @Operation
    public boolean contains(@Param(name = "key") int key) {
      return store.contains(base + key);
    }

    @Operation
    public String getAll(@Param(name = "key") int key) {
      return store.getAll(List.of(base + key, 0L)).get(0);
    }

    @Operation
    public void put(@Param(name = "key") int key, int value) {
      store.put(base + key, "" + value);
    }

    @Operation
    public boolean putIfAbsent(@Param(name = "key") int key, int value) {
      return store.putIfAbsent(base + key, "" + value);
    }

    @Operation
    public List<Boolean> putAllIfAbsent(int value) {
      boolean[] stored =
          store.putAllIfAbsent(List.of(base, base + 1), List.of("" + value, "" + value));
      return List.of(stored[0], stored[1]);
    }

    @Operation
    public void delete(@Param(name = "key") int key) {
      store.delete(base + key);
    }

    @Operation
    public void merge(@Param(name = "key") int key) {
      store.merge(base + key, "m");
    }

    @Operation
    public String compute(@Param(name = "key") int key) {
      return store.compute(base + key, (k, old) -> old + "c");
    }

    @Operation
    public void batch(int value) {
      store.write(store.batch().delete(base).put(base + 1, "" + value));
    }

    @Operation
    public void deleteRange() {
      store.deleteRange(base, base + 2);
    }
  }

  /** Ingestion syncs files, so it gets fewer runs of its own. */
  public static class Ingesting {
    private final Actual actual = new Actual();

    @Operation
    public String getFirst() {
      return actual.getFirst();
    }

    @Operation
    public String getSecond() {
      return actual.get(1);
    }

    @Operation
    public void load(int value) {
      store.bulkLoad(
          List.of(Map.entry(actual.base, "" + value), Map.entry(actual.base + 1, "" + value))
              .iterator());
    }
  }

  /** The same operations on a map. */
  public static class Expected {
    private final Map<Integer, String> map = new HashMap<>(Map.of(0, "start"));

    public String get(int key) {
      return map.get(key);
    }

    public String getFirst() {
      return get(0);
    }

    public String getSecond() {
      return get(1);
    }

    public boolean contains(int key) {
      return map.containsKey(key);
    }

    public String getAll(int key) {
      return get(key);
    }

    public void put(int key, int value) {
      map.put(key, "" + value);
    }

    public boolean putIfAbsent(int key, int value) {
      return map.putIfAbsent(key, "" + value) == null;
    }

    public List<Boolean> putAllIfAbsent(int value) {
      return List.of(putIfAbsent(0, value), putIfAbsent(1, value));
    }

    public void delete(int key) {
      map.remove(key);
    }

    public void merge(int key) {
      map.merge(key, "m", (old, more) -> old + "," + more);
    }

    public String compute(int key) {
      return map.compute(key, (k, old) -> old + "c");
    }

    public void batch(int value) {
      delete(0);
      put(1, value);
    }

    public void deleteRange() {
      map.clear();
    }

    public void load(int value) {
      put(0, value);
      put(1, value);
    }
  }

  @Test
  void readsAndWritesAreLinearizable(@TempDir Path directory) {
    check(directory, Actual.class, 40, 80);
  }

  @Test
  void ingestionIsLinearizable(@TempDir Path directory) {
    check(directory, Ingesting.class, 5, 10);
  }

  private static void check(Path directory, Class<?> operations, int scenarios, int runs) {
    RocksDB.loadLibrary();
    try (StringAppendOperator append = new StringAppendOperator(',');
        KeyValueStore<Long, String> opened =
            TestStores.builder(directory)
                .segmentKeys(200)
                .mergeOperator(append)
                // Reads slow down with the range deletes in a memtable, so it is kept small.
                .familyOptions((name, options) -> options.setMemtableMaxRangeDeletions(200))
                .open(Codec.int64(), Codec.utf8())) {
      store = opened;
      new StressOptions()
          .threads(2)
          .actorsBefore(1)
          .actorsPerThread(4)
          .actorsAfter(2)
          .iterations(scenarios)
          .invocationsPerIteration(runs)
          .sequentialSpecification(Expected.class)
          .check(operations);
    }
  }
}
