package io.bloomgate.bench.dao;

import io.bloomgate.bench.harness.BenchException;
import io.bloomgate.bench.harness.Progress;
import io.bloomgate.bench.harness.Rounds;
import io.bloomgate.bench.harness.Timing;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SplittableRandom;

/** Times operations on rival DAOs in turns, on one thread, and checks every answer. */
final class Workload {
  /** Some number of operations of one kind. */
  interface Operation {
    void run(Rows dao, int count) throws SQLException;
  }

  /** The clock is read so rarely that it does not count, whatever an operation takes. */
  private static final long CLOCK_NANOS = 100_000;

  private final Ids ids;
  private final Rounds rounds;
  private final long turnNanos;
  private final Progress progress;
  private final SplittableRandom random;
  private long nextRow;

  Workload(Ids ids, Rounds rounds, long turnNanos, long seed, Progress progress) {
    this.ids = ids;
    this.rounds = rounds;
    this.turnNanos = turnNanos;
    this.progress = progress;
    this.random = new SplittableRandom(seed);
    this.nextRow = ids.rows();
  }

  void absent(Rows dao, int count) throws SQLException {
    lookUp(dao, count, false);
  }

  void present(Rows dao, int count) throws SQLException {
    lookUp(dao, count, true);
  }

  private void lookUp(Rows dao, int count, boolean present) throws SQLException {
    for (int i = 0; i < count; i++) {
      long id = ids.next(random, present);
      if ((dao.find(id) != null) != present) {
        throw new BenchException("wrong answer for id %d", id);
      }
    }
  }

  void insert(Rows dao, int count) throws SQLException {
    for (int i = 0; i < count; i++) {
      dao.insert(Ids.of(nextRow++));
    }
  }

  /** Returns the time of one operation for each rival. */
  Map<String, Timing> time(Map<String, Rows> rivals, Operation operation) throws Exception {
    Map<String, Rounds.Task<Double>> turns = new LinkedHashMap<>();
    rivals.forEach((name, dao) -> turns.put(name, () -> turn(dao, operation)));
    return rounds.time(turns, progress);
  }

  private double turn(Rows dao, Operation operation) throws SQLException {
    long start = System.nanoTime();
    long elapsed = 0;
    long done = 0;
    for (int count = 1; elapsed < turnNanos; ) {
      operation.run(dao, count);
      done += count;
      long before = elapsed;
      elapsed = System.nanoTime() - start;
      count *= elapsed - before < CLOCK_NANOS ? 2 : 1;
    }
    return (double) elapsed / (double) done;
  }
}
