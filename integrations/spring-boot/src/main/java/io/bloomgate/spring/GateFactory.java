package io.bloomgate.spring;

import com.zaxxer.hikari.HikariDataSource;
import io.bloomgate.dao.Gate;
import io.bloomgate.dao.GateBuilder;
import io.bloomgate.dao.GateException;
import io.bloomgate.postgres.PostgresFeed;
import io.bloomgate.spring.BloomgateProperties.Mode;
import io.bloomgate.spring.internal.jdbc.ColumnGate;
import io.bloomgate.spring.internal.jdbc.KeyType;
import io.bloomgate.spring.internal.jdbc.Server;
import io.bloomgate.spring.internal.sql.Target;
import java.util.Properties;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.boot.jdbc.autoconfigure.JdbcConnectionDetails;
import org.springframework.util.ClassUtils;

/** Builds the gate of a column as the properties say. */
final class GateFactory {
  private final BloomgateProperties settings;
  private final Server server;
  private final Server.Facts facts;
  private final ListableBeanFactory beans;

  GateFactory(
      BloomgateProperties settings, Server server, Server.Facts facts, ListableBeanFactory beans) {
    this.settings = settings;
    this.server = server;
    this.facts = facts;
    this.beans = beans;
  }

  <K> ColumnGate<K> build(String name, String schema, MappedColumn column, KeyType<K> type)
      throws NotGated {
    Target target = column.target();
    // The watch holds each write open until its transaction ends, and keeps snapshots from the
    // gate.
    GateBuilder<K> gate =
        Gate.builder(type.codec())
            .name(name)
            .autoCommit()
            .falsePositiveRate(settings.falsePositiveRate())
            .checksPerSecond(settings.checksPerSecond())
            .shadow(settings.shadow());
    if (settings.filterBudget() != null) {
      gate.filterBudgetBytes(settings.filterBudget().toBytes());
    }
    try {
      if (settings.mode() == Mode.SOLE_WRITER) {
        gate.keys(type.scan().of(server.source, target.table(), target.column()).inSchema(schema))
            .soleWriter();
      } else {
        PostgresFeed<K> feed =
            type.feed().of(feedBuilder().inSchema(schema), target.table(), target.column());
        gate.keys(feed.keys()).changes(feed);
      }
      return new ColumnGate<>(gate.build(), type, target, column.qualified());
    } catch (GateException e) {
      throw new NotGated(String.valueOf(e.getMessage()));
    }
  }

  private PostgresFeed.Builder feedBuilder() {
    BloomgateProperties.Feed feed = settings.feed();
    Properties login = new Properties();
    set(login, "user", facts.user());
    JdbcConnectionDetails details =
        beans.getBeanProvider(JdbcConnectionDetails.class).getIfUnique();
    boolean hikari =
        ClassUtils.isPresent("com.zaxxer.hikari.HikariDataSource", getClass().getClassLoader())
            && Hikari.copyLogin(server.source, login);
    // The details may be those of another pool, whose password must not go to this server.
    if (!hikari && details != null && facts.url().startsWith(details.getJdbcUrl())) {
      set(login, "password", details.getPassword());
    }
    set(login, "user", feed.username());
    set(login, "password", feed.password());
    PostgresFeed.Builder builder =
        PostgresFeed.builder(feed.url() != null ? feed.url() : facts.url(), login);
    if (settings.lease() != null) {
      builder.lease(settings.lease());
    }
    if (feed.alwaysFence()) {
      builder.alwaysFence();
    }
    if (feed.publication() != null) {
      builder.publication(feed.publication());
    }
    return builder;
  }

  private static void set(Properties properties, String name, @Nullable String value) {
    if (value != null) {
      properties.setProperty(name, value);
    }
  }

  /** Loaded only where that pool is on the class path. */
  private static final class Hikari {
    static boolean copyLogin(Object source, Properties login) {
      if (!(source instanceof HikariDataSource pool)) {
        return false;
      }
      pool.getDataSourceProperties()
          .forEach((name, value) -> set(login, name.toString(), value.toString()));
      set(login, "password", pool.getPassword());
      return true;
    }
  }
}
