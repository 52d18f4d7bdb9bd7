package io.bloomgate.examples;

import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** An application's own DAO, which knows nothing of Bloomgate. */
public interface UserDao {
  Optional<User> find(long id) throws SQLException;

  List<User> findAll(List<Long> ids) throws SQLException;

  void insert(User user) throws SQLException;

  /** Inserts a user whose id the database chooses. */
  User create(String name) throws SQLException;

  void delete(long id) throws SQLException;

  long count() throws SQLException;
}
