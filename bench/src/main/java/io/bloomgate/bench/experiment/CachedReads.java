package io.bloomgate.bench.experiment;

import io.bloomgate.GateStats;
import io.bloomgate.bench.contender.Contender;
import io.bloomgate.bench.contender.Finder;
import io.bloomgate.bench.contender.Lineup;
import io.bloomgate.bench.contender.Testbed;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.data.Draws;
import io.bloomgate.bench.data.Lookups;
import io.bloomgate.bench.harness.Progress;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.IntSupplier;

/**
 * Reads of stored keys, through Bloomgate's caches and through a block cache as large as both.
 *
 * @param hitRate the share of Bloomgate's timed lookups that its value cache answered
 */
public record CachedReads(Popularity popularity, LookupTimes.Result times, double hitRate) {
  /** Which keys are read. Popular keys are scattered over the whole range. */
  public enum Popularity {
    /** 10,000 keys, whose blocks fit in the peer's cache too. */
    HOT,
    /** Zipf's law with exponent 0.99, as in YCSB. */
    ZIPFIAN,
    UNIFORM;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  private static final int HOT_KEYS = 10_000;
  private static final int MAX_LOOKUPS = 6_000_000;

  public static CachedReads measure(
      Testbed testbed,
      Popularity popularity,
      Collection<Integer> threadCounts,
      Pace pace,
      Progress progress)
      throws Exception {
    Lookups lookups = lookups(testbed.data(), popularity);
    List<Contender> contenders = List.of(Contender.BLOOM, Contender.BLOOMGATE);
    try (Lineup lineup = new Lineup(testbed, contenders, testbed.settings())) {
      LookupTimes times = new LookupTimes(lineup, lookups, progress);
      // Only under Zipf's law does a cache go on improving long after it is full.
      times.fillCaches(lookups.size() / (popularity == Popularity.ZIPFIAN ? 3 : 12));
      Finder gate = Objects.requireNonNull(lineup.databases().get(Contender.BLOOMGATE));
      GateStats before = gate.gateStats().orElseThrow();
      LookupTimes.Result result = times.measure(threadCounts, pace);
      GateStats timed = gate.gateStats().orElseThrow().minus(before);
      return new CachedReads(popularity, result, (double) timed.cacheHits() / timed.lookups());
    }
  }

  private static Lookups lookups(Dataset data, Popularity popularity) {
    IntSupplier indexes =
        switch (popularity) {
          case HOT -> Draws.among(HOT_KEYS, data.size(), data.seed());
          case UNIFORM -> Draws.among(data.size(), data.size(), data.seed());
          case ZIPFIAN -> Draws.zipfian(data.size(), data.seed());
        };
    int count = (int) Math.min(MAX_LOOKUPS, 20L * data.size());
    return Lookups.present(data, count, step -> indexes.getAsInt());
  }
}
