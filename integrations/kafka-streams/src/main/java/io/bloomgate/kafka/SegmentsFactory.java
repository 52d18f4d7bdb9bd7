package io.bloomgate.kafka;

import io.bloomgate.internal.segment.KeySource;
import io.bloomgate.internal.upkeep.FilterBudget;
import io.bloomgate.internal.upkeep.GateConfig;
import io.bloomgate.internal.upkeep.UpkeepEnvironment;

/** What tests vary about a gate. See {@link GateConfig}. */
record Settings(long segmentKeys, FilterBudget budget, UpkeepEnvironment environment) {
  static final Settings DEFAULT =
      new Settings(
          GateConfig.DEFAULT_SEGMENT_KEYS, FilterBudget.SHARED, UpkeepEnvironment.shared());

  GateConfig config(String name, KeySource source) {
    return new GateConfig(name, source, segmentKeys, GateConfig.LOCAL_RATE, budget);
  }
}
