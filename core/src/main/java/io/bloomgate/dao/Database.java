package io.bloomgate.dao;

import io.bloomgate.internal.Queries;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import javax.sql.DataSource;

/** A borrowed connection with autocommit off, which it gives back as it found it. */
final class Database implements AutoCloseable {
  final Connection connection;
  private final boolean autoCommit;
  private final int isolation;

  private Database(Connection connection) throws SQLException {
    this.connection = connection;
    this.autoCommit = connection.getAutoCommit();
    this.isolation = connection.getTransactionIsolation();
    // A dirty read would miss a row whose delete is then rolled back.
    if (isolation == Connection.TRANSACTION_READ_UNCOMMITTED) {
      connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
    }
    // Not marked read-only, since a routing pool would then send it to a replica.
    connection.setAutoCommit(false);
  }

  static Database borrow(DataSource source) throws SQLException {
    Connection connection = source.getConnection();
    try {
      return new Database(connection);
    } catch (SQLException | RuntimeException e) {
      try (connection) {
        throw e;
      }
    }
  }

  boolean isPostgres() throws SQLException {
    return connection.getMetaData().getDatabaseProductName().equals("PostgreSQL");
  }

  void execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  /** Returns the first column of each row. */
  List<String> strings(String sql, String... parameters) throws SQLException {
    return Queries.strings(connection, sql, (Object[]) parameters);
  }

  boolean hasRow(String sql, String... parameters) throws SQLException {
    return !strings(sql, parameters).isEmpty();
  }

  @Override
  public void close() throws SQLException {
    try (connection) {
      connection.rollback();
      connection.setAutoCommit(autoCommit);
      if (isolation == Connection.TRANSACTION_READ_UNCOMMITTED) {
        connection.setTransactionIsolation(isolation);
      }
    }
  }
}
