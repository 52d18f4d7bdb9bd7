package io.bloomgate.kafka.support;

import io.bloomgate.testing.Eventually;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.kafka.common.Metric;
import org.apache.kafka.common.MetricName;

/** The gates of one application, as its metrics show them. */
public record Metrics(Supplier<Map<MetricName, ? extends Metric>> source) {

  /** Returns the sum of {@code bloomgate-NAME} over all stores. */
  public long sum(String name) {
    return source.get().entrySet().stream()
        .filter(metric -> metric.getKey().name().equals("bloomgate-" + name))
        .mapToLong(metric -> (Long) metric.getValue().metricValue())
        .sum();
  }

  /** Returns the metrics of the stores with that name. */
  public Metrics of(String store) {
    return new Metrics(
        () -> {
          Map<MetricName, Metric> own = new HashMap<>(source.get());
          own.keySet().removeIf(name -> !name.tags().containsValue(store));
          return own;
        });
  }

  /** Waits until every store that has had a lookup is filtered throughout. */
  public void awaitFilters() {
    Eventually.await("filters", () -> sum("filtered-segments") == sum("segments"));
  }
}
