package io.bloomgate.examples;

import io.bloomgate.Codec;
import io.bloomgate.dao.Gate;
import io.bloomgate.dao.JdbcKeys;
import java.sql.Connection;
import java.sql.SQLException;
import org.h2.jdbcx.JdbcDataSource;

/** Puts a gate behind a JDBC DAO's own interface, on an in-memory H2 database. */
public final class WrappedDao {
  private WrappedDao() {}

  public static void main(String[] args) throws SQLException {
    JdbcDataSource database = new JdbcDataSource();
    database.setUrl("jdbc:h2:mem:example");
    try (Connection connection = database.getConnection()) {
      UserDao dao = new JdbcUserDao(connection);
      for (int i = 0; i < 1000; i++) {
        dao.create("user " + i);
      }
      try (Gate<Long> gate =
          Gate.builder(Codec.int64())
              .keys(JdbcKeys.int64(database, "users", "id"))
              .soleWriter()
              .autoCommit()
              .build()) {
        UserDao users =
            gate.wrap(UserDao.class, dao)
                .looksUp(UserDao::find)
                .looksUpAll(UserDao::findAll, User::id)
                .writes(UserDao::insert, User::id)
                .writesGenerated(UserDao::create, User::id)
                .deletes(UserDao::delete)
                .reads(UserDao::count)
                .build();
        gate.awaitFilters();
        use(users);
        System.out.println("the database got " + gate.stats().backendLookups() + " lookups");
      }
    }
  }

  private static void use(UserDao users) throws SQLException {
    users.create("Ada");
    users.insert(new User(50_000, "Grace"));
    users.delete(1);
    int found = 0;
    for (long id = 0; id < 100_000; id++) {
      found += users.find(id).isPresent() ? 1 : 0;
    }
    System.out.println("100000 lookups found " + found + " of " + users.count() + " users");
  }
}
