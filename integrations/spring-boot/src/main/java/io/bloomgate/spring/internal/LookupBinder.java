package io.bloomgate.spring.internal;

import io.bloomgate.spring.internal.gate.ColumnGate;
import io.bloomgate.spring.internal.gate.DatabaseQueries;
import io.bloomgate.spring.internal.repository.GatedLookup;
import io.bloomgate.spring.internal.repository.GatedRepository;
import io.bloomgate.spring.internal.repository.LookupMethod;
import io.bloomgate.spring.internal.repository.MappedColumn;
import io.bloomgate.spring.internal.repository.MappedEntity;
import io.bloomgate.spring.internal.repository.NotGated;
import io.bloomgate.spring.internal.repository.PersistenceUnit;
import io.bloomgate.spring.internal.sql.Catalog;
import java.lang.reflect.Method;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds or builds the gate for each lookup of some repositories. */
final class LookupBinder {
  private final DatabaseQueries database;
  private final Catalog catalog;
  private final GateFactory factory;
  private final Map<String, ColumnGate<?>> existing;

  /** The gates that this has built, by their names. */
  final Map<String, ColumnGate<?>> built = new HashMap<>();

  LookupBinder(
      DatabaseQueries database,
      Catalog catalog,
      GateFactory factory,
      Map<String, ColumnGate<?>> existing) {
    this.database = database;
    this.catalog = catalog;
    this.factory = factory;
    this.existing = existing;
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
    Map<MappedColumn, String> refused = new HashMap<>();
    for (LookupMethod lookup : repository.lookups(leftAlone)) {
      try {
        MappedColumn column = MappedColumn.of(entity.persister, lookup.attribute());
        gatedLookups.put(
            lookup.method(),
            new GatedLookup<>(lookup, entity, column.keyClass(), gateOf(column, lookup, refused)));
      } catch (NotGated e) {
        leftAlone.put(lookup.method(), e.reason());
      }
    }
    return gatedLookups;
  }

  private ColumnGate<?> gateOf(
      MappedColumn column, LookupMethod lookup, Map<MappedColumn, String> refused)
      throws NotGated, SQLException {
    List<String> schema = database.schemaOf(column.tableSql());
    String reason =
        schema.isEmpty() ? "there is no table " + column.tableSql() : whyNot(column, lookup);
    reason = reason != null ? reason : refused.get(column);
    if (reason != null) {
      throw new NotGated(reason);
    }
    String bare = column.target().table() + "." + column.target().column();
    String name = column.qualified() ? schema.get(0) + "." + bare : bare;
    ColumnGate<?> gate = existing.getOrDefault(name, built.get(name));
    if (gate == null) {
      try {
        gate = factory.build(name, schema.get(0), column, column.type());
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

  private @Nullable String whyNot(MappedColumn column, LookupMethod lookup) throws SQLException {
    String name = column.target().column();
    if (lookup.attribute() != null && !database.uniqueColumnsOf(column.tableSql()).contains(name)) {
      return name + " has no unique index of its own";
    }
    // Safe, but each write would cost a scan. A computed id is read from the insert's result.
    if (lookup.attribute() != null && catalog.isComputed(column.target())) {
      return name + " is generated, or a trigger may set it";
    }
    String table = column.target().table();
    return column.qualified() || !catalog.isAmbiguous(table) ? null : ColumnGate.ambiguityOf(table);
  }
}
