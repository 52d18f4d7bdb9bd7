package io.bloomgate.postgres;

import io.bloomgate.dao.internal.jdbc.SqlConnection;
import io.bloomgate.dao.internal.jdbc.SqlConnection.RowReader;
import java.lang.System.Logger.Level;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;

/** A connection in autocommit. Only {@link #abort} may be called by a second thread. */
final class Sql implements AutoCloseable {
  final Connection connection;

  Sql(Connection connection) {
    this.connection = connection;
  }

  static String quote(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  /** Runs the first statements of a connection, and closes it if they fail. */
  Sql prepared(String statements) throws SQLException {
    try {
      // Older servers lack some of the settings, and would not say why.
      Prerequisites.requireVersion(majorVersion());
      execute(statements);
      return this;
    } catch (SQLException | RuntimeException e) {
      abort();
      throw e;
    }
  }

  int majorVersion() throws SQLException {
    return connection.getMetaData().getDatabaseMajorVersion();
  }

  void execute(String statements) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(statements);
    }
  }

  <T> List<T> rows(String query, RowReader<T> reader, Object... parameters) throws SQLException {
    return new SqlConnection(connection).rows(query, reader, parameters);
  }

  /** Returns the first column of each row. */
  List<String> strings(String query, Object... parameters) throws SQLException {
    return new SqlConnection(connection).strings(query, parameters);
  }

  boolean hasRow(String query, Object... parameters) throws SQLException {
    return !strings(query, parameters).isEmpty();
  }

  /** Closes the socket, even under a thread that is reading from it. */
  void abort() {
    try {
      connection.abort(Runnable::run);
    } catch (SQLException e) {
      Stream.LOG.log(Level.DEBUG, "Could not close a connection", e);
    }
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }
}
