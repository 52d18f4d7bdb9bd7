package io.bloomgate.internal.upkeep;

import io.bloomgate.internal.segment.Segment;
import io.bloomgate.internal.segment.Segment.Origin;
import java.util.List;

/**
 * How a {@link FilterBudget} is divided among segments at one moment.
 *
 * <p>The aim is the fewest false positives in all. Each further bit a key cuts a filter's false
 * positives by about the same factor, so a bit saves most where there are most of them for each
 * key. The best division therefore makes the false positives per key equal everywhere. For that,
 * every segment gets one common <i>level</i> of bits a key, plus an amount that grows with the
 * logarithm of its demand per key. A bisection finds the highest level that fits the budget.
 *
 * <p>No segment gets more than it has use for, which is its <i>ceiling</i>. If all ceilings fit,
 * the level is infinite.
 */
final class BudgetAllocation {
  /** The rate falls by a factor of e for about this many bits a key. */
  private static final double BITS_PER_E = 2.2;

  /**
   * A share of the mean demand that every segment is credited with, so that an idle one keeps some
   * bits.
   */
  static final double BASE_DEMAND = 0.02;

  /** A filter may be this much above its share. The shares leave that much of the budget over. */
  private static final double TOLERANCE = 1.05;

  private static final long BLOCK_BYTES = 64;

  /**
   * What one segment asks of the budget.
   *
   * @param held the bytes of its present filter
   * @param ceiling the most bytes that it has use for
   * @param due whether it will be rebuilt in any case
   */
  record Claim(long keys, double demand, long held, long ceiling, boolean due) {
    static Claim of(Segment segment, RebuildPolicy policy) {
      boolean due = policy.needsRebuild(segment);
      long held = segment.filterBytes();
      long ceiling =
          due || segment.origin() == Origin.UNDERSIZED
              ? policy.wantedBytes(
                  segment.liveKeys(), RebuildPolicy.Room.of(due && segment.isGrowing()))
              : held;
      return new Claim(
          RebuildPolicy.budgetedKeys(segment.liveKeys()),
          segment.stats().demand(),
          held,
          ceiling,
          due);
    }
  }

  private final long free;
  private final double meanDemandPerKey;
  private final double level;
  private final boolean someSegmentWaits;

  BudgetAllocation(List<Claim> claims, long limit, long free) {
    this.free = free;
    double keys = 0;
    double demand = 0;
    double ceilings = 0;
    for (Claim claim : claims) {
      keys += claim.keys;
      demand += claim.demand;
      ceilings += claim.ceiling;
    }
    meanDemandPerKey = demand / Math.max(1, keys);
    level = ceilings <= limit ? Double.POSITIVE_INFINITY : findLevel(claims, limit / TOLERANCE);
    long missing = 0;
    for (Claim claim : claims) {
      long gain = share(claim, level) - claim.held;
      if (gain > 0 && (claim.due || isWorthAScan(claim, gain))) {
        missing += gain;
      }
    }
    someSegmentWaits = missing > free;
  }

  private double findLevel(List<Claim> claims, double bytes) {
    double low = -64;
    double high = 256;
    while (high - low > 0.01) {
      double middle = (low + high) / 2;
      long total = 0;
      for (Claim claim : claims) {
        total += share(claim, middle);
      }
      if (total > bytes) {
        high = middle;
      } else {
        low = middle;
      }
    }
    return low;
  }

  private long share(Claim claim, double level) {
    return Math.min(claim.ceiling, allowance(claim.keys, claim.demand / claim.keys, level));
  }

  private long allowance(long keys, double demandPerKey, double level) {
    double relative = meanDemandPerKey == 0 ? 1 : demandPerKey / meanDemandPerKey + BASE_DEMAND;
    double bitsPerKey = level + BITS_PER_E * Math.log(relative);
    return bitsPerKey < 1 ? 0 : (long) (keys * bitsPerKey / 8);
  }

  /** Returns the most bytes for a filter of {@code keys}, with this much demand a key. */
  long allowance(long keys, double demandPerKey) {
    return allowance(RebuildPolicy.budgetedKeys(keys), demandPerKey, level);
  }

  /** Returns whether the segments have use for more than the budget. */
  boolean isShort() {
    return level != Double.POSITIVE_INFINITY;
  }

  /** Returns whether the segment holds memory that another one is waiting for. */
  boolean shouldShrink(Segment segment, RebuildPolicy policy) {
    if (!someSegmentWaits) {
      return false;
    }
    Claim claim = Claim.of(segment, policy);
    return claim.held > TOLERANCE * share(claim, level) + BLOCK_BYTES;
  }

  /** Returns whether a rebuild would now give an undersized segment a clearly better filter. */
  boolean shouldGrow(Segment segment, RebuildPolicy policy) {
    if (segment.origin() != Origin.UNDERSIZED) {
      return false;
    }
    Claim claim = Claim.of(segment, policy);
    return isWorthAScan(claim, Math.min(free, share(claim, level) - claim.held));
  }

  /** A scan must gain a bit a key, or else give a segment without a filter all that it wants. */
  private static boolean isWorthAScan(Claim claim, long gain) {
    return gain >= claim.keys / 8 + 2 * BLOCK_BYTES || (claim.held == 0 && gain >= claim.ceiling);
  }
}
