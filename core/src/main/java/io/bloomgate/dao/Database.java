package io.bloomgate.dao;

import io.bloomgate.internal.Queries;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** A borrowed connection. */
final class Database {
  final Connection connection;
  final Dialect dialect;

  interface Work<T extends @Nullable Object> {
    T run(Database database) throws SQLException;
  }

  private Database(Connection connection) throws SQLException {
    this.connection = connection;
    this.dialect = Dialect.of(connection);
  }

  /** Does the work in a transaction of its own, and gives the connection back as it found it. */
  static <T extends @Nullable Object> T use(DataSource source, Work<T> work) throws SQLException {
    try (Connection connection = source.getConnection()) {
      Database database = new Database(connection);
      boolean autoCommit = connection.getAutoCommit();
      // Not marked read-only, since a routing pool would then send it to a replica.
      connection.setAutoCommit(autoCommit && !database.dialect.needsTransaction());
      try (Restore unused =
          () -> {
            database.rollback();
            connection.setAutoCommit(autoCommit);
          }) {
        database.dialect.endEarlierTransaction(database);
        return work.run(database);
      }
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

  void execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  /** Returns the first column of each row. */
  List<String> strings(String sql, String... parameters) throws SQLException {
    return Queries.strings(connection, sql, (Object[]) parameters);
  }

  /** Returns the first value of a query that must give one. */
  String string(String sql, String... parameters) throws SQLException {
    List<String> values = strings(sql, parameters);
    if (values.isEmpty()) {
      throw new SQLException("The database gave no answer to " + sql);
    }
    return values.get(0);
  }

  boolean hasRow(String sql, String... parameters) throws SQLException {
    return !strings(sql, parameters).isEmpty();
  }

  /** Runs a query whose result may be larger than the heap. Returns the number of rows. */
  long stream(String query, int fetchSize, Dialect.RowSink sink) throws SQLException {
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
}
