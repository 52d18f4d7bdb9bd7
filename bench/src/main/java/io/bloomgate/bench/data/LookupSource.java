package io.bloomgate.bench.data;

import java.io.Serializable;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** Makes lookups from all over some stored keys, in any JVM. */
@FunctionalInterface
public interface LookupSource extends Serializable {
  /** Returns up to {@code limit} lookups of distinct keys, in another order for each share. */
  Lookups make(double absentShare, int limit);

  default Lookups make(double absentShare) {
    return make(absentShare, Integer.MAX_VALUE);
  }

  static LookupSource of(Dataset data) {
    return (share, limit) ->
        Lookups.uniform(data, Math.min(limit, Lookups.lengthFor(data.size())), share);
  }

  /** Draws from samples of a database's stored and absent keys. */
  static LookupSource of(List<Lookups.Known> stored, List<Lookups.Known> absent, long seed) {
    int size = Math.min(stored.size(), absent.size());
    return (share, limit) -> {
      SplittableRandom random = new SplittableRandom(seed);
      return Lookups.of(
          IntStream.range(0, Math.min(limit, size))
              .map(new Shuffle(size, seed + Double.hashCode(share)))
              .mapToObj(index -> (random.nextDouble() < share ? absent : stored).get(index))
              .toList());
    };
  }
}
