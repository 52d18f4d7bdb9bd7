package io.bloomgate.bench.dao;

import static java.util.Objects.requireNonNull;

import io.bloomgate.Codec;
import io.bloomgate.GateStats;
import io.bloomgate.bench.harness.Count;
import io.bloomgate.bench.harness.Progress;
import io.bloomgate.bench.harness.Rounds;
import io.bloomgate.bench.harness.Table;
import io.bloomgate.bench.harness.Timing;
import io.bloomgate.bench.harness.Units;
import io.bloomgate.dao.Gate;
import java.io.PrintWriter;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Compares a gate with default settings to the bare DAO, and to one guarded by Guava. */
@Command(name = "dao", description = "A gate in front of a JDBC DAO.")
public final class DaoCommand implements Callable<Integer> {
  private static final double DEFAULT_RATE = 0.001;
  private static final int WARM_UP_ROUNDS = 5;
  private static final String BARE = "bare DAO";
  private static final String GUAVA = "Guava, 0.1%";
  private static final String MATCHED = "Guava, gate's rate";
  private static final String LAMBDAS = "gate, lambdas";
  private static final String WRAPPED = "gate, wrap";

  @Spec
  @SuppressWarnings("NullAway.Init") // Set by picocli.
  CommandSpec spec;

  @Option(
      names = "--url",
      paramLabel = "JDBC_URL",
      description = "H2 or PostgreSQL. Only a new table is touched, and it is dropped at the end.")
  String url = "jdbc:h2:mem:bloomgate";

  @Option(names = "--rows", paramLabel = "N", converter = Count.class, description = "Stored rows.")
  int rows = 1_000_000;

  @Option(
      names = "--rounds",
      paramLabel = "N",
      converter = Count.class,
      description = "Timed rounds.")
  int rounds = 41;

  @Option(
      names = "--turn-millis",
      paramLabel = "N",
      converter = Count.class,
      description = "How long a contender runs in one round.")
  int turnMillis = 40;

  @Option(names = "--seed", paramLabel = "N", description = "Seed of the lookups.")
  long seed = 1;

  @Override
  public Integer call() throws Exception {
    Ids ids = new Ids(rows);
    Progress progress = new Progress(spec.commandLine().getErr());
    long turnNanos = TimeUnit.MILLISECONDS.toNanos(turnMillis);
    Workload work =
        new Workload(ids, new Rounds(WARM_UP_ROUNDS, rounds), turnNanos, seed, progress);
    try (ScratchTable table = ScratchTable.create(url)) {
      out().println("Data: " + Units.count(rows) + " rows in " + table.product());
      table.load(ids, progress);
      try (Gate<Long> gate = Gate.builder(Codec.int64()).keys(table.keys()).soleWriter().build()) {
        gate.awaitFilters();
        measure(table, gate, ids, work);
      }
    }
    return ExitCode.OK;
  }

  private void measure(ScratchTable table, Gate<Long> gate, Ids ids, Workload work)
      throws Exception {
    Map<String, Rows> rivals = new LinkedHashMap<>();
    rivals.put(BARE, table);
    rivals.put(GUAVA, Rivals.guava(table, ids, DEFAULT_RATE));
    rivals.put(MATCHED, Rivals.guava(table, ids, observedRate(gate, work)));
    rivals.put(LAMBDAS, Rivals.lambdas(table, gate));
    rivals.put(WRAPPED, Rivals.wrapped(table, gate));
    printAbsent(table, rivals, work);
    printWrapCost(gate, work);

    rivals.remove(MATCHED);
    out().println("Present lookups");
    print(work.time(rivals, work::present));
    // Last, since each rival's inserts bypass the filters of the others.
    out().println("Inserts, each committed");
    print(work.time(rivals, work::insert));
  }

  /** A new filter has room to spare, so it does better than the rate that it was asked for. */
  private double observedRate(Gate<Long> gate, Workload work) throws SQLException {
    GateStats before = gate.stats();
    work.absent(Rivals.lambdas(Rivals.instant(), gate), 2_000_000);
    return Math.max(1e-6, gate.stats().minus(before).falsePositiveRate());
  }

  private void printAbsent(ScratchTable table, Map<String, Rows> rivals, Workload work)
      throws Exception {
    Map<String, Timing> times = work.time(rivals, work::absent);
    Map<String, String> perMillion = new LinkedHashMap<>();
    for (Map.Entry<String, Rows> rival : rivals.entrySet()) {
      int lookups = rival.getKey().equals(BARE) ? Math.min(rows, 10_000) : rows;
      long queries = table.countQueries(() -> work.absent(rival.getValue(), lookups));
      perMillion.put(rival.getKey(), Units.number(1e6 * (double) queries / lookups));
    }
    out()
        .println(
            "Absent lookups; queries counted by the " + (table.isPostgres() ? "server" : "DAO"));
    columns(times)
        .figure("speed vs Guava\nat gate's rate", row -> speed(times, row, MATCHED))
        .figure("queries for\n1M lookups", row -> requireNonNull(perMillion.get(row)))
        .print(out(), List.copyOf(times.keySet()));
  }

  private void printWrapCost(Gate<Long> gate, Workload work) throws Exception {
    Map<String, Rows> rivals = new LinkedHashMap<>();
    rivals.put(LAMBDAS, Rivals.lambdas(Rivals.instant(), gate));
    rivals.put(WRAPPED, Rivals.wrapped(Rivals.instant(), gate));
    Map<String, Map<String, Timing>> times = new LinkedHashMap<>();
    times.put("absent", work.time(rivals, work::absent));
    times.put("present", work.time(rivals, work::present));
    out().println("The gate alone, in front of a DAO that takes no time");
    new Table<Map.Entry<String, Map<String, Timing>>>()
        .label("lookups", Map.Entry::getKey)
        .figure("lambdas", row -> Units.time(median(row.getValue(), LAMBDAS)))
        .figure("wrap", row -> Units.time(median(row.getValue(), WRAPPED)))
        .figure(
            "wrap adds",
            row -> {
              double added = median(row.getValue(), WRAPPED) - median(row.getValue(), LAMBDAS);
              return Units.time(added);
            })
        .print(out(), List.copyOf(times.entrySet()));
  }

  private void print(Map<String, Timing> times) {
    columns(times).print(out(), List.copyOf(times.keySet()));
  }

  private static Table<String> columns(Map<String, Timing> times) {
    return new Table<String>()
        .label("contender", row -> row)
        .figure("time", row -> Units.time(median(times, row)))
        .figure("spread", row -> Units.percent(requireNonNull(times.get(row)).spread()))
        .figure("speed vs\nbare DAO", row -> speed(times, row, BARE));
  }

  private static String speed(Map<String, Timing> times, String rival, String peer) {
    return Units.ratio(median(times, peer) / median(times, rival));
  }

  private static double median(Map<String, Timing> times, String rival) {
    return requireNonNull(times.get(rival)).median();
  }

  private PrintWriter out() {
    return spec.commandLine().getOut();
  }
}
