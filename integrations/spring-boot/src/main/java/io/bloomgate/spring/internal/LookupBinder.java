package io.bloomgate.spring.internal;

import io.bloomgate.spring.internal.gate.ColumnGate;
import io.bloomgate.spring.internal.gate.DatabaseQueries;
import io.bloomgate.spring.internal.repository.Condition;
import io.bloomgate.spring.internal.repository.GatedLookup;
import io.bloomgate.spring.internal.repository.GatedRepository;
import io.bloomgate.spring.internal.repository.KeyArgument;
import io.bloomgate.spring.internal.repository.LookupMethod;
import io.bloomgate.spring.internal.repository.MappedColumn;
import io.bloomgate.spring.internal.repository.MappedEntity;
import io.bloomgate.spring.internal.repository.NotGated;
import io.bloomgate.spring.internal.repository.OtherArguments;
import io.bloomgate.spring.internal.repository.PersistenceUnit;
import io.bloomgate.spring.internal.sql.Catalog;
import java.lang.reflect.Method;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds or builds the gate for each lookup of some repositories. */
final class LookupBinder {
  /** Ends the reason of a lookup whose column the user has excluded. */
  static final String EXCLUDED = " is in bloomgate.exclude";

  private final DatabaseQueries database;
  private final Catalog catalog;
  private final GateFactory factory;
  private final Map<String, ColumnGate<?>> existing;
  private final List<String> excluded;
  private final Map<MappedColumn, String> refused = new HashMap<>();

  /** The gates that this has built, by their names. */
  final Map<String, ColumnGate<?>> built = new HashMap<>();

  LookupBinder(
      DatabaseQueries database,
      Catalog catalog,
      GateFactory factory,
      Map<String, ColumnGate<?>> existing,
      List<String> excluded) {
    this.database = database;
    this.catalog = catalog;
    this.factory = factory;
    this.existing = existing;
    this.excluded = excluded;
  }

  /**
   * Returns the lookups that can be gated, and gives {@code leftAlone} the reason for each other
   * one.
   */
  Map<Method, GatedLookup<?>> bind(
      GatedRepository repository, PersistenceUnit unit, Map<Method, String> leftAlone)
      throws SQLException {
    MappedEntity entity =
        new MappedEntity(unit.factory(), repository.information().getDomainType());
    Map<Method, GatedLookup<?>> gatedLookups = new HashMap<>();
    for (LookupMethod lookup : repository.lookups(leftAlone)) {
      try {
        gatedLookups.put(lookup.method(), bind(lookup, entity));
      } catch (NotGated e) {
        leftAlone.put(lookup.method(), e.reason());
      }
    }
    return gatedLookups;
  }

  /** Returns the reason for each column whose gate could not be built. */
  Collection<String> refusals() {
    return refused.values();
  }

  /** Uses the first of its conditions that can be gated, as each gate costs memory and a scan. */
  private GatedLookup<?> bind(LookupMethod lookup, MappedEntity entity)
      throws NotGated, SQLException {
    Set<String> reasons = new LinkedHashSet<>();
    for (Condition condition : lookup.query().conditions()) {
      if (condition.namesKeys()) {
        try {
          return bind(lookup, condition, entity);
        } catch (NotGated e) {
          reasons.add(e.reason());
        }
      }
    }
    throw new NotGated(String.join("; ", reasons));
  }

  private GatedLookup<?> bind(LookupMethod lookup, Condition key, MappedEntity entity)
      throws NotGated, SQLException {
    // All checks come first, so that no gate is built in vain.
    MappedColumn column = MappedColumn.of(entity.persister, key.attribute());
    List<String> schemas = database.schemaOf(column.tableSql());
    if (schemas.isEmpty()) {
      throw new NotGated("there is no table " + column.tableSql());
    }
    String schema = schemas.get(0);
    String bare = column.target().table() + "." + column.target().column();
    String name = column.qualified() ? schema + "." + bare : bare;
    if (excluded.contains(bare) || excluded.contains(schema + "." + bare)) {
      throw new NotGated(name + EXCLUDED);
    }
    String reason = refused.containsKey(column) ? refused.get(column) : whyNot(column);
    if (reason != null) {
      throw new NotGated(reason);
    }
    OtherArguments others = new OtherArguments(lookup.query(), key, entity.persister);
    boolean ignoresCase = key.ignoresCaseOf(column);
    if (ignoresCase) {
      column.requirePlainUpper(entity.persister);
      String whyNone = database.caseCoverageOf(schema, column.target()).whyNone();
      if (whyNone != null) {
        throw new NotGated("it ignores case, and " + whyNone);
      }
    }

    ColumnGate<?> gate = gateOf(name, schema, column);
    if (ignoresCase) {
      gate.readCases(database);
    }
    return new GatedLookup<>(lookup, entity, new KeyArgument<>(key, column, gate), others);
  }

  private ColumnGate<?> gateOf(String name, String schema, MappedColumn column) throws NotGated {
    ColumnGate<?> gate = existing.getOrDefault(name, built.get(name));
    if (gate == null) {
      try {
        gate = factory.build(name, schema, column, column.type());
      } catch (NotGated e) {
        refused.put(column, e.reason());
        throw e;
      }
      built.put(name, gate);
    }
    if (!gate.type.equals(column.type())) {
      throw new NotGated("another entity maps " + name + " to another type");
    }
    return gate;
  }

  private @Nullable String whyNot(MappedColumn column) throws SQLException {
    String name = column.target().column();
    if (!column.isId() && !database.isUnique(column.tableSql(), name)) {
      return name + " has no unique index of its own (create one if its values are unique)";
    }
    // Safe, but each write would cost a scan. A computed id is read from the insert's result.
    if (!column.isId() && catalog.isComputed(column.target())) {
      return name + " is generated, or a trigger may set it";
    }
    String table = column.target().table();
    return column.qualified() || !catalog.isAmbiguous(table) ? null : ColumnGate.ambiguityOf(table);
  }
}
