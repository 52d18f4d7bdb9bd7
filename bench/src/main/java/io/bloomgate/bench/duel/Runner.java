package io.bloomgate.bench.duel;

import io.bloomgate.bench.harness.BenchException;
import io.bloomgate.bench.harness.Parallel;
import io.bloomgate.bench.harness.Stint;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;

/** Takes one contender through its turns. */
final class Runner {
  private static final int MIN_STEPS = 4;

  /**
   * The times of one turn, for one operation of all threads together.
   *
   * @param nanos without the first quarter, which refills the CPU's caches
   * @param allNanos with it, and with the wait for upkeep at the end
   * @param wallNanos with the making of keys, and without the wait
   */
  record Turn(double nanos, double allNanos, double wallNanos) {}

  private final Work work;
  private final Runnable awaitUpkeep;

  Runner(Work work, Runnable awaitUpkeep) {
    this.work = work;
    this.awaitUpkeep = awaitUpkeep;
  }

  /** Runs about {@code quota} operations, and leaves no upkeep to slow the rival's turn. */
  Turn turn(long quota, int threads, Parallel helpers) throws Exception {
    long each = Math.max(1, quota / threads);
    int size = (int) Math.max(1, Math.min(work.maxStep(), each / MIN_STEPS));
    long steps = each / size;
    long start = System.nanoTime();
    double all = 0;
    double warm = 0;
    for (long step = 0; step < steps; step++) {
      double nanos = step(size, threads, helpers);
      all += nanos;
      warm += step < steps / 4 ? 0 : nanos;
    }
    long end = System.nanoTime();
    awaitUpkeep.run();
    all += (double) (System.nanoTime() - end);
    double perStep = (double) size * threads;
    double operations = perStep * (double) steps;
    return new Turn(
        warm / perStep / (double) (steps - steps / 4),
        all / operations,
        (double) (end - start) / operations);
  }

  /** Returns the time of one step. The threads start together, with their keys made. */
  private double step(int size, int threads, Parallel helpers) throws Exception {
    BenchException.throwIfInterrupted();
    List<Callable<Stint>> tasks = new ArrayList<>();
    for (int thread = 0; thread < threads; thread++) {
      Work.Step step = work.prepare(size);
      tasks.add(
          () -> {
            long start = System.nanoTime();
            step.run();
            return new Stint(start, System.nanoTime(), size);
          });
    }
    return Stint.nanosEach(helpers.run(tasks)) * size * threads;
  }
}
