package io.bloomgate.bench.scenario;

import static java.util.Objects.requireNonNull;

import io.bloomgate.Codec;
import io.bloomgate.bench.harness.Comparison;
import io.bloomgate.bench.harness.Harness;
import io.bloomgate.bench.harness.Printable;
import io.bloomgate.bench.harness.Schedule;
import io.bloomgate.bench.harness.TextTable;
import io.bloomgate.bench.harness.Timings;
import io.bloomgate.bench.harness.Work;
import io.bloomgate.bench.scenario.DaoCalls.Operation;
import io.bloomgate.dao.Gate;
import java.io.Serializable;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Compares a gate with default settings to the bare DAO, and to one behind Guava's filter.
 *
 * @param matchedRate the gate's observed false-positive rate
 */
public record DaoComparison(ScratchTable.Address table, int rows, long seed, double matchedRate)
    implements Serializable {
  private static final String GUAVA = "Guava, 0.1%";
  private static final String MATCHED = "Guava, gate's rate";
  private static final List<String> WAYS =
      List.of(DaoCalls.BARE, GUAVA, MATCHED, DaoCalls.LAMBDAS, DaoCalls.WRAPPED);

  /** Prints the comparison on a table that holds {@code rows} rows. */
  public static void measure(
      Harness harness, Schedule schedule, ScratchTable table, int rows, long seed)
      throws Exception {
    DaoComparison comparison;
    Map<String, Double> perMillion = new HashMap<>();
    try (Gate<Long> gate = gate(table.address())) {
      // A new filter has room to spare, so it does better than the rate that it was asked for.
      askAbsent(DaoCalls.behind(gate, RowDao.INSTANT), rows, seed, 2_000_000);
      double rate = Math.max(1e-6, gate.stats().falsePositiveRate());
      comparison = new DaoComparison(table.address(), rows, seed, rate);
      for (String way : WAYS) {
        int lookups = way.equals(DaoCalls.BARE) ? Math.min(rows, 10_000) : rows;
        RowDao dao = comparison.guard(way, table.dao(), gate);
        long queries = table.countQueries(() -> askAbsent(dao, rows, seed + 1, lookups));
        perMillion.put(way, 1e6 * (double) queries / lookups);
      }
    }
    // Another JVM could not open an embedded database.
    boolean embedded = !table.isPostgres();
    Timings absent = comparison.time(harness, schedule, Operation.ABSENT, embedded);
    harness.println("Absent lookups; queries counted by the " + (embedded ? "DAO" : "server"));
    harness.println(
        absent.table(
            DaoCalls.BARE,
            (timing, row) ->
                row.ratio(
                        "speed vs Guava\nat gate's rate",
                        timing.speedOver(absent.of(MATCHED)).median())
                    .number(
                        "queries for\n1M lookups",
                        requireNonNull(perMillion.get(timing.label())))));
    printWrapCost(harness, schedule, rows, seed);
    // Inserts come last, since each contender's inserts bypass the filters of the others.
    for (Operation operation : List.of(Operation.PRESENT, Operation.WRITE)) {
      Timings timings = comparison.time(harness, schedule, operation, embedded);
      harness.println(operation == Operation.WRITE ? "Inserts, each committed" : "Present lookups");
      harness.println(timings.table(DaoCalls.BARE, (timing, row) -> {}));
    }
  }

  private static void printWrapCost(Harness harness, Schedule schedule, int rows, long seed)
      throws Exception {
    TextTable costs = new TextTable();
    for (Operation operation : List.of(Operation.ABSENT, Operation.PRESENT)) {
      Timings timings =
          DaoCalls.withoutDatabase(
              harness,
              schedule,
              operation,
              List.of(DaoCalls.LAMBDAS, DaoCalls.WRAPPED),
              rows,
              seed);
      double lambdas = timings.of(DaoCalls.LAMBDAS).nanos().median();
      double wrap = timings.of(DaoCalls.WRAPPED).nanos().median();
      costs.row().label("lookups", Printable.name(operation)).time("lambdas", lambdas);
      costs.time("wrap", wrap).time("wrap adds", wrap - lambdas);
    }
    harness.println("The gate alone, in front of a DAO that takes no time\n" + costs);
  }

  private Timings time(Harness harness, Schedule schedule, Operation operation, boolean embedded)
      throws Exception {
    Comparison comparison =
        harness.compare(Printable.name(operation), schedule).inThisJvm(embedded);
    for (String way : WAYS) {
      if (operation == Operation.ABSENT || !way.equals(MATCHED)) {
        comparison.add(way, scratch -> work(way, operation));
      }
    }
    return comparison.run();
  }

  private Work work(String way, Operation operation) throws SQLException {
    ScratchTable.Dao bare = table.connect();
    Gate<Long> gate = way.startsWith("gate") ? gate(table) : null;
    RowDao dao = guard(way, bare, gate);
    // Each contender has ids of its own, so that none finds the rows that another has just read.
    int own = WAYS.indexOf(way);
    AtomicLong newRow = new AtomicLong(rows + ((long) own << 40));
    Work work =
        operation == Operation.WRITE
            ? DaoCalls.writes(dao, newRow::getAndIncrement)
            : DaoCalls.lookups(List.of(dao), rows, operation == Operation.PRESENT, seed + own);
    return work.closing(
        () -> {
          try (bare) {
            Optional.ofNullable(gate).ifPresent(Gate::close);
          }
        });
  }

  private RowDao guard(String way, RowDao bare, @Nullable Gate<Long> gate) {
    return switch (way) {
      case GUAVA -> DaoCalls.behindGuava(bare, rows, 0.001);
      case MATCHED -> DaoCalls.behindGuava(bare, rows, matchedRate);
      case DaoCalls.LAMBDAS -> DaoCalls.behind(requireNonNull(gate), bare);
      case DaoCalls.WRAPPED -> DaoCalls.wrapped(requireNonNull(gate), bare);
      default -> bare;
    };
  }

  private static Gate<Long> gate(ScratchTable.Address table) {
    Gate<Long> gate = Gate.builder(Codec.int64()).keys(table.keys()).soleWriter().build();
    gate.awaitFilters();
    return gate;
  }

  private static void askAbsent(RowDao dao, int rows, long seed, int count) throws Exception {
    DaoCalls.lookups(List.of(dao), rows, false, seed).maxStep(count).prepare(count).run();
  }
}
