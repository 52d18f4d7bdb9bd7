package io.bloomgate.bench.harness;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;

/** Runs a contender's turns in this JVM. This is where the clock is read. */
final class LocalRunner implements Runner {

  /** What loading a few classes may read from the disk. */
  private static final int TOLERATED_BYTES = 64 << 10;

  private static final long IDLE_CPU_NANOS = 5_000_000;

  private final Work contender;
  private final Map<Integer, Parallel> helpers = new HashMap<>();
  private long jitMillis = Machine.jitMillis();

  LocalRunner(Work work) {
    this.contender = work;
    // Moves the keys now, in their order, rather than in the middle of a turn.
    System.gc();
  }

  @Override
  public Turn run(Request request) throws Exception {
    if (contender.eachTurn == null) {
      return run(contender, request);
    }
    try (Work fresh = contender.eachTurn.call()) {
      return run(fresh, request);
    }
  }

  private Turn run(Work work, Request request) throws Exception {
    int threads = request.threads();
    long each = Math.max(1, request.operations() / threads);
    // The first quarter refills the processor's caches, which another contender has taken over.
    long untimed = request.whole() ? 0 : each / 4;

    double diskBytes = Machine.diskBytesRead();
    long start = System.nanoTime();
    time(work, untimed, threads);
    double nanos = time(work, each - untimed, threads);
    long end = System.nanoTime();
    boolean readDisk = Machine.diskBytesRead() - diskBytes > TOLERATED_BYTES;
    long wait = awaitUpkeep(work);
    long jitBefore = jitMillis;
    jitMillis = Machine.jitMillis();
    double operations = (double) each * threads;
    return new Turn(
        nanos / (double) (each - untimed),
        (double) (end - start) / operations,
        (double) wait / operations,
        jitMillis - jitBefore,
        readDisk,
        work.afterTurn.call());
  }

  /**
   * Returns how long the wait took. With next to no work to do, that would be the time that a
   * thread takes to wake, which a busy machine stretches without bound and which no peer pays. So
   * then only the work counts.
   */
  private static long awaitUpkeep(Work work) throws Exception {
    long cpuBefore = Machine.javaCpuNanos();
    long start = System.nanoTime();
    work.awaitUpkeep.run();
    long wait = System.nanoTime() - start;
    long cpu = Machine.javaCpuNanos() - cpuBefore;
    return cpu > 0 && cpu < IDLE_CPU_NANOS ? Math.min(cpu, wait) : wait;
  }

  /**
   * Runs {@code each} operations on every thread, and returns the time divided by the threads. They
   * go step by step, and start each step together, with their keys made.
   */
  private double time(Work work, long each, int threads) throws Exception {
    Parallel parallel = helpers.computeIfAbsent(threads, n -> new Parallel(Math.max(1, n - 1)));
    double nanos = 0;
    for (long left = each; left > 0; left -= work.maxStep) {
      BenchException.throwIfInterrupted();
      int size = (int) Math.min(left, work.maxStep);
      List<Callable<ThreadTime>> tasks = new ArrayList<>();
      for (int thread = 0; thread < threads; thread++) {
        Work.Step step = work.prepare(size);
        tasks.add(
            () -> {
              long start = System.nanoTime();
              step.run();
              return new ThreadTime(start, System.nanoTime(), size);
            });
      }
      nanos += ThreadTime.nanosEach(parallel.run(tasks)) * size;
    }
    return nanos;
  }

  @Override
  public void close() throws Exception {
    helpers.values().forEach(Parallel::close);
    contender.close();
  }
}
