package io.bloomgate.bench.data;

import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntSupplier;
import org.apache.commons.math3.distribution.ZipfDistribution;
import org.apache.commons.math3.random.Well19937c;

/** Endless seeded sequences of indexes in {@code [0, size)}. None is thread-safe. */
public final class Draws {
  private static final double ZIPF_EXPONENT = 0.99;

  private Draws() {}

  /** Repeats no index until all are used up. */
  public static IntSupplier shuffled(int size, long seed) {
    Shuffle shuffle = new Shuffle(size, seed);
    AtomicLong drawn = new AtomicLong();
    return () -> shuffle.applyAsInt((int) (drawn.getAndIncrement() % size));
  }

  /** Draws evenly from {@code count} indexes that are scattered over the whole range. */
  public static IntSupplier among(int count, int size, long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    Shuffle scatter = new Shuffle(size, seed);
    return () -> scatter.applyAsInt(random.nextInt(Math.min(count, size)));
  }

  /** Follows Zipf's law as in YCSB, with the popular indexes scattered over the whole range. */
  public static IntSupplier zipfian(int size, long seed) {
    var zipf = new ZipfDistribution(new Well19937c(seed), size, ZIPF_EXPONENT);
    Shuffle scatter = new Shuffle(size, seed);
    return () -> scatter.applyAsInt(zipf.sample() - 1);
  }
}
