package io.bloomgate.bench.scenario;

import io.bloomgate.bench.contender.ExpiringKind;
import io.bloomgate.bench.data.EventIds;
import io.bloomgate.bench.harness.Comparison;
import io.bloomgate.bench.harness.Harness;
import io.bloomgate.bench.harness.PerRound;
import io.bloomgate.bench.harness.Printable;
import io.bloomgate.bench.harness.Schedule;
import io.bloomgate.bench.harness.TextTable;
import io.bloomgate.bench.harness.Timing;
import io.bloomgate.bench.harness.Timings;
import io.bloomgate.bench.harness.Units;
import io.bloomgate.bench.harness.Work;
import io.bloomgate.bench.scenario.ExpiryRun.Figures;
import java.util.List;
import java.util.function.ToDoubleFunction;

/**
 * What is timed in a store whose ids expire. A turn is a store's whole life, because between short
 * turns TtlDB's entries would age, and background work would run in another contender's time.
 */
public enum ExpiryCase {
  PUT_IF_ABSENT(ExpiryRun.STEP, "an event"),
  /** The load of {@link #PUT_IF_ABSENT}, with the time of each call. */
  LATENCY(ExpiryRun.STEP, "an event"),
  PUT_ALL_IF_ABSENT(ExpiryRun.STEP, "an event, in batches of " + ExpiryRun.BATCH),
  GET_ABSENT(1_000, "a get"),
  SCAN(80, "a scan of " + ExpiryRun.SCANNED + " entries");

  /** The timed operations for each {@link ExpiryRun#STEP} events. */
  final int operationsPerStep;

  private final String operation;

  ExpiryCase(int operationsPerStep, String operation) {
    this.operationsPerStep = operationsPerStep;
    this.operation = operation;
  }

  /** Times three windows in each round, and prints the tables. */
  public void measure(
      Harness harness, List<ExpiringKind> kinds, int window, long seed, int rounds, boolean oneJvm)
      throws Exception {
    int operations = ExpiryRun.steps(3 * EventIds.eventsOf(window)) * operationsPerStep;
    Comparison comparison =
        harness.compare(toString(), Schedule.whole(rounds, operations).withOneJvm(oneJvm));
    // A generation that is scanned has a sorted memtable, as the other peer has.
    List<ExpiringKind> entered =
        kinds.stream().filter(kind -> this != SCAN || kind != ExpiringKind.TTL_HASHED).toList();
    if (entered.isEmpty()) {
      harness.println("scan: ttl-hashed takes no part");
      return;
    }
    for (ExpiringKind kind : entered) {
      comparison.add(
          kind.toString(),
          scratch ->
              Work.eachTurn(() -> new ExpiryRun(this, kind, scratch, window, seed).warmedUp()));
    }
    Timings timings = comparison.run();
    Timing peer = timings.all().get(0);
    harness.println(this + ": the time of " + operation);
    harness.println(timings.table(peer.label(), this::addCosts));
    if (this == LATENCY) {
      harness.println(TextTable.of(timings.all(), (timing, row) -> addLatency(timing, peer, row)));
    }
  }

  private void addCosts(Timing timing, TextTable row) {
    if (this == SCAN) {
      row.time("first\nscan", median(timing, Figures::firstScan));
      row.time("next\nnine", median(timing, Figures::nextScans));
    }
    row.time("CPU\nan event", median(timing, Figures::cpuNanos));
    row.figure("written\nan event", Units.bytes(median(timing, Figures::writtenBytes)));
    row.figure("disk at\nthe end", Units.bytes(median(timing, Figures::diskBytes)));
    row.number("windows\nin a TTL", median(timing, Figures::windowsInTtl));
    row.figure("filter\nmemory", Units.bytes(median(timing, Figures::filterBytes)));
    row.number("rebuilds", median(timing, Figures::rebuilds));
  }

  private static void addLatency(Timing timing, Timing peer, TextTable row) {
    double all = median(timing, Figures::p999);
    double worst = median(timing, Figures::worstP999);
    String speed = "speed vs\n" + peer.label();
    row.label("contender", timing.label());
    row.time("p99.9", all).ratio(speed, median(peer, Figures::p999) / all);
    row.time("p99.9 of the\nworst stretch", worst);
    row.ratio(speed, median(peer, Figures::worstP999) / worst);
    row.time("max", median(timing, Figures::slowest));
  }

  private static double median(Timing timing, ToDoubleFunction<Figures> figure) {
    return new PerRound(timing.details(Figures.class).stream().map(figure::applyAsDouble).toList())
        .median();
  }

  @Override
  public String toString() {
    return Printable.name(this);
  }
}
