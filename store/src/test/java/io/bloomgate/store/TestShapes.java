package io.bloomgate.store;

import io.bloomgate.PrefixShape;
import io.bloomgate.internal.Segments;
import io.bloomgate.internal.prefix.PrefixScans;
import java.util.List;
import java.util.stream.IntStream;

/** Has a store add and drop shapes by its own rules, without the many calls that those take. */
final class TestShapes {
  private TestShapes() {}

  static List<PrefixShape> of(KeyValueStore<?, ?> store) {
    return List.copyOf(store.stats().scans().shapes().keySet());
  }

  /** Reports slow, empty scans of the prefix, which fill a sample unless a filter skips them. */
  static void learn(KeyValueStore<?, ?> store, byte[] prefix) {
    for (int i = 0; i < 256; i++) {
      PrefixScans.OpenedScan scan =
          store.family.filters().scans().probePrefix(prefix, Segments.NOW);
      if (scan != null) {
        scan.answered(false, false, 10_000_000);
      }
    }
  }

  /**
   * Reports scans that no shape helps with, until those that are not declared have stopped paying.
   */
  static void dropLearned(KeyValueStore<?, ?> store) {
    PrefixScans scans = store.family.filters().scans();
    IntStream.range(0, 560_000).forEach(i -> scans.probeRange(null, null, Segments.NOW));
  }
}
