package io.bloomgate.kafka;

import io.bloomgate.internal.Budget;
import io.bloomgate.internal.KeySource;
import io.bloomgate.internal.Segments;
import io.bloomgate.internal.UpkeepThreads;
import java.util.function.Consumer;

/** What tests vary about a gate. See {@link Segments.Config}. */
record Settings(long segmentKeys, Budget budget, Consumer<Segments.Step> steps) {
  static final Settings DEFAULT =
      new Settings(Segments.DEFAULT_SEGMENT_KEYS, Budget.SHARED, step -> {});

  Segments.Config config(String name, KeySource source) {
    return new Segments.Config(
        name, source, segmentKeys, Segments.LOCAL_RATE, budget, UpkeepThreads.SHARED, steps);
  }
}
