package io.bloomgate.bench.data;

import java.io.Serializable;
import java.util.SplittableRandom;

/** Makes lookups from all over some stored keys, in any JVM. */
@FunctionalInterface
public interface LookupSource extends Serializable {

  /** Returns up to {@code limit} lookups of distinct keys, in another order for each share. */
  LookupStream make(double absentShare, int limit);

  /**
   * A stream that is repeated must be long enough not to flatter a filter. A filter has a cache
   * line for about 50 keys, so a tenth as many lookups touch nearly all of it. A smaller store gets
   * a million all the same, unless its keys are so long that they would fill the heap.
   */
  static LookupSource of(Dataset data) {
    int fewest = Math.min(1_000_000, (256 << 20) / data.keyBytes());
    int length = Math.min(data.size() - 1, Math.max(fewest, data.size() / 10));
    return (share, limit) -> LookupStream.uniform(data, Math.min(limit, length), share);
  }

  /** Draws from equally large samples of a database's stored and absent keys. */
  static LookupSource of(LookupStream stored, LookupStream absent, long seed) {
    return (share, limit) -> {
      SplittableRandom random = new SplittableRandom(seed);
      Shuffle shuffle = new Shuffle(stored.size(), seed + Double.hashCode(share));
      return LookupStream.of(
          Math.min(limit, stored.size()),
          step -> {
            LookupStream sample = random.nextDouble() < share ? absent : stored;
            int index = shuffle.applyAsInt(step);
            return new LookupStream.Expected(sample.keys()[index].clone(), sample.answers()[index]);
          });
    };
  }
}
