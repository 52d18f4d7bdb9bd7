package io.bloomgate.dao.internal.jdbc;

import io.bloomgate.dao.internal.gate.KeyComparison;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;

/** H2, version 2. */
final class H2Dialect implements Dialect {
  /** Linked tables and table engines have other storage types. */
  private static final String PLAIN_TABLE =
      """
      SELECT 1 FROM INFORMATION_SCHEMA.TABLES WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ?
        AND TABLE_TYPE = 'BASE TABLE' AND STORAGE_TYPE IN ('CACHED', 'MEMORY')
        AND TABLE_CLASS = 'org.h2.mvstore.db.MVTable'
      """;

  private static final String COLLATION =
      """
      SELECT SETTING_VALUE FROM INFORMATION_SCHEMA.SETTINGS
      WHERE SETTING_NAME = 'COLLATION' AND SETTING_VALUE <> 'OFF'
      """;

  /** Gives each character the first that equals it. The server's Java may know more than ours. */
  private static final String CASES =
      """
      SELECT n, CHAR(least) FROM (
        SELECT n, MIN(n) OVER (ORDER BY CAST(CHAR(n) AS VARCHAR_IGNORECASE) RANGE CURRENT ROW) least
        FROM SYSTEM_RANGE(0, 65535) r (n) WHERE n NOT BETWEEN 55296 AND 57343)
      WHERE least <> n ORDER BY n
      """;

  @Override
  public KeyComparison<String> compareText(SqlConnection sql, Column column, TextSettings settings)
      throws SQLException {
    column.requireText();
    boolean ignoresCase = column.typeName().equals("varchar_ignorecase");
    if (ignoresCase) {
      settings.requireIgnoresCase();
    }
    if (column.isPadded()) {
      settings.requireIgnoresPadding("it ignores trailing spaces");
    }
    List<String> collation = sql.strings(COLLATION);
    if (!collation.isEmpty()) {
      return settings.requireVouched(
          "the database has the collation " + collation.get(0),
          "use VARCHAR_IGNORECASE in a database without one");
    }
    return ignoresCase
        ? new KeyComparison<>(
            "ignorecase",
            settings.table("ignorecase", () -> CodePointTable.read(sql, CASES, "\uFFFD")),
            false,
            null)
        : KeyComparison.plain();
  }

  @Override
  public SqlConnection.Restore beginScan(SqlConnection sql, Column column, boolean vouched)
      throws SQLException {
    try (Statement statement = sql.connection().createStatement();
        ResultSet none = statement.executeQuery(column.query() + " WHERE 1 = 0")) {
      ResultSetMetaData found = none.getMetaData();
      if (!sql.hasRow(PLAIN_TABLE, found.getSchemaName(1), found.getTableName(1))) {
        throw column.notInTable();
      }
    }
    // A dirty read would miss a row whose delete is then rolled back.
    return sql.isolate(Connection.TRANSACTION_READ_COMMITTED);
  }
}
