package io.bloomgate.internal;

import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;

/** What lookups have shown of one segment: how well it filters, and how much it is needed. */
final class Observations {
  /** One skipped lookup in this many is counted here; a power of two. */
  static final int SAMPLE = 64;

  /** At this patience a window has one false positive for each key that a rebuild scans. */
  private static final int MAX_PATIENCE = 8;

  private final LongAdder skipSamples = new LongAdder();
  private final AtomicLong falsePositives = new AtomicLong();
  private final LongAdder unjudged = new LongAdder();

  // The window of lookups that is judged next. Guarded by this.
  private volatile long windowFalsePositives;
  private long windowSamples;

  /** How often the window has doubled because a rebuild did not bring the rate down. */
  private volatile int patience;

  private volatile boolean poor;

  // Absent lookups, halved at each review of the budget, and the count at the last review.
  private double demand;
  private double reviewed;

  void skipSampled() {
    skipSamples.increment();
  }

  void passedThrough() {
    unjudged.increment();
  }

  /** Counts a false positive. Returns whether enough of them have gathered to {@link #judge}. */
  boolean falsePositive(long window) {
    return falsePositives.incrementAndGet() - windowFalsePositives >= window << patience && !poor;
  }

  /** Ends a window. Returns whether its rate was above both limits by more than chance explains. */
  synchronized boolean judge(long window, double targetRate, double expectedRate) {
    long wasted = falsePositives.get() - windowFalsePositives;
    if (wasted < window) {
      return false;
    }
    long samples = skipSamples.sum() - windowSamples;
    windowFalsePositives += wasted;
    windowSamples += samples;
    double rate = wasted / (wasted + SAMPLE * (samples + 2 + 2 * Math.sqrt((double) samples)));
    if (rate > Math.max(targetRate, expectedRate * (1.1 + 3 / Math.sqrt((double) wasted)))) {
      poor = true;
    } else {
      patience = 0;
    }
    return poor;
  }

  /** Returns whether the filter has been seen to do worse than it should. */
  boolean poor() {
    return poor;
  }

  double rate() {
    long wasted = falsePositives.get();
    return wasted == 0 ? 0 : (double) wasted / (wasted + SAMPLE * skipSamples.sum());
  }

  /** Returns the lookups that a filter answered, or that a perfect one might have. */
  private long traffic() {
    return SAMPLE * skipSamples.sum() + falsePositives.get() + unjudged.sum();
  }

  /** Returns the demand as it would be with the lookups since the last review. */
  synchronized double recentTraffic() {
    return demand + traffic() - reviewed;
  }

  synchronized double demand() {
    return demand;
  }

  synchronized void restoreDemand(double saved) {
    demand = saved;
  }

  synchronized void review() {
    long traffic = traffic();
    demand = demand / 2 + (traffic - reviewed);
    reviewed = (double) traffic;
  }

  /** Takes over from a segment that this one replaces a share of. Before this one is published. */
  void inherit(Observations parent, double share) {
    synchronized (parent) {
      demand += share * parent.demand;
      reviewed -= share * (parent.traffic() - parent.reviewed);
    }
    int next = Math.min(MAX_PATIENCE, parent.patience + (parent.poor ? 1 : 0));
    patience = Math.max(patience, next);
  }

  /** Says that the rebuild which made this segment was worth its cost. */
  void resetPatience() {
    patience = 0;
  }
}
