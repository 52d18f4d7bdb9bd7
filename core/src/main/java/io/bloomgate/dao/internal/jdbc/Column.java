package io.bloomgate.dao.internal.jdbc;

import io.bloomgate.dao.GateException;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A column as the database describes it.
 *
 * @param table the quoted name of its table, with any schema
 * @param schemaName the schema as the database stores it, or empty for that of the connection
 * @param tableName the table as the database stores it
 * @param name its name as the database stores it
 * @param quotedName that name, quoted
 * @param type one of {@link java.sql.Types}
 * @param typeName the database's name of the type, in lower case
 */
public record Column(
    String table,
    String schemaName,
    String tableName,
    String name,
    String quotedName,
    int type,
    String typeName,
    int precision,
    int scale) {

  /** Finds a column. Each name counts as it is written, or else in the database's own case. */
  static Column find(SqlConnection sql, @Nullable String schema, String table, String column)
      throws SQLException {
    DatabaseMetaData meta = sql.connection().getMetaData();
    SQLException failure = null;
    for (String schemaName : schema == null ? List.of("") : spellings(meta, schema)) {
      for (String tableName : spellings(meta, table)) {
        for (String columnName : spellings(meta, column)) {
          try {
            return describe(sql, schemaName, tableName, columnName);
          } catch (SQLException e) {
            // Another spelling may be another table, so it must not stand in for a forbidden one.
            if (!isUnknownName(e)) {
              throw e;
            }
            failure = failure == null || isUnknownColumn(e) ? e : failure;
            sql.rollback();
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

  private static Column describe(SqlConnection sql, String schema, String tableName, String name)
      throws SQLException {
    DatabaseMetaData names = sql.connection().getMetaData();
    String table = (schema.isEmpty() ? "" : quote(names, schema) + ".") + quote(names, tableName);
    String quotedName = quote(names, name);
    try (Statement statement = sql.connection().createStatement();
        ResultSet none =
            statement.executeQuery(select("", quotedName, "", table) + " WHERE 1 = 0")) {
      ResultSetMetaData meta = none.getMetaData();
      return new Column(
          table,
          schema,
          tableName,
          name,
          quotedName,
          meta.getColumnType(1),
          meta.getColumnTypeName(1).toLowerCase(Locale.ROOT),
          meta.getPrecision(1),
          meta.getScale(1));
    }
  }

  /** Returns the same column, for messages that name its type as the catalog does. */
  Column named(String catalogType) {
    return new Column(
        table, schemaName, tableName, name, quotedName, type, catalogType, precision, scale);
  }

  /** Returns a query of the whole column. */
  String query() {
    return query("", "");
  }

  /** As the other, with some SQL around the column. */
  String query(String before, String after) {
    return select(before, quotedName, after, table);
  }

  private static String select(String before, String column, String after, String table) {
    // Qualified, as some databases read a lone unknown name as a string or as the whole row.
    return "SELECT " + before + "t." + column + after + " FROM " + table + " t";
  }

  /** Returns the error to throw for a column that cannot be gated. */
  public static GateException refusal(String table, String column, String reason) {
    return new GateException("Column " + column + " of " + table + " cannot be gated: " + reason);
  }

  GateException refusal(String reason) {
    return refusal(table, name, reason);
  }

  void requireIntegers() {
    boolean whole =
        switch (type) {
          case Types.TINYINT, Types.SMALLINT, Types.INTEGER, Types.BIGINT -> true;
          case Types.NUMERIC, Types.DECIMAL ->
              precision > 0 && scale == 0 && !typeName.equals("decfloat");
          default -> false;
        };
    if (!whole) {
      throw notIntegers();
    }
  }

  void requireText() {
    if (!isPadded() && type != Types.VARCHAR && type != Types.NVARCHAR) {
      throw notText();
    }
  }

  /** Returns whether it holds raw bytes, as many as a UUID has. */
  boolean isBinaryUuid() {
    return (type == Types.BINARY || type == Types.VARBINARY)
        && precision == BinaryUuids.BYTES
        && !typeName.equals("uuid");
  }

  boolean isPadded() {
    return type == Types.CHAR || type == Types.NCHAR;
  }

  GateException notIntegers() {
    return wrongType("int64", "an integer type, or numeric with a precision and a scale of 0");
  }

  GateException notUuids() {
    return wrongType(
        "uuid",
        "the type uuid or binary(16), where each value has one spelling (for UUIDs kept as text, use utf8())");
  }

  GateException notText() {
    return wrongType("utf8", "a character type that stores text as it is given, such as varchar");
  }

  private GateException wrongType(String factory, String needed) {
    return refusal(
        String.format(
            "its type is %s, but JdbcKeys.%s() needs %s; change the type, or give keys(...) a scan of your own",
            typeName, factory, needed));
  }

  GateException notInTable() {
    return refusal(
        "it is not in a table of this database, but in a view or a foreign or temporary table, so"
            + " its keys can change without a write to it; gate the table that holds the rows");
  }

  GateException onReplica() {
    return refusal("the server is a replica, which may lag; scan the primary");
  }
}
