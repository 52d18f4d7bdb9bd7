package io.bloomgate.dao.internal.jdbc;

import io.bloomgate.dao.internal.gate.KeyComparison;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * MariaDB 10.6 and later, through its own driver or Connector/J.
 *
 * <p>Outside strict mode, and always under {@code INSERT IGNORE}, MariaDB stores the nearest key
 * that fits rather than failing. So each comparison here says what a write may leave in the column.
 */
final class MariaDbDialect implements Dialect {
  private static final Pattern VERSION =
      Pattern.compile("(5\\.5\\.5-)?(10\\.([6-9]|1\\d)|1[1-9]\\.\\d+)\\..*MariaDB.*");

  /** Overrides a session's {@code sql_select_limit}, which would cut a result short silently. */
  static final String NO_LIMIT = " LIMIT 18446744073709551615";

  private static final int FORBIDDEN = 1142;

  private static final Map<String, Integer> INTEGER_BITS =
      Map.of("tinyint", 8, "smallint", 16, "mediumint", 24, "int", 32, "bigint", 64);

  private static final String IN_TABLE =
      " WHERE table_schema = COALESCE(NULLIF(?, ''), DATABASE()) AND table_name = ?";

  /** Any role may read these. The period is set as long as a primary is named, running or not. */
  private static final String SIGNS_OF_A_REPLICA =
      """
      SELECT COUNT(*) + (@@global.gtid_slave_pos <> '') FROM information_schema.global_status
      WHERE variable_name IN ('SLAVES_RUNNING', 'SLAVE_HEARTBEAT_PERIOD')
        AND variable_value NOT IN ('0', '0.000')
      """;

  /** A role's privileges are not listed, so any role may have the one that is needed. */
  private static final String MAY_MONITOR =
      """
      SELECT 1 FROM information_schema.user_privileges
      WHERE privilege_type IN ('SUPER', 'SLAVE MONITOR', 'REPLICA MONITOR') OR CURRENT_ROLE() IS NOT NULL
      """;

  private static final String GALERA =
      """
      SELECT COUNT(*) FROM information_schema.global_variables
      WHERE variable_name = 'WSREP_ON' AND variable_value = 'ON'
      """;

  /**
   * A column as the catalog has it. The drivers' own descriptions differ, and hide enums and years.
   *
   * @param fullType the type with its length and attributes
   * @param length the most characters, or the digits of a decimal
   */
  record Definition(
      String type,
      String fullType,
      boolean autoIncrement,
      int length,
      int scale,
      String charset,
      String collation) {
    boolean unsigned() {
      return fullType.contains("unsigned");
    }
  }

  static boolean recognises(String version) {
    return VERSION.matcher(version).matches();
  }

  private static Definition define(SqlConnection sql, Column column) throws SQLException {
    List<Definition> found =
        sql.rows(
            "SELECT DISTINCT data_type, column_type, extra, LEAST(65535,"
                + " COALESCE(character_maximum_length, numeric_precision)), numeric_scale,"
                + " character_set_name, collation_name FROM information_schema.columns"
                + IN_TABLE
                + " AND column_name = ?"
                + NO_LIMIT,
            row ->
                new Definition(
                    row.getString(1),
                    row.getString(2),
                    row.getString(3).contains("auto_increment"),
                    row.getInt(4),
                    row.getInt(5),
                    String.valueOf(row.getString(6)),
                    String.valueOf(row.getString(7))),
            column.schemaName(),
            column.tableName(),
            column.name());
    if (found.size() != 1) {
      throw column.notInTable();
    }
    return found.get(0);
  }

  @Override
  public KeyComparison<Long> compareIntegers(SqlConnection sql, Column column) throws SQLException {
    Definition defined = define(sql, column);
    Integer bits = INTEGER_BITS.get(defined.type);
    long max;
    long min;
    if (bits != null) {
      max = Long.MAX_VALUE >>> Math.max(0, 64 - bits - (defined.unsigned() ? 1 : 0));
      min = -max - 1;
    } else if (defined.type.equals("decimal") && defined.scale == 0) {
      max = defined.length > 18 ? Long.MAX_VALUE : Long.parseLong("9".repeat(defined.length));
      min = defined.length > 18 ? Long.MIN_VALUE : -max;
    } else {
      throw column.named(defined.fullType).notIntegers();
    }
    long least = defined.unsigned() ? 0 : min;
    return new KeyComparison<>(
        "", null, false, key -> stored(key, least, max, defined.autoIncrement));
  }

  private static @Nullable Long stored(long key, long min, long max, boolean autoIncrement) {
    long nearest = Math.max(min, Math.min(max, key));
    return nearest == 0 && autoIncrement ? null : Long.valueOf(nearest);
  }

  @Override
  public KeyComparison<UUID> compareUuids(SqlConnection sql, Column column) throws SQLException {
    if (!define(sql, column).type.equals("uuid")) {
      throw column.notUuids();
    }
    // It refuses some UUIDs whose version is 8 or more, and may store the nil UUID in their place.
    return new KeyComparison<>("", null, false, key -> key.version() < 8 ? key : new UUID(0, 0));
  }

  @Override
  public KeyComparison<String> compareText(SqlConnection sql, Column column, TextSettings settings)
      throws SQLException {
    Definition defined = define(sql, column);
    if (!defined.fullType.matches("(var)?char\\(\\d+\\)|(medium|long)?text")) {
      throw column.named(defined.fullType).notText();
    }
    String charsets =
        sql.string(
            "SELECT CONCAT_WS(' ', @@character_set_client, @@character_set_connection,"
                + " @@character_set_results)");
    if (!charsets.matches("(utf8mb4 ?)+")) {
      throw column.refusal(
          "the connection's character sets are "
              + charsets
              + ", so some keys change on their way; connect with utf8mb4");
    }
    if (!sql.string("SELECT HEX(?)", "\\\n").equals("5C0A")) {
      throw column.refusal(
          "the driver escapes text in a way that the server does not expect, so some keys change on"
              + " their way; set NO_BACKSLASH_ESCAPES before connecting, or not at all");
    }
    return new MariaDbText(defined).compare(sql, settings);
  }

  @Override
  public SqlConnection.Restore beginScan(SqlConnection sql, Column column, boolean vouched)
      throws SQLException {
    sql.rollback();
    // For this transaction alone. SERIALIZABLE would lock every row against the application.
    sql.execute("SET TRANSACTION ISOLATION LEVEL READ COMMITTED");
    requirePrimary(sql, column);
    List<String> engines =
        sql.strings(
            "SELECT DISTINCT COALESCE(engine, '') FROM information_schema.tables"
                + IN_TABLE
                + NO_LIMIT,
            column.schemaName(),
            column.tableName());
    if (engines.isEmpty() || engines.contains("") || isShadowed(sql, column)) {
      throw column.notInTable();
    }
    if (!engines.equals(List.of("InnoDB"))) {
      throw column.refusal(
          "its engine is "
              + String.join(" or ", engines)
              + ", whose scan may block writers or miss rows; use InnoDB");
    }
    return () -> {};
  }

  /** A connection's temporary table hides the one of its name, which the catalog still shows. */
  private static boolean isShadowed(SqlConnection sql, Column column) throws SQLException {
    try {
      return sql.rows("SHOW CREATE TABLE " + column.table(), row -> row.getString(2)).stream()
          .anyMatch(definition -> definition.startsWith("CREATE TEMPORARY"));
    } catch (SQLException e) {
      // A role may be granted just the column. Its own temporary tables it can always see.
      if (e.getErrorCode() != FORBIDDEN) {
        throw e;
      }
      return false;
    }
  }

  private static void requirePrimary(SqlConnection sql, Column column) throws SQLException {
    if (!sql.string(GALERA).equals("0")) {
      throw column.refusal(
          "the server is a Galera node, which may lag behind another; give keys(...) a scan of your"
              + " own that sets wsrep_sync_wait");
    }
    if (!isShownToBePrimary(sql, column) && !sql.string(SIGNS_OF_A_REPLICA).equals("0")) {
      throw column.refusal(
          "the server is or was a replica, which may lag; scan the primary, or if this is the"
              + " primary by now, GRANT SLAVE MONITOR so that the scan can see that");
    }
  }

  /**
   * Returns false if the user may not ask, and refuses a replica. It does not ask in vain, as Druid
   * takes the denial for a broken connection.
   */
  private static boolean isShownToBePrimary(SqlConnection sql, Column column) throws SQLException {
    if (!sql.hasRow(MAY_MONITOR + NO_LIMIT)) {
      return false;
    }
    try {
      if (sql.hasRow("SHOW ALL SLAVES STATUS")) {
        throw column.onReplica();
      }
      return true;
    } catch (SQLException forbidden) {
      return false;
    }
  }

  @Override
  public void scan(SqlConnection sql, Column column, SqlConnection.RowSink sink)
      throws SQLException {
    // Converted by the server, as Connector/J's own tables differ for a few characters.
    String query =
        column.isBinaryUuid() ? column.query() : column.query("CONVERT(", " USING utf8mb4)");
    sql.stream(query + NO_LIMIT, fetchSize(sql.connection()), sink);
  }

  /** Connector/J reads a whole result into memory, unless it is given this special size. */
  static int fetchSize(Connection connection) throws SQLException {
    return connection.getMetaData().getDriverName().contains("MySQL")
        ? Integer.MIN_VALUE
        : FETCH_SIZE;
  }
}
