package io.bloomgate.spring.internal.sql;

import io.bloomgate.spring.internal.sql.Change.Event;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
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

  /** One row for each fact: its kind, the name that it is about, a number and two texts. */
  private static final String FACTS =
      """
      WITH rel AS (
        SELECT c.oid, c.relname::text AS name, c.relkind, c.relhasrules FROM pg_class c
        JOIN pg_namespace n ON n.oid = c.relnamespace
        WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f')
          AND n.nspname NOT IN ('pg_catalog', 'information_schema')
      ), fun AS (
        SELECT p.oid, p.proname::text AS name, p.provolatile = 'v' AS volatile, l.lanname,
          p.prorettype IN ('trigger'::regtype, 'event_trigger'::regtype) AS fired,
          CASE WHEN l.lanname IN ('sql', 'plpgsql') THEN pg_get_function_arguments(p.oid) || ';'
            || CASE WHEN p.prosrc = '' THEN pg_get_function_sqlbody(p.oid) ELSE p.prosrc END
          END AS body
        FROM pg_proc p JOIN pg_language l ON l.oid = p.prolang
        JOIN pg_namespace n ON n.oid = p.pronamespace
        WHERE (n.nspname NOT IN ('pg_catalog', 'information_schema') OR p.oid >= 16384
            OR p.proname ~ '^(query_to_xml|cursor_to_xml|ts_stat$|ts_rewrite$)')
          AND NOT (l.lanname = 'c' AND EXISTS (
            SELECT FROM pg_depend d JOIN pg_extension e ON e.oid = d.refobjid
            WHERE d.classid = 'pg_proc'::regclass AND d.objid = p.oid AND d.deptype = 'e'
              AND e.extname IN ('moddatetime', 'pg_stat_statements', 'pg_trgm', 'pgcrypto', 'uuid-ossp')))
      ), col AS (
        SELECT rel.oid, rel.name, a.attnum, a.attname::text, a.attgenerated <> '' AS generated,
          a.atthasdef OR a.attidentity <> '' OR t.typtype = 'd' AS filled
        FROM rel JOIN pg_attribute a ON a.attrelid = rel.oid AND a.attnum > 0
        JOIN pg_type t ON t.oid = a.atttypid
      )
      SELECT 'table', name, (relkind IN ('v', 'f') OR relhasrules)::int, NULL, NULL FROM rel
      UNION ALL
      SELECT 'inherits', child.name, 0, parent.name, NULL FROM pg_inherits
      JOIN rel child ON child.oid = inhrelid JOIN rel parent ON parent.oid = inhparent
      UNION ALL
      SELECT 'filled', name, generated::int, attname, NULL FROM col WHERE filled
      UNION ALL
      SELECT 'function', name, 0, body, NULL FROM fun WHERE volatile AND NOT fired
      UNION ALL
      SELECT 'read', name, 0, body, NULL FROM fun WHERE NOT volatile AND NOT fired AND body IS NOT NULL
      UNION ALL
      SELECT 'read', name, 0, pg_get_viewdef(oid), NULL FROM rel WHERE relkind IN ('v', 'm')
      UNION ALL
      SELECT 'read', name, 0,
        concat(pg_get_expr(polqual, polrelid), ' ', pg_get_expr(polwithcheck, polrelid)), NULL
      FROM pg_policy JOIN rel ON rel.oid = polrelid
      UNION ALL
      SELECT 'read', '', 0, quote_ident(fun.name), NULL
      FROM pg_depend d JOIN fun ON d.refclassid = 'pg_proc'::regclass AND d.refobjid = fun.oid
      WHERE fun.volatile AND fun.lanname NOT IN ('c', 'internal') AND (
        d.classid IN ('pg_operator'::regclass, 'pg_cast'::regclass, 'pg_type'::regclass)
        OR d.classid = 'pg_proc'::regclass AND d.objid IN (SELECT aggfnoid::oid FROM pg_aggregate)
        OR d.classid = 'pg_constraint'::regclass
          AND d.objid IN (SELECT oid FROM pg_constraint WHERE contypid <> 0))
      UNION ALL
      SELECT 'trigger', rel.name, tgtype::int, fun.body, NULL FROM pg_trigger
      JOIN rel ON rel.oid = tgrelid JOIN fun ON fun.oid = tgfoid
      UNION ALL
      SELECT 'written', name, tgtype::int & 60, pg_get_triggerdef(t.oid), NULL FROM pg_trigger t
      JOIN rel ON rel.oid = tgrelid WHERE tgqual IS NOT NULL
      UNION ALL
      SELECT 'written', name, 20, pg_get_expr(adbin, adrelid), NULL FROM pg_attrdef
      JOIN rel ON rel.oid = adrelid
      UNION ALL
      SELECT 'written', name, 20, pg_get_constraintdef(c.oid), NULL FROM pg_constraint c
      JOIN rel ON rel.oid = conrelid WHERE contype = 'c'
      UNION ALL
      SELECT 'cascade', parent.name, action.event,
        CASE WHEN action.event = 8 AND action.kind = 'c' THEN format('DELETE FROM %I', child.name)
          ELSE format('UPDATE %I SET %I = %s', child.name, child.attname,
            CASE WHEN action.kind = 'n' THEN 'NULL' ELSE 'DEFAULT' END) END,
        CASE WHEN action.event = 16 THEN parent.attname END
      FROM pg_constraint c
      CROSS JOIN LATERAL (VALUES (8, confdeltype), (16, confupdtype)) action (event, kind)
      JOIN col parent ON parent.oid = confrelid AND parent.attnum = ANY (confkey)
      JOIN col child ON child.oid = conrelid AND child.attnum = ANY (conkey)
      WHERE contype = 'f' AND action.kind IN ('c', 'n', 'd')
      UNION ALL
      SELECT 'builtin', word, 0, NULL, NULL FROM (
        SELECT word FROM pg_get_keywords()
        UNION SELECT proname::text FROM pg_proc WHERE oid < 16384) builtin
      """;

  /**
   * Code that a write to a table sets off.
   *
   * @param events a set of {@link Event#bit}
   * @param column if not null, only a change of this column does
   */
  record Reaction(int events, @Nullable String column, Code code) {}

  private record Rewrite(int events, @Nullable String body) {}

  private final Map<String, Integer> tables = new HashMap<>();
  private final Set<String> redirecting = new HashSet<>();
  private final Map<String, Set<String>> families = new HashMap<>();
  private final Set<Target> filled = new HashSet<>();
  private final Set<Target> generated = new HashSet<>();
  private final Map<String, List<Code>> mentioned = new HashMap<>();
  private final Map<String, List<Reaction>> reactions = new HashMap<>();
  private final Map<String, List<Rewrite>> rewrites = new HashMap<>();
  private final Set<String> builtins = new HashSet<>();

  private Catalog() {}

  /** Reads the catalog in one statement, and so as of one moment. */
  public static Catalog read(Connection connection) throws SQLException {
    Catalog catalog = new Catalog();
    try (Statement statement = connection.createStatement()) {
      statement.setMaxRows(0);
      try (ResultSet rows = statement.executeQuery(FACTS)) {
        while (rows.next()) {
          catalog.learn(
              rows.getString(1),
              rows.getString(2),
              rows.getInt(3),
              rows.getString(4),
              rows.getString(5));
        }
      }
    }
    return catalog;
  }

  private void learn(
      String kind, String name, int number, @Nullable String text, @Nullable String column) {
    String present = String.valueOf(text);
    switch (kind) {
      case "table" -> {
        tables.merge(name, 1, Integer::sum);
        if (number != 0) {
          redirecting.add(name);
        }
      }
      case "inherits" -> join(name, present);
      case "filled" -> (number == 0 ? filled : generated).add(new Target(name, present));
      case "function" -> add(mentioned, name, Code.ofBody(text));
      case "read" -> add(mentioned, name, Code.ofExpression(present));
      case "trigger" -> {
        react(name, new Reaction(number, null, Code.ofBody(text)));
        if ((number & BEFORE_ROW) == BEFORE_ROW) {
          add(rewrites, name, new Rewrite(number, text));
        }
      }
      case "written" -> react(name, new Reaction(number, null, Code.ofExpression(present)));
      case "cascade" -> react(name, new Reaction(number, column, Code.ofBody(text)));
      case "builtin" -> builtins.add(name);
      default -> throw new AssertionError(kind);
    }
  }

  private void react(String table, Reaction reaction) {
    add(reactions, table, reaction);
    if ((reaction.events & Event.TRUNCATE.bit) != 0) {
      add(reactions, Change.EVERY_TABLE, reaction);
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
  public boolean isComputed(Target target) {
    return mayReplace(target, Event.UPDATE.bit | Event.INSERT.bit);
  }

  boolean mayReplace(Target target, int events) {
    for (String table : familyOf(target.table())) {
      if (generated.contains(new Target(table, target.column()))) {
        return true;
      }
      for (Rewrite rewrite : rewrites.getOrDefault(table, List.of())) {
        if ((rewrite.events & events) != 0 && Code.maySet(rewrite.body, target.column())) {
          return true;
        }
      }
    }
    return false;
  }

  boolean hasDefault(Target target) {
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

  List<Code> runOnMention(String name) {
    return mentioned.getOrDefault(name, List.of());
  }

  List<Reaction> reactionsTo(String table) {
    return reactions.getOrDefault(table, List.of());
  }

  boolean isBuiltin(String name) {
    return builtins.contains(name);
  }
}
