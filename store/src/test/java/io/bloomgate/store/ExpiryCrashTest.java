package io.bloomgate.store;

import static java.util.concurrent.TimeUnit.HOURS;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.store.internal.base.DatabaseFiles;
import io.bloomgate.store.internal.damage.DurableState;
import io.bloomgate.testing.ChildJvm;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Kills a child JVM whose generations turn over all the time, and opens what it left with a clock
 * that has stepped back. {@code -Dbloomgate.crashRounds=N} sets the number of kills.
 */
class ExpiryCrashTest extends StoreFixture {
  private static final long SEED = Long.getLong("bloomgate.seed", 1);
  private static final long STEP_MILLIS = 100;
  private static final long WINDOW_MILLIS = 900;
  private static final List<String> KEYS = TextStores.keys(0, 30);
  private static final int LAST_DOOMED_STEP = 7;
  private static final String KILL = "kill me";

  enum Phase {
    TURNING_ON,
    DROPPING_A_FAMILY,
    TURNING_OVER
  }

  private final Random random = new Random(SEED);
  private final Map<String, Integer> outcomes = new TreeMap<>();

  /**
   * Writes numbered steps, each with its number in a plain family, and prints those it has done.
   */
  static final class Victim {
    private Victim() {}

    public static void main(String[] arguments) throws Exception {
      Phase phase = Phase.valueOf(arguments[1]);
      SteppedClock clock = new SteppedClock();
      AtomicBoolean armed = new AtomicBoolean(phase == Phase.TURNING_ON);
      StoreBuilder builder =
          expiring(Path.of(arguments[0]), clock)
              .familyOptions(
                  (name, options) -> {
                    // A generation is about to be created, and the other steps follow at once.
                    if (Thread.currentThread().getName().equals("main")
                        && isCreatingGeneration()
                        && armed.getAndSet(false)) {
                      System.out.println(KILL);
                    }
                  });
      KeyValueStore<String, String> store = TextStores.open(builder);
      KeyValueStore<String, String> plain = TextStores.family(store, "plain");
      KeyValueStore<String, String> doomed =
          phase == Phase.DROPPING_A_FAMILY ? TextStores.family(store, "doomed") : null;
      int first = lastStep(store) + 1;
      for (int step = first; ; step++) {
        clock.set(step * STEP_MILLIS);
        armed.set(phase == Phase.TURNING_OVER && step > first + 8);
        store.awaitFilters();
        Batch<String, String> batch = store.batch();
        add(step, batch);
        if (doomed != null) {
          doomed.awaitFilters();
          add(step, batch.in(doomed));
        }
        store.write(batch.in(plain).put("step", "" + step));
        System.out.println(step);
        if (doomed != null && step == LAST_DOOMED_STEP) {
          System.out.println(KILL);
          store.dropFamily("doomed");
          doomed = null;
        }
      }
    }

    private static boolean isCreatingGeneration() {
      return StackWalker.getInstance()
          .walk(frames -> frames.anyMatch(f -> f.getMethodName().equals("createGeneration")));
    }

    private static void add(int step, Batch<String, String> batch) {
      changes(step)
          .forEach(
              (key, isPut) -> {
                if (isPut) {
                  batch.put(key, "" + step);
                } else {
                  batch.delete(key);
                }
              });
    }
  }

  private static StoreBuilder expiring(Path directory, SteppedClock clock) {
    Duration window = Duration.ofMillis(WINDOW_MILLIS);
    return TestStores.builder(directory)
        .clock(clock)
        .expireAfterWrite(window)
        .expireAfterWrite("doomed", window);
  }

  /** Returns the keys that a step writes, with true for a put and false for a delete. */
  private static Map<String, Boolean> changes(int step) {
    SplittableRandom random = new SplittableRandom(SEED * 1_000_003 + step);
    Map<String, Boolean> changes = new TreeMap<>();
    for (int i = 0; i < 5; i++) {
      changes.put(KEYS.get(random.nextInt(KEYS.size())), random.nextInt(4) > 0);
    }
    return changes;
  }

  private static int lastStep(KeyValueStore<String, String> store) {
    return Integer.parseInt(TextStores.family(store, "plain").asMap().getOrDefault("step", "-1"));
  }

  @Test
  @Timeout(value = 12, unit = HOURS)
  void aKillLosesNoLiveEntryAndBringsNoneBack() throws Exception {
    RocksJvms jvms = new RocksJvms(root.resolve("jvm"));
    for (int round = 0; round < Integer.getInteger("bloomgate.crashRounds", 3); round++) {
      Phase phase = Phase.values()[Math.min(round % 6, 2)];
      if (phase != Phase.TURNING_OVER) {
        DatabaseFiles.delete(directory);
      }
      try {
        check(kill(jvms, phase), false);
        check(-1, true);
      } catch (AssertionError | RuntimeException e) {
        throw new AssertionError("Round " + round + " of -Dbloomgate.seed=" + SEED, e);
      }
    }
    System.out.println("Kills survived: " + outcomes);
    assertThat(warnings.take())
        .allMatch(warning -> warning.contains("it is stale") || warning.contains("names [doomed]"));
  }

  /** Returns the last step that the child is known to have written. */
  private int kill(RocksJvms jvms, Phase phase) throws Exception {
    int acknowledged = -1;
    try (ChildJvm child = jvms.start(Victim.class, directory, phase)) {
      for (String line = child.readLine(); !KILL.equals(line); line = child.readLine()) {
        assertThat(line).as(child.output()).matches("\\d+");
        acknowledged = Integer.parseInt(line);
      }
      LockSupport.parkNanos(random.nextInt(phase == Phase.TURNING_OVER ? 40_000_000 : 25_000_000));
      assertThat(child.process().isAlive()).as(child.output()).isTrue();
    }
    return acknowledged;
  }

  /** Works on a copy, so that the next child starts from the crash. */
  private void check(int acknowledged, boolean cutsWal) throws Exception {
    Path copy = root.resolve("copy");
    DatabaseFiles.delete(copy);
    TestFiles.copy(directory, copy);
    if (cutsWal) {
      Files.deleteIfExists(copy.resolve(DurableState.FILE));
      Path wal = TestFiles.newest(copy, "\\d+\\.log");
      byte[] bytes = Files.readAllBytes(wal);
      Files.write(wal, Arrays.copyOf(bytes, random.nextInt(1 + bytes.length)));
    }
    PlainExpiry left = PlainExpiry.read(copy, "default");
    PlainExpiry doomed = PlainExpiry.read(copy, "doomed");
    if (cutsWal && (lacksSyncedRecord(left) || lacksSyncedRecord(doomed))) {
      return;
    }
    outcomes.merge(cutsWal ? "with a short WAL" : describe(left, doomed), 1, Integer::sum);
    long time = Math.max(timeOf(left), timeOf(doomed));
    try (KeyValueStore<String, String> store =
        TextStores.open(expiring(copy, new SteppedClock()))) {
      int last = lastStep(store);
      assertThat(last).isGreaterThanOrEqualTo(acknowledged);
      assertThat(time).isGreaterThanOrEqualTo(last * STEP_MILLIS);
      assertHolds(store, liveAt(time, last));
      if (store.families().contains("doomed")) {
        assertHolds(
            TextStores.family(store, "doomed"), liveAt(time, Math.min(last, LAST_DOOMED_STEP)));
      } else {
        assertThat(PlainExpiry.columnFamilies(copy)).noneMatch(name -> name.endsWith("doomed"));
      }
    }
  }

  private static long timeOf(PlainExpiry family) {
    return family.record() == null ? 0 : family.time();
  }

  /** The record is synced before a drop, so no power failure could have cut the WAL there. */
  private static boolean lacksSyncedRecord(PlainExpiry family) {
    return family.record() != null
        && family.deadlines().entrySet().stream()
            .anyMatch(
                e -> !family.generations().containsKey(e.getKey()) && e.getValue() > family.time());
  }

  private static String describe(PlainExpiry left, PlainExpiry doomed) {
    if (left.record() == null) {
      return left.generations().isEmpty()
          ? "before the first generation"
          : "before the first record";
    } else if (!doomed.generations().isEmpty()) {
      return doomed.record() == null ? "in the drop of a family" : "before the drop of a family";
    } else if (!left.generations().keySet().containsAll(left.deadlines().keySet())) {
      return "after dropping a generation";
    } else if (!left.deadlines().containsKey(left.generations().lastKey())) {
      return "after creating a generation";
    }
    boolean isDue = left.deadlines().get(left.generations().firstKey()) <= left.time();
    return isDue ? "between the record and the drop" : "between turnovers";
  }

  private static Map<String, String> liveAt(long time, int last) {
    Map<String, String> live = new TreeMap<>();
    for (int step = 0; step <= last; step++) {
      String value = time < step * STEP_MILLIS + WINDOW_MILLIS ? "" + step : null;
      changes(step).forEach((key, isPut) -> live.compute(key, (k, old) -> isPut ? value : null));
    }
    return live;
  }

  private static void assertHolds(KeyValueStore<String, String> store, Map<String, String> live) {
    List<String> values = KEYS.stream().map(live::get).toList();
    assertThat(store.getAll(KEYS)).isEqualTo(values);
    store.database.awaitCatchUp(Long.MAX_VALUE);
    assertThat(store.getAll(KEYS)).isEqualTo(values);
    store.awaitFilters();
    assertThat(store.getAll(KEYS)).isEqualTo(values);
    assertThat(new TreeMap<>(store.asMap())).isEqualTo(live);
  }
}
