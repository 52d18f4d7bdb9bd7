package io.bloomgate.bench.scenario;

import io.bloomgate.bench.contender.Engine;
import io.bloomgate.bench.contender.EngineKind;
import io.bloomgate.bench.contender.EngineOptions;
import io.bloomgate.bench.contender.GateEngine;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.data.KeyOrder;
import io.bloomgate.bench.harness.Comparison;
import io.bloomgate.bench.harness.Harness;
import io.bloomgate.bench.harness.PerRound;
import io.bloomgate.bench.harness.Schedule;
import io.bloomgate.bench.harness.TextTable;
import io.bloomgate.bench.harness.Work;
import java.nio.file.Path;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;

/**
 * Single puts that fill an empty store. A turn is one whole load, because in short turns one
 * contender's compactions and upkeep would run in the other's time.
 */
public final class EmptyStoreLoad {

  private EmptyStoreLoad() {}

  public static TextTable measure(
      Harness harness, Dataset data, KeyOrder order, EngineOptions options, Schedule schedule)
      throws Exception {
    harness.workspace().requireSpace(2L * data.size() * data.entryBytes());
    Comparison comparison = harness.compare("puts", schedule);
    for (EngineKind kind : EngineKind.COMPARED) {
      comparison.add(
          kind.label(),
          Scenario.freshEachTurn(scratch -> load(kind, scratch, data, order, options)));
    }
    return comparison
        .run()
        .table(
            EngineKind.PEER_LABELS,
            (timing, row) -> {
              double cpu = new PerRound(timing.details(Double.class)).median();
              row.time("upkeep\nCPU", cpu).time("upkeep CPU\na put", cpu / data.size());
              row.time(
                  "upkeep after\nthe last put",
                  Double.isNaN(cpu) ? cpu : timing.upkeepNanos() * data.size());
            });
  }

  /** A turn's details are the CPU time of Bloomgate's upkeep. */
  private static Work load(
      EngineKind kind, Path scratch, Dataset data, KeyOrder order, EngineOptions options)
      throws Exception {
    Engine engine = kind.open(scratch.resolve("store"), options);
    IntSupplier indexes =
        IntStream.range(0, data.size()).map(order.over(data.size(), data.seed())).iterator()
            ::nextInt;
    return Writes.each(engine, data, Writes.Call.PUT, Writes.stored(data, indexes))
        .awaitUpkeep(engine::awaitFilters)
        .closing(engine)
        .afterTurn(
            () -> {
              LookupLoop.readBack(engine, data);
              return engine instanceof GateEngine gate
                  ? (double) gate.store().stats().upkeepNanos()
                  : Double.NaN;
            });
  }
}
