package io.bloomgate.postgres.internal.server;

import io.bloomgate.dao.GateException;
import io.bloomgate.dao.JdbcKeys;
import io.bloomgate.dao.internal.jdbc.SqlConnection;
import io.bloomgate.internal.background.DaemonThreads;
import io.bloomgate.internal.background.StartCheck;
import java.lang.System.Logger.Level;
import java.sql.SQLException;
import java.util.concurrent.Executors;

/** What the feed needs of the server and of its role. Each refusal gives the fix. */
public final class Prerequisites {
  private static final System.Logger LOG = System.getLogger("io.bloomgate");

  /** True if the server would take any stream, and so this one, for a synchronous standby. */
  public static final String ANY_STANDBY_COUNTS =
      "pg_catalog.strpos(pg_catalog.current_setting('synchronous_standby_names'), '*') > 0";

  private static final String FORBIDDEN = "42501";
  private static final String BAD_LOGIN = "28";
  private static final String NAME = "bloomgate check";

  private Prerequisites() {}

  /** Throws only for what is known to be wrong. Other trouble is the running feed's to report. */
  public static void refuseIfUnmet(FeedSource source, JdbcKeys<?> keys) {
    StartCheck.run(
        DaemonThreads.dedicated(),
        GateException.class,
        Executors.callable(() -> check(source, keys)));
  }

  private static void check(FeedSource source, JdbcKeys<?> keys) {
    try (SqlConnection sql = source.connector().control(NAME)) {
      requireSettings(sql);
      requireReplication(source.connector(), sql);
      Publication.of(source, NAME).requireUsable(sql, locate(keys));
    } catch (SQLException e) {
      if (String.valueOf(e.getSQLState()).startsWith(BAD_LOGIN)) {
        throw new GateException("The change feed cannot log in: " + e.getMessage(), e);
      }
      LOG.log(Level.DEBUG, "The change feed will check its server later", e);
    }
  }

  static void requireVersion(int major) {
    if (major < 14) {
      throw new GateException("The change feed needs PostgreSQL 14 or later, but this is " + major);
    }
  }

  public static void requireSettings(SqlConnection sql) throws SQLException {
    if (sql.hasRow("SELECT 1 WHERE pg_catalog.pg_is_in_recovery()")) {
      throw new GateException("The change feed's server is a replica; give it the primary's URL");
    }
    String level = sql.string("SHOW wal_level");
    if (!level.equals("logical")) {
      throw new GateException(
          "The change feed needs wal_level = logical, but it is "
              + level
              + "; run ALTER SYSTEM SET wal_level = logical, and restart the server");
    }
    for (String limit : new String[] {"max_wal_senders", "max_replication_slots"}) {
      if (sql.string("SHOW " + limit).equals("0")) {
        throw new GateException(
            "The change feed cannot run with " + limit + " = 0; raise it, and restart the server");
      }
    }
    if (sql.hasRow("SELECT 1 FROM pg_catalog.pg_extension WHERE extname = 'citus'")) {
      throw new GateException(
          "The change feed cannot follow a Citus database, whose rows may be written on other servers");
    }
    if (sql.hasRow("SELECT 1 WHERE " + ANY_STANDBY_COUNTS)) {
      throw anyStandbyCounts();
    }
  }

  public static GateException anyStandbyCounts() {
    return new GateException(
        "The server would count the change feed as a synchronous standby, though it stores nothing;"
            + " replace the * in synchronous_standby_names with the names of the real standbys");
  }

  /**
   * Opens a replication connection to find out, as hosted servers grant that right in ways of their
   * own.
   */
  private static void requireReplication(FeedConnector connector, SqlConnection sql)
      throws SQLException {
    try {
      connector.replication(NAME).close();
    } catch (SQLException e) {
      if (FORBIDDEN.equals(e.getSQLState())) {
        throw new GateException(
            "The change feed's role may not replicate; run ALTER ROLE "
                + role(sql)
                + " REPLICATION",
            e);
      }
      throw e;
    }
  }

  static String role(SqlConnection sql) throws SQLException {
    return FeedConnector.quote(sql.string("SELECT current_user"));
  }

  public static JdbcKeys.Location locate(JdbcKeys<?> keys) throws SQLException {
    try {
      return keys.locate();
    } catch (SQLException e) {
      if (FORBIDDEN.equals(e.getSQLState())) {
        throw new GateException(
            "The change feed's role cannot read the keys; GRANT it USAGE on their schema and SELECT"
                + " on their column. "
                + e.getMessage(),
            e);
      }
      throw e;
    }
  }
}
