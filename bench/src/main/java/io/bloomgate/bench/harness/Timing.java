package io.bloomgate.bench.harness;

import java.util.List;

/** The timed turns of one contender on one number of threads. */
public record Timing(String label, int threads, List<Turn> turns) {

  /**
   * Returns the time between two operations of any of the threads, the wait for upkeep included.
   */
  public PerRound nanos() {
    return new PerRound(turns.stream().map(Turn::nanos).toList());
  }

  /** Returns how many times as fast as {@code peer} this was. Every ratio is the median of this. */
  public PerRound speedOver(Timing peer) {
    return peer.nanos().over(nanos());
  }

  /** Returns the mean wait for upkeep, for one operation. A median would hide a rare long one. */
  public double upkeepNanos() {
    return turns.stream().mapToDouble(Turn::upkeepNanos).average().orElseThrow();
  }

  /** Returns this timing with the mean wait for upkeep added to each turn. Call it only once. */
  Timing withUpkeep() {
    double wait = upkeepNanos();
    return new Timing(label, threads, turns.stream().map(turn -> turn.longerBy(wait)).toList());
  }

  /** Returns what {@link Work#afterTurn} returned in each round. */
  public <T> List<T> details(Class<T> type) {
    return turns.stream().map(turn -> type.cast(turn.details())).toList();
  }
}
