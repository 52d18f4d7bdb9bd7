package io.bloomgate.internal;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Runs queries whose whole result is wanted and is small, such as those of a catalog. */
public final class Queries {
  /** Reads the current row. */
  public interface RowReader<T> {
    T read(ResultSet row) throws SQLException;
  }

  private Queries() {}

  public static <T> List<T> rows(
      Connection connection, String query, RowReader<T> reader, Object... parameters)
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
  public static List<String> strings(Connection connection, String query, Object... parameters)
      throws SQLException {
    return rows(connection, query, row -> row.getString(1), parameters);
  }

  /**
   * Ends the transaction that a pool's initial SQL leaves open with autocommit off, whose snapshot
   * may be old. It is committed, as a rollback would undo its {@code SET}s, such as the search
   * path.
   *
   * @throws SQLException if it has written, and so is somebody else's to end
   */
  public static void endEarlierPostgresTransaction(Connection connection) throws SQLException {
    if (strings(connection, "SELECT pg_catalog.txid_current_if_assigned()").get(0) != null) {
      throw new SQLException(
          "The data source gave out a connection with uncommitted writes; have the pool commit its"
              + " initial SQL, and roll back what it gets back");
    }
    connection.commit();
  }
}
