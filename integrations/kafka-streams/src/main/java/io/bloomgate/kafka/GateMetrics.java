package io.bloomgate.kafka;

import io.bloomgate.GateStats;
import io.bloomgate.internal.Segments;
import java.util.List;
import java.util.function.ToLongFunction;
import org.apache.kafka.common.metrics.Gauge;
import org.apache.kafka.common.metrics.Sensor;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.processor.internals.metrics.StreamsMetricsImpl;

/** Shows a gate's statistics among its store's metrics, which Kafka removes when it closes. */
final class GateMetrics {
  private record Metric(String name, String description, ToLongFunction<GateStats> value) {}

  private static final List<Metric> METRICS =
      List.of(
          new Metric("skipped-total", "Lookups that a filter answered", GateStats::skipped),
          new Metric("found-total", "Lookups let through, of a present key", GateStats::found),
          new Metric(
              "false-positives-total",
              "Lookups let through, of an absent key",
              GateStats::falsePositives),
          new Metric(
              "passed-through-total", "Lookups that no filter judged", GateStats::passedThrough),
          new Metric("rebuilds-total", "Scans that ended in a new filter", GateStats::rebuilds),
          new Metric(
              "failed-rebuilds-total", "Scans that ended in an error", GateStats::failedRebuilds),
          new Metric("segments", "Key ranges, each with its own filter", GateStats::segments),
          new Metric(
              "filtered-segments", "Segments that have a filter now", GateStats::filteredSegments),
          new Metric("filter-bytes", "The heap that the filters take", GateStats::filterBytes));

  private GateMetrics() {}

  static void register(StateStoreContext context, String scope, String store, StoreGate gate) {
    StreamsMetricsImpl metrics = (StreamsMetricsImpl) context.metrics();
    for (Metric metric : METRICS) {
      Gauge<Long> gauge =
          (config, now) -> {
            Segments segments = gate.segments();
            return segments == null ? 0 : metric.value.applyAsLong(segments.stats());
          };
      metrics.addStoreLevelMutableMetric(
          context.taskId().toString(),
          scope,
          store,
          "bloomgate-" + metric.name,
          metric.description,
          Sensor.RecordingLevel.INFO,
          gauge);
    }
  }
}
