package io.bloomgate.bench.harness;

import java.util.List;

/** What one thread did between two readings of {@link System#nanoTime}. */
record ThreadTime(long start, long end, long operations) {
  /** Returns the nanoseconds between two operations of any of the threads. */
  static double nanosEach(List<ThreadTime> threads) {
    long operations = threads.stream().mapToLong(ThreadTime::operations).sum();
    boolean sideBySide = threads.size() <= Runtime.getRuntime().availableProcessors();
    // The mean leaves out the time that it takes to wake a helper. But where threads queue for the
    // cores, it would count threads that ran one after another as if they had run together.
    return (sideBySide ? meanNanos(threads) : spanNanos(threads)) / (double) operations;
  }

  private static double meanNanos(List<ThreadTime> threads) {
    return threads.stream().mapToLong(time -> time.end - time.start).average().orElseThrow();
  }

  private static double spanNanos(List<ThreadTime> threads) {
    long origin = threads.get(0).start;
    long first = threads.stream().mapToLong(time -> time.start - origin).min().orElseThrow();
    long last = threads.stream().mapToLong(time -> time.end - origin).max().orElseThrow();
    return (double) (last - first);
  }
}
