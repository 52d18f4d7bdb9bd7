package io.bloomgate.bench.integrations;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.bloomgate.Codec;
import io.bloomgate.bench.data.Answers;
import io.bloomgate.bench.harness.Harness;
import io.bloomgate.bench.harness.Schedule;
import io.bloomgate.bench.harness.TextTable;
import io.bloomgate.bench.harness.Timing;
import io.bloomgate.bench.harness.Timings;
import io.bloomgate.bench.harness.Units;
import io.bloomgate.bench.harness.Work;
import io.bloomgate.bench.scenario.DaoCalls;
import io.bloomgate.bench.scenario.RowDao;
import io.bloomgate.bench.scenario.ScratchTable;
import io.bloomgate.dao.Gate;
import io.bloomgate.postgres.PostgresFeed;
import io.bloomgate.testing.Postgres;
import java.io.Serializable;
import java.io.StringReader;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyManager;
import org.postgresql.ds.PGSimpleDataSource;

/**
 * Gates with a feed against plain JDBC, on a throwaway server. The arguments are any of the parts
 * {@code one}, {@code many}, {@code inserts} and {@code copy}, and settings such as {@code
 * fsync=off}.
 */
public record PostgresBenchmark(ScratchTable.Address table, String user, String password)
    implements Serializable {
  private static final int ROWS = Integer.getInteger("rows", 1_000_000);
  private static final long WRITER_PAUSE_NANOS = 2_000_000;
  private static final String PLAIN = "plain JDBC";
  private static final String GATED = "gated";

  /** The rows that the other writer and each contender insert lie this far apart. */
  private static final long NEW_ROWS = 1L << 40;

  private static final AtomicLong WRITERS_ROW = new AtomicLong(NEW_ROWS);

  public static void main(String[] arguments) throws Exception {
    List<String> settings =
        new ArrayList<>(List.of("fsync=on", "shared_buffers=256MB", "max_connections=200"));
    List<String> parts = new ArrayList<>();
    Arrays.stream(arguments).forEach(word -> (word.contains("=") ? settings : parts).add(word));
    if (!List.of("one", "many", "inserts", "copy").containsAll(parts)) {
      System.err.println("Usage: PostgresBenchmark [one] [many] [inserts] [copy] [NAME=VALUE]...");
      System.exit(2);
    }
    PGSimpleDataSource server = Postgres.start(settings.toArray(String[]::new)).newSchema();
    String user = requireNonNull(server.getUser());
    String password = requireNonNull(server.getPassword());
    try (Harness harness = Harness.standard();
        ScratchTable table =
            new ScratchTable(server.getUrl() + "&user=" + user + "&password=" + password)) {
      table.load(ROWS, harness.progress());
      Postgres.execute(server, "CHECKPOINT");
      PostgresBenchmark benchmark = new PostgresBenchmark(table.address(), user, password);
      TextTable rows = new TextTable();
      for (String part : parts.isEmpty() ? List.of("one", "many", "inserts", "copy") : parts) {
        benchmark.run(harness, part, rows);
      }
      harness.println(settings + "\n" + rows);
    }
  }

  /** The lookups that are timed. */
  private enum Case {
    LEASED("absent, lease"),
    STRICT("absent, strict"),
    PRESENT("present, strict");

    final String label;

    Case(String label) {
      this.label = label;
    }
  }

  private void run(Harness harness, String part, TextTable rows) throws Exception {
    switch (part) {
      case "one" -> {
        idleAndBusy(harness, rows, Case.LEASED, Schedule.timed(5, 200));
        idleAndBusy(harness, rows, Case.STRICT, Schedule.timed(11, 300));
        compare(
            harness, rows, Case.PRESENT.label, Schedule.timed(21, 100), lookups(Case.PRESENT, 1));
      }
      case "many" -> {
        int few = Math.min(64, 2 * Runtime.getRuntime().availableProcessors());
        idleAndBusy(
            harness, rows, Case.STRICT, Schedule.timed(5, 600).withThreads(List.of(few, 64)));
      }
      case "inserts" ->
          compare(harness, rows, "insert", Schedule.whole(7, 5_000).withWarmUps(2), this::inserts);
      default -> {
        Timing gated =
            compare(
                harness, rows, "COPY, a row", Schedule.whole(3, ROWS).withWarmUps(1), this::copy);
        harness.println(
            "Time after each COPY until keys were skipped: " + gated.details(String.class));
      }
    }
  }

  /** Makes the work of the plain or of the gated side. */
  private interface Side extends Serializable {
    Work work(boolean gated) throws Exception;
  }

  /** Many connections can be slower than a few, so plain JDBC gets its best number of threads. */
  private static Timing compare(
      Harness harness, TextTable rows, String name, Schedule schedule, Side side) throws Exception {
    Timings timings =
        harness
            .compare(name, schedule)
            .add(PLAIN, scratch -> side.work(false))
            .add(GATED, scratch -> side.work(true))
            .run();
    Timing plain =
        Collections.min(timings.allOf(PLAIN), Comparator.comparing(each -> each.nanos().median()));
    Timing gated = timings.of(GATED, Collections.max(schedule.threads()));
    rows.row().label("case", name).count("threads", gated.threads()).pair(plain, gated);
    return gated;
  }

  private Side lookups(Case kind, int threads) {
    return gated -> {
      Gate<Long> gate = gated ? gate(table.name(), kind == Case.LEASED) : null;
      List<RowDao> daos = new ArrayList<>();
      while (daos.size() < threads) {
        daos.add(gate == null ? table.connect() : DaoCalls.behind(gate, table.connect()));
      }
      Work work = DaoCalls.lookups(daos, ROWS, kind == Case.PRESENT, gated ? 1 : 2);
      return gate == null ? work : work.closing(gate);
    };
  }

  /** A fence is cheapest on an idle database, so absent lookups also run beside another writer. */
  private void idleAndBusy(Harness harness, TextTable rows, Case kind, Schedule schedule)
      throws Exception {
    Side side = lookups(kind, Collections.max(schedule.threads()));
    compare(harness, rows, kind.label, schedule, side);
    ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    try (ScratchTable.Dao dao = table.connect()) {
      long rowBefore = WRITERS_ROW.get();
      long start = System.nanoTime();
      Runnable insert =
          () -> {
            try {
              dao.write(RowDao.idOf(WRITERS_ROW.incrementAndGet()));
            } catch (SQLException e) {
              throw new IllegalStateException(e);
            }
          };
      Future<?> writer =
          timer.scheduleAtFixedRate(insert, 0, WRITER_PAUSE_NANOS, TimeUnit.NANOSECONDS);
      compare(harness, rows, kind.label + ", beside a writer", schedule, side);
      if (!writer.cancel(false)) {
        writer.get();
      }
      double rate =
          1e9 * (double) (WRITERS_ROW.get() - rowBefore) / (double) (System.nanoTime() - start);
      harness.println("The other writer committed " + Units.number(rate) + " times a second");
    } finally {
      timer.shutdown();
    }
  }

  /** A feed runs only in the gated turns, which thus bear the cost of decoding and of growth. */
  private Work inserts(boolean gated) throws SQLException {
    RowDao plain = table.connect();
    AtomicLong row = new AtomicLong((gated ? 2 : 3) * NEW_ROWS);
    if (!gated) {
      return DaoCalls.writes(plain, row::incrementAndGet);
    }
    return Work.eachTurn(
        () -> {
          Gate<Long> gate = gate(table.name(), false);
          return DaoCalls.writes(DaoCalls.behind(gate, plain), row::incrementAndGet).closing(gate);
        });
  }

  /** A turn's details are the time until the gate was filtering again. */
  private Work copy(boolean gated) throws SQLException {
    String text =
        LongStream.range(0, ROWS).mapToObj(id -> id + "\tuser " + id + "\n").collect(joining());
    PGSimpleDataSource server = new PGSimpleDataSource();
    server.setUrl(table.url());
    CopyManager copier = server.getConnection().unwrap(PGConnection.class).getCopyAPI();
    String create = "CREATE TABLE IF NOT EXISTS fresh (id bigint PRIMARY KEY, name text)";
    Work.Step copy = () -> copier.copyIn("COPY fresh FROM STDIN", new StringReader(text));
    return Work.eachTurn(
        () -> {
          Postgres.execute(server, create, "TRUNCATE fresh", "CHECKPOINT");
          Gate<Long> gate = gated ? gate("fresh", true) : null;
          return new Work(all -> copy)
              .maxStep(ROWS)
              .afterTurn(() -> gate == null ? "" : untilFiltering(gate));
        });
  }

  /** Waits until nine in ten absent keys are skipped, and checks meanwhile that no row is. */
  private static String untilFiltering(Gate<Long> gate) throws InterruptedException {
    try (gate) {
      LongPredicate skipped = id -> !gate.contains(id, any -> true);
      long start = System.nanoTime();
      // Within the lease, a new row may be called absent.
      Thread.sleep(250);
      do {
        Answers.require(!skipped.test(ROWS - 1), "a row was called absent");
        Thread.sleep(10);
      } while (LongStream.range(-100, 0).filter(skipped).count() < 90);
      String time = Units.time((double) (System.nanoTime() - start));
      Answers.require(LongStream.range(0, ROWS).noneMatch(skipped), "a row was called absent");
      return time;
    }
  }

  private Gate<Long> gate(String name, boolean lease) {
    PostgresFeed.Builder feeds = PostgresFeed.builder(table.url(), user, password);
    PostgresFeed<Long> feed =
        (lease ? feeds.lease(Duration.ofMillis(250)) : feeds).int64(name, "id");
    Gate<Long> gate =
        Gate.builder(Codec.int64()).keys(feed.keys()).changes(feed).autoCommit().build();
    gate.awaitFilters();
    return gate;
  }
}
