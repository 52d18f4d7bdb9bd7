package io.bloomgate.store;

import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.bloomgate.Codec;
import io.bloomgate.store.CrashVictim.Activity;
import io.bloomgate.store.CrashVictim.Progress;
import io.bloomgate.store.CrashVictim.Write;
import io.bloomgate.store.internal.base.DatabaseFiles;
import io.bloomgate.store.internal.damage.DurableState;
import io.bloomgate.store.internal.saved.FilterFile;
import io.bloomgate.testing.ChildJvm;
import io.bloomgate.testing.Eventually;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/**
 * Kills a child JVM that is using a store, and checks what it left. The check runs on a copy, so
 * the next child starts from the crash and may be killed while it recovers.
 *
 * <p>{@code -Dbloomgate.crashRounds=N} sets the number of kills, and {@code -Dbloomgate.seed} the
 * writes and delays.
 */
@DisabledOnOs(value = OS.WINDOWS, disabledReason = "a mapped file cannot be deleted")
class CrashTest {
  private static final int SPARE_ROUNDS = 20;

  /** Where a kill can land, with the longest delay between seeing the phase and killing. */
  enum Phase {
    CREATING(40_000),
    WRITING(10_000),
    SPLITTING(300),
    SAVING_WHILE_WRITING(5_000),
    CATCHING_UP(3_000),
    CLOSING(8_000),
    SAVING(100),
    REOPENING(30_000);

    final int micros;

    Phase(int micros) {
      this.micros = micros;
    }
  }

  @RegisterExtension final LoggedWarnings warnings = new LoggedWarnings();
  @TempDir Path root;

  private final long seed = Long.getLong("bloomgate.seed", 1);
  private final Random random = new Random(seed);
  private RocksJvms jvms;
  private Path directory;
  private Progress progress;
  private boolean creating;
  private boolean partialLeftOver;

  /** The checks that could use the filters from before the kill. */
  private int resumed;

  @Test
  @Timeout(value = 12, unit = HOURS)
  void everyAcknowledgedWriteSurvivesAKill() throws Exception {
    jvms = new RocksJvms(root.resolve("jvm"));
    directory = root.resolve("db");
    progress = new Progress(root.resolve("progress"));
    Map<Phase, Integer> kills = new EnumMap<>(Phase.class);
    List.of(Phase.values()).forEach(phase -> kills.put(phase, 0));
    int rounds = Integer.getInteger("bloomgate.crashRounds", kills.size());
    for (int round = 0;
        round < rounds || (kills.containsValue(0) && round < rounds + SPARE_ROUNDS);
        round++) {
      // The phases take turns, so that the database starts anew now and then, and checks stay
      // short.
      Phase target =
          round < rounds
              ? Phase.values()[round % kills.size()]
              : Collections.min(kills.keySet(), Comparator.comparing(kills::get));
      try {
        kills.merge(killDuring(target), 1, Integer::sum);
        checkSurvivors();
        checkWithoutUnsyncedWrites();
      } catch (AssertionError | RuntimeException e) {
        throw new AssertionError("Round " + round + " of -Dbloomgate.seed=" + seed, e);
      }
    }
    System.out.println("Kills survived: " + kills + "; resumed without a full scan: " + resumed);
    assumeFalse(kills.containsValue(0), "this machine let no kill land in some phase");
  }

  /** Returns the phase in which the child really died. */
  private Phase killDuring(Phase target) throws Exception {
    if (target == Phase.CREATING) {
      DatabaseFiles.delete(directory);
      progress.set(Progress.ACKNOWLEDGED, 0);
    }
    creating = !Files.exists(directory);
    partialLeftOver = partialExists();
    progress.begin(Activity.STARTING);
    progress.set(Progress.REBUILDING, 0);
    progress.set(Progress.SAVING, 0);
    progress.set(Progress.CATCHING_UP, 0);
    progress.set(Progress.CLOSES, 0);
    int closesFirst =
        target == Phase.CREATING || target == Phase.CATCHING_UP ? 0 : random.nextInt(2);
    try (ChildJvm child =
        jvms.start(CrashVictim.class, directory, root.resolve("progress"), seed)) {
      Process process = child.process();
      // Some phases last well under a millisecond.
      Eventually.await("the phase " + target)
          .pollInterval(
              (count, last) -> Duration.ofNanos(progress.is(Activity.CLOSING) ? 50_000 : 500_000))
          .until(() -> !process.isAlive() || reached(target, closesFirst));
      LockSupport.parkNanos(MICROSECONDS.toNanos(random.nextInt(target.micros)));
      assertThat(process.isAlive()).as(child.output()).isTrue();
    }
    return phase();
  }

  /** Gives up on a phase that is too short to be seen. */
  private boolean reached(Phase target, int closesFirst) {
    long closes = progress.get(Progress.CLOSES);
    return closes > 5
        || (closes >= closesFirst && !progress.is(Activity.STARTING) && phase() == target);
  }

  private Phase phase() {
    boolean closedBefore = progress.get(Progress.CLOSES) > 0;
    if (progress.is(Activity.WRITING)) {
      if (progress.get(Progress.CATCHING_UP) == 1) {
        return Phase.CATCHING_UP;
      }
      if (progress.get(Progress.SAVING) == 1) {
        return Phase.SAVING_WHILE_WRITING;
      }
      return progress.get(Progress.REBUILDING) == 1 ? Phase.SPLITTING : Phase.WRITING;
    }
    if (progress.is(Activity.CLOSING)) {
      return partialExists() && (closedBefore || !partialLeftOver) ? Phase.SAVING : Phase.CLOSING;
    }
    return creating && !closedBefore ? Phase.CREATING : Phase.REOPENING;
  }

  private boolean partialExists() {
    return Files.exists(directory.resolve(FilterFile.NAME + ".partial"));
  }

  private void checkSurvivors() throws IOException {
    List<Map<Long, Long>> before = List.of(new HashMap<>(), new HashMap<>());
    List<Map<Long, Long>> after = List.of(new HashMap<>(), new HashMap<>());
    long acknowledged = progress.get(Progress.ACKNOWLEDGED);
    replay(acknowledged, before);
    replay(acknowledged + 1, after);

    Path copy = root.resolve("copy");
    if (Files.exists(directory)) {
      TestFiles.copy(directory, copy);
    }
    try (KeyValueStore<Long, Long> first =
        CrashVictim.builder(copy).open(Codec.int64(), Codec.int64())) {
      List<KeyValueStore<Long, Long>> families =
          List.of(
              first, first.createFamily(CrashVictim.SECOND_FAMILY, Codec.int64(), Codec.int64()));
      List<Map<Long, Long>> atOnce = lookUp(families, acknowledged);
      // The step that was under way is there whole, or not at all.
      assertThat(atOnce).isEqualTo(atOnce.equals(after) ? after : before);
      // Before rebuilds can repair the filters that were saved.
      first.database.awaitCatchUp(Long.MAX_VALUE);
      assertThat(lookUp(families, acknowledged)).isEqualTo(atOnce);
      families.forEach(KeyValueStore::awaitFilters);
      assertThat(first.stats().filteredSegments()).isEqualTo(first.stats().segments());
      assertThat(lookUp(families, acknowledged)).isEqualTo(atOnce);
    }
    List<String> logged = warnings.take();
    assertThat(logged).allMatch(warning -> warning.contains("it is stale"));
    resumed += logged.isEmpty() && Files.exists(directory.resolve(FilterFile.NAME)) ? 1 : 0;
    assertThat(TestFiles.list(copy, "BLOOMGATE.*"))
        .containsExactly(copy.resolve(DurableState.FILE), copy.resolve(FilterFile.NAME));
    DatabaseFiles.delete(copy);
  }

  /**
   * Cuts the WALs of another copy short, as a power failure may, and checks that lookups find what
   * a scan does. That may include keys whose deletes are lost.
   */
  private void checkWithoutUnsyncedWrites() throws IOException {
    if (!DatabaseFiles.holdsDatabase(directory)) {
      return;
    }
    Path copy = TestFiles.copy(directory, root.resolve("copy"));
    // Without this record the open cannot know of the loss, and so has no reason for doubt.
    Files.deleteIfExists(copy.resolve(DurableState.FILE));
    List<Path> wals = DatabaseFiles.list(copy, DatabaseFiles.WAL);
    if (!wals.isEmpty()) {
      Path newest = wals.get(wals.size() - 1);
      byte[] bytes = Files.readAllBytes(newest);
      Files.write(newest, Arrays.copyOf(bytes, random.nextInt(1 + bytes.length)));
    }
    try (KeyValueStore<Long, Long> first =
        CrashVictim.builder(copy).open(Codec.int64(), Codec.int64())) {
      for (String name : first.families()) {
        KeyValueStore<Long, Long> family = first.family(name, Codec.int64(), Codec.int64());
        family.database.awaitCatchUp(Long.MAX_VALUE);
        List<Long> keys = List.copyOf(family.asMap().keySet());
        assertThat(family.getAll(keys)).doesNotContainNull();
        assertThat(keys).allMatch(family::containsPrefix);
      }
    }
    assertThat(warnings.take()).allMatch(warning -> warning.contains("it is stale"));
    DatabaseFiles.delete(copy);
  }

  private void replay(long steps, List<Map<Long, Long>> model) {
    for (long number = 0; number < steps; number++) {
      for (Write write : CrashVictim.step(seed, number)) {
        model.get(write.family()).compute(write.key(), (k, v) -> valueOf(write));
      }
    }
  }

  private static Long valueOf(Write write) {
    return write.value() < 0 ? null : write.value();
  }

  private static List<Map<Long, Long>> lookUp(
      List<KeyValueStore<Long, Long>> families, long steps) {
    List<Map<Long, Long>> found = List.of(new HashMap<>(), new HashMap<>());
    for (int family = 0; family < 2; family++) {
      KeyValueStore<Long, Long> store = families.get(family);
      for (long key = 0; key < CrashVictim.keyLimit(steps); key++) {
        Long value = found.get(family).compute(key, (k, v) -> store.get(k));
        assertThat(store.containsPrefix(key)).as("a scan of key %d", key).isEqualTo(value != null);
      }
    }
    return found;
  }
}
