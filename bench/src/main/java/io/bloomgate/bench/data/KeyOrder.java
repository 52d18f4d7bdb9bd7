package io.bloomgate.bench.data;

import io.bloomgate.bench.harness.Printable;
import java.util.function.IntUnaryOperator;

/** An order in which to write keys. */
public enum KeyOrder {
  RANDOM,
  ASCENDING,
  DESCENDING,
  /** Ascending within each of 16 ranges, which take turns, as in as many time series. */
  CLUSTERED;

  private static final int CLUSTERS = 16;

  /** Returns the index of the key to write at each step: a permutation of {@code [0, size)}. */
  public IntUnaryOperator over(int size, long seed) {
    int perCluster = size / CLUSTERS;
    return switch (this) {
      case RANDOM -> new Shuffle(size, seed);
      case ASCENDING -> step -> step;
      case DESCENDING -> step -> size - 1 - step;
      case CLUSTERED ->
          step ->
              step < perCluster * CLUSTERS ? step % CLUSTERS * perCluster + step / CLUSTERS : step;
    };
  }

  @Override
  public String toString() {
    return Printable.name(this);
  }
}
