package io.bloomgate.kafka;

import io.bloomgate.GateStats;
import java.lang.System.Logger.Level;
import java.lang.reflect.Method;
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
          new Metric("segments", "Key ranges or time segments", GateStats::segments),
          new Metric(
              "filtered-segments", "Segments that have a filter now", GateStats::filteredSegments),
          new Metric("filter-bytes", "The heap that the filters take", GateStats::filterBytes));

  private GateMetrics() {}

  static void register(StateStoreContext context, String scope, String store, StoreGate gate) {
    try {
      // Called by reflection, since its return type changed in 4.1.
      Method add =
          StreamsMetricsImpl.class.getMethod(
              "addStoreLevelMutableMetric",
              String.class,
              String.class,
              String.class,
              String.class,
              String.class,
              Sensor.RecordingLevel.class,
              Gauge.class);
      for (Metric metric : METRICS) {
        Gauge<Long> gauge =
            (config, now) -> {
              GateStats stats = gate.stats();
              return stats == null ? 0 : metric.value.applyAsLong(stats);
            };
        add.invoke(
            context.metrics(),
            context.taskId().toString(),
            scope,
            store,
            "bloomgate-" + metric.name,
            metric.description,
            Sensor.RecordingLevel.INFO,
            gauge);
      }
    } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
      StoreGate.LOG.log(Level.WARNING, "The gate of state store " + store + " has no metrics", e);
    }
  }
}
