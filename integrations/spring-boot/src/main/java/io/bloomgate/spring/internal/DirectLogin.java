package io.bloomgate.spring.internal;

import io.bloomgate.spring.BloomgateProperties;
import io.bloomgate.spring.internal.gate.DatabaseQueries;
import io.bloomgate.spring.internal.jdbc.DataSourceChain;
import java.util.Properties;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.boot.jdbc.autoconfigure.JdbcConnectionDetails;

/** How to connect to the pool's database without the pool. */
record DirectLogin(String url, Properties properties) {
  static DirectLogin of(
      BloomgateProperties.Feed feed,
      DatabaseQueries database,
      DatabaseQueries.Facts facts,
      ListableBeanFactory beans) {
    Properties login = new Properties();
    set(login, "user", facts.user());
    JdbcConnectionDetails details =
        beans.getBeanProvider(JdbcConnectionDetails.class).getIfUnique();
    // The details may be those of another pool, whose password must not go to this server.
    if (details != null && facts.url().startsWith(details.getJdbcUrl())) {
      set(login, "password", details.getPassword());
    }
    DataSourceChain.of(database.source).copyLogin(login);
    set(login, "user", feed.username());
    set(login, "password", feed.password());
    return new DirectLogin(feed.url() != null ? feed.url() : facts.url(), login);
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
