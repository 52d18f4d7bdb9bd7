package io.bloomgate.bench.harness;

import java.util.List;

/** What one thread did between two readings of {@link System#nanoTime}. */
public record Stint(long start, long end, long operations) {
  /** Returns the nanoseconds between two operations of any of the threads. */
  public static double nanosEach(List<Stint> threads) {
    long operations = threads.stream().mapToLong(Stint::operations).sum();
    boolean sideBySide = threads.size() <= Runtime.getRuntime().availableProcessors();
    // The mean leaves out the time that it takes to wake a helper. But where threads queue for the
    // cores, it would count stints that ran one after another as if they had run together.
    return (sideBySide ? meanNanos(threads) : spanNanos(threads)) / (double) operations;
  }

  private static double meanNanos(List<Stint> threads) {
    return threads.stream().mapToLong(stint -> stint.end - stint.start).average().orElseThrow();
  }

  private static double spanNanos(List<Stint> threads) {
    long origin = threads.get(0).start;
    long first = threads.stream().mapToLong(stint -> stint.start - origin).min().orElseThrow();
    long last = threads.stream().mapToLong(stint -> stint.end - origin).max().orElseThrow();
    return (double) (last - first);
  }
}
