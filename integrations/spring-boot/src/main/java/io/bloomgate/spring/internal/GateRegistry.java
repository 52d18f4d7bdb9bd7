package io.bloomgate.spring.internal;

import static java.util.stream.Collectors.joining;

import io.bloomgate.dao.Gate;
import io.bloomgate.dao.GateException;
import io.bloomgate.spring.BloomgateProperties;
import io.bloomgate.spring.BloomgateProperties.Mode;
import io.bloomgate.spring.Gated;
import io.bloomgate.spring.internal.gate.ColumnGate;
import io.bloomgate.spring.internal.gate.DatabaseQueries;
import io.bloomgate.spring.internal.gate.GatedColumns;
import io.bloomgate.spring.internal.repository.GatedLookup;
import io.bloomgate.spring.internal.repository.GatedRepository;
import io.bloomgate.spring.internal.repository.NotGated;
import io.bloomgate.spring.internal.repository.PersistenceUnit;
import java.lang.reflect.Method;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.config.SingletonBeanRegistry;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Builds the gates of the repositories, and keeps them by name. Thread-safe. */
public final class GateRegistry {
  private static final Log LOG = LogFactory.getLog("io.bloomgate.spring");
  private static final int OLDEST_POSTGRES = 14;

  private final BloomgateProperties settings;
  private final BeanHooks hooks;
  private final ListableBeanFactory beans;
  private final Map<String, ColumnGate<?>> gates = new ConcurrentSkipListMap<>();
  private final Map<String, String> leftAlone = new ConcurrentSkipListMap<>();

  // Guarded by this.
  private final List<BiConsumer<String, Gate<?>>> listeners = new ArrayList<>();
  private @Nullable DatabaseQueries attached;
  private boolean closed;

  public GateRegistry(BloomgateProperties settings, BeanHooks hooks, ListableBeanFactory beans) {
    this.settings = settings;
    this.hooks = hooks;
    this.beans = beans;
  }

  public Map<String, ColumnGate<?>> gates() {
    return Collections.unmodifiableMap(gates);
  }

  public Map<String, String> leftAlone() {
    return new TreeMap<>(leftAlone);
  }

  /** Returns whether no gate is waiting to be built, for a catalog, or for a transaction to end. */
  public boolean isSettled() {
    return hooks.retries.isEmpty();
  }

  public void rescan() {
    hooks.columns.schemaMayHaveChanged();
  }

  /** Calls the listener for the gates that exist, and for later ones. */
  public synchronized void onEachGate(BiConsumer<String, Gate<?>> listener) {
    listeners.add(listener);
    gates.forEach((name, column) -> listener.accept(name, column.gate));
  }

  /** Gates the repositories that exist, and from now on each new one. */
  public void start() {
    if (hooks.whyUnknown != null) {
      leaveAllAlone(hooks.whyUnknown);
      return;
    }
    hooks.unfinishedNames().forEach(beans::getBean);
    hooks.handOver(this::activate);
  }

  /** Uses nothing of Spring Data or Hibernate, whose versions may be any. */
  private void leaveAllAlone(String reason) {
    for (String bean : beans.getBeanNamesForAnnotation(Gated.class)) {
      Class<?> type = beans.getType(bean);
      leftAlone.put(type == null ? bean : type.getSimpleName(), reason);
    }
    LOG.warn("No repository is gated: " + reason);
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
      String reason = "the database cannot be asked yet: " + e.getMessage();
      LOG.warn("Lookups pass through, as " + reason);
      units.keySet().forEach(repository -> leftAlone.put(repository.name(), reason));
      units.forEach(this::activateInBackground);
    }
  }

  private void activateInBackground(GatedRepository repository, PersistenceUnit unit) {
    hooks.retries.add(
        () -> {
          try {
            activate(Map.of(repository, unit));
          } catch (GateException refusal) {
            leftAlone.put(repository.name(), String.valueOf(refusal.getMessage()));
            LOG.warn(refusal.getMessage());
          }
          return true;
        });
  }

  /** Checks that the database and its connections can be gated, and then adds the gates. */
  private synchronized void activate(Map<GatedRepository, PersistenceUnit> units)
      throws SQLException {
    if (closed) {
      return;
    }
    DatabaseQueries database =
        attached != null
            ? attached
            : new DatabaseQueries(units.values().iterator().next().source());
    units.forEach(
        (repository, unit) -> {
          if (!unit.source().equals(database.source)) {
            throw refusal(repository, "all gated repositories must use the same DataSource");
          }
        });
    DatabaseQueries.Facts facts = database.facts();
    if (!facts.product().equals("PostgreSQL") || facts.version() < OLDEST_POSTGRES) {
      String reason =
          "the database is "
              + facts.product()
              + " "
              + facts.version()
              + ", not PostgreSQL "
              + OLDEST_POSTGRES
              + " or later";
      units.keySet().forEach(repository -> leaveAlone(repository.name(), reason));
      return;
    }
    for (Map.Entry<GatedRepository, PersistenceUnit> unit : units.entrySet()) {
      try {
        unit.getValue().requireOneWatchedDatabase(hooks.writes, settings.vouchForDataSource());
      } catch (NotGated e) {
        throw refusal(unit.getKey(), e.reason());
      }
    }
    DirectLogin login = DirectLogin.of(settings.feed(), database, facts, beans);
    if (settings.feed().url() != null && !login.leadsTo(database.source)) {
      throw refusal(
          units.keySet().iterator().next(),
          "bloomgate.feed.url leads to another server or database than the DataSource does; both must lead to the same primary");
    }
    for (String column : settings.exclude()) {
      if (!database.hasColumn(column)) {
        throw new GateException(
            "bloomgate.exclude names '"
                + column
                + "', but the database has no such column; write table.column or"
                + " schema.table.column, as the database spells them and without quotes");
      }
    }
    attached = database;
    hooks.writes.attach(database.source, facts, settings.mode() == Mode.SOLE_WRITER);
    if (beans instanceof SingletonBeanRegistry singletons) {
      hooks.reportUnwatchedSources(singletons);
    }
    addGates(units, database, login);
  }

  private synchronized void addGates(
      Map<GatedRepository, PersistenceUnit> units, DatabaseQueries database, DirectLogin login)
      throws SQLException {
    boolean soleWriter = settings.mode() == Mode.SOLE_WRITER;
    GatedColumns.Addition addition = hooks.columns.beginAddition(database, soleWriter);

    LookupBinder binder =
        new LookupBinder(
            database,
            addition.catalog,
            new GateFactory(settings, database, login),
            gates,
            settings.exclude());
    Map<String, ColumnGate<?>> added = binder.built;
    Map<GatedRepository, Map<Method, GatedLookup<?>>> lookups = new HashMap<>();
    try {
      for (Map.Entry<GatedRepository, PersistenceUnit> unit : units.entrySet()) {
        lookups.put(unit.getKey(), bind(unit.getKey(), unit.getValue(), binder));
      }
    } catch (SQLException | RuntimeException e) {

      added.values().forEach(column -> column.gate.close());
      throw e;
    }

    if (soleWriter) {
      hooks.soleWriterCheck.lookFor(login.url(), login.withTimeouts(), added.values());
    }
    addition.finish(List.copyOf(added.values()));
    gates.putAll(added);
    lookups.forEach(GatedRepository::activate);
    lookups.keySet().forEach(repository -> leftAlone.remove(repository.name()));
    added.forEach(
        (name, column) -> listeners.forEach(listener -> listener.accept(name, column.gate)));
  }

  private Map<Method, GatedLookup<?>> bind(
      GatedRepository repository, PersistenceUnit unit, LookupBinder binder) throws SQLException {
    Map<Method, String> reasons = new HashMap<>();
    Map<Method, GatedLookup<?>> lookups = binder.bind(repository, unit, reasons);
    boolean excluded =
        reasons.values().stream().anyMatch(why -> why.contains(LookupBinder.EXCLUDED));
    Map<String, String> byName = new TreeMap<>();
    reasons.forEach((method, reason) -> byName.put(repository.nameOf(method), reason));
    if (lookups.isEmpty() && !excluded) {
      throw refusal(repository, whyNothingIsGated(byName, binder));
    }
    byName.forEach((name, reason) -> leaveAlone(repository.name() + "." + name, reason));
    if (!lookups.isEmpty()) {
      Stream<String> names = lookups.keySet().stream().map(repository::nameOf);
      LOG.info(
          repository.name() + " is gated: " + names.distinct().sorted().collect(joining(", ")));
    }
    return lookups;
  }

  /** A gate that could not be built is the cause to fix, whatever else is left alone. */
  private static String whyNothingIsGated(Map<String, String> reasons, LookupBinder binder) {
    String refusals =
        binder.refusals().stream()
            .filter(refusal -> reasons.values().stream().anyMatch(why -> why.contains(refusal)))
            .distinct()
            .sorted()
            .collect(joining("; "));
    if (!refusals.isEmpty()) {
      return refusals;
    }
    if (Set.copyOf(reasons.values()).size() == 1) {
      return reasons.values().iterator().next();
    }
    return reasons.entrySet().stream()
        .map(each -> "\n  " + each.getKey() + ": " + each.getValue())
        .collect(
            joining("", "it has no lookup by id or by a unique column that a gate can answer", ""));
  }

  private void leaveAlone(String name, String reason) {
    leftAlone.put(name, reason);
    LOG.info(name + " is left alone: " + reason);
  }

  private static GateException refusal(GatedRepository repository, String reason) {
    return new GateException(repository.name() + " cannot be gated: " + reason);
  }

  public void close() {
    // First, to interrupt a wait for the database that holds the lock.
    hooks.retries.close();
    hooks.soleWriterCheck.stopLooking();
    synchronized (this) {
      closed = true;
      gates.values().forEach(column -> column.gate.close());
    }
  }
}
