package io.bloomgate.dao.internal.jdbc;

import java.lang.System.Logger.Level;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A JDBC connection with short ways to run SQL. Only {@link #abort} is for a second thread. */
public final class SqlConnection implements AutoCloseable {
  private static final System.Logger LOG = System.getLogger("io.bloomgate");

  /** Reads the current row. */
  public interface RowReader<T extends @Nullable Object> {
    T read(ResultSet row) throws SQLException;
  }

  /** Takes the current row. */
  interface RowSink {
    void accept(ResultSet row) throws SQLException;
  }

  private final Connection connection;

  public SqlConnection(Connection connection) {
    this.connection = connection;
  }

  public Connection connection() {
    return connection;
  }

  public void execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  /** Runs a query whose whole result is wanted and is small, such as one of the catalog. */
  public <T> List<T> rows(String query, RowReader<T> reader, Object... parameters)
      throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(query)) {
      // A pool or a wrapper may have set a limit.
      statement.setMaxRows(0);
      for (int i = 0; i < parameters.length; i++) {
        statement.setObject(i + 1, parameters[i]);
      }
      try (ResultSet rows = statement.executeQuery()) {
        List<T> values = new ArrayList<>();
        while (rows.next()) {
          values.add(reader.read(rows));
        }
        return values;
      }
    }
  }

  /** Returns the first column of each row. */
  public List<String> strings(String query, Object... parameters) throws SQLException {
    return rows(query, row -> row.getString(1), parameters);
  }

  /** Returns the first value of a query that must give one. */
  public String string(String query, Object... parameters) throws SQLException {
    List<String> values = strings(query, parameters);
    if (values.isEmpty()) {
      throw new SQLException("The database gave no answer to " + query);
    }
    return values.get(0);
  }

  public boolean hasRow(String query, Object... parameters) throws SQLException {
    return !strings(query, parameters).isEmpty();
  }

  /** Runs a query whose result may be larger than the heap. Returns the number of rows. */
  long stream(String query, int fetchSize, RowSink sink) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.setFetchSize(fetchSize);
      // A pool's default limit would end the scan early, without an error.
      statement.setMaxRows(0);
      long count = 0;
      try {
        for (var rows = statement.executeQuery(query); rows.next(); count++) {
          sink.accept(rows);
        }
      } catch (Error e) {
        // The driver may be in the middle of a message, and would wait for the rest of it for good.
        connection.abort(Runnable::run);
        throw e;
      }
      return count;
    }
  }

  /** Undoes something at the end of a block. */
  interface Restore extends AutoCloseable {
    @Override
    void close() throws SQLException;
  }

  /** Sets the isolation level, between transactions, until the result is closed. */
  Restore isolate(int level) throws SQLException {
    int before = connection.getTransactionIsolation();
    if (before == level) {
      return () -> {};
    }
    rollback();
    connection.setTransactionIsolation(level);
    return () -> {
      rollback();
      connection.setTransactionIsolation(before);
    };
  }

  void rollback() throws SQLException {
    if (!connection.getAutoCommit()) {
      connection.rollback();
    }
  }

  /** Closes the socket, even under a thread that is reading from it. */
  public void abort() {
    try {
      connection.abort(Runnable::run);
    } catch (SQLException e) {
      LOG.log(Level.DEBUG, "A connection could not be cut", e);
    }
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }
}
