package io.bloomgate.dao.internal.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Uses a connection of the application's pool, and gives it back as it was. */
public final class BorrowedConnection {
  /** What to do with the connection. */
  public interface Work<T extends @Nullable Object> {
    T run(SqlConnection sql) throws SQLException;
  }

  interface DialectWork<T extends @Nullable Object> {
    T run(SqlConnection sql, Dialect dialect) throws SQLException;
  }

  private BorrowedConnection() {}

  /** Does the work in a new transaction, which is then rolled back. */
  public static <T extends @Nullable Object> T use(DataSource source, Work<T> work)
      throws SQLException {
    return use(source, (sql, dialect) -> work.run(sql));
  }

  static <T extends @Nullable Object> T use(DataSource source, DialectWork<T> work)
      throws SQLException {
    try (SqlConnection sql = new SqlConnection(source.getConnection())) {
      Connection connection = sql.connection();
      Dialect dialect = Dialect.of(sql);
      boolean autoCommit = connection.getAutoCommit();
      // Not marked read-only, since a routing pool would then send it to a replica.
      connection.setAutoCommit(autoCommit && !dialect.needsTransaction());
      try (SqlConnection.Restore unused =
          () -> {
            sql.rollback();
            connection.setAutoCommit(autoCommit);
          }) {
        dialect.endEarlierTransaction(sql);
        return work.run(sql, dialect);
      }
    }
  }
}
