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

/** Runs tasks on several threads, none of which outlives the call. */
public final class Parallel {
  private Parallel() {}

  /** Returns the results in the order of the tasks, or throws what the first to fail threw. */
  public static <T> List<T> run(int threads, List<Callable<T>> tasks) throws Exception {
    ExecutorService pool = Executors.newFixedThreadPool(threads);
    try {
      List<T> results = new ArrayList<>();
      for (Future<T> result : pool.invokeAll(tasks)) {
        results.add(result.get());
      }
      return results;
    } catch (ExecutionException e) {
      Throwable cause = e.getCause() == null ? e : e.getCause();
      Throwables.throwIfInstanceOf(cause, Error.class);
      throw (Exception) cause;
    } finally {
      pool.shutdownNow();
      // The caller may free native handles next, and a task still using one would crash the JVM.
      Uninterruptibles.awaitTerminationUninterruptibly(pool);
    }
  }
}
