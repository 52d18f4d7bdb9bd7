package io.bloomgate.bench.report;

import java.util.List;

/** The share of absent keys from which on Bloomgate is faster than its peer. */
final class BreakEven {
  private BreakEven() {}

  /**
   * Interpolates after the last share at which Bloomgate was slower. Returns the first share if
   * there is none, and NaN if it was slower to the end.
   *
   * @param gate Bloomgate's points, by ascending share
   */
  static double of(List<Report.Point> gate) {
    for (int i = gate.size() - 1; i >= 0; i--) {
      Report.Point behind = gate.get(i);
      if (behind.speed() < 1) {
        if (i == gate.size() - 1) {
          return Double.NaN;
        }
        Report.Point ahead = gate.get(i + 1);
        double part = (1 - behind.speed()) / (ahead.speed() - behind.speed());
        return behind.absentShare() + part * (ahead.absentShare() - behind.absentShare());
      }
    }
    return gate.get(0).absentShare();
  }
}
