package io.bloomgate.bench.scenario;

import static java.util.Objects.requireNonNull;

import io.bloomgate.Codec;
import io.bloomgate.bench.harness.Comparison;
import io.bloomgate.bench.harness.Harness;
import io.bloomgate.bench.harness.Printable;
import io.bloomgate.bench.harness.Schedule;
import io.bloomgate.bench.harness.TextTable;
import io.bloomgate.bench.harness.Timing;
import io.bloomgate.bench.harness.Timings;
import io.bloomgate.bench.harness.Work;
import io.bloomgate.dao.Gate;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Compares a gate with default settings to the bare DAO, and to one behind Guava's filter.
 *
 * @param table null for a DAO that takes no time, so that the gate's own cost shows
 * @param matchedRate the rate of {@link Guard#MATCHED_GUAVA}
 */
public record DaoComparison(
    ScratchTable.@Nullable Address table, int rows, long seed, double matchedRate)
    implements Serializable {

  /** What stands in front of the DAO. */
  public enum Guard {
    NONE("bare DAO"),
    GUAVA("Guava, 0.1%"),
    MATCHED_GUAVA("Guava, gate's rate"),
    LAMBDAS("gate, lambdas"),
    WRAP("gate, wrap");

    public final String label;

    Guard(String label) {
      this.label = label;
    }
  }

  /** What is timed. A write inserts a new row into a table, and without one names a stored row. */
  public enum Operation {
    ABSENT,
    PRESENT,
    WRITE
  }

  public static DaoComparison withoutDatabase(int rows, long seed) {
    return new DaoComparison(null, rows, seed, Double.NaN);
  }

  /** Prints the whole comparison on a table that holds {@code rows} rows. */
  public static void print(
      Harness harness, Schedule schedule, ScratchTable table, int rows, long seed)
      throws Exception {
    DaoComparison on = new DaoComparison(table.address(), rows, seed, Double.NaN);
    Map<String, Double> perMillion = new HashMap<>();
    try (Gate<Long> gate = on.gate()) {
      // A new filter has room to spare, so it does better than the rate that it was asked for.
      on.askAbsent(DaoCalls.behind(gate, RowDao.INSTANT), 2_000_000, seed + 1);
      on =
          new DaoComparison(
              table.address(), rows, seed, Math.max(1e-6, gate.stats().falsePositiveRate()));
      for (Guard guard : Guard.values()) {
        perMillion.put(guard.label, 1e6 * on.queriesEach(table, guard, gate));
      }
    }
    Timings absent = on.time(harness, schedule, Operation.ABSENT, Guard.values());
    Timing matched = absent.of(Guard.MATCHED_GUAVA.label);
    harness.println(
        "Absent lookups; queries counted by the "
            + (table.address().isPostgres() ? "server" : "DAO"));
    harness.println(
        absent.table(
            Guard.NONE.label,
            (timing, row) -> {
              row.ratio("speed vs Guava\nat gate's rate", timing.speedOver(matched).median());
              row.number("queries for\n1M lookups", requireNonNull(perMillion.get(timing.label())));
            }));

    TextTable costs = new TextTable();
    for (Operation operation : List.of(Operation.ABSENT, Operation.PRESENT)) {
      Timings alone =
          withoutDatabase(rows, seed).time(harness, schedule, operation, Guard.LAMBDAS, Guard.WRAP);
      double lambdas = alone.of(Guard.LAMBDAS.label).nanos().median();
      double wrap = alone.of(Guard.WRAP.label).nanos().median();
      costs.row().label("lookups", Printable.name(operation)).time("lambdas", lambdas);
      costs.time("wrap", wrap).time("wrap adds", wrap - lambdas);
    }
    harness.println("The gate alone, in front of a DAO that takes no time\n" + costs);

    // Inserts come last, since each contender's inserts bypass the filters of the others.
    Guard[] guards = {Guard.NONE, Guard.GUAVA, Guard.LAMBDAS, Guard.WRAP};
    for (Operation operation : List.of(Operation.PRESENT, Operation.WRITE)) {
      Timings timings = on.time(harness, schedule, operation, guards);
      harness.println(operation == Operation.WRITE ? "Inserts, each committed" : "Present lookups");
      harness.println(timings.table(Guard.NONE.label, (timing, row) -> {}));
    }
  }

  public Timings time(Harness harness, Schedule schedule, Operation operation, Guard... guards)
      throws Exception {
    Comparison comparison = harness.compare("DAO, " + Printable.name(operation), schedule);
    for (Guard guard : guards) {
      comparison.add(guard.label, scratch -> work(guard, operation));
    }
    // Another JVM could not open an embedded database.
    return comparison.inThisJvm(table != null && !table.isPostgres()).run();
  }

  private Work work(Guard guard, Operation operation) throws Exception {
    RowDao bare = table == null ? RowDao.INSTANT : table.connect();
    Gate<Long> gate = guard == Guard.LAMBDAS || guard == Guard.WRAP ? gate() : null;
    RowDao dao = guarded(bare, guard, gate);
    // A wrapped DAO works differently until it has seen how an absent row is reported.
    askAbsent(dao, 10, seed);
    // Each contender has ids of its own, so that none finds the rows that another has just read.
    long own = Integer.toUnsignedLong(guard.label.hashCode());
    SplittableRandom random = new SplittableRandom(seed + own);
    LongSupplier written =
        table == null
            ? () -> random.nextInt(rows)
            : new AtomicLong(rows + (own << 20))::getAndIncrement;
    Work work =
        operation == Operation.WRITE
            ? DaoCalls.writes(dao, written)
            : DaoCalls.lookups(List.of(dao), rows, operation == Operation.PRESENT, seed + own);
    if (bare instanceof ScratchTable.Dao connected) {
      work.closing(connected);
    }
    return gate == null ? work : work.awaitUpkeep(gate::awaitFilters).closing(gate);
  }

  private RowDao guarded(RowDao dao, Guard guard, @Nullable Gate<Long> gate) {
    return switch (guard) {
      case NONE -> dao;
      case GUAVA -> DaoCalls.behindGuava(dao, rows, 0.001);
      case MATCHED_GUAVA -> DaoCalls.behindGuava(dao, rows, matchedRate);
      case LAMBDAS -> DaoCalls.behind(requireNonNull(gate), dao);
      case WRAP -> DaoCalls.wrapped(requireNonNull(gate), dao);
    };
  }

  private Gate<Long> gate() {
    var builder = Gate.builder(Codec.int64()).soleWriter();
    if (table == null) {
      builder.autoCommit().keys(sink -> RowDao.ids(rows).forEach(sink::accept));
    } else {
      builder.keys(table.keys());
    }
    Gate<Long> gate = builder.build();
    gate.awaitFilters();
    return gate;
  }

  private double queriesEach(ScratchTable counting, Guard guard, Gate<Long> gate) throws Exception {
    int lookups = guard == Guard.NONE ? Math.min(rows, 10_000) : 1_000_000;
    RowDao dao = guarded(counting.dao(), guard, gate);
    return (double) counting.countQueries(() -> askAbsent(dao, lookups, seed)) / lookups;
  }

  private void askAbsent(RowDao dao, int count, long stream) throws Exception {
    DaoCalls.lookups(List.of(dao), rows, false, stream).maxStep(count).prepare(count).run();
  }
}
