package io.bloomgate.kafka;

import io.bloomgate.internal.Segments;
import io.bloomgate.internal.generation.Generations;
import io.bloomgate.internal.segment.KeySource;
import io.bloomgate.internal.upkeep.FilterBudget;
import io.bloomgate.internal.upkeep.GateConfig;
import io.bloomgate.internal.upkeep.UpkeepEnvironment;

/**
 * Makes the segments of a store.
 *
 * @param segmentKeys the most keys in one segment of a key-value store
 */
record SegmentsFactory(long segmentKeys, FilterBudget budget, UpkeepEnvironment environment) {
  static final SegmentsFactory DEFAULT =
      new SegmentsFactory(
          GateConfig.DEFAULT_SEGMENT_KEYS, FilterBudget.SHARED, UpkeepEnvironment.shared());

  Segments forKeys(String name, KeySource source) {
    GateConfig config = new GateConfig(name, source, segmentKeys, GateConfig.LOCAL_RATE, budget);
    Segments segments = Segments.create(config, environment);
    segments.allowExtensions();
    return segments;
  }

  /** Returns a single segment that is never split. */
  Segments forTimeSegment(String name, KeySource source, long seed) {
    GateConfig config =
        new GateConfig(name, source, Generations.SEGMENT_KEYS, Generations.RATE, budget);
    Segments segments = Segments.create(config, environment, seed, null);
    segments.keepBoundaries();
    segments.allowExtensions();
    return segments;
  }
}
