package io.bloomgate.postgres.bench;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;

/** Counts operations a second, and compares contenders in interleaved rounds. */
final class Rates {
  interface Operation {
    void run(int thread) throws Exception;
  }

  private Rates() {}

  static double of(int threads, long millis, Operation operation) throws Exception {
    ExecutorService pool = Executors.newFixedThreadPool(threads);
    AtomicBoolean over = new AtomicBoolean();
    try {
      long start = System.nanoTime();
      List<Future<Long>> counts = new ArrayList<>();
      for (int i = 0; i < threads; i++) {
        int thread = i;
        counts.add(
            pool.submit(
                () -> {
                  long count = 0;
                  for (; !over.get(); count++) {
                    operation.run(thread);
                  }
                  return count;
                }));
      }
      Thread.sleep(millis);
      over.set(true);
      long total = 0;
      for (Future<Long> count : counts) {
        total += count.get();
      }
      return 1e9 * total / (System.nanoTime() - start);
    } finally {
      pool.shutdown();
    }
  }

  /** Prints the median rates, and the median and range of the rounds' ratios, after a warm-up. */
  static void compare(String name, int rounds, Callable<Double> plain, Callable<Double> gated)
      throws Exception {
    plain.call();
    gated.call();
    double[] plains = new double[rounds];
    double[] gateds = new double[rounds];
    double[] ratios = new double[rounds];
    for (int i = 0; i < rounds; i++) {
      if (i % 2 == 0) {
        plains[i] = plain.call();
        gateds[i] = gated.call();
      } else {
        gateds[i] = gated.call();
        plains[i] = plain.call();
      }
      ratios[i] = gateds[i] / plains[i];
    }
    Arrays.sort(plains);
    Arrays.sort(gateds);
    Arrays.sort(ratios);
    int middle = rounds / 2;
    System.out.printf(
        "| %s | %,.0f | %,.0f | %.2fx (%.2f to %.2f) |%n",
        name, plains[middle], gateds[middle], ratios[middle], ratios[0], ratios[rounds - 1]);
  }
}
