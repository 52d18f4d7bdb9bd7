package io.bloomgate.bench.scenario;

import io.bloomgate.bench.contender.Engine;
import io.bloomgate.bench.contender.EngineKind;
import io.bloomgate.bench.contender.EngineOptions;
import io.bloomgate.bench.contender.GateEngine;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.data.KeyOrder;
import io.bloomgate.bench.data.LookupStream;
import io.bloomgate.bench.harness.Comparison;
import io.bloomgate.bench.harness.Harness;
import io.bloomgate.bench.harness.PerRound;
import io.bloomgate.bench.harness.Schedule;
import io.bloomgate.bench.harness.TextTable;
import io.bloomgate.bench.harness.Work;
import io.bloomgate.bench.harness.Workspace;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;

/**
 * Single puts that fill an empty store. A turn is one whole load, because in short turns one
 * contender's compactions and upkeep would run in the other's time.
 */
public final class EmptyStoreLoad {
  private static final int READ_BACK = 10_000;

  private EmptyStoreLoad() {}

  public static TextTable measure(
      Harness harness, Dataset data, KeyOrder order, EngineOptions options, int rounds)
      throws Exception {
    harness.workspace().requireSpace(2L * data.size() * data.entryBytes());
    Comparison comparison = harness.compare("puts", Schedule.whole(rounds, data.size()));
    for (EngineKind kind : List.of(EngineKind.BLOOM, EngineKind.BLOOMGATE)) {
      comparison.add(
          kind.label(), scratch -> work(kind, scratch.resolve("store"), data, order, options));
    }
    return comparison
        .run()
        .table(
            EngineKind.BLOOM.label(),
            (timing, row) -> {
              double cpu = new PerRound(timing.details(Double.class)).median();
              row.time("upkeep\nCPU", cpu).time("upkeep CPU\na put", cpu / data.size());
              row.time(
                  "upkeep after\nthe last put",
                  Double.isNaN(cpu) ? cpu : timing.upkeepNanos() * data.size());
            });
  }

  /** A turn's details are the CPU time of Bloomgate's upkeep. */
  private static Work work(
      EngineKind kind, Path directory, Dataset data, KeyOrder order, EngineOptions options) {
    IntUnaryOperator indexAt = order.over(data.size(), data.seed());
    AtomicLong step = new AtomicLong();
    Supplier<Writes.Put> puts =
        Writes.stored(data, () -> indexAt.applyAsInt((int) (step.getAndIncrement() % data.size())));
    Engine[] engine = new Engine[1];
    return new Work(count -> Writes.each(engine[0], data, Writes.Call.PUT, puts).prepare(count))
        .beforeTurn(() -> engine[0] = kind.open(directory, options))
        .awaitUpkeep(() -> engine[0].awaitFilters())
        .afterTurn(
            () -> {
              try (Engine loaded = engine[0]) {
                LookupLoop.getEach(
                    loaded, LookupStream.uniform(data, Math.min(READ_BACK, data.size()), 0.5));
                return loaded instanceof GateEngine gate
                    ? (double) gate.store().stats().upkeepNanos()
                    : Double.NaN;
              } finally {
                Workspace.deleteTree(directory);
              }
            });
  }
}
