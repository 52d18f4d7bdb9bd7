package io.bloomgate.internal.upkeep;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.GateStats;
import io.bloomgate.SegmentInfo;
import io.bloomgate.internal.memory.MemoryPool;
import io.bloomgate.internal.segment.ScanCost;
import io.bloomgate.internal.upkeep.SimulatedBackend.Health;
import io.bloomgate.internal.upkeep.SimulatedBackend.Traits;
import io.bloomgate.internal.upkeep.SimulatedLoad.Mix;
import io.bloomgate.internal.upkeep.SimulatedLoad.Writes;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.stream.LongStream;

/**
 * Some gates that share a budget and one turn at scanning, from their start to their end. Nothing
 * ever waits for a filter, as that would make upkeep hurry.
 *
 * <p>The gates are written to and read for a while, and the rate is judged in the second half of
 * that. Then they are only read until the rebuilds end, and then closed.
 */
final class Simulation {
  static final long TICK_NANOS = 100_000_000;
  private static final int WRITING_TICKS = 800;
  static final long WRITING_NANOS = WRITING_TICKS * TICK_NANOS;
  private static final int READING_ROUNDS = 20;
  private static final int SAMPLES_PER_TICK = 25;

  /** What goes wrong with a gate's scans. */
  enum Fault {
    NONE,
    FAILS_AT_FIRST,
    FAILS_FOR_A_WHILE,
    HANGS_FOR_A_WHILE,
    HANGS_FOR_GOOD;

    Health at(int tick) {
      return switch (this) {
        case NONE -> Health.WELL;
        case FAILS_AT_FIRST -> tick < 30 ? Health.FAILING : Health.WELL;
        case FAILS_FOR_A_WHILE -> tick >= 40 && tick < 100 ? Health.FAILING : Health.WELL;
        case HANGS_FOR_A_WHILE -> tick >= 40 && tick < 100 ? Health.HANGING : Health.WELL;
        case HANGS_FOR_GOOD -> Health.HANGING;
      };
    }
  }

  record GatePlan(Traits traits, Mix mix, Fault fault) {}

  /** What became of one gate. The cost is that of the scans after its first build. */
  record Outcome(
      long builtNanos,
      double firstRate,
      double leak,
      ScanCost cost,
      long bytesWritten,
      long rebuilds,
      long rebuildsInFirstHalf,
      int segments,
      boolean backedOff) {}

  /** One gate, and what has been seen of it. */
  private static final class Observed {
    final GatePlan plan;
    final SimulatedLoad load;
    final SimulatedBackend backend;
    ScanCost firstBuild;
    long builtNanos = Long.MAX_VALUE;
    ScanCost largestScan = ScanCost.NONE;
    long rebuildsInFirstHalf;
    double firstRate;
    long samples;
    long leaks;
    boolean backedOff;

    Observed(GatePlan plan, SimulatedBackend backend, long seed) {
      this.plan = plan;
      this.backend = backend;
      this.load = new SimulatedLoad(plan.mix, backend, seed);
    }

    Outcome outcome() {
      ScanCost cost =
          firstBuild == null
              ? ScanCost.NONE
              : new ScanCost(
                  backend.bytesRead - firstBuild.bytes(), backend.scanNanos - firstBuild.nanos());
      return new Outcome(
          builtNanos,
          firstRate,
          (double) leaks / samples,
          cost,
          backend.bytesWritten,
          backend.segments.stats().rebuilds(),
          rebuildsInFirstHalf,
          backend.segments.stats().segments(),
          backedOff);
    }
  }

  private final VirtualTime time = new VirtualTime();
  private final List<Observed> gates = new ArrayList<>();
  private final MemoryPool workspace;
  private final long workspaceBytes;
  private final FilterBudget budget;
  private final long budgetBytes;
  private final boolean memoryIsShort;

  /** The budget has {@code bitsPerKey} for each key that the gates start with. */
  Simulation(List<GatePlan> plans, double bitsPerKey, long workspaceBytes, long seed) {
    this.memoryIsShort = Double.isFinite(bitsPerKey);
    this.budgetBytes =
        (long)
            Math.min(
                1e12, bitsPerKey / 8 * plans.stream().mapToLong(plan -> plan.mix.keys()).sum());
    this.workspaceBytes = workspaceBytes;
    this.workspace = new MemoryPool(workspaceBytes);
    this.budget = new FilterBudget(budgetBytes, workspace);
    Executor turns =
        new Turns(1, time::execute, SimulatedBackend.environment(time, time::execute, 0));
    for (GatePlan plan : plans) {
      long gateSeed = 1000 * seed + gates.size();
      Executor threads = plan.traits.isOrdered() ? turns : time::execute;
      gates.add(
          new Observed(
              plan, new SimulatedBackend(plan.traits, budget, time, threads, gateSeed), gateSeed));
    }
  }

  /**
   * Returns what had become of each gate when the writes ended, or throws if a promise was broken.
   */
  List<Outcome> run() {
    try (time) {
      try {
        gates.forEach(gate -> gate.backend.segments.start());
        writeAndRead();
        gates.forEach(this::checkCost);
        gates.forEach(this::checkRate);
        List<Outcome> outcomes = gates.stream().map(Observed::outcome).toList();
        readOnly();
        return outcomes;
      } finally {
        closeAll();
      }
    }
  }

  private void writeAndRead() {
    for (int tick = 0; tick < WRITING_TICKS; tick++) {
      for (Observed gate : gates) {
        gate.backend.health = gate.plan.fault.at(tick);
      }
      time.sleep(TICK_NANOS);
      for (Observed gate : gates) {
        observe(gate, tick >= WRITING_TICKS / 2);
        gate.load.write();
        gate.load.read(gate.plan.mix.lookupsPerTick());
      }
      assertThat(
              gates.stream().mapToLong(gate -> gate.backend.segments.stats().filterBytes()).sum())
          .as("filter bytes")
          .isLessThanOrEqualTo(budgetBytes);
    }
    gates.forEach(gate -> gate.backend.endSlowPuts());
  }

  private void observe(Observed gate, boolean steady) {
    SimulatedBackend backend = gate.backend;

    if (gate.firstBuild == null
        && backend.segments.describe(null).stream()
            .noneMatch(s -> s.state() == SegmentInfo.State.UNBUILT)) {
      gate.firstBuild = new ScanCost(backend.bytesRead, backend.scanNanos);
      gate.builtNanos = time.now();
      gate.firstRate =
          LongStream.range(0, 1000).filter(n -> backend.wouldLetThrough(2 * n + 1)).count()
              / 1000.0;
    }
    if (backend.fullScan().bytes() > gate.largestScan.bytes()) {
      gate.largestScan = backend.fullScan();
    }
    if (!steady) {
      gate.rebuildsInFirstHalf = backend.segments.stats().rebuilds();
    }
    gate.backedOff |= backend.segments.backsOff();
    for (int i = 0; steady && i < SAMPLES_PER_TICK; i++) {
      gate.samples++;
      gate.leaks += backend.wouldLetThrough(gate.load.absentKey()) ? 1 : 0;
    }
  }

  private String describe(Observed gate, String what) {
    return "%s of gate %d of %d, with a budget of %d and a workspace of %d: %s gave %s"
        .formatted(
            what,
            gates.indexOf(gate),
            gates.size(),
            budgetBytes,
            workspaceBytes,
            gate.plan,
            gate.outcome());
  }

  private void checkRate(Observed gate) {
    assertThat(gate.backend.hidesAKey()).as(describe(gate, "false negative")).isFalse();
    if (!memoryIsShort && isOwedTheRate(gate.plan, gate.backedOff)) {
      // The rate is taken from a sample, so two standard deviations are allowed for.
      assertThat(gate.outcome().leak)
          .as(describe(gate, "rate"))
          .isLessThanOrEqualTo(0.01 + 2 * Math.sqrt(0.01 / gate.samples));
    }
  }

  private static boolean isOwedTheRate(GatePlan plan, boolean backedOff) {
    // A gate whose scans are slow may back off instead, as its bound on time demands.
    boolean slow = plan.traits.startNanos() > TICK_NANOS || plan.fault == Fault.HANGS_FOR_A_WHILE;
    // Bursts are no steady load. If they leave more dead entries than live ones, or no lookup
    // helps to pay, the bound on bytes may win.
    boolean unpaid =
        plan.mix.writes() == Writes.DELETE_BURSTS
            && (plan.traits.deadEntries() > plan.mix.keys() || plan.mix.lookupsPerTick() == 0);
    return !(slow && backedOff)
        && !unpaid
        && plan.fault != Fault.HANGS_FOR_GOOD
        && plan.mix.writes() != Writes.UNKNOWN_KEYS;
  }

  private void checkCost(Observed gate) {
    SimulatedBackend backend = gate.backend;
    Traits traits = gate.plan.traits;
    ScanCost cost = gate.outcome().cost;
    long savedNanos =
        memoryIsShort
            ? gates.stream()
                .mapToLong(any -> any.backend.absentLookups * any.plan.traits.lookupNanos())
                .sum()
            : backend.absentLookups * traits.lookupNanos();
    // The last scan may cost more than was foreseen. And with little memory, a first build takes
    // two.
    ScanCost slack =
        ScanAccount.OPENING.plus(gate.largestScan.times(workspaceBytes < 1 << 20 ? 2 : 1));
    if (gate.plan.mix.writes() != Writes.UNKNOWN_KEYS) {
      long savedBytes = savedNanos / traits.entryNanos() * traits.entryBytes();
      assertThat(cost.bytes())
          .as(describe(gate, "bytes read"))
          .isLessThanOrEqualTo(3 * backend.bytesWritten + savedBytes + slack.bytes());
    }
    assertThat(cost.nanos())
        .as(describe(gate, "scan time"))
        .isLessThanOrEqualTo(savedNanos + backend.writeNanos + time.now() / 50 + slack.nanos());
  }

  /**
   * Lookups are made so dear that they pay for any scan. Only a lack of reasons can then end the
   * rebuilds.
   */
  private void readOnly() {
    for (int i = 0; i < 100; i++) {
      gates.forEach(gate -> gate.backend.segments.lookupTook(10 * TICK_NANOS));
    }
    int quietRounds = 0;
    for (int round = 0; round < READING_ROUNDS && quietRounds < 2; round++) {
      long before = rebuilds();
      for (int tick = 0; tick < 20; tick++) {
        gates.forEach(gate -> gate.load.read(500));
        time.sleep(100 * TICK_NANOS);
      }
      quietRounds = rebuilds() == before ? quietRounds + 1 : 0;
    }
    assertThat(quietRounds)
        .as(describe(gates.get(0), "rounds of reads without a rebuild"))
        .isEqualTo(2);
    for (Observed gate : gates) {
      assertThat(gate.backend.hidesAKey()).as(describe(gate, "false negative")).isFalse();
      GateStats stats = gate.backend.segments.stats();
      if (gate.plan.fault != Fault.HANGS_FOR_GOOD) {
        assertThat(stats.filterBytes())
            .as(describe(gate, "filter bytes at rest"))
            .isLessThan(4 * stats.keys() + 1300L * stats.segments());
      }
    }
  }

  private long rebuilds() {
    return gates.stream().mapToLong(gate -> gate.outcome().rebuilds).sum();
  }

  private void closeAll() {
    for (Observed gate : gates) {
      gate.backend.segments.close();
      gate.backend.health = Health.WELL;
    }
    time.sleep(1000 * TICK_NANOS);
    assertThat(time.isQuiet()).as("all is quiet after closing").isTrue();
    assertThat(workspace.free()).as("free workspace").isEqualTo(workspaceBytes);
    assertThat(budget.free()).as("free budget").isEqualTo(budgetBytes);
  }
}
