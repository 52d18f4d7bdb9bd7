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
}
