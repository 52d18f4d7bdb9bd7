package io.bloomgate.bench.report;

/** What a ratio of speeds shows, once the noise of its measurement is allowed for. */
public enum Difference {
  FASTER,
  SLOWER,
  /** The ratio is too near to 1, or has no spread to judge it by. */
  NONE_SHOWN;

  /** Two JVMs that run the same code differ by up to this much, which no spread shows. */
  private static final double LEAST_NOISE = 0.05;

  static Difference of(double speed, double spread) {
    double margin = 1 + noise(spread);
    return speed > margin ? FASTER : speed * margin < 1 ? SLOWER : NONE_SHOWN;
  }

  /** Returns the share by which a ratio may be off; NaN for a single round. */
  static double noise(double spread) {
    return Math.max(LEAST_NOISE, spread);
  }
}
