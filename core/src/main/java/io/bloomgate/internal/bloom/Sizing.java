package io.bloomgate.internal.bloom;

/**
 * How the false-positive rate of {@link BlockedBloom} follows from its bits a key and its probes.
 */
public final class Sizing {
  /** The lowest rate that can be asked for. */
  private static final double MIN_RATE = 1e-9;

  static final int MAX_PROBES = 16;

  private Sizing() {}

  /**
   * Returns the expected false-positive rate. The keys in a block are Poisson-distributed, and a
   * block with L keys passes a query with chance (1 - (63/64)^L)^probes. Expanding that power gives
   * a closed form.
   */
  public static double rate(double bitsPerKey, int probes) {
    double load = 64 * probes / bitsPerKey;
    double sum = 0;
    double coefficient = 1;
    for (int j = 0; j <= probes; j++) {
      sum += coefficient * Math.exp(-load * (1 - Math.pow(63 / 64.0, j)));
      coefficient *= -(probes - j) / (j + 1.0);
    }
    return Math.max(sum, 0);
  }

  /** Returns the probes that give the lowest rate. */
  public static int probes(double bitsPerKey) {
    int best = 1;
    while (best < MAX_PROBES && rate(bitsPerKey, 2 * best) <= rate(bitsPerKey, best)) {
      best *= 2;
    }
    return best;
  }

  /** Returns the bits a key that meet {@code rate} with a margin for chance. */
  public static double bitsPerKey(double rate) {
    if (!(rate >= MIN_RATE && rate < 1)) {
      throw new IllegalArgumentException(
          "The false-positive rate must be at least " + MIN_RATE + " and below 1, but is " + rate);
    }
    double low = 0.25;
    double high = 128;
    while (high - low > 0.001) {
      double middle = (low + high) / 2;
      if (rate(middle, probes(middle)) > 0.85 * rate) {
        low = middle;
      } else {
        high = middle;
      }
    }
    return high;
  }
}
