package io.bloomgate.dao;

import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Runs tasks at once, and throws what the first of them threw. */
final class Race {
  private Race() {}

  static void run(List<Callable<Void>> tasks) throws Exception {
    ExecutorService pool = Executors.newCachedThreadPool();
    try {
      for (Future<Void> task : pool.invokeAll(tasks)) {
        task.get();
      }
    } finally {
      pool.shutdownNow();
    }
  }
}
