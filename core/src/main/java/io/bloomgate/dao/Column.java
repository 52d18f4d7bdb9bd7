package io.bloomgate.dao;

import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A column as the database describes it.
 *
 * @param table the quoted name of its table, with any schema
 * @param name its name as the database stores it
 * @param query selects all of it
 * @param type one of {@link java.sql.Types}
 * @param typeName the database's name of the type, in lower case
 */
record Column(
    String table,
    String name,
    String query,
    int type,
    String typeName,
    int precision,
    int scale,
    boolean caseSensitive) {

  /** Finds a column. Each name counts as it is written, or else in the database's own case. */
  static Column find(Database database, @Nullable String schema, String table, String column)
      throws SQLException {
    DatabaseMetaData meta = database.connection.getMetaData();
    List<String> prefixes = new ArrayList<>();
    if (schema == null) {
      prefixes.add("");
    } else {
      for (String name : spellings(meta, schema)) {
        prefixes.add(quote(meta, name) + ".");
      }
    }
    SQLException failure = null;
    for (String prefix : prefixes) {
      for (String tableName : spellings(meta, table)) {
        for (String columnName : spellings(meta, column)) {
          try {
            return describe(database, prefix + quote(meta, tableName), columnName);
          } catch (SQLException e) {
            // Another spelling may be another table, so it must not stand in for a forbidden one.
            if (!isUnknownName(e)) {
              throw e;
            }
            failure = failure == null || isUnknownColumn(e) ? e : failure;
            database.connection.rollback();
          }
        }
      }
    }
    throw new SQLException(
        "Cannot find column " + column + " of table " + table + ": " + failure, failure);
  }

  private static boolean isUnknownName(SQLException e) {
    String state = String.valueOf(e.getSQLState());
    return isUnknownColumn(e)
        || state.startsWith("42S0")
        || List.of("42P01", "42000", "3F000", "90079").contains(state);
  }

  private static boolean isUnknownColumn(SQLException e) {
    return "42703".equals(e.getSQLState()) || "42S22".equals(e.getSQLState());
  }

  private static List<String> spellings(DatabaseMetaData meta, String name) throws SQLException {
    String stored =
        meta.storesUpperCaseIdentifiers()
            ? name.toUpperCase(Locale.ROOT)
            : meta.storesLowerCaseIdentifiers() ? name.toLowerCase(Locale.ROOT) : name;
    return Stream.of(name, stored).distinct().toList();
  }

  private static String quote(DatabaseMetaData meta, String name) throws SQLException {
    String mark = meta.getIdentifierQuoteString().strip();
    if (mark.isEmpty()) {
      throw new GateException("The database cannot quote names; give keys(...) a scan of your own");
    }
    return mark + name.replace(mark, mark + mark) + mark;
  }

  private static Column describe(Database database, String table, String name) throws SQLException {
    // Qualified, as some databases read a lone unknown name as a string or as the whole row.
    String query =
        "SELECT t." + quote(database.connection.getMetaData(), name) + " FROM " + table + " t";
    try (Statement statement = database.connection.createStatement();
        ResultSet none = statement.executeQuery(query + " WHERE 1 = 0")) {
      ResultSetMetaData meta = none.getMetaData();
      return new Column(
          table,
          name,
          query,
          meta.getColumnType(1),
          meta.getColumnTypeName(1).toLowerCase(Locale.ROOT),
          meta.getPrecision(1),
          meta.getScale(1),
          meta.isCaseSensitive(1));
    }
  }

  JdbcKeys.Location location() {
    return new JdbcKeys.Location(table, name);
  }

  GateException refusal(String reason) {
    return location().refusal(reason);
  }
}
