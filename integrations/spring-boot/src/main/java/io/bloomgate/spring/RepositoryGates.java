package io.bloomgate.spring;

import static java.util.stream.Collectors.joining;

import io.bloomgate.GateStats;
import io.bloomgate.dao.Gate;
import io.bloomgate.dao.GateException;
import io.bloomgate.spring.BloomgateProperties.Mode;
import io.bloomgate.spring.internal.jdbc.ColumnGate;
import io.bloomgate.spring.internal.jdbc.Server;
import io.bloomgate.spring.internal.jdbc.Watch;
import java.lang.reflect.Method;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.SingletonBeanRegistry;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * The gates of all {@link Gated} repositories, as a bean. Each is named {@code table.column}, after
 * any schema that the entity names. Thread-safe.
 *
 * <p>The gates are built once all singletons exist, and so after schema creation and migrations.
 */
public final class RepositoryGates implements SmartInitializingSingleton, DisposableBean {
  private static final Log LOG = LogFactory.getLog("io.bloomgate.spring");
  private static final int OLDEST_POSTGRES = 14;
  private static final long POLL_NANOS = 2_000_000;

  private final BloomgateProperties settings;
  private final BeanHooks hooks;
  private final Watch watch;
  private final ListableBeanFactory beans;
  private final Map<String, ColumnGate<?>> gates = new ConcurrentSkipListMap<>();
  private final Map<String, String> leftAlone = new ConcurrentSkipListMap<>();

  // Guarded by this.
  private final List<BiConsumer<String, Gate<?>>> listeners = new ArrayList<>();
  private @Nullable Server server;
  private boolean destroyed;

  RepositoryGates(BloomgateProperties settings, BeanHooks hooks, ListableBeanFactory beans) {
    this.settings = settings;
    this.hooks = hooks;
    this.watch = hooks.watch;
    this.beans = beans;
  }

  /** Waits until every gate has the filter that is due now. Returns false on a time-out. */
  public boolean awaitFilters(Duration timeout) {
    long start = System.nanoTime();
    while (!watch.isSettled()) {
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
    watch.schemaMayHaveChanged();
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

  /** Returns why each lookup that is not gated is not, by {@code Repository.method}. */
  public Map<String, String> leftAlone() {
    return new TreeMap<>(leftAlone);
  }

  /** Calls the listener for the gates that exist, and for later ones. */
  synchronized void onEachGate(BiConsumer<String, Gate<?>> listener) {
    listeners.add(listener);
    gates.forEach((name, column) -> listener.accept(name, column.gate));
  }

  /** Called by Spring. */
  @Override
  public void afterSingletonsInstantiated() {
    hooks.unfinishedNames().forEach(beans::getBean);
    hooks.handOver(this::activate);
  }

  private void activate(List<GatedRepository> repositories) {
    Map<GatedRepository, PersistenceUnit> units = new LinkedHashMap<>();
    for (GatedRepository repository : repositories) {
      if (settings.mode() == null) {
        throw refusal(
            repository,
            "set bloomgate.mode to say who writes to the database: sole-writer if only this process"
                + " does, or else strict or lease");
      }
      try {
        units.put(repository, PersistenceUnit.of(repository.information().getDomainType(), beans));
      } catch (NotGated e) {
        throw refusal(repository, e.reason());
      }
    }
    // A caller that holds a connection might wait for good for a second one.
    if (!TransactionSynchronizationManager.getResourceMap().isEmpty()) {
      units.forEach(this::activateInBackground);
      return;
    }
    try {
      activate(units);
    } catch (SQLException e) {
      String reason = "the database's catalog cannot be read yet: " + e.getMessage();
      LOG.warn("Lookups pass through, as " + reason);
      units.keySet().forEach(repository -> leftAlone.put(nameOf(repository), reason));
      units.forEach(this::activateInBackground);
    }
  }

  private void activateInBackground(GatedRepository repository, PersistenceUnit unit) {
    watch.keepTrying(
        () -> {
          try {
            activate(Map.of(repository, unit));
          } catch (GateException refusal) {
            leftAlone.put(nameOf(repository), String.valueOf(refusal.getMessage()));
            LOG.warn(refusal.getMessage());
          }
        });
  }

  private synchronized void activate(Map<GatedRepository, PersistenceUnit> units)
      throws SQLException {
    if (destroyed) {
      return;
    }
    Server database =
        server != null ? server : new Server(units.values().iterator().next().source());
    units.forEach(
        (repository, unit) -> {
          if (!unit.source().equals(database.source)) {
            throw refusal(repository, "all gated repositories must use the same DataSource");
          }
        });
    Server.Facts facts = database.facts();
    if (!facts.product().equals("PostgreSQL") || facts.version() < OLDEST_POSTGRES) {
      String reason =
          "the database is "
              + facts.product()
              + " "
              + facts.version()
              + ", not PostgreSQL "
              + OLDEST_POSTGRES
              + " or later";
      units.keySet().forEach(repository -> leaveAlone(nameOf(repository), reason));
      return;
    }
    for (Map.Entry<GatedRepository, PersistenceUnit> unit : units.entrySet()) {
      try {
        unit.getValue().requireOneWatchedDatabase(watch, settings.vouchForDataSource());
      } catch (NotGated e) {
        throw refusal(unit.getKey(), e.reason());
      }
    }
    DirectLogin login = DirectLogin.of(settings.feed(), database, facts, beans);
    if (settings.feed().url() != null && !database.isReachedBy(login.url(), login.properties())) {
      throw refusal(
          units.keySet().iterator().next(),
          "bloomgate.feed.url leads to another server or database than the DataSource does; both must lead to the same primary");
    }
    server = database;
    watch.attach(database, facts, settings.mode() == Mode.SOLE_WRITER);
    if (beans instanceof SingletonBeanRegistry singletons) {
      hooks.reportUnwatchedSources(singletons);
    }
    Watch.Admission admission = watch.beginAdmission();
    Map<String, ColumnGate<?>> all = new HashMap<>(gates);
    Activation activation =
        new Activation(
            database, admission.catalog, new GateFactory(settings, database, login), all);
    Map<GatedRepository, Map<Method, Route<?>>> routes = new HashMap<>();
    try {
      for (Map.Entry<GatedRepository, PersistenceUnit> unit : units.entrySet()) {
        routes.put(unit.getKey(), route(unit.getKey(), unit.getValue(), activation));
      }
    } catch (SQLException | RuntimeException e) {
      all.keySet().removeAll(gates.keySet());
      all.values().forEach(column -> column.gate.close());
      throw e;
    }
    all.keySet().removeAll(gates.keySet());
    if (settings.mode() == Mode.SOLE_WRITER) {
      hooks.otherWriters.lookFor(login.url(), login.properties(), all.values());
    }
    admission.finish(List.copyOf(all.values()));
    gates.putAll(all);
    routes.forEach(GatedRepository::activate);
    routes.keySet().forEach(repository -> leftAlone.remove(nameOf(repository)));
    all.forEach(
        (name, column) -> listeners.forEach(listener -> listener.accept(name, column.gate)));
  }

  private Map<Method, Route<?>> route(
      GatedRepository repository, PersistenceUnit unit, Activation activation) throws SQLException {
    Map<Method, String> reasons = new HashMap<>();
    Map<Method, Route<?>> routes = activation.routes(repository, unit, reasons);
    if (routes.isEmpty()) {
      throw refusal(
          repository,
          reasons.isEmpty()
              ? "it has no lookup by id or by a unique column"
              : reasons.values().stream().distinct().sorted().collect(joining("; ")));
    }
    reasons.forEach(
        (method, reason) -> leaveAlone(nameOf(repository) + "." + method.getName(), reason));
    LOG.info(
        nameOf(repository)
            + " is gated: "
            + routes.keySet().stream()
                .map(Method::getName)
                .distinct()
                .sorted()
                .collect(joining(", ")));
    return routes;
  }

  private void leaveAlone(String name, String reason) {
    leftAlone.put(name, reason);
    LOG.info(name + " is left alone: " + reason);
  }

  private static GateException refusal(GatedRepository repository, String reason) {
    return new GateException(nameOf(repository) + " cannot be gated: " + reason);
  }

  private static String nameOf(GatedRepository repository) {
    return repository.information().getRepositoryInterface().getSimpleName();
  }

  /** Called by Spring. Later lookups reach the database. */
  @Override
  public void destroy() {
    // First, to interrupt a wait for the database that holds the lock.
    watch.close();
    hooks.otherWriters.stopLooking();
    synchronized (this) {
      destroyed = true;
      gates.values().forEach(column -> column.gate.close());
    }
  }
}
