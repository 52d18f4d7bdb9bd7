package io.bloomgate.bench.experiment;

import io.bloomgate.bench.contender.Contender;
import io.bloomgate.bench.contender.Lineup;
import io.bloomgate.bench.data.Lookups;
import io.bloomgate.bench.harness.Parallel;
import io.bloomgate.bench.harness.Progress;
import io.bloomgate.bench.harness.Rounds;
import io.bloomgate.bench.harness.Timing;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** Times one stream of lookups through each contender, on each number of threads. */
public final class LookupTimes {
  private static final Duration UNLIMITED = Duration.ofDays(1);

  /** A contender on a number of threads. */
  public record Entrant(Contender contender, int threads) {}

  /**
   * The time between two answers, for each entrant.
   *
   * @param turnsFromDisk turns that should have read from the page cache, and did not
   */
  public record Result(Map<Entrant, Timing> timings, int turnsFromDisk) {
    /** Returns how many times faster {@code entrant} was than {@code other}; NaN without both. */
    public double speed(Entrant entrant, Entrant other) {
      return Optional.ofNullable(timings.get(other))
          .map(timing -> of(entrant).speedOver(timing))
          .orElse(Double.NaN);
    }

    public Timing of(Entrant entrant) {
      return Optional.ofNullable(timings.get(entrant)).orElseThrow();
    }
  }

  private final Map<Contender, LookupLoop> loops = new LinkedHashMap<>();
  private final Lineup lineup;
  private final Progress progress;

  public LookupTimes(Lineup lineup, Lookups lookups, Progress progress) {
    this.lineup = lineup;
    this.progress = progress;
    lineup.databases().forEach((name, db) -> loops.put(name, new LookupLoop(db, lookups)));
    // Moves the new keys now, in their order, rather than in the middle of somebody's turn.
    System.gc();
  }

  /** Takes every contender through the same {@code count} lookups, to fill its caches. */
  public void fillCaches(int count) throws Exception {
    try (Progress.Stage stage = progress.start("Filling caches", loops.size())) {
      for (LookupLoop loop : loops.values()) {
        loop.run(count, UNLIMITED);
        stage.advance(1);
      }
    }
  }

  public Result measure(Collection<Integer> threadCounts, Pace pace) throws Exception {
    PageCacheGuard guard = new PageCacheGuard(lineup::fillPageCache);
    Map<Entrant, Rounds.Task<Double>> tasks = new LinkedHashMap<>();
    try (Parallel helpers = new Parallel(Math.max(1, Collections.max(threadCounts) - 1))) {
      loops.forEach(
          (contender, loop) -> {
            for (int threads : threadCounts) {
              Rounds.Task<Double> turn = () -> loop.time(helpers, threads, pace.turn());
              tasks.put(
                  new Entrant(contender, threads),
                  lineup.readsDirectly() ? turn : () -> guard.run(turn));
            }
          });
      return new Result(pace.rounds().time(tasks, progress), guard.turnsFromDisk());
    }
  }
}
