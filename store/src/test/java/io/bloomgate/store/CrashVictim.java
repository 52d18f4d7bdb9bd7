package io.bloomgate.store;

import static java.nio.channels.FileChannel.MapMode.READ_WRITE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.concurrent.TimeUnit.HOURS;

import io.bloomgate.Codec;
import io.bloomgate.PrefixShape;
import io.bloomgate.internal.upkeep.RebuildStep;
import io.bloomgate.testing.TestEnvironment;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;

/**
 * The child of {@link CrashTest}: opens, writes and closes a store until it is killed. A second
 * thread saves the filters far more often than a store would.
 */
final class CrashVictim {
  static final String SECOND_FAMILY = "second";
  private static final int WINDOW = 500;
  private static final int HELD_STEPS = 30;

  /** A put, or with a negative value a delete. */
  record Write(int family, long key, long value) {}

  enum Activity {
    STARTING,
    OPENING,
    WRITING,
    CLOSING
  }

  /** Numbers in a mapped file, so the parent sees exactly where the child was when it died. */
  static final class Progress {
    static final int ACKNOWLEDGED = 0;
    static final int ACTIVITY = 1;
    static final int REBUILDING = 2;
    static final int CLOSES = 3;
    static final int SAVING = 4;
    static final int CATCHING_UP = 5;

    private static final VarHandle SLOT =
        MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.nativeOrder());

    private final ByteBuffer slots;

    Progress(Path file) throws IOException {
      try (FileChannel channel = FileChannel.open(file, CREATE, READ, WRITE)) {
        slots = channel.map(READ_WRITE, 0, 48);
      }
    }

    long get(int slot) {
      return (long) SLOT.getVolatile(slots, 8 * slot);
    }

    void set(int slot, long value) {
      SLOT.setVolatile(slots, 8 * slot, value);
    }

    boolean is(Activity activity) {
      return get(ACTIVITY) == activity.name().hashCode();
    }

    void begin(Activity activity) {
      set(ACTIVITY, activity.name().hashCode());
    }
  }

  private CrashVictim() {}

  /** Returns one atomic step. Its keys drift upwards, so a stale filter lacks some. */
  static List<Write> step(long seed, long number) {
    SplittableRandom random = new SplittableRandom(seed * 1_000_003 + number);
    List<Write> writes = new ArrayList<>();
    for (int left = random.nextInt(4) == 0 ? 2 + random.nextInt(8) : 1; left > 0; left--) {
      long key = keyLimit(number) - 1 - random.nextInt(WINDOW);
      writes.add(new Write(random.nextInt(2), key, random.nextInt(4) == 0 ? -1 : number));
    }
    return writes;
  }

  /** Returns a key above all that are written up to and in the given step. */
  static long keyLimit(long number) {
    return number / 4 + WINDOW;
  }

  static StoreBuilder builder(Path directory) {
    return TestStores.builder(directory).segmentKeys(100);
  }

  public static void main(String[] arguments) throws IOException {
    Progress progress = new Progress(Path.of(arguments[1]));
    long seed = Long.parseLong(arguments[2]);
    TestEnvironment upkeep =
        new TestEnvironment(
            step ->
                progress.set(Progress.REBUILDING, step == RebuildStep.READY_TO_PUBLISH ? 0 : 1));
    // The first catch-up would be over at once, so it is held up until some steps are written.
    CountDownLatch held = new CountDownLatch(1);
    Future<?> unused = upkeep.executor().submit(() -> held.await(1, HOURS));
    StoreBuilder builder =
        builder(Path.of(arguments[0]))
            .dbOptions(options -> progress.begin(Activity.OPENING))
            .environment(upkeep);
    ProcessHandle parent = ProcessHandle.current().parent().orElseThrow();
    while (parent.isAlive()) {
      try (KeyValueStore<Long, Long> first = builder.open(Codec.int64(), Codec.int64())) {
        List<KeyValueStore<Long, Long>> families =
            List.of(first, first.createFamily(SECOND_FAMILY, Codec.int64(), Codec.int64()));
        progress.set(Progress.CATCHING_UP, first.database.awaitCatchUp(0) ? 0 : 1);
        progress.begin(Activity.WRITING);
        CompletableFuture<?> save = CompletableFuture.completedFuture(null);
        for (int i = 0; i < 400; i++) {
          long number = progress.get(Progress.ACKNOWLEDGED);
          apply(step(seed, number), families);
          progress.set(Progress.ACKNOWLEDGED, number + 1);
          changeShapes(number, families);
          if (i == HELD_STEPS) {
            held.countDown();
          }
          if (first.database.awaitCatchUp(0)) {
            progress.set(Progress.CATCHING_UP, 0);
          }
          if (i % 100 == 50) {
            save.join();
            save = CompletableFuture.runAsync(() -> save(first, progress));
          }
          // So that flushes and compactions fall between the saves.
          if (number % 150 == 0) {
            first.flush();
          }
        }
        save.join();
        // So that the filters that are saved, and later go stale, are complete ones.
        families.forEach(KeyValueStore::awaitFilters);
        progress.begin(Activity.CLOSING);
      }
      progress.begin(Activity.STARTING);
      progress.set(Progress.CLOSES, progress.get(Progress.CLOSES) + 1);
    }
  }

  /** The first family's prefixes are whole keys. The second's are shared, and come and go. */
  private static void changeShapes(long number, List<KeyValueStore<Long, Long>> families) {
    if (number % 200 == 20) {
      families.get(0).filterPrefixes(PrefixShape.length(8));
      TestShapes.learn(families.get(1), new byte[7]);
    } else if (number % 500 == 170) {
      TestShapes.dropLearned(families.get(1));
    }
  }

  private static void save(KeyValueStore<Long, Long> store, Progress progress) {
    // Filters that are not complete yet would be left out.
    store.awaitFilters();
    progress.set(Progress.SAVING, 1);
    store.database.saves().saveNow();
    progress.set(Progress.SAVING, 0);
  }

  private static void apply(List<Write> writes, List<KeyValueStore<Long, Long>> families) {
    Write first = writes.get(0);
    KeyValueStore<Long, Long> store = families.get(first.family);
    if (writes.size() == 1 && first.value < 0) {
      store.delete(first.key);
    } else if (writes.size() == 1 && first.value % 100 == 0) {
      store.bulkLoad(Map.of(first.key, first.value).entrySet().iterator());
    } else if (writes.size() == 1) {
      (first.value % 50 == 1 ? store.synced() : store).put(first.key, first.value);
    } else {
      Batch<Long, Long> batch = store.batch();
      for (Write write : writes) {
        Batch<Long, Long> part = batch.in(families.get(write.family));
        if (write.value < 0) {
          part.delete(write.key);
        } else {
          part.put(write.key, write.value);
        }
      }
      store.write(batch);
    }
  }
}
