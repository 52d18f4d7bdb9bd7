package io.bloomgate.dao;

import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;

/**
 * What {@link JdbcKeys} knows of one kind of database. A dialect accepts what its tests have shown
 * to be safe, and refuses all else with a {@link GateException} that gives the fix.
 */
interface Dialect {
  int FETCH_SIZE = 10_000;

  /** Takes the current row. */
  interface RowSink {
    void accept(ResultSet row) throws SQLException;
  }

  static Dialect of(Connection connection) throws SQLException {
    DatabaseMetaData meta = connection.getMetaData();
    String product = meta.getDatabaseProductName();
    String version = meta.getDatabaseProductVersion();
    if (product.equals("PostgreSQL") && PostgresDialect.recognises(connection)) {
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
  default void endEarlierTransaction(Database database) throws SQLException {
    database.rollback();
  }

  /** Refuses a column of any other type than integers, and says how it stores them. */
  default Comparison<Long> compareIntegers(Database database, Column column) throws SQLException {
    column.requireIntegers();
    return Comparison.plain();
  }

  default void requireUuids(Database database, Column column) throws SQLException {
    if (!column.typeName().equals("uuid")) {
      throw column.notUuids();
    }
  }

  /** Says how the column compares text, and refuses it unless the gate's settings cover that. */
  Comparison<String> compareText(Database database, Column column, TextSettings settings)
      throws SQLException;

  /**
   * Begins a transaction in which a scan sees every committed row and holds up no writer, or else
   * refuses. The result undoes any setting that would outlast the transaction.
   */
  Database.Restore beginScan(Database database, Column column, boolean vouched) throws SQLException;

  /** Gives the sink every row of the column, without holding them all in memory. */
  default void scan(Database database, Column column, RowSink sink) throws SQLException {
    database.stream(column.query(), FETCH_SIZE, sink);
  }
}
