package io.bloomgate.dao;

import java.sql.SQLException;
import java.sql.Types;

/** Refuses a column whose scan could lack a key that a lookup finds. */
final class ColumnRules {
  private static final String POSTGRES_FORBIDDEN = "42501";

  private ColumnRules() {}

  static void requireIntegers(Column column) {
    boolean whole =
        switch (column.type()) {
          case Types.TINYINT, Types.SMALLINT, Types.INTEGER, Types.BIGINT -> true;
          case Types.NUMERIC, Types.DECIMAL -> column.precision() > 0 && column.scale() == 0;
          default -> false;
        };
    if (!whole) {
      throw wrongType(column, "int64", "an integer type, whose values are never rounded");
    }
  }

  static void requireUuids(Column column) {
    if (!column.typeName().equals("uuid")) {
      throw wrongType(column, "uuid", "the type uuid, where each value has one spelling");
    }
  }

  static void requireText(Database database, Column column, KeyEncoder<String> encoder)
      throws SQLException {
    String type = column.typeName();
    boolean postgres = database.isPostgres();
    boolean citext = type.equals("citext") || type.endsWith(".\"citext\"");
    boolean padded = column.type() == Types.CHAR || column.type() == Types.NCHAR;
    boolean varying = column.type() == Types.VARCHAR || column.type() == Types.NVARCHAR;
    if (postgres
        ? !(citext || type.equals("text") || type.equals("varchar") || type.equals("bpchar"))
        : !(padded || varying)) {
      throw wrongType(column, "utf8", "a character type, where text is stored as it is given");
    }
    if (citext || type.equals("varchar_ignorecase") || !column.caseSensitive()) {
      requireEqual(column, encoder, "key", "KEY", "it ignores case");
    }
    if (padded) {
      requireEqual(column, encoder, "key", "key ", "it ignores trailing spaces");
    }
    if (postgres && type.equals("varchar") && column.precision() != Integer.MAX_VALUE) {
      requireEqual(column, encoder, "key", "key ", "it cuts off spaces beyond its length");
    }
    if (postgres && hasLooseCollation(database, column) && !hasOwnNormalizer(encoder)) {
      throw column.refusal(
          "its collation is nondeterministic; give the gate a normalizer that ignores all that the"
              + " collation does, such as TextKeys::fold for case and accents");
    }
  }

  private static boolean hasOwnNormalizer(KeyEncoder<String> encoder) {
    return encoder.chosen() && encoder.normalizer() != null;
  }

  private static boolean hasLooseCollation(Database database, Column column) throws SQLException {
    return database.hasRow(
        """
        SELECT 1 FROM pg_catalog.pg_attribute a
        JOIN pg_catalog.pg_collation c ON c.oid = a.attcollation
        WHERE a.attrelid = ?::regclass AND a.attname = ?::name AND NOT c.collisdeterministic
        """,
        column.table(),
        column.name());
  }

  private static void requireEqual(
      Column column, KeyEncoder<String> encoder, String one, String other, String reason) {
    if (!encoder.equates(one, other)) {
      throw column.refusal(
          reason
              + ", but the gate tells '"
              + one
              + "' from '"
              + other
              + "'; use a normalizer that does not, such as the default");
    }
  }

  private static GateException wrongType(Column column, String factory, String needed) {
    return column.refusal(
        "its type is " + column.typeName() + ", but JdbcKeys." + factory + "() needs " + needed);
  }

  /** Makes sure that a scan in the current PostgreSQL transaction sees every row, or fails. */
  static void requireEveryRow(Database database, Column column) throws SQLException {
    if (database.hasRow("SELECT 1 WHERE pg_catalog.pg_is_in_recovery()")) {
      throw column.refusal("the server is a replica, which may lag; scan the primary");
    }
    if (!database.hasRow(
        "SELECT 1 FROM pg_catalog.pg_class WHERE oid = ?::regclass AND relkind IN ('r', 'p')",
        column.table())) {
      throw column.refusal("it is not in a table, so its keys can change without a write to it");
    }
    database.execute("SET LOCAL row_security = off");
    try {
      database.execute(column.query() + " WHERE 1 = 0");
    } catch (SQLException e) {
      if (!POSTGRES_FORBIDDEN.equals(e.getSQLState())) {
        throw e;
      }
      throw column.refusal(
          "row-level security would hide rows from the scan; scan as a role with BYPASSRLS");
    }
  }
}
