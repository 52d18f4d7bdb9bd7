package io.bloomgate.internal;

import io.bloomgate.internal.Segment.Origin;
import java.util.List;

/**
 * How a {@link Budget} is shared among segments at one moment.
 *
 * <p>Each further bit a key cuts a filter's false positives by about the same factor. The total is
 * therefore least when every segment gets one common level of bits, plus the logarithm of its
 * absent lookups a key. The level is the highest that the budget allows.
 */
final class Shares {
  /** The rate falls by a factor of e for about this many bits a key. */
  private static final double BITS_PER_E = 2.2;

  /** The demand assumed everywhere, as a share of the mean, so no range is written off. */
  private static final double BASE_DEMAND = 0.02;

  /** A filter may be this much above its share. The shares leave that much of the budget over. */
  private static final double TOLERANCE = 1.05;

  private static final long BLOCK_BYTES = 64;

  /** One segment's keys and demand, the bytes that it holds, and the most that it has use for. */
  record Claim(long keys, double demand, long held, long ceiling, boolean due) {
    static Claim of(Segment segment, Policy policy) {
      boolean due = policy.needsRebuild(segment);
      long held = segment.filterBytes();
      long ceiling =
          due || segment.origin == Origin.SQUEEZED
              ? policy.wantedBytes(segment.liveKeys(), due && segment.isGrowing())
              : held;
      return new Claim(
          Policy.budgetedKeys(segment.liveKeys()), segment.observed.demand(), held, ceiling, due);
    }
  }

  private final long free;
  private final double meanDensity;
  private final double level;
  private final boolean tight;

  Shares(List<Claim> claims, long limit, long free) {
    this.free = free;
    double keys = 0;
    double demand = 0;
    double ceilings = 0;
    for (Claim claim : claims) {
      keys += claim.keys;
      demand += claim.demand;
      ceilings += claim.ceiling;
    }
    meanDensity = demand / Math.max(1, keys);
    level = ceilings <= limit ? Double.POSITIVE_INFINITY : findLevel(claims, limit / TOLERANCE);
    long missing = 0;
    for (Claim claim : claims) {
      long gain = share(claim, level) - claim.held;
      if (gain > 0 && (claim.due || isWorthAScan(claim, gain))) {
        missing += gain;
      }
    }
    tight = missing > free;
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

  private long allowance(long keys, double density, double level) {
    double relative = meanDensity == 0 ? 1 : density / meanDensity + BASE_DEMAND;
    double bitsPerKey = level + BITS_PER_E * Math.log(relative);
    return bitsPerKey < 1 ? 0 : (long) (keys * bitsPerKey / 8);
  }

  /** Returns the most bytes for a filter of {@code keys}, with this much demand a key. */
  long allowance(long keys, double density) {
    return allowance(Policy.budgetedKeys(keys), density, level);
  }

  /** Returns whether the segments have use for more than the budget. */
  boolean isShort() {
    return level != Double.POSITIVE_INFINITY;
  }

  /** Returns whether the segment holds memory that another one is waiting for. */
  boolean shouldShrink(Segment segment, Policy policy) {
    if (!tight) {
      return false;
    }
    Claim claim = Claim.of(segment, policy);
    return claim.held > TOLERANCE * share(claim, level) + BLOCK_BYTES;
  }

  /** Returns whether a rebuild would now give a squeezed segment a clearly better filter. */
  boolean shouldGrow(Segment segment, Policy policy) {
    if (segment.origin != Origin.SQUEEZED) {
      return false;
    }
    Claim claim = Claim.of(segment, policy);
    return isWorthAScan(claim, Math.min(free, share(claim, level) - claim.held));
  }

  private static boolean isWorthAScan(Claim claim, long gain) {
    return gain >= claim.keys / 8 + 2 * BLOCK_BYTES || (claim.held == 0 && gain >= claim.ceiling);
  }
}
