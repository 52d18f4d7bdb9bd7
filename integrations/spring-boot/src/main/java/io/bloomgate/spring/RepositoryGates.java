package io.bloomgate.spring;

import io.bloomgate.GateStats;
import io.bloomgate.dao.Gate;
import io.bloomgate.spring.internal.GateRegistry;
import io.bloomgate.spring.internal.gate.ColumnGate;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.SmartInitializingSingleton;

/**
 * The gates of all {@link Gated} repositories, as a bean. Each is named {@code table.column}, after
 * any schema that the entity names. Thread-safe.
 *
 * <p>The gates are built once all singletons exist, and so after schema creation and migrations.
 */
public final class RepositoryGates implements SmartInitializingSingleton, DisposableBean {
  private static final long POLL_NANOS = 2_000_000;

  private final GateRegistry registry;
  private final Map<String, ColumnGate<?>> gates;

  RepositoryGates(GateRegistry registry) {
    this.registry = registry;
    this.gates = registry.gates();
  }

  /** Waits until every gate has the filter that is due now. Returns false on a time-out. */
  public boolean awaitFilters(Duration timeout) {
    long start = System.nanoTime();
    while (!registry.isSettled()) {
      if (left(timeout, start).isNegative() || Thread.currentThread().isInterrupted()) {
        return false;
      }
      LockSupport.parkNanos(POLL_NANOS);
    }
    return gates.values().stream()
        .allMatch(column -> column.gate.awaitFilters(left(timeout, start)));
  }

  private static Duration left(Duration timeout, long start) {
    return timeout.minusNanos(System.nanoTime() - start);
  }

  /**
   * Reads the schema again, and as sole writer the keys too, in the background. Lookups pass
   * through meanwhile. Call it once another process has migrated or written the database.
   */
  public void rescan() {
    registry.rescan();
  }

  /** Returns the counts so far, by the name of the gate. */
  public Map<String, GateStats> stats() {
    Map<String, GateStats> stats = new TreeMap<>();
    gates.forEach((name, column) -> stats.put(name, column.gate.stats()));
    return stats;
  }

  /**
   * Returns why the gate of that name passes all lookups through now, or nothing if it filters.
   *
   * @throws IllegalArgumentException if there is no such gate
   */
  public Optional<String> whyPassingThrough(String name) {
    ColumnGate<?> column = gates.get(name);
    if (column == null) {
      throw new IllegalArgumentException("There is no gate " + name + ", only " + gates.keySet());
    }
    return column.whyPassingThrough();
  }

  /**
   * Returns why each query method that is not gated is not, by {@code Repository.method}. The types
   * of the parameters follow if the method is overloaded.
   */
  public Map<String, String> leftAlone() {
    return registry.leftAlone();
  }

  /** Called by Spring. */
  @Override
  public void afterSingletonsInstantiated() {
    registry.start();
  }

  /** Called by Spring. Later lookups reach the database. */
  @Override
  public void destroy() {
    registry.close();
  }

  /** Calls the listener for the gates that exist, and for later ones. */
  void onEachGate(BiConsumer<String, Gate<?>> listener) {
    registry.onEachGate(listener);
  }
}
