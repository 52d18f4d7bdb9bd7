package io.bloomgate.postgres.internal.server;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toUnmodifiableMap;

import io.bloomgate.dao.internal.jdbc.SqlConnection;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Properties;
import javax.sql.DataSource;
import org.postgresql.Driver;
import org.postgresql.ds.PGSimpleDataSource;

/**
 * Opens a feed's connections, all in autocommit. None is pooled, so none can wait for a caller's.
 */
public record FeedConnector(String url, Map<String, String> properties) {
  /** After this much silence, either end gives up on the other. */
  private static final int SILENCE_SECONDS = 20;

  /** A scan may wait for a lock, or cross a long run of dead rows. */
  private static final int SCAN_SILENCE_SECONDS = 300;

  /** Overrides what a role or a database may have as its defaults. */
  private static final String SETTINGS =
      """
      SET default_transaction_isolation = 'read committed'; SET default_transaction_read_only = off;
      SET statement_timeout = 0; SET idle_session_timeout = 0;
      SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3;
      """;

  /**
   * A local commit is flushed, as decoding needs, and waits for no standby. The lock time-out is
   * longer than the second after which autovacuum gives way. The planner's settings are for the
   * fingerprint: it misjudges that recursive query, and would scan the catalogs whole.
   */
  private static final String CONTROL_SETTINGS =
      """
      SET synchronous_commit = local; SET lock_timeout = '2s';
      SET enable_seqscan = off; SET enable_hashjoin = off; SET enable_mergejoin = off;
      SET jit = off; SET plan_cache_mode = force_generic_plan
      """;

  public static FeedConnector of(String url, Properties properties) {
    requireNonNull(url, "The URL cannot be null");
    requireNonNull(properties, "The properties cannot be null");
    if (Driver.parseURL(url, properties) == null) {
      // Not quoted, as it may hold a password.
      throw new IllegalArgumentException(
          "The URL must have the form jdbc:postgresql://host:port/database");
    }
    return new FeedConnector(
        url,
        properties.stringPropertyNames().stream()
            .collect(toUnmodifiableMap(name -> name, properties::getProperty)));
  }

  /** Connects for heartbeats, the catalogs and the publication. */
  public SqlConnection control(String name) throws SQLException {
    return configure(connect(name, "extended", ""), SETTINGS + CONTROL_SETTINGS);
  }

  public SqlConnection replication(String name) throws SQLException {
    return configure(
        connect(name, "simple", "&replication=database"),
        SETTINGS + "SET lock_timeout = 0; SET wal_sender_timeout = '" + SILENCE_SECONDS + "s'");
  }

  public DataSource scans() {
    return new PGSimpleDataSource() {
      @Override
      public Connection getConnection() throws SQLException {
        String timeout = "&socketTimeout=" + SCAN_SILENCE_SECONDS;
        return configure(connect("bloomgate scan", "extended", timeout), SETTINGS).connection();
      }
    };
  }

  /** Runs the first statements of a connection, and cuts it if they fail. */
  private static SqlConnection configure(Connection connection, String settings)
      throws SQLException {
    SqlConnection sql = new SqlConnection(connection);
    try {
      // Older servers lack some of the settings, and would not say why.
      Prerequisites.requireVersion(majorVersion(sql));
      if (Pooler.isBehind(sql)) {
        throw Pooler.refusal(null);
      }
      sql.execute(settings);
      return sql;
    } catch (SQLException | RuntimeException e) {
      sql.abort();
      throw e;
    }
  }

  static int majorVersion(SqlConnection sql) throws SQLException {
    return sql.connection().getMetaData().getDatabaseMajorVersion();
  }

  /** Returns a name as SQL must spell it. */
  public static String quote(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  private Connection connect(String name, String queryMode, String more) throws SQLException {
    Properties all = new Properties();
    all.setProperty("loginTimeout", "5");
    all.setProperty("targetServerType", "preferPrimary");
    all.putAll(properties);
    // The last mention in the URL wins over all else.
    String fixed =
        "assumeMinServerVersion=10&readOnly=false&tcpKeepAlive=true&socketTimeout="
            + SILENCE_SECONDS
            + "&ApplicationName="
            + name.replace(' ', '+')
            + "&preferQueryMode="
            + queryMode
            + more;
    try {
      return requireNonNull(
          new Driver().connect(url + (url.contains("?") ? '&' : '?') + fixed, all));
    } catch (SQLException e) {
      if (Pooler.hasRefused(e)) {
        throw Pooler.refusal(e);
      }
      throw e;
    }
  }

  @Override
  public String toString() {
    return "a PostgreSQL server";
  }
}
