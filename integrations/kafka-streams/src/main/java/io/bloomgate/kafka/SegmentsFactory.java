package io.bloomgate.kafka;

import io.bloomgate.internal.Segments;
import io.bloomgate.internal.segment.KeySource;
import io.bloomgate.internal.upkeep.FilterBudget;
import io.bloomgate.internal.upkeep.GateConfig;
import io.bloomgate.internal.upkeep.UpkeepEnvironment;

/** Makes the segments of one store, when it gets its first lookup. */
interface SegmentsFactory {
  SegmentsFactory DEFAULT =
      of(GateConfig.DEFAULT_SEGMENT_KEYS, FilterBudget.SHARED, UpkeepEnvironment.shared());

  Segments create(String name, KeySource source);

  static SegmentsFactory of(long segmentKeys, FilterBudget budget, UpkeepEnvironment environment) {
    return (name, source) ->
        Segments.create(
            new GateConfig(name, source, segmentKeys, GateConfig.LOCAL_RATE, budget), environment);
  }
}
