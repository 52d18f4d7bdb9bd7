package io.bloomgate.bench.experiment;

import io.bloomgate.GateStats;
import io.bloomgate.bench.contender.Contender;
import io.bloomgate.bench.contender.Database;
import io.bloomgate.bench.contender.GateDatabase;
import io.bloomgate.bench.contender.RocksDatabase;
import io.bloomgate.bench.contender.Settings;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.data.Lookups;
import io.bloomgate.bench.data.Order;
import io.bloomgate.bench.harness.BenchException;
import io.bloomgate.bench.harness.Progress;
import io.bloomgate.bench.harness.Rounds;
import io.bloomgate.bench.harness.Timing;
import io.bloomgate.bench.harness.Workspace;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntUnaryOperator;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.rocksdb.RocksDBException;

/**
 * Single puts that fill an empty database. A turn is one whole load with nothing else open, because
 * in short turns one contender's compactions and upkeep would run in the other's time.
 *
 * @param put the time of one put
 * @param upkeepCpu the CPU time of Bloomgate's upkeep over one load
 * @param catchUp how long upkeep went on after the last put
 */
public record Puts(Contender contender, Timing put, Timing upkeepCpu, Timing catchUp) {
  private static final int CHUNK = 1_000;
  private static final int READ_BACK = 10_000;

  private record Load(double nanosPerPut, double upkeepNanos, double catchUpNanos) {}

  /** Returns the results of the tuned peer and then those of Bloomgate. */
  public static List<Puts> measure(
      Dataset data,
      Order order,
      Settings settings,
      Rounds rounds,
      Workspace workspace,
      Progress progress)
      throws Exception {
    workspace.requireSpace(2L * data.size() * data.entryBytes());
    Map<Contender, Rounds.Task<Load>> tasks = new LinkedHashMap<>();
    for (Contender contender : List.of(Contender.BLOOM, Contender.BLOOMGATE)) {
      tasks.put(
          contender,
          () -> {
            Path directory = workspace.newDirectory("puts");
            try (Database db =
                contender == Contender.BLOOMGATE
                    ? new GateDatabase(directory, settings)
                    : RocksDatabase.tuned(directory, settings)) {
              return load(db, data, order.over(data.size(), data.seed()));
            } finally {
              workspace.delete(directory);
            }
          });
    }
    return rounds.collect(tasks, progress).entrySet().stream()
        .map(
            loads ->
                new Puts(
                    loads.getKey(),
                    timing(loads.getValue(), Load::nanosPerPut),
                    timing(loads.getValue(), Load::upkeepNanos),
                    timing(loads.getValue(), Load::catchUpNanos)))
        .toList();
  }

  private static Load load(Database db, Dataset data, IntUnaryOperator order)
      throws RocksDBException {
    long nanos = 0;
    for (int from = 0; from < data.size(); from += CHUNK) {
      BenchException.throwIfInterrupted();
      int[] indexes =
          IntStream.range(from, Math.min(from + CHUNK, data.size())).map(order).toArray();
      byte[][] keys = Arrays.stream(indexes).mapToObj(data::key).toArray(byte[][]::new);
      byte[][] values = Arrays.stream(indexes).mapToObj(data::value).toArray(byte[][]::new);
      long start = System.nanoTime();
      db.put(keys, values);
      nanos += System.nanoTime() - start;
    }
    long lastPut = System.nanoTime();
    db.awaitFilters();
    long catchUp = System.nanoTime() - lastPut;

    Lookups readBack = Lookups.uniform(data, Math.min(READ_BACK, data.size()), 0.5);
    db.lookUp(readBack, 0, readBack.size());
    long upkeep = db.gateStats().map(GateStats::upkeepNanos).orElse(0L);
    return new Load((double) nanos / data.size(), (double) upkeep, (double) catchUp);
  }

  private static Timing timing(List<Load> loads, ToDoubleFunction<Load> figure) {
    return new Timing(loads.stream().map(figure::applyAsDouble).toList());
  }
}
