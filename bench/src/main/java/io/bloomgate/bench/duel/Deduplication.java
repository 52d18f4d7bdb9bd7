package io.bloomgate.bench.duel;

import java.util.SplittableRandom;
import java.util.function.Supplier;

/** {@code putIfAbsent} of keys that are mostly new. */
public record Deduplication() implements Scenario {
  private static final double NEW_SHARE = 0.9;

  @Override
  public Work work(Side side) {
    SplittableRandom random = new SplittableRandom(side.data().seed());
    Supplier<Entry> fresh = Entry.fresh(side.data());
    Supplier<Entry> stored = Entry.stored(side.data());
    return Writes.putIfAbsent(side, () -> (random.nextDouble() < NEW_SHARE ? fresh : stored).get());
  }
}
