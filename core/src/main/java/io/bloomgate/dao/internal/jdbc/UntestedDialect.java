package io.bloomgate.dao.internal.jdbc;

import io.bloomgate.dao.internal.gate.KeyComparison;
import java.sql.Connection;
import java.sql.SQLException;

/** Any other database. It is gated on the user's word, unless it shows that word to be wrong. */
record UntestedDialect(String product, String version) implements Dialect {
  @Override
  public KeyComparison<String> compareText(SqlConnection sql, Column column, TextSettings settings)
      throws SQLException {
    column.requireText();
    if (column.isPadded() && !isSqlite()) {
      settings.requireIgnoresPadding("it ignores trailing spaces");
    }
    return settings.requireVouched("JdbcKeys is not tested on " + product + " " + version, null);
  }

  /** SQLite's driver can be set to begin each transaction by locking out all writers. */
  @Override
  public boolean needsTransaction() {
    return !isSqlite();
  }

  private boolean isSqlite() {
    return product.equals("SQLite");
  }

  @Override
  public SqlConnection.Restore beginScan(SqlConnection sql, Column column, boolean vouched)
      throws SQLException {
    if (isSqlite() && !sql.string("PRAGMA journal_mode").matches("wal")) {
      throw column.refusal(
          "with SQLite's rollback journal, a scan would make writes fail; run PRAGMA journal_mode ="
              + " WAL, and call vouchForScan() on the keys");
    }
    if (!vouched) {
      throw column.refusal(
          "JdbcKeys is not tested on "
              + product
              + " "
              + version
              + ". If it is in a plain table on the primary, and one SELECT sees every committed row"
              + " on one snapshot without blocking writers, call vouchForScan() on the keys");
    }
    // The pool's level stays, as it may be the one that gives a snapshot, unless it reads dirty.
    return sql.isolate(
        Math.max(
            sql.connection().getTransactionIsolation(), Connection.TRANSACTION_READ_COMMITTED));
  }

  @Override
  public void scan(SqlConnection sql, Column column, SqlConnection.RowSink sink)
      throws SQLException {
    sql.stream(column.query(), MariaDbDialect.fetchSize(sql.connection()), sink);
  }
}
