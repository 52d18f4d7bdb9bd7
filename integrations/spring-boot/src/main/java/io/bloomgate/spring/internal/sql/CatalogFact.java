package io.bloomgate.spring.internal.sql;

import io.bloomgate.dao.internal.jdbc.SqlConnection;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One row of the query that reads a {@link Catalog}. The kind says what the other values mean:
 *
 * <pre>
 * kind      name               number                     text
 * table     a table or view    1 if writes go elsewhere
 * inherits  a child table                                 its parent
 * filled    a table            1 if generated             a column that the server fills
 * function  a volatile one                                its body, or null if unreadable
 * read      any object                                    an expression that using it runs
 * trigger   a table            pg_trigger.tgtype          the function's body, or null
 * written   a table            events                     an expression that a write runs
 * cascade   a referenced one   events                     the foreign key's action, as SQL
 * builtin   a keyword, or a function of PostgreSQL's own
 * </pre>
 *
 * <p>Events are sums of {@link TableWrite.Event#bit}. A function that an operator, a cast, an
 * aggregate or a domain calls can run without being named, and so is listed under {@link
 * Catalog#ALWAYS}.
 *
 * @param column for a cascade on update, the referenced column
 */
record CatalogFact(
    String kind, String name, int number, @Nullable String text, @Nullable String column) {
  private static final String QUERY =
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

  static List<CatalogFact> readAll(SqlConnection sql) throws SQLException {
    return sql.rows(
        QUERY,
        row ->
            new CatalogFact(
                row.getString(1),
                row.getString(2),
                row.getInt(3),
                row.getString(4),
                row.getString(5)));
  }
}
