package io.bloomgate.dao.internal.jdbc;

import io.bloomgate.dao.internal.gate.KeyComparison;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What {@code JdbcKeys} knows of one kind of database. A dialect accepts what its tests have shown
 * to be safe, and refuses all else with a {@link GateException} that gives the fix.
 */
interface Dialect {
  /** The driver holds this many rows for each scan, outside the shares of the heap. */
  int FETCH_SIZE = 2500;

  static Dialect of(SqlConnection sql) throws SQLException {
    DatabaseMetaData meta = sql.connection().getMetaData();
    String product = meta.getDatabaseProductName();
    String version = meta.getDatabaseProductVersion();
    if (product.equals("PostgreSQL") && PostgresDialect.recognises(sql)) {
      return new PostgresDialect();
    } else if (MariaDbDialect.recognises(version)) {
      return new MariaDbDialect();
    } else if (product.equals("H2") && meta.getDatabaseMajorVersion() == 2) {
      return new H2Dialect();
    }
    return new UntestedDialect(product, version);
  }

  /** Returns whether autocommit must be off for a scan, as most drivers stream only then. */
  default boolean needsTransaction() {
    return true;
  }

  /**
   * Ends a transaction that the pool has left open, as its initial SQL does with autocommit off. A
   * scan would otherwise run on that transaction's old snapshot.
   */
  default void endEarlierTransaction(SqlConnection sql) throws SQLException {
    sql.rollback();
  }

  /** Refuses a column of any other type than integers, and says how it stores them. */
  default KeyComparison<Long> compareIntegers(SqlConnection sql, Column column)
      throws SQLException {
    column.requireIntegers();
    return KeyComparison.plain();
  }

  /** Refuses a column of any other type than {@code uuid}, and says how it stores them. */
  default KeyComparison<UUID> compareUuids(SqlConnection sql, Column column) throws SQLException {
    if (!column.typeName().equals("uuid")) {
      throw column.notUuids();
    }
    return KeyComparison.plain();
  }

  /** Says how the column compares text, and refuses it unless the gate's settings cover that. */
  KeyComparison<String> compareText(SqlConnection sql, Column column, TextSettings settings)
      throws SQLException;

  /**
   * Begins a transaction in which a scan sees every committed row and holds up no writer, or else
   * refuses. The result undoes any setting that would outlast the transaction.
   */
  SqlConnection.Restore beginScan(SqlConnection sql, Column column, boolean vouched)
      throws SQLException;

  /** Gives the sink every row of the column, without holding them all in memory. */
  default void scan(SqlConnection sql, Column column, SqlConnection.RowSink sink)
      throws SQLException {
    sql.stream(column.query(), FETCH_SIZE, sink);
  }

  /**
   * Returns a query for the other transactions whose snapshots are older than one taken now, or
   * null if the database cannot list them. Each row names one, in words for a message.
   */
  default @Nullable String oldSnapshotsQuery() {
    return null;
  }
}
