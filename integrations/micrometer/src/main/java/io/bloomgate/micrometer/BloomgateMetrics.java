package io.bloomgate.micrometer;

import static java.util.Objects.requireNonNull;

import io.bloomgate.GateStats;
import io.bloomgate.dao.Gate;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.BaseUnits;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;

/**
 * Publishes the statistics of one store or gate. They are read when the registry asks, so lookups
 * cost no more. The registry holds the store or gate weakly.
 */
public final class BloomgateMetrics implements MeterBinder {
  private final Source<?> source;
  private final Tags tags;

  private BloomgateMetrics(String name, Source<?> source) {
    this.source = source;
    this.tags = Tags.of("name", requireNonNull(name, "The name cannot be null"));
  }

  /** Returns the meters of a gate, with the tag {@code name}. */
  public static BloomgateMetrics of(String name, Gate<?> gate) {
    return of(name, gate, Gate::stats);
  }

  /** Returns the meters of a store, as in {@code of("events", store, KeyValueStore::stats)}. */
  public static <T> BloomgateMetrics of(String name, T store, Function<T, GateStats> stats) {
    return new BloomgateMetrics(
        name,
        new Source<>(
            requireNonNull(store, "The store or gate cannot be null"),
            requireNonNull(stats, "The function that reads the statistics cannot be null")));
  }

  @Override
  public void bindTo(MeterRegistry registry) {
    lookups(registry, "skipped", GateStats::skipped);
    lookups(registry, "found", GateStats::found);
    lookups(registry, "false_positive", GateStats::falsePositives);
    lookups(registry, "passed_through", GateStats::passedThrough);
    rebuilds(registry, "success", GateStats::rebuilds);
    rebuilds(registry, "failure", GateStats::failedRebuilds);
    source
        .counter("cache.hits", GateStats::cacheHits)
        .description("Lookups that the cache answered")
        .tags(tags)
        .register(registry);
    source
        .counter("upkeep.cpu", stats -> stats.upkeepNanos() / 1e9)
        .description("CPU time spent on rebuilds")
        .baseUnit("seconds")
        .tags(tags)
        .register(registry);
    source
        .gauge("keys", GateStats::keys)
        .description("An estimate of the keys in the filters")
        .tags(tags)
        .register(registry);
    source
        .gauge("filter.size", GateStats::filterBytes)
        .description("The memory that the filters take")
        .baseUnit(BaseUnits.BYTES)
        .tags(tags)
        .register(registry);
    segments(registry, "filtering", GateStats::filteredSegments);
    segments(registry, "passing_through", stats -> stats.segments() - stats.filteredSegments());
    if (source.owner instanceof Gate<?> gate) {
      bindChecks(registry, gate);
    } else {
      bindScans(registry);
      bindStorage(registry);
    }
  }

  private void bindStorage(MeterRegistry registry) {
    source
        .gauge("disk.size", GateStats::diskBytes)
        .description("The size of the column family's tables and blob files")
        .baseUnit(BaseUnits.BYTES)
        .tags(tags)
        .register(registry);
    source
        .gauge("native.size", GateStats::nativeBytes)
        .description("The memory of the column family's memtables and table readers")
        .baseUnit(BaseUnits.BYTES)
        .tags(tags)
        .register(registry);
  }

  private void lookups(MeterRegistry registry, String result, ToDoubleFunction<GateStats> count) {
    source
        .counter("lookups", count)
        .description("Keys looked up")
        .tags(tags.and("result", result))
        .register(registry);
  }

  private void rebuilds(MeterRegistry registry, String result, ToDoubleFunction<GateStats> count) {
    source
        .counter("rebuilds", count)
        .description("Key scans for a new filter")
        .tags(tags.and("result", result))
        .register(registry);
  }

  private void segments(MeterRegistry registry, String state, ToDoubleFunction<GateStats> count) {
    source
        .gauge("segments", count)
        .description("Key ranges, each with a filter of its own")
        .tags(tags.and("state", state))
        .register(registry);
  }

  /** Shapes come and go while a store runs, so their gauges are totals, with no tag for each. */
  private void bindScans(MeterRegistry registry) {
    scans(registry, "skipped", stats -> (double) stats.scans().skipped());
    scans(registry, "opened", stats -> (double) stats.scans().opened());
    source
        .counter("scans.empty", stats -> (double) stats.scans().empty())
        .description("Opened scans that found no entry")
        .tags(tags)
        .register(registry);
    source
        .gauge("prefix.shapes", stats -> stats.scans().shapes().size())
        .description("Shapes of prefix that have filters")
        .tags(tags)
        .register(registry);
    source
        .gauge("prefixes", overShapes(GateStats::keys))
        .description("An estimate of the prefixes in the filters of all shapes")
        .tags(tags)
        .register(registry);
    source
        .gauge("prefix.filter.size", overShapes(GateStats::filterBytes))
        .description("The memory that the filters of all shapes take")
        .baseUnit(BaseUnits.BYTES)
        .tags(tags)
        .register(registry);
  }

  private void scans(MeterRegistry registry, String result, ToDoubleFunction<GateStats> count) {
    source
        .counter("scans", count)
        .description("Scans of a prefix or a range")
        .tags(tags.and("result", result))
        .register(registry);
  }

  private static ToDoubleFunction<GateStats> overShapes(ToDoubleFunction<GateStats> figure) {
    return stats -> stats.scans().shapes().values().stream().mapToDouble(figure).sum();
  }

  private void bindChecks(MeterRegistry registry, Gate<?> gate) {
    FunctionCounter.builder("bloomgate.checks", gate, g -> (double) g.checks().count())
        .description("Absent answers checked against the backend")
        .tags(tags)
        .register(registry);
    FunctionCounter.builder("bloomgate.mismatches", gate, g -> (double) g.checks().mismatches())
        .description("Checked answers that were wrong, as a write had bypassed the gate")
        .tags(tags)
        .register(registry);
  }

  /** Meters watch the owner itself: anything else would be collected while the owner lives on. */
  private record Source<T>(T owner, Function<T, GateStats> stats) {
    FunctionCounter.Builder<T> counter(String name, ToDoubleFunction<GateStats> figure) {
      return FunctionCounter.builder("bloomgate." + name, owner, reader(stats, figure));
    }

    Gauge.Builder<T> gauge(String name, ToDoubleFunction<GateStats> figure) {
      return Gauge.builder("bloomgate." + name, owner, reader(stats, figure));
    }

    private static <T> ToDoubleFunction<T> reader(
        Function<T, GateStats> stats, ToDoubleFunction<GateStats> figure) {
      return owner -> figure.applyAsDouble(stats.apply(owner));
    }
  }
}
