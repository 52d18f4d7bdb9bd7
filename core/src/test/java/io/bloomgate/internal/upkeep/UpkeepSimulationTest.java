package io.bloomgate.internal.upkeep;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.internal.segment.ScanCost;
import io.bloomgate.internal.upkeep.SimulatedBackend.Traits;
import io.bloomgate.internal.upkeep.SimulatedLoad.Mix;
import io.bloomgate.internal.upkeep.SimulatedLoad.Order;
import io.bloomgate.internal.upkeep.SimulatedLoad.Writes;
import io.bloomgate.internal.upkeep.Simulation.Fault;
import io.bloomgate.internal.upkeep.Simulation.GatePlan;
import io.bloomgate.internal.upkeep.Simulation.Outcome;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/**
 * Runs upkeep on a virtual clock under random loads, and holds it to what the manual promises.
 * {@code -Dbloomgate.simulations=N} runs N seeds, from {@code -Dbloomgate.seed} on.
 */
class UpkeepSimulationTest {
  private static final Logger LOG = Logger.getLogger("io.bloomgate");
  private static final long MILLIS = 1_000_000;
  private static final double AMPLE = Double.POSITIVE_INFINITY;

  @BeforeAll
  static void silenceTheExpectedWarnings() {
    LOG.setLevel(Level.SEVERE);
  }

  @AfterAll
  static void logAgain() {
    LOG.setLevel(null);
  }

  @Test
  void promisesHoldUnderRandomLoads() {
    long first = Long.getLong("bloomgate.seed", 1);
    List<String> broken = new ArrayList<>();
    for (long seed = first;
        seed < first + Integer.getInteger("bloomgate.simulations", 40);
        seed++) {
      try {
        draw(seed).run();
      } catch (AssertionError e) {
        broken.add("seed " + seed + ": " + e.getMessage() + "\n");
      }
    }
    assertThat(broken).isEmpty();
  }

  @Test
  void sameSeedGivesTheSameRun() {
    for (long seed = 1; seed <= 3; seed++) {
      assertThat(draw(seed).run()).isEqualTo(draw(seed).run());
    }
  }

  @Test
  void queueNeitherLeaksNorSpins() {
    Mix queue = new Mix(Writes.WINDOW, Order.RANDOM, 1000, 400, 10, false);
    Outcome outcome = run(healthy(store(100, 20_000), queue)).get(0);
    assertThat(outcome.leak()).isLessThan(0.01);
    assertThat(outcome.cost().nanos()).isLessThan(Simulation.WRITING_NANOS / 50);
  }

  @Test
  void oneKeyRangeDeletesReadNothing() {
    Mix deletes = new Mix(Writes.ONE_KEY_RANGE_DELETES, Order.RANDOM, 10_000, 1, 200, false);
    assertThat(run(healthy(store(100_000, 1000), deletes)).get(0).cost()).isEqualTo(ScanCost.NONE);
  }

  @Test
  void ascendingKeysAreNotReadAgain() {
    Outcome outcome =
        run(healthy(store(10_000, 0), new Mix(Writes.GROWTH, Order.ASCENDING, 2000, 40, 0, false)))
            .get(0);
    assertThat(outcome.rebuilds()).isGreaterThan(3);
    assertThat(outcome.cost().bytes()).isLessThan(outcome.bytesWritten() / 50);
  }

  @Test
  void slidingWindowLeavesNoTrailOfEmptySegments() {
    Traits slowToCompact = new Traits(2000, 10_000, 2000, 20_000, 20_000, 10_000);
    Outcome outcome =
        run(healthy(slowToCompact, new Mix(Writes.WINDOW, Order.ASCENDING, 2000, 100, 0, false)))
            .get(0);
    assertThat(outcome.rebuilds()).isGreaterThan(50);
    assertThat(outcome.segments()).isLessThan(25);
  }

  @Test
  void firstFilterOfAQueueHasRoomForWhatCameDuringItsSlowScan() {
    Outcome outcome =
        run(healthy(
                database(3000 * MILLIS), new Mix(Writes.WINDOW, Order.RANDOM, 1000, 200, 0, false)))
            .get(0);
    assertThat(outcome.firstRate()).isLessThan(0.01);
  }

  @Test
  void slowScanUnderMoreUpdatesThanALogHoldsEndsInAFilter() {
    GatePlan updated =
        healthy(
            database(3000 * MILLIS), new Mix(Writes.UPDATES, Order.RANDOM, 1000, 200, 0, false));
    Outcome outcome = new Simulation(List.of(updated), AMPLE, 64 << 10, 1).run().get(0);
    assertThat(outcome.builtNanos()).isLessThan(7000 * MILLIS);
    assertThat(outcome.leak()).isLessThan(0.01);
  }

  @Test
  void longAndHangingScansHoldUpNoOtherGate() {
    Mix growth = new Mix(Writes.GROWTH, Order.RANDOM, 5000, 5, 1, false);
    GatePlan hanging = new GatePlan(store(100, 0), growth, Fault.HANGS_FOR_GOOD);
    List<Outcome> outcomes =
        run(hanging, hanging, healthy(store(1_000_000, 0), growth), healthy(store(100, 0), growth));
    assertThat(outcomes.get(2).builtNanos()).isGreaterThan(5000 * MILLIS);
    assertThat(outcomes.get(3).builtNanos()).isLessThan(400 * MILLIS);
  }

  @Test
  void unknownKeysThatOutrunTheLookupsMakeTheGateBackOff() {
    Outcome outcome =
        run(healthy(
                database(250 * MILLIS),
                new Mix(Writes.UNKNOWN_KEYS, Order.RANDOM, 1000, 10, 20, false)))
            .get(0);
    assertThat(outcome.backedOff()).isTrue();
    assertThat(outcome.rebuilds()).as("scans for 80 writes").isLessThan(15);
  }

  @Test
  void lookupsThatAreWorthAScanGetItAfterEachUnknownKey() {
    Outcome outcome =
        run(healthy(
                database(20 * MILLIS),
                new Mix(Writes.UNKNOWN_KEYS, Order.RANDOM, 1000, 10, 500, false)))
            .get(0);
    assertThat(outcome.backedOff()).isFalse();
    assertThat(outcome.rebuilds()).isGreaterThanOrEqualTo(80);
  }

  @Test
  void evenReadsMoveNoMemoryBetweenFiftyGates() {
    GatePlan read = healthy(store(100, 0), new Mix(Writes.NONE, Order.RANDOM, 1000, 0, 30, false));
    List<Outcome> outcomes = new Simulation(Collections.nCopies(50, read), 4, 16 << 20, 1).run();
    assertThat(outcomes)
        .allMatch(
            outcome -> outcome.rebuilds() == outcome.rebuildsInFirstHalf() && outcome.leak() < 0.3);
  }

  private static List<Outcome> run(GatePlan... gates) {
    return new Simulation(List.of(gates), AMPLE, 16 << 20, 1).run();
  }

  private static GatePlan healthy(Traits traits, Mix mix) {
    return new GatePlan(traits, mix, Fault.NONE);
  }

  private static Traits store(int valueBytes, int deadEntries) {
    return new Traits(GateConfig.DEFAULT_SEGMENT_KEYS, valueBytes, 2000, 20_000, 300, deadEntries);
  }

  private static Traits database(long startNanos) {
    return new Traits(GateConfig.NEVER_SPLIT, 0, 20_000, startNanos, 500, 0);
  }

  private static Simulation draw(long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    int count = pick(random, 1, 1, 1, 1, 2, 3, 6, 20);
    List<GatePlan> gates = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      gates.add(drawGate(random, count));
    }
    double bitsPerKey = random.nextInt(4) > 0 ? AMPLE : random.nextDouble(0.5, 10);
    return new Simulation(
        gates, bitsPerKey, pick(random, 32 << 10, 256 << 10, 16 << 20, 16 << 20), seed);
  }

  private static GatePlan drawGate(SplittableRandom random, int gates) {
    boolean ordered = random.nextInt(3) > 0;
    Writes writes;
    do {
      writes = pick(random, Writes.values());
    } while (ordered
        ? writes == Writes.UNKNOWN_KEYS
        : writes == Writes.TRIMMED_WINDOW || writes == Writes.ONE_KEY_RANGE_DELETES);
    int keys = Math.max(100, pick(random, 300, 1000, 4000, 12_000) / gates);
    int writesPerTick = Math.max(1, Math.max(keys / 150, pick(random, 1, 10, 40) / gates));
    Mix mix =
        new Mix(
            writes,
            writes == Writes.TRIMMED_WINDOW ? Order.ASCENDING : pick(random, Order.values()),
            keys,
            writesPerTick,
            pick(random, 0, 1, 20, 200 / gates),
            random.nextInt(6) == 0);
    // No upkeep can keep up with writes that come nearly as fast as all gates can scan.
    int largeValue = Math.min(1_000_000, 8_000_000 / (gates * writesPerTick));
    Traits traits =
        ordered
            ? new Traits(
                pick(random, 2000, 20_000, 4_000_000),
                pick(random, 0, 100, 10_000, largeValue),
                2000,
                20_000,
                300,
                pick(random, 0, keys / 2, 4 * keys))
            : new Traits(
                GateConfig.NEVER_SPLIT,
                0,
                pick(random, 20_000, 1_000_000),
                pick(random, MILLIS, MILLIS, 3000 * MILLIS),
                pick(random, 500, 20_000),
                0);
    return new GatePlan(
        traits, mix, random.nextInt(5) > 0 ? Fault.NONE : pick(random, Fault.values()));
  }

  @SafeVarargs
  private static <T> T pick(SplittableRandom random, T... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
