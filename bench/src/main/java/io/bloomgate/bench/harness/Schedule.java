package io.bloomgate.bench.harness;

import java.util.List;

/**
 * How long a {@link Comparison} runs.
 *
 * @param threads each contender is timed on each of these numbers of threads, in ascending order
 * @param warmUps the fewest rounds whose results are dropped
 * @param rounds the rounds whose results are kept
 * @param turnMillis about how long a turn lasts, unless {@code operations} says otherwise
 * @param operations the exact number of operations in a turn, or 0 for as many as fill it
 * @param oneJvm whether to start no JVMs, which saves time and distorts the figures
 */
public record Schedule(
    List<Integer> threads,
    int warmUps,
    int rounds,
    int turnMillis,
    int operations,
    boolean oneJvm) {

  /** Returns turns of about {@code turnMillis} on one thread. */
  public static Schedule timed(int rounds, int turnMillis) {
    return new Schedule(List.of(1), 3, rounds, turnMillis, 0, false);
  }

  /**
   * Returns turns that are one whole job each, such as a load, and long enough to need no warm-up.
   */
  public static Schedule whole(int rounds, int operations) {
    return new Schedule(List.of(1), 0, rounds, 0, operations, false);
  }

  public Schedule withThreads(List<Integer> counts) {
    List<Integer> ascending = counts.stream().distinct().sorted().toList();
    return new Schedule(ascending, warmUps, rounds, turnMillis, operations, oneJvm);
  }

  public Schedule withWarmUps(int fewest) {
    return new Schedule(threads, fewest, rounds, turnMillis, operations, oneJvm);
  }

  public Schedule withOneJvm(boolean one) {
    return new Schedule(threads, warmUps, rounds, turnMillis, operations, one);
  }
}
