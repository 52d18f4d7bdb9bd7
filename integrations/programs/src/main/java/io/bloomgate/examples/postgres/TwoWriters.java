package io.bloomgate.examples.postgres;

import static java.util.Objects.requireNonNull;

import io.bloomgate.Codec;
import io.bloomgate.dao.Gate;
import io.bloomgate.postgres.PostgresFeed;
import io.bloomgate.testing.Postgres;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import org.postgresql.ds.PGSimpleDataSource;

/** A service with two gates, and a script that writes behind its back, on a throwaway server. */
public final class TwoWriters {
  private TwoWriters() {}

  public static void main(String[] arguments) throws Exception {
    PGSimpleDataSource database = Postgres.shared().newSchema();
    Postgres.execute(database, "CREATE TABLE users (id bigint PRIMARY KEY, email text UNIQUE)");
    String url = database.getUrl();
    String user = requireNonNull(database.getUser());
    String password = requireNonNull(database.getPassword());

    // Both feeds share one stream.
    PostgresFeed<Long> ids = PostgresFeed.builder(url, user, password).int64("users", "id");
    PostgresFeed<String> emails =
        PostgresFeed.builder(url, user, password)
            .lease(Duration.ofMillis(250))
            .utf8("users", "email");

    try (Connection connection = database.getConnection();
        Gate<Long> byId = Gate.builder(Codec.int64()).keys(ids.keys()).changes(ids).build();
        Gate<String> byEmail =
            Gate.builder(Codec.utf8()).keys(emails.keys()).changes(emails).build()) {
      byId.awaitFilters();
      byEmail.awaitFilters();
      Gate.Loader<Object, Boolean, SQLException> hasId = id -> exists(connection, "id", id);
      Gate.Loader<Object, Boolean, SQLException> hasEmail =
          email -> exists(connection, "email", email);

      Postgres.execute(database, "INSERT INTO users VALUES (7, 'ada@example.org')");
      System.out.println("strict, at once: " + byId.contains(7L, hasId));
      Thread.sleep(250);
      System.out.println("leased, after 250 ms: " + byEmail.contains("ada@example.org", hasEmail));

      for (int i = 0; i < 10_000; i++) {
        byEmail.contains("nobody" + i + "@example.org", hasEmail);
      }
      System.out.println(
          "absent addresses that needed no query: " + byEmail.stats().skipped() + " of 10000");
    }
  }

  private static boolean exists(Connection connection, String column, Object key)
      throws SQLException {
    try (PreparedStatement query =
        connection.prepareStatement("SELECT FROM users WHERE " + column + " = ?")) {
      query.setObject(1, key);
      try (ResultSet rows = query.executeQuery()) {
        return rows.next();
      }
    }
  }
}
