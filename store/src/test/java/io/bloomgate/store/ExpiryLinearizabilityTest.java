package io.bloomgate.store;

import io.bloomgate.Codec;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Supplier;
import org.jetbrains.lincheck.datastructures.IntGen;
import org.jetbrains.lincheck.datastructures.Operation;
import org.jetbrains.lincheck.datastructures.Param;
import org.jetbrains.lincheck.datastructures.StressOptions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Races reads, writes and clock steps in an expiring family, while its generations turn over.
 *
 * <p>A write takes its deadline a moment before it shows, so a step within that moment fits no
 * order. The clock therefore steps beside reads and turnovers, but between writes.
 */
@Tag("lincheck")
public class ExpiryLinearizabilityTest {
  private static final long WINDOW = 2;
  private static final SteppedClock CLOCK = new SteppedClock();
  private static KeyValueStore<Long, String> store;
  private static long nextBase;

  /** Each run has keys of its own in the one store. */
  @Param(name = "key", gen = IntGen.class, conf = "0:1")
  public static class Actual {
    private final ReadWriteLock steps = new ReentrantReadWriteLock();
    private final long base;

    public Actual() {
      base = nextBase;
      nextBase += 4;
      CLOCK.step(2);
      store.put(base, "start");
      store.get(base);
    }

    private <T> T write(Supplier<T> write) {
      steps.readLock().lock();
      try {
        return write.get();
      } finally {
        steps.readLock().unlock();
      }
    }

    private void write(Batch<Long, String> batch) {
      write(
          () -> {
            store.write(batch);
            return true;
          });
    }

    @Operation
    public void step() {
      steps.writeLock().lock();
      try {
        CLOCK.step(1);
      } finally {
        steps.writeLock().unlock();
      }
    }

    @Operation
    public void stepAndTurnOver() {
      step();
      store.awaitFilters();
    }

    @Operation
    public String get(@Param(name = "key") int key) {
      return store.get(base + key);
    }

    @Operation
    public String getAll(@Param(name = "key") int key) {
      return store.getAll(List.of(base + key, -1L)).get(0);
    }

    @Operation
    public String getInSnapshot(@Param(name = "key") int key) {
      try (Snapshot<Long, String> snapshot = store.snapshot()) {
        return snapshot.get(base + key);
      }
    }

    @Operation
    public String put(@Param(name = "key") int key, int value) {
      return write(() -> store.asMap().put(base + key, "" + value));
    }

    @Operation
    public boolean putIfAbsent(@Param(name = "key") int key, int value) {
      return write(() -> store.putIfAbsent(base + key, "" + value));
    }

    @Operation
    public List<Boolean> putAllIfAbsent(int value) {
      boolean[] stored =
          write(
              () -> store.putAllIfAbsent(List.of(base, base + 1), List.of("" + value, "" + value)));
      return List.of(stored[0], stored[1]);
    }

    @Operation
    public void delete(@Param(name = "key") int key) {
      write(store.batch().delete(base + key));
    }

    @Operation
    public void replaceAll(int value) {
      write(store.batch().deleteRange(base, base + 2).put(base, "" + value));
    }
  }

  /** The same operations on a map. */
  public static class Expected {
    private record Entry(String value, long deadline) {}

    private final Map<Integer, Entry> map = new HashMap<>(Map.of(0, new Entry("start", WINDOW)));
    private long now;

    public void step() {
      now++;
    }

    public void stepAndTurnOver() {
      step();
    }

    public String get(int key) {
      Entry entry = map.get(key);
      return entry != null && now < entry.deadline ? entry.value : null;
    }

    public String getAll(int key) {
      return get(key);
    }

    public String getInSnapshot(int key) {
      return get(key);
    }

    public String put(int key, int value) {
      String old = get(key);
      map.put(key, new Entry("" + value, now + WINDOW));
      return old;
    }

    public boolean putIfAbsent(int key, int value) {
      return get(key) == null && put(key, value) == null;
    }

    public List<Boolean> putAllIfAbsent(int value) {
      return List.of(putIfAbsent(0, value), putIfAbsent(1, value));
    }

    public void delete(int key) {
      map.remove(key);
    }

    public void replaceAll(int value) {
      map.clear();
      put(0, value);
    }
  }

  @Test
  void readsWritesAndClockStepsAreLinearizable(@TempDir Path directory) {
    try (KeyValueStore<Long, String> opened =
        TestStores.builder(directory)
            .clock(CLOCK)
            .expireAfterWrite(Duration.ofMillis(WINDOW))
            .open(Codec.int64(), Codec.utf8())) {
      store = opened;
      new StressOptions()
          .threads(2)
          .actorsBefore(1)
          .actorsPerThread(4)
          .actorsAfter(2)
          .iterations(20 * Integer.getInteger("bloomgate.seeds", 1))
          .invocationsPerIteration(50)
          .sequentialSpecification(Expected.class)
          .check(Actual.class);
    }
  }
}
