package io.bloomgate.dao.internal.jdbc;

import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Lists a database's open transactions, other than that of the connection which asks. */
final class OpenTransactions {
  /** Every role may read these columns. Autovacuum has no user. */
  private static final String POSTGRES =
      """
      SELECT l.virtualxid FROM pg_catalog.pg_locks l
      JOIN pg_catalog.pg_stat_activity a ON a.pid = l.pid
      WHERE l.virtualxid = l.virtualtransaction AND a.datname = current_database()
        AND a.pid <> pg_backend_pid() AND a.usesysid IS NOT NULL
      """;

  private static final String POSTGRES_PREPARED =
      "SELECT 1 FROM pg_catalog.pg_prepared_xacts WHERE database = current_database()";

  /**
   * Names each by the second in which it began, as its id and its connection can both change. The
   * list is a copy, which may be old. It is new if it shows this very query, by a random word.
   */
  private static final String MARIADB =
      """
      SELECT IF(trx_mysql_thread_id = CONNECTION_ID() AND INSTR(trx_query, '%1$s'),
        '%1$s', CAST(trx_started AS CHAR)) FROM information_schema.innodb_trx
      """;

  /** A session stands for its transaction. At the higher levels it may hold a snapshot. */
  private static final String H2 =
      """
      SELECT SESSION_ID FROM INFORMATION_SCHEMA.SESSIONS WHERE SESSION_ID <> SESSION_ID()
        AND (CONTAINS_UNCOMMITTED OR ISOLATION_LEVEL NOT LIKE 'READ %')
      """;

  /** Any other user sees only its own session. */
  private static final String H2_ADMIN =
      """
      SELECT 1 FROM INFORMATION_SCHEMA.USERS WHERE UPPER(USER_NAME) = UPPER(CURRENT_USER)
        AND IS_ADMIN AND NOT EXISTS (SELECT 1 FROM INFORMATION_SCHEMA.IN_DOUBT)
      """;

  private OpenTransactions() {}

  /** Returns null if some may be missing, so that the caller has to ask again. */
  static @Nullable Set<String> list(SqlConnection sql, Dialect dialect) throws SQLException {
    if (dialect instanceof MariaDbDialect) {
      String word = UUID.randomUUID().toString();
      sql.execute("START TRANSACTION WITH CONSISTENT SNAPSHOT");
      Set<String> open =
          new HashSet<>(sql.strings(MARIADB.formatted(word) + MariaDbDialect.NO_LIMIT));
      return open.remove(word) ? open : null;
    }
    // A transaction that is prepared for a two-phase commit leaves the list, so that comes second.
    if (dialect instanceof PostgresDialect) {
      List<String> open = sql.strings(POSTGRES);
      return sql.hasRow(POSTGRES_PREPARED) ? null : Set.copyOf(open);
    }
    if (dialect instanceof H2Dialect) {
      List<String> open = sql.strings(H2);
      return sql.hasRow(H2_ADMIN) ? Set.copyOf(open) : null;
    }
    return null;
  }
}
