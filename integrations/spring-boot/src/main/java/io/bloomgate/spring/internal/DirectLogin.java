package io.bloomgate.spring.internal;

import io.bloomgate.dao.internal.jdbc.BorrowedConnection;
import io.bloomgate.dao.internal.jdbc.SqlConnection;
import io.bloomgate.spring.BloomgateProperties;
import io.bloomgate.spring.internal.gate.DatabaseQueries;
import io.bloomgate.spring.internal.jdbc.DataSourceChain;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.ThreadLocalRandom;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.PropertyAccessorFactory;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.util.ClassUtils;

/** How to connect to the pool's database without the pool. */
record DirectLogin(String url, Properties properties) {
  static DirectLogin of(
      BloomgateProperties.Feed feed,
      DatabaseQueries database,
      DatabaseQueries.Facts facts,
      ListableBeanFactory beans) {
    Properties login = new Properties();
    set(login, "user", facts.user());
    Object details = connectionDetails(beans);
    // The details may be those of another pool, whose password must not go to this server.
    if (details != null && facts.url().startsWith(String.valueOf(read(details, "jdbcUrl")))) {
      set(login, "password", read(details, "password"));
    }
    DataSourceChain.of(database.source).copyLogin(login);
    set(login, "user", feed.username());
    set(login, "password", feed.password());
    return new DirectLogin(feed.url() != null ? feed.url() : facts.url(), login);
  }

  /** Returns Boot's one {@code JdbcConnectionDetails}, which Boot 4 has in another package. */
  private static @Nullable Object connectionDetails(ListableBeanFactory beans) {
    ClassLoader loader = DirectLogin.class.getClassLoader();
    for (String place : List.of("jdbc.autoconfigure", "autoconfigure.jdbc")) {
      String name = "org.springframework.boot." + place + ".JdbcConnectionDetails";
      if (ClassUtils.isPresent(name, loader)) {
        return beans.getBeanProvider(ClassUtils.resolveClassName(name, loader)).getIfUnique();
      }
    }
    return null;
  }

  private static @Nullable String read(Object bean, String property) {
    return (String) PropertyAccessorFactory.forBeanPropertyAccess(bean).getPropertyValue(property);
  }

  /**
   * Returns whether the URL leads to the pool's very database, and not to another with the same
   * tables. A copy has the same identifiers, so the proof is a lock that only the one server can
   * know of.
   */
  boolean leadsTo(DataSource pool) throws SQLException {
    String lock = "SELECT 1 WHERE pg_try_advisory_xact_lock(?)";
    long key = ThreadLocalRandom.current().nextLong();
    try (SqlConnection direct =
        new SqlConnection(DriverManager.getConnection(url, withTimeouts()))) {
      return BorrowedConnection.use(
          pool, pooled -> pooled.hasRow(lock, key) && !direct.hasRow(lock, key));
    } catch (SQLException e) {
      throw new SQLException(
          "bloomgate.feed.url could not be checked: " + e.getMessage(), e.getSQLState(), e);
    }
  }

  /** Returns a copy of the properties, for a connection that must not wait for good. */
  Properties withTimeouts() {
    Properties bounded = new Properties();
    bounded.setProperty("loginTimeout", "2");
    bounded.putAll(properties);
    bounded.setProperty("socketTimeout", "10");
    return bounded;
  }

  private static void set(Properties properties, String name, @Nullable String value) {
    if (value != null) {
      properties.setProperty(name, value);
    }
  }

  @Override
  public String toString() {
    return "a login";
  }
}
