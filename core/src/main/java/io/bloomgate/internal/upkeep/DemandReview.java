package io.bloomgate.internal.upkeep;

import io.bloomgate.internal.segment.Segment;
import io.bloomgate.internal.segment.SegmentStats;
import java.util.List;

/**
 * Decides whether lookups have moved enough for a short budget to be divided anew. Moving memory
 * takes scans, so the segments keep their demand until one of them has clearly had twice, or half,
 * the share of the absent lookups that its demand stands for. Guarded by the budget's lock.
 *
 * <p>A load that visits the segments in turn seems to move for ever, if each review sees only a
 * part of the round. So while demand keeps changing, the reviews come further and further apart.
 */
final class DemandReview {
  private static final double CLEAR_RATIO = 2;
  private static final double CLEAR_DEVIATIONS = 5;
  private static final int MAX_DOUBLINGS = 10;

  /** A change within this many reviews of the last one doubles their distance. */
  private static final int SOON = 3;

  /** After this many reviews without a change, the distance is the shortest again. */
  private static final int LONG_AFTER = 256;

  private int doublings;
  private int reviewsSinceChange = SOON;

  /** Returns how many wasted lookups come between two reviews. */
  long distance(int segments, long keys) {
    return Math.max(128L * segments, keys / 64) << doublings;
  }

  void review(List<Segment> segments) {
    boolean moved = hasMoved(segments);
    segments.forEach(segment -> segment.stats().endReview(moved));
    if (moved) {
      doublings = Math.min(MAX_DOUBLINGS, doublings + (reviewsSinceChange < SOON ? 1 : 0));
      reviewsSinceChange = 0;
    } else if (++reviewsSinceChange == LONG_AFTER) {
      doublings = 0;
    }
  }

  private static boolean hasMoved(List<Segment> segments) {
    double keys = 0;
    double demand = 0;
    double lookups = 0;
    for (Segment segment : segments) {
      keys += keysOf(segment);
      demand += segment.stats().demand();
      lookups += segment.stats().recentDemand();
    }
    for (Segment segment : segments) {
      double even = lookups * keysOf(segment) / keys;
      double expected = demand == 0 ? even : lookups * segment.stats().demand() / demand;
      double seen = segment.stats().recentDemand();
      double base = BudgetAllocation.BASE_DEMAND * even;
      // Skipped lookups are counted by a sample, which makes both figures that much noisier.
      double deviation = Math.sqrt(SegmentStats.SAMPLE * (seen + expected));
      if (Math.max(seen, expected) + base > CLEAR_RATIO * (Math.min(seen, expected) + base)
          && Math.abs(seen - expected) > CLEAR_DEVIATIONS * deviation) {
        return true;
      }
    }
    return false;
  }

  private static long keysOf(Segment segment) {
    return RebuildPolicy.budgetedKeys(segment.liveKeys());
  }
}
