package io.bloomgate.postgres.bench;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import javax.sql.DataSource;

/** Plain JDBC at its best: one connection in autocommit, with statements prepared once. */
final class Dao implements AutoCloseable {
  final Connection connection;
  private final PreparedStatement find;
  private final PreparedStatement insert;

  Dao(DataSource source, String table) throws SQLException {
    connection = source.getConnection();
    find = connection.prepareStatement("SELECT name FROM " + table + " WHERE id = ?");
    insert = connection.prepareStatement("INSERT INTO " + table + " VALUES (?, 'new')");
  }

  String find(long id) throws SQLException {
    find.setLong(1, id);
    try (ResultSet rows = find.executeQuery()) {
      return rows.next() ? rows.getString(1) : null;
    }
  }

  void insert(long id) throws SQLException {
    insert.setLong(1, id);
    insert.executeUpdate();
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }
}
