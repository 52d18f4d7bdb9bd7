package io.bloomgate.spring.support;

import io.bloomgate.spring.small.Small;
import io.bloomgate.spring.small.Small.Item;
import io.bloomgate.spring.small.Small.Items;
import io.bloomgate.testing.Eventually;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;
import org.postgresql.ds.PGSimpleDataSource;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/**
 * An instance under load. It writes rows and looks each up at once, and it looks up the newest rows
 * of every writer as soon as its mode promises them.
 */
public final class Traffic implements AutoCloseable {
  /** Each writer's ids start at a multiple of this. */
  public static final long RANGE = 1_000_000_000;

  private static final String NEWEST =
      "SELECT id FROM generate_series(1, 3) w, LATERAL (SELECT id FROM item"
          + " WHERE id >= w * ? AND id < (w + 1) * ? ORDER BY id DESC LIMIT 1) newest";

  private final App app;
  private final Items items;
  private final AtomicLong ids;
  private final AtomicLong written = new AtomicLong();
  private final AtomicLong checked = new AtomicLong();
  private final Queue<Long> missed = new ConcurrentLinkedQueue<>();
  private final List<FutureTask<?>> threads = new ArrayList<>();
  private volatile boolean stopped;

  /** A step that may fail while the server is away. */
  public interface Step {
    void run() throws InterruptedException;
  }

  public Traffic(PGSimpleDataSource database, int writer, long staleMillis, String... mode) {
    List<String> properties = new ArrayList<>(List.of(mode));
    properties.add("spring.datasource.hikari.connection-timeout=1000");
    properties.add("spring.datasource.hikari.validation-timeout=500");
    app = App.start(Small.class, database, properties.toArray(String[]::new));
    items = app.bean(Items.class);
    ids = new AtomicLong(writer * RANGE);
    repeat(this::write);
    repeat(this::write);
    repeat(() -> read(database, staleMillis));
  }

  /** Runs the step again and again on a thread of its own. */
  public void repeat(Step step) {
    threads.add(
        App.inBackground(
            () -> {
              while (!stopped) {
                try {
                  step.run();
                } catch (RuntimeException e) {
                  if (!isOutage(e)) {
                    throw e;
                  }
                }
                Thread.sleep(2);
              }
              return null;
            }));
  }

  private static boolean isOutage(RuntimeException e) {
    Throwable cause = NestedExceptionUtils.getMostSpecificCause(e);
    return cause instanceof SQLException || cause instanceof IOException;
  }

  private void write() {
    long id = ids.incrementAndGet();
    if (id % 50 == 0) {
      app.jdbc().update("INSERT INTO item SELECT ?", id);
    } else if (id % 2 == 0) {
      app.jdbc()
          .queryForObject("INSERT INTO item (id) VALUES (? + 0) RETURNING id", Long.class, id);
    } else {
      items.save(new Item(id));
    }
    expect(id);
    written.incrementAndGet();
  }

  private void read(PGSimpleDataSource database, long staleMillis) throws InterruptedException {
    try (SingleConnectionDataSource plain =
        new SingleConnectionDataSource(
            database.getUrl(), database.getUser(), database.getPassword(), true)) {
      while (!stopped) {
        List<Long> committed =
            new JdbcTemplate(plain).queryForList(NEWEST, Long.class, RANGE, RANGE);
        Thread.sleep(staleMillis);
        committed.forEach(this::expect);
        items.existsById(-checked.incrementAndGet());
      }
    }
  }

  private void expect(long id) {
    if (!items.existsById(id)) {
      missed.add(id);
    }
  }

  /** Waits until it has written, read and filtered some more. Returns the rows that it missed. */
  public List<Long> carryOn() {
    long writes = written.get();
    long reads = checked.get();
    long skips = app.skipped();
    Eventually.await(
        "traffic",
        () ->
            threads.stream().anyMatch(FutureTask::isDone)
                || (written.get() > writes + 120
                    && checked.get() > reads + 5
                    && app.skipped() > skips + 5));
    return List.copyOf(missed);
  }

  @Override
  public void close() throws ExecutionException, InterruptedException {
    stopped = true;
    try (app) {
      for (FutureTask<?> thread : threads) {
        thread.get();
      }
    }
  }

  /** Reads a URL and a login, then answers each line with {@link #carryOn}, under a lease. */
  public static void main(String[] arguments) throws Exception {
    BufferedReader orders =
        new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    PGSimpleDataSource database = new PGSimpleDataSource();
    database.setUrl(orders.readLine());
    database.setUser(orders.readLine());
    database.setPassword(orders.readLine());
    try (Traffic traffic =
        new Traffic(database, 2, 60, "bloomgate.mode=lease", "bloomgate.lease=60ms")) {
      while (orders.readLine() != null) {
        System.out.println("missed " + traffic.carryOn());
      }
    }
  }
}
