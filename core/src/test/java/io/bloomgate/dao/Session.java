package io.bloomgate.dao;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import javax.sql.DataSource;

/** One connection, with the few calls that a DAO makes. */
final class Session implements AutoCloseable {
  final Connection connection;

  Session(DataSource source) throws SQLException {
    connection = source.getConnection();
  }

  Session begin(int isolation) throws SQLException {
    connection.setTransactionIsolation(isolation);
    connection.setAutoCommit(false);
    return this;
  }

  /** Runs a statement. Returns the first value of its result, or null if there is none. */
  Object run(String sql, Object... parameters) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < parameters.length; i++) {
        statement.setObject(i + 1, parameters[i]);
      }
      try (ResultSet rows = statement.execute() ? statement.getResultSet() : null) {
        return rows != null && rows.next() ? rows.getObject(1) : null;
      }
    }
  }

  Object find(Object id) throws SQLException {
    return run("SELECT name FROM users WHERE id = ?", id);
  }

  Object insert(long id) throws SQLException {
    return run("INSERT INTO users VALUES (?, 'new')", id);
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }
}
