package io.bloomgate.micrometer;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.Codec;
import io.bloomgate.GateStats;
import io.bloomgate.PrefixShape;
import io.bloomgate.ScanStats;
import io.bloomgate.dao.Gate;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

class BloomgateMetricsTest {
  private final MeterRegistry registry = new SimpleMeterRegistry();
  private final AtomicReference<GateStats> store = new AtomicReference<>();

  private Map<String, Double> values() {
    return registry.getMeters().stream()
        .collect(toMap(m -> label(m), m -> m.measure().iterator().next().getValue()));
  }

  private static String label(Meter meter) {
    return meter.getId().getTags().stream()
        .map(Tag::getValue)
        .collect(joining(" ", meter.getId().getName() + " ", ""));
  }

  @Test
  void everyStatisticHasItsMeterAndStaysCurrent() {
    BloomgateMetrics.of("db", store, AtomicReference::get).bindTo(registry);
    System.gc();
    store.set(
        withShapes(
            Map.of(
                PrefixShape.length(8),
                shape(100, 3_000),
                PrefixShape.through(':', 1),
                shape(20, 400))));

    assertThat(values())
        .containsOnly(
            Map.entry("bloomgate.lookups db skipped", 1.0),
            Map.entry("bloomgate.lookups db found", 2.0),
            Map.entry("bloomgate.lookups db false_positive", 3.0),
            Map.entry("bloomgate.lookups db passed_through", 4.0),
            Map.entry("bloomgate.cache.hits db", 5.0),
            Map.entry("bloomgate.rebuilds db success", 6.0),
            Map.entry("bloomgate.rebuilds db failure", 7.0),
            Map.entry("bloomgate.upkeep.cpu db", 8.0),
            Map.entry("bloomgate.segments db passing_through", 9.0),
            Map.entry("bloomgate.segments db filtering", 10.0),
            Map.entry("bloomgate.keys db", 11.0),
            Map.entry("bloomgate.filter.size db", 12.0),
            Map.entry("bloomgate.scans db skipped", 13.0),
            Map.entry("bloomgate.scans db opened", 15.0),
            Map.entry("bloomgate.scans.empty db", 14.0),
            Map.entry("bloomgate.disk.size db", 16.0),
            Map.entry("bloomgate.native.size db", 17.0),
            Map.entry("bloomgate.prefix.shapes db", 2.0),
            Map.entry("bloomgate.prefixes db", 120.0),
            Map.entry("bloomgate.prefix.filter.size db", 3_400.0));

    store.set(withShapes(Map.of()));

    assertThat(values())
        .containsEntry("bloomgate.prefix.shapes db", 0.0)
        .containsEntry("bloomgate.prefix.filter.size db", 0.0);
  }

  private static GateStats withShapes(Map<PrefixShape, GateStats> shapes) {
    return new GateStats(
            1, 2, 3, 4, 5, 6, 7, 8_000_000_000L, 19, 10, 11, 12, new ScanStats(13, 15, 14, shapes))
        .withStorage(16, 17);
  }

  private static GateStats shape(long prefixes, long bytes) {
    return new GateStats(0, 0, 0, 0, 0, 0, 0, 0, 1, 1, prefixes, bytes, ScanStats.NONE);
  }

  @Test
  void gateReportsItsChecksAndNoScans() {
    try (Gate<Long> gate =
        Gate.builder(Codec.int64()).keys(sink -> {}).soleWriter().shadow(true).build()) {
      BloomgateMetrics.of("users", gate).bindTo(registry);
      gate.awaitFilters();
      gate.contains(1L, id -> false);
      gate.contains(2L, id -> true);

      assertThat(values())
          .containsEntry("bloomgate.lookups users skipped", 2.0)
          .containsEntry("bloomgate.checks users", 2.0)
          .containsEntry("bloomgate.mismatches users", 1.0);
      assertThat(values().keySet())
          .noneMatch(name -> name.matches("bloomgate\\.(scans|prefix|disk|native).*"));
    }
  }
}
