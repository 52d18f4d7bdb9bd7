package io.bloomgate.kafka.support;

import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.kafka.common.Metric;
import org.apache.kafka.common.MetricName;

/** The gates of one application, as its metrics show them. */
public record Metrics(Supplier<Map<MetricName, ? extends Metric>> source) {
  private static final long PATIENCE_NANOS = 180_000_000_000L;

  /** Returns the sum of {@code bloomgate-NAME} over all stores. */
  public long sum(String name) {
    return source.get().entrySet().stream()
        .filter(metric -> metric.getKey().name().equals("bloomgate-" + name))
        .mapToLong(metric -> (Long) metric.getValue().metricValue())
        .sum();
  }

  /** Waits until every store that has had a lookup is filtered throughout. */
  public void awaitFilters() {
    await("filters", () -> sum("filtered-segments") == sum("segments"));
  }

  /** Polls until the condition holds, and throws if it never does. */
  public static void await(String what, BooleanSupplier condition) {
    long start = System.nanoTime();
    while (!condition.getAsBoolean()) {
      if (System.nanoTime() - start > PATIENCE_NANOS) {
        throw new IllegalStateException("Gave up waiting for " + what);
      }
      try {
        Thread.sleep(10);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new IllegalStateException("Interrupted while waiting for " + what, e);
      }
    }
  }
}
