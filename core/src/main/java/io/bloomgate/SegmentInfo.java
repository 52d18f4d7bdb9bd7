package io.bloomgate;

import org.jspecify.annotations.Nullable;

/**
 * One segment as it was at one moment. Bounds are encoded keys in lower-case hexadecimal, which
 * sorts as the bytes do.
 *
 * @param from the first key of the range; empty for the first segment
 * @param to the key after the range; null for the last segment
 * @param keys an estimate of the live keys; before the first scan, the backend's guess
 * @param bits the size of the filter; 0 without one
 * @param expectedRate the false-positive rate that the filter's size and contents predict; 1
 *     without a filter
 * @param observedRate the false-positive rate seen since the filter was built, from a sample of the
 *     skipped lookups; 0 before the first false positive
 * @param state whether the segment filters, and if not, why
 * @param shape the shape of the prefixes that it filters, or null if it filters whole keys
 */
public record SegmentInfo(
    String from,
    @Nullable String to,
    long keys,
    long bits,
    double expectedRate,
    double observedRate,
    State state,
    @Nullable PrefixShape shape) {

  /** What a segment does with lookups. */
  public enum State {
    /** Filters. */
    READY,
    /** Filters, while a better filter is being built. */
    REBUILDING,
    /** Passes through, because no scan of it has completed yet. */
    UNBUILT,
    /** Passes through, because the memory budget is better spent on other segments. */
    OVER_BUDGET,
    /** Passes through, because the backend may hold keys that the gate cannot know of. */
    SUSPENDED
  }
}
