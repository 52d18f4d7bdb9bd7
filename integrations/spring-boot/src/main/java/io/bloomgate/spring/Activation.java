package io.bloomgate.spring;

import io.bloomgate.spring.internal.jdbc.ColumnGate;
import io.bloomgate.spring.internal.jdbc.Server;
import io.bloomgate.spring.internal.sql.Catalog;
import java.lang.reflect.Method;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds or builds the gate for each lookup of some repositories. */
final class Activation {
  private final Server server;
  private final Catalog catalog;
  private final GateFactory factory;
  private final Map<String, ColumnGate<?>> gates;

  /** Adds the gates that it builds to {@code gates}, by their names. */
  Activation(
      Server server, Catalog catalog, GateFactory factory, Map<String, ColumnGate<?>> gates) {
    this.server = server;
    this.catalog = catalog;
    this.factory = factory;
    this.gates = gates;
  }

  /** Gives the reason for each lookup that gets no route. */
  Map<Method, Route<?>> routes(
      GatedRepository repository, PersistenceUnit unit, Map<Method, String> leftAlone)
      throws SQLException {
    MappedEntity entity =
        new MappedEntity(unit.factory(), repository.information().getDomainType());
    Map<Method, Route<?>> routes = new HashMap<>();
    Map<MappedColumn, String> refused = new HashMap<>();
    for (Lookup lookup : repository.lookups(leftAlone)) {
      try {
        MappedColumn column = MappedColumn.of(entity.persister, lookup.attribute());
        routes.put(
            lookup.method(),
            new Route<>(lookup, entity, column.keyClass(), gateOf(column, lookup, refused)));
      } catch (NotGated e) {
        leftAlone.put(lookup.method(), e.reason());
      }
    }
    return routes;
  }

  private ColumnGate<?> gateOf(
      MappedColumn column, Lookup lookup, Map<MappedColumn, String> refused)
      throws NotGated, SQLException {
    List<String> schema = server.schemaOf(column.tableSql());
    String reason =
        schema.isEmpty() ? "there is no table " + column.tableSql() : whyNot(column, lookup);
    reason = reason != null ? reason : refused.get(column);
    if (reason != null) {
      throw new NotGated(reason);
    }
    String bare = column.target().table() + "." + column.target().column();
    String name = column.qualified() ? schema.get(0) + "." + bare : bare;
    ColumnGate<?> gate = gates.get(name);
    if (gate == null) {
      try {
        gate = factory.build(name, schema.get(0), column, column.type());
      } catch (NotGated e) {
        refused.put(column, e.reason());
        throw e;
      }
      gates.put(name, gate);
    }
    if (!gate.type.equals(column.type())) {
      throw new NotGated("another entity maps " + name + " to another type");
    }
    return gate;
  }

  private @Nullable String whyNot(MappedColumn column, Lookup lookup) throws SQLException {
    String name = column.target().column();
    if (lookup.attribute() != null && !server.uniqueColumnsOf(column.tableSql()).contains(name)) {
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
