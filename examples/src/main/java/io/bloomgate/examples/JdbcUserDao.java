package io.bloomgate.examples;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Plain JDBC on one connection to H2. */
public final class JdbcUserDao implements UserDao {
  private final Connection connection;

  /** Creates the table if it is missing. */
  public JdbcUserDao(Connection connection) throws SQLException {
    this.connection = connection;
    update("CREATE TABLE IF NOT EXISTS users (id BIGINT AUTO_INCREMENT PRIMARY KEY, name VARCHAR)");
  }

  @Override
  public Optional<User> find(long id) throws SQLException {
    return query("SELECT * FROM users WHERE id = ?", id).stream().findFirst();
  }

  @Override
  public List<User> findAll(List<Long> ids) throws SQLException {
    return query("SELECT * FROM users WHERE id = ANY(?)", (Object) ids.toArray(Long[]::new));
  }

  @Override
  public void insert(User user) throws SQLException {
    update("INSERT INTO users VALUES (?, ?)", user.id(), user.name());
  }

  @Override
  public User create(String name) throws SQLException {
    return query("SELECT * FROM FINAL TABLE (INSERT INTO users (name) VALUES (?))", name).get(0);
  }

  @Override
  public void delete(long id) throws SQLException {
    update("DELETE FROM users WHERE id = ?", id);
  }

  @Override
  public long count() throws SQLException {
    try (PreparedStatement statement = prepare("SELECT COUNT(*) FROM users");
        ResultSet row = statement.executeQuery()) {
      row.next();
      return row.getLong(1);
    }
  }

  private List<User> query(String sql, Object... parameters) throws SQLException {
    try (PreparedStatement statement = prepare(sql, parameters);
        ResultSet rows = statement.executeQuery()) {
      List<User> users = new ArrayList<>();
      while (rows.next()) {
        users.add(new User(rows.getLong("id"), rows.getString("name")));
      }
      return users;
    }
  }

  private void update(String sql, Object... parameters) throws SQLException {
    try (PreparedStatement statement = prepare(sql, parameters)) {
      statement.executeUpdate();
    }
  }

  private PreparedStatement prepare(String sql, Object... parameters) throws SQLException {
    PreparedStatement statement = connection.prepareStatement(sql);
    for (int i = 0; i < parameters.length; i++) {
      statement.setObject(i + 1, parameters[i]);
    }
    return statement;
  }
}
