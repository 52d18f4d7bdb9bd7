package io.bloomgate.internal.upkeep;

import io.bloomgate.internal.segment.KeySource;

/**
 * The settings of one gate's segments.
 *
 * @param name what messages call the gate
 * @param segmentKeys the most keys in one segment, or {@link #NEVER_SPLIT}
 * @param rate the false-positive rate that a full filter still meets
 */
public record GateConfig(
    String name, KeySource source, long segmentKeys, double rate, FilterBudget budget) {
  /** As {@code segmentKeys}: one segment, for a backend that cannot scan a range in order. */
  public static final long NEVER_SPLIT = Long.MAX_VALUE / 4;

  /** The default for an ordered backend: a second or two of scanning. */
  public static final long DEFAULT_SEGMENT_KEYS = 4_000_000;

  /** The rate for a local backend, where a false positive costs only microseconds. */
  public static final double LOCAL_RATE = 0.01;
}
