package io.bloomgate.bench.harness;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/**
 * Threads that help the caller. They are kept between runs, because a new thread can get another
 * native memory arena, and a block cache would then pay for moving there.
 */
public final class Parallel implements AutoCloseable {
  private final ExecutorService pool;

  public Parallel(int threads) {
    pool = Executors.newFixedThreadPool(threads);
  }

  /**
   * Runs the first task on this thread and the others beside it. Returns their results in order, or
   * throws what the first to fail threw.
   */
  public <T> List<T> run(List<Callable<T>> tasks) throws Exception {
    List<Future<T>> others = tasks.stream().skip(1).map(pool::submit).toList();
    List<T> results = new ArrayList<>();
    if (!tasks.isEmpty()) {
      results.add(tasks.get(0).call());
    }
    try {
      for (Future<T> other : others) {
        results.add(other.get());
      }
    } catch (ExecutionException e) {
      Throwable cause = e.getCause() == null ? e : e.getCause();
      Throwables.throwIfInstanceOf(cause, Error.class);
      throw (Exception) cause;
    }
    return results;
  }

  /** Waits for every task: one that outlived its database would crash the JVM. */
  @Override
  public void close() {
    pool.shutdownNow();
    Uninterruptibles.awaitTerminationUninterruptibly(pool);
  }
}
