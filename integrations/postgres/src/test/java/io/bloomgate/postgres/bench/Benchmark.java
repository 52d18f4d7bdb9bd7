package io.bloomgate.postgres.bench;

import io.bloomgate.Codec;
import io.bloomgate.dao.Gate;
import io.bloomgate.postgres.PostgresFeed;
import io.bloomgate.testing.Postgres;
import java.io.StringReader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.postgresql.PGConnection;
import org.postgresql.ds.PGSimpleDataSource;

/**
 * Gates with a feed against plain JDBC, on a throwaway server. The arguments are any of the parts
 * {@code one}, {@code many}, {@code inserts} and {@code copy}, and settings such as {@code
 * fsync=off}.
 */
public final class Benchmark {
  private static final int ROWS = 1_000_000;
  private static final int THREADS = 64;
  private static final long WRITER_PAUSE_NANOS = 2_000_000;

  private interface Part {
    void run(String load) throws Exception;
  }

  private final PGSimpleDataSource source;
  private final List<Dao> daos = new ArrayList<>();
  private final AtomicLong newKeys = new AtomicLong(2L * ROWS);

  private Benchmark(PGSimpleDataSource source) throws Exception {
    this.source = source;
    Postgres.execute(
        source,
        "CREATE TABLE users (id bigint PRIMARY KEY, name text)",
        "CREATE TABLE fresh (LIKE users INCLUDING ALL)",
        "INSERT INTO users SELECT 2 * n, 'user ' || n FROM generate_series(0, " + ROWS + ") n",
        "VACUUM ANALYZE users",
        "CHECKPOINT");
    while (daos.size() < THREADS) {
      daos.add(new Dao(source, "users"));
    }
  }

  public static void main(String[] arguments) throws Exception {
    List<String> settings = new ArrayList<>(List.of("fsync=on", "shared_buffers=256MB"));
    List<String> parts = new ArrayList<>();
    Arrays.stream(arguments).forEach(word -> (word.contains("=") ? settings : parts).add(word));
    Benchmark benchmark =
        new Benchmark(Postgres.start(settings.toArray(String[]::new)).newSchema());
    System.out.println(
        settings + "\n| case | plain, a second | gated, a second | ratio |\n|---|---:|---:|---:|");
    for (String part : parts.isEmpty() ? List.of("one", "many", "inserts", "copy") : parts) {
      switch (part) {
        case "one" -> benchmark.oneThread();
        case "many" -> benchmark.manyThreads();
        case "inserts" -> benchmark.inserts();
        case "copy" -> benchmark.copy();
        default -> throw new IllegalArgumentException(part + " is not one, many, inserts or copy");
      }
    }
  }

  /** The table has the even keys, so absent ones are spread over its whole index. */
  private static long presentKey() {
    return 2L * ThreadLocalRandom.current().nextInt(ROWS);
  }

  private static long absentKey() {
    return presentKey() + 1;
  }

  private Gate<Long> gate(String table, boolean lease) {
    PostgresFeed.Builder feeds =
        PostgresFeed.builder(source.getUrl(), source.getUser(), source.getPassword());
    PostgresFeed<Long> feed =
        (lease ? feeds.lease(Duration.ofMillis(250)) : feeds).int64(table, "id");
    Gate<Long> gate =
        Gate.builder(Codec.int64()).keys(feed.keys()).changes(feed).autoCommit().build();
    gate.awaitFilters();
    return gate;
  }

  private void oneThread() throws Exception {
    try (Gate<Long> strict = gate("users", false);
        Gate<Long> leased = gate("users", true)) {
      idleAndBusy(
          load -> {
            lookups("absent, lease, 1 thread" + load, leased, Benchmark::absentKey, 1, 5, 200);
            lookups("absent, strict, 1 thread" + load, strict, Benchmark::absentKey, 1, 11, 300);
          });
      lookups("present, strict, 1 thread", strict, Benchmark::presentKey, 1, 21, 100);
    }
  }

  private void manyThreads() throws Exception {
    try (Gate<Long> strict = gate("users", false)) {
      idleAndBusy(
          load ->
              lookups(
                  "absent, strict, 64 threads" + load,
                  strict,
                  Benchmark::absentKey,
                  THREADS,
                  5,
                  600));
    }
  }

  /** A fence is cheapest on an idle database, so each case also runs beside another writer. */
  private void idleAndBusy(Part part) throws Exception {
    part.run("");
    AtomicBoolean over = new AtomicBoolean();
    FutureTask<Void> writer =
        new FutureTask<>(
            () -> {
              try (Dao dao = new Dao(source, "users")) {
                for (long due = System.nanoTime(); !over.get(); due += WRITER_PAUSE_NANOS) {
                  LockSupport.parkNanos(due - System.nanoTime());
                  dao.insert(newKeys.incrementAndGet());
                }
                return null;
              }
            });
    long keysBefore = newKeys.get();
    long start = System.nanoTime();
    new Thread(writer).start();
    try {
      part.run(", beside a writer");
    } finally {
      over.set(true);
    }
    writer.get();
    System.out.printf(
        "| (that writer's commits) | | %,.0f | |%n",
        1e9 * (newKeys.get() - keysBefore) / (System.nanoTime() - start));
  }

  private void lookups(
      String name, Gate<Long> gate, LongSupplier keys, int threads, int rounds, long millis)
      throws Exception {
    Rates.Operation plain = thread -> daos.get(thread).find(keys.getAsLong());
    Rates.Operation gated = thread -> gate.get(keys.getAsLong(), daos.get(thread)::find);
    // Many connections can be slower than a few, so plain JDBC gets the better of the two.
    int few = 2 * Runtime.getRuntime().availableProcessors();
    Rates.compare(
        name,
        rounds,
        () ->
            Math.max(
                Rates.of(threads, millis, plain),
                threads > few ? Rates.of(few, millis / 2, plain) : 0),
        () -> Rates.of(threads, millis, gated));
  }

  /**
   * No feed runs in the plain rounds, so the gated ones bear the cost of decoding and of growth.
   */
  private void inserts() throws Exception {
    try (Dao dao = new Dao(source, "users")) {
      Rates.compare(
          "insert, 1 thread",
          7,
          () -> Rates.of(1, 500, thread -> dao.insert(newKeys.incrementAndGet())),
          () -> {
            try (Gate<Long> gate = gate("users", false)) {
              return Rates.of(
                  1,
                  500,
                  thread -> {
                    long key = newKeys.incrementAndGet();
                    gate.write(key, () -> dao.insert(key));
                  });
            }
          });
    }
  }

  private void copy() throws Exception {
    String rows =
        LongStream.range(0, ROWS)
            .mapToObj(id -> id + "\tuser " + id + "\n")
            .collect(Collectors.joining());
    List<String> lags = new ArrayList<>();
    Rates.compare(
        "COPY of 1M rows, in rows",
        3,
        () -> {
          Postgres.execute(source, "TRUNCATE fresh", "CHECKPOINT");
          return copy(rows);
        },
        () -> {
          Postgres.execute(source, "TRUNCATE fresh", "CHECKPOINT");
          try (Gate<Long> gate = gate("fresh", true)) {
            double rate = copy(rows);
            lags.add(String.format("%.1f s", secondsUntilFiltering(gate)));
            return rate;
          }
        });
    System.out.println("Absent keys were skipped again this long after each COPY: " + lags);
  }

  private double copy(String rows) throws Exception {
    long start = System.nanoTime();
    daos.get(0)
        .connection
        .unwrap(PGConnection.class)
        .getCopyAPI()
        .copyIn("COPY fresh FROM STDIN", new StringReader(rows));
    return 1e9 * ROWS / (System.nanoTime() - start);
  }

  /** Waits until nine in ten absent keys are skipped, and checks meanwhile that no row is. */
  private static double secondsUntilFiltering(Gate<Long> gate) throws InterruptedException {
    long start = System.nanoTime();
    Thread.sleep(250);
    for (long skipped = 0; skipped < 90; Thread.sleep(10)) {
      requireFound(gate, ROWS - 1);
      skipped = LongStream.range(-100, 0).filter(id -> !gate.contains(id, any -> true)).count();
    }
    double seconds = (System.nanoTime() - start) / 1e9;
    LongStream.range(0, ROWS).forEach(id -> requireFound(gate, id));
    return seconds;
  }

  private static void requireFound(Gate<Long> gate, long id) {
    if (!gate.contains(id, any -> true)) {
      throw new AssertionError("Row " + id + " was called absent");
    }
  }
}
