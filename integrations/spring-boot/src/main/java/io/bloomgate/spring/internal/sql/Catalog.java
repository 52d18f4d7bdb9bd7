package io.bloomgate.spring.internal.sql;

import io.bloomgate.dao.internal.jdbc.SqlConnection;
import io.bloomgate.spring.internal.sql.TableWrite.Event;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a PostgreSQL database does besides what a statement spells out. Immutable once read.
 *
 * <p>Objects are known by their names without a schema, and a name stands for all that have it.
 */
public final class Catalog {
  /** The name that every statement is taken to mention. */
  static final String ALWAYS = "";

  /** The bits of {@code pg_trigger.tgtype} for "before each row". */
  private static final int BEFORE_ROW = 3;

  /**
   * Code that a write to a table sets off.
   *
   * @param events a set of {@link Event#bit}
   * @param column if not null, only a change of this column does
   */
  record Reaction(int events, @Nullable String column, ServerCode code) {}

  /** A trigger that runs before each row is written, and so may change its values. */
  private record Rewrite(int events, @Nullable String body) {}

  private final Map<String, Integer> tables = new HashMap<>();
  private final Set<String> redirecting = new HashSet<>();
  private final Map<String, Set<String>> families = new HashMap<>();
  private final Set<TableColumn> filled = new HashSet<>();
  private final Set<TableColumn> generated = new HashSet<>();
  private final Map<String, List<ServerCode>> mentioned = new HashMap<>();
  private final Map<String, List<Reaction>> reactions = new HashMap<>();
  private final Map<String, List<Rewrite>> rewrites = new HashMap<>();
  private final Set<String> builtins = new HashSet<>();

  private Catalog() {}

  /** Reads the catalog in one statement, and so as of one moment. */
  public static Catalog read(SqlConnection sql) throws SQLException {
    Catalog catalog = new Catalog();
    CatalogFact.readAll(sql).forEach(catalog::learn);
    return catalog;
  }

  private void learn(CatalogFact fact) {
    String name = fact.name();
    int number = fact.number();
    String text = fact.text();
    String present = String.valueOf(text);
    switch (fact.kind()) {
      case "table" -> {
        tables.merge(name, 1, Integer::sum);
        if (number != 0) {
          redirecting.add(name);
        }
      }
      case "inherits" -> join(name, present);
      case "filled" -> (number == 0 ? filled : generated).add(new TableColumn(name, present));
      case "function" -> add(mentioned, name, ServerCode.ofBody(text));
      case "read" -> add(mentioned, name, ServerCode.ofExpression(present));
      case "trigger" -> {
        react(name, new Reaction(number, null, ServerCode.ofBody(text)));
        if ((number & BEFORE_ROW) == BEFORE_ROW) {
          add(rewrites, name, new Rewrite(number, text));
        }
      }
      case "written" -> react(name, new Reaction(number, null, ServerCode.ofExpression(present)));
      case "cascade" -> react(name, new Reaction(number, fact.column(), ServerCode.ofBody(text)));
      case "builtin" -> builtins.add(name);
      default -> throw new AssertionError(fact);
    }
  }

  private void react(String table, Reaction reaction) {
    add(reactions, table, reaction);
    if ((reaction.events & Event.TRUNCATE.bit) != 0) {
      add(reactions, TableWrite.EVERY_TABLE, reaction);
    }
  }

  private void join(String child, String parent) {
    Set<String> family = families.computeIfAbsent(parent, name -> new HashSet<>(Set.of(name)));
    for (String member : List.copyOf(familyOf(child))) {
      family.add(member);
      families.put(member, family);
    }
  }

  private static <T> void add(Map<String, List<T>> map, String name, T value) {
    map.computeIfAbsent(name, unused -> new ArrayList<>()).add(value);
  }

  /** Returns whether several schemas have a table of this name. */
  public boolean isAmbiguous(String table) {
    return tables.getOrDefault(table, 0) > 1;
  }

  /** Returns whether the server may store another value than a statement gives the column. */
  public boolean isComputed(TableColumn target) {
    return mayReplace(target, Event.UPDATE.bit | Event.INSERT.bit);
  }

  boolean mayReplace(TableColumn target, int events) {
    for (String table : familyOf(target.table())) {
      if (generated.contains(new TableColumn(table, target.column()))) {
        return true;
      }
      for (Rewrite rewrite : rewrites.getOrDefault(table, List.of())) {
        if ((rewrite.events & events) != 0 && ServerCode.maySet(rewrite.body, target.column())) {
          return true;
        }
      }
    }
    return false;
  }

  boolean hasDefault(TableColumn target) {
    return filled.contains(target);
  }

  boolean has(String table) {
    return tables.containsKey(table);
  }

  /** Returns whether a write lands elsewhere: in a view, a foreign table or a table with rules. */
  boolean redirects(String table) {
    return redirecting.contains(table);
  }

  /** Returns the table with all that it shares rows with, by partitioning or inheritance. */
  Set<String> familyOf(String table) {
    return families.getOrDefault(table, Set.of(table));
  }

  /** Returns the code that may run when a statement has this name in it. */
  List<ServerCode> runOnMention(String name) {
    return mentioned.getOrDefault(name, List.of());
  }

  List<Reaction> reactionsTo(String table) {
    return reactions.getOrDefault(table, List.of());
  }

  boolean isBuiltin(String name) {
    return builtins.contains(name);
  }
}
