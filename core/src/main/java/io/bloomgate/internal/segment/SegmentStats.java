package io.bloomgate.internal.segment;

import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;

/**
 * What lookups have shown of one segment: how well it filters, and how much it is needed.
 *
 * <p><b>How well it filters.</b> A key that was deleted without a word to the gate stays in the
 * filter, and only lookups can reveal that, as false positives. So these are counted in windows. At
 * the end of a window, the rate within it is compared with the rate that the filter should have. If
 * it is clearly higher, the segment is marked, and upkeep rebuilds it.
 *
 * <p>A rebuild does not always help: one hot absent key may just happen to be a false positive of
 * the new filter too. So each time that a segment is rebuilt for its rate, its successor's window
 * is twice as long, until a window goes well or a rebuild finds that many keys had gone.
 *
 * <p><b>How much it is needed.</b> Its <i>demand</i> is its absent lookups, with the older ones
 * halved at each review of the budget. When memory is short, more demand earns more bits.
 */
public final class SegmentStats {
  /** One skipped lookup in this many is counted here, to spare the others an atomic add. */
  public static final int SAMPLE = 64;

  /**
   * The first window is a 256th of the segment's keys, so after eight doublings it holds one false
   * positive for each key. A rebuild then scans no more keys than lookups were wasted before it,
   * which is cheap enough to repeat.
   */
  private static final int MAX_DOUBLINGS = 8;

  private final LongAdder skipSamples = new LongAdder();
  private final AtomicLong falsePositives = new AtomicLong();
  private final LongAdder passedThrough = new LongAdder();

  // The two counts as they were when the current window began. Written under this object's lock.
  private volatile long falsePositivesBeforeWindow;
  private long samplesBeforeWindow;

  private volatile int windowDoublings;
  private volatile boolean rateTooHigh;

  // Guarded by this.
  private double demand;
  private double absentLookupsAtReview;

  public void countSampledSkip() {
    skipSamples.increment();
  }

  public void countPassedThrough() {
    passedThrough.increment();
  }

  /** Returns whether that has filled the window, so that the caller should {@link #endWindow}. */
  public boolean countFalsePositive(long window) {
    long inWindow = falsePositives.incrementAndGet() - falsePositivesBeforeWindow;
    return inWindow >= window << windowDoublings && !rateTooHigh;
  }

  /** Returns whether the window's rate was above both limits by more than chance explains. */
  public synchronized boolean endWindow(long window, double targetRate, double expectedRate) {
    long wasted = falsePositives.get() - falsePositivesBeforeWindow;
    if (wasted < window) {
      // Another thread has just ended it.
      return false;
    }
    long samples = skipSamples.sum() - samplesBeforeWindow;
    falsePositivesBeforeWindow += wasted;
    samplesBeforeWindow += samples;
    // Both counts are random. The skips are taken two standard deviations high, and the expected
    // rate three high and a tenth more, so that a healthy filter is hardly ever blamed.
    double skips = SAMPLE * (samples + 2 + 2 * Math.sqrt((double) samples));
    double tolerated = Math.max(targetRate, expectedRate * (1.1 + 3 / Math.sqrt((double) wasted)));
    if (wasted / (wasted + skips) > tolerated) {
      rateTooHigh = true;
    } else {
      windowDoublings = 0;
    }
    return rateTooHigh;
  }

  /** Returns whether the filter has been seen to let through more than it should. */
  public boolean isRateTooHigh() {
    return rateTooHigh;
  }

  /** Returns the false-positive rate since the segment was made. */
  double rate() {
    long wasted = falsePositives.get();
    return wasted == 0 ? 0 : (double) wasted / (wasted + SAMPLE * skipSamples.sum());
  }

  /** Returns the lookups that the filter answered, or that a perfect one might have. */
  private long absentLookups() {
    return SAMPLE * skipSamples.sum() + falsePositives.get() + passedThrough.sum();
  }

  /** Returns the demand as of the last review. */
  public synchronized double demand() {
    return demand;
  }

  /** Returns the demand, plus the lookups that the next review will add to it. */
  public synchronized double currentDemand() {
    return demand + absentLookups() - absentLookupsAtReview;
  }

  synchronized void restoreDemand(double saved) {
    demand = saved;
  }

  public synchronized void reviewDemand() {
    long now = absentLookups();
    demand = demand / 2 + (now - absentLookupsAtReview);
    absentLookupsAtReview = (double) now;
  }

  /** Takes over from a segment that this one replaces a share of. Before this one is published. */
  void inherit(SegmentStats parent, double share) {
    synchronized (parent) {
      demand += share * parent.demand;
      // Lowering the mark makes the parent's unreviewed lookups count at the next review.
      absentLookupsAtReview -= share * (parent.absentLookups() - parent.absentLookupsAtReview);
    }
    int doublings = parent.windowDoublings + (parent.rateTooHigh ? 1 : 0);
    windowDoublings = Math.max(windowDoublings, Math.min(MAX_DOUBLINGS, doublings));
  }

  /** Goes back to the shortest window, as the rebuild that made this segment was worth its cost. */
  void resetWindow() {
    windowDoublings = 0;
  }
}
