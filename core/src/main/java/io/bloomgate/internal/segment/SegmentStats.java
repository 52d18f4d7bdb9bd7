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
 * <p>A rebuild does not always help. Some keys that the backend lacks may get through any filter,
 * because the gate folds them into keys that it has. So after a rebuild for the rate that shed few
 * keys, the next window is twice as long. After several in a row the rate is accepted, and only a
 * much higher one marks the segment again.
 *
 * <p><b>How much it is needed.</b> Its <i>demand</i> is its absent lookups, as the budget last took
 * note of them. When memory is short, more demand earns more bits.
 */
public final class SegmentStats {
  /** One skipped lookup in this many is counted here, to spare the others an atomic add. */
  public static final int SAMPLE = 64;

  /** After this many rebuilds for the rate that did not help, the rate is accepted. */
  private static final int MAX_RETRIES = 6;

  private final LongAdder skipSamples = new LongAdder();
  private final AtomicLong falsePositives = new AtomicLong();
  private final LongAdder passedThrough = new LongAdder();
  private final LongAdder passedThroughAndAbsent = new LongAdder();
  private final LongAdder wastedNanos = new LongAdder();

  // The two counts as they were when the current window began. Written under this object's lock.
  private volatile long falsePositivesBeforeWindow;
  private long samplesBeforeWindow;

  /** The length of a window that goes on because its rate is high, but not yet beyond doubt. */
  private volatile long extendedWindow;

  private volatile int retries;
  private volatile boolean rateTooHigh;

  /** Whether the scan found other keys than the old filter had. Set before it is published. */
  boolean keysChanged;

  // Guarded by this.
  private double markedRate;
  private double acceptedRate;
  private double demand;
  private double absentLookupsAtReview;

  public void countSampledSkip() {
    skipSamples.increment();
  }

  public void countPassedThrough(boolean found) {
    passedThrough.increment();
    if (!found) {
      passedThroughAndAbsent.increment();
    }
  }

  /** Returns whether that has filled the window, so that the caller should {@link #endWindow}. */
  public boolean countFalsePositive(long window) {
    long inWindow = falsePositives.incrementAndGet() - falsePositivesBeforeWindow;
    return inWindow >= Math.max(window << retries, extendedWindow) && !rateTooHigh;
  }

  /** Returns whether the window's rate was above both limits by more than chance explains. */
  public synchronized boolean endWindow(long window, double targetRate, double expectedRate) {
    long wasted = falsePositives.get() - falsePositivesBeforeWindow;
    if (wasted < Math.max(window, extendedWindow)) {
      // Another thread has just looked at it.
      return false;
    }
    long samples = skipSamples.sum() - samplesBeforeWindow;
    // Both counts are random, and a gate sees millions of windows. So that none blames a healthy
    // filter, the expected rate is taken three standard deviations high and a tenth more, and the
    // skips four.
    double tolerated = Math.max(targetRate, expectedRate * (1.1 + 3 / Math.sqrt((double) wasted)));
    double rate = wasted / (wasted + (double) SAMPLE * samples);
    double lowestRate =
        wasted / (wasted + SAMPLE * (samples + 8 + 4 * Math.sqrt((double) samples)));
    double limit = Math.max(tolerated, 2 * acceptedRate);
    if (rate > limit && lowestRate <= limit) {
      extendedWindow = 2 * wasted;
      return false;
    }
    extendedWindow = 0;
    falsePositivesBeforeWindow += wasted;
    samplesBeforeWindow += samples;
    if (rate > limit) {
      markedRate = rate;
      rateTooHigh = true;
    } else if (rate <= tolerated && keysChanged) {
      // With the same keys as before, a good window may be luck, and a retry would never be the
      // last.
      resetRetries();
    }
    return rateTooHigh;
  }

  /** Returns how many rebuilds in a row have failed to lower the rate, the next one included. */
  public int retries() {
    return retries + (rateTooHigh ? 1 : 0);
  }

  /**
   * Returns the lookups of absent keys that have reached the backend since the segment was made.
   */
  public long wastedLookups() {
    return falsePositives.get() + passedThroughAndAbsent.sum();
  }

  public void countWastedTime(long nanos) {
    wastedNanos.add(nanos);
  }

  /** Returns the time that those lookups took, where the gate measures it. */
  public long wastedNanos() {
    return wastedNanos.sum();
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
  public long absentLookups() {
    return SAMPLE * skipSamples.sum() + falsePositives.get() + passedThrough.sum();
  }

  public synchronized double demand() {
    return demand;
  }

  /** Returns the absent lookups since the budget's last review. */
  public synchronized double recentDemand() {
    return absentLookups() - absentLookupsAtReview;
  }

  synchronized void restoreDemand(double saved) {
    demand = saved;
  }

  /** Starts to count the recent demand anew. With {@code adopt}, it first becomes the demand. */
  public synchronized void endReview(boolean adopt) {
    double recent = recentDemand();
    demand = adopt ? recent : demand;
    absentLookupsAtReview += recent;
  }

  /** Takes over from a segment that this one replaces a share of. Before this one is published. */
  void inherit(SegmentStats parent, double share) {
    synchronized (parent) {
      demand += share * parent.demand;
      // Lowering the mark makes the parent's unreviewed lookups count at the next review.
      absentLookupsAtReview -= share * parent.recentDemand();
      if (parent.rateTooHigh && parent.retries() >= MAX_RETRIES) {
        acceptedRate = Math.max(acceptedRate, parent.markedRate);
      }
      acceptedRate = Math.max(acceptedRate, parent.acceptedRate);
    }
    retries = Math.max(retries, Math.min(MAX_RETRIES, parent.retries()));
  }

  /** Forgets the rebuilds that did not help, as the one that made this segment did. */
  synchronized void resetRetries() {
    retries = 0;
    acceptedRate = 0;
  }
}
