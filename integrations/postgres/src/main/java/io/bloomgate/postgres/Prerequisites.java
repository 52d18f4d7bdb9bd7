package io.bloomgate.postgres;

import io.bloomgate.dao.GateException;
import io.bloomgate.dao.JdbcKeys;
import io.bloomgate.internal.background.DaemonThreads;
import io.bloomgate.internal.background.StartCheck;
import java.lang.System.Logger.Level;
import java.sql.SQLException;
import java.util.concurrent.Executors;

/** What the feed needs of the server and of its role. Each refusal gives the fix. */
final class Prerequisites {
  /** True if the server would take any stream, and so this one, for a synchronous standby. */
  static final String ANY_STANDBY_COUNTS =
      "pg_catalog.strpos(pg_catalog.current_setting('synchronous_standby_names'), '*') > 0";

  private static final String FORBIDDEN = "42501";
  private static final String BAD_LOGIN = "28";
  private static final String NAME = "bloomgate check";

  private Prerequisites() {}

  /** Throws only for what is known to be wrong. Other trouble is the running feed's to report. */
  static void refuseIfUnmet(Stream.Source source, JdbcKeys<?> keys) {
    StartCheck.run(
        DaemonThreads.dedicated(),
        GateException.class,
        Executors.callable(() -> check(source, keys)));
  }

  private static void check(Stream.Source source, JdbcKeys<?> keys) {
    try (Sql sql = source.server().control(NAME)) {
      requireSettings(sql);
      requireReplication(source.server(), sql);
      Publication.of(source, NAME).requireUsable(sql, locate(keys));
    } catch (SQLException e) {
      if (String.valueOf(e.getSQLState()).startsWith(BAD_LOGIN)) {
        throw new GateException("The change feed cannot log in: " + e.getMessage(), e);
      }
      Stream.LOG.log(Level.DEBUG, "The change feed will check its server later", e);
    }
  }

  static void requireVersion(int major) {
    if (major < 14) {
      throw new GateException("The change feed needs PostgreSQL 14 or later, but this is " + major);
    }
  }

  static void requireSettings(Sql sql) throws SQLException {
    if (sql.hasRow("SELECT 1 WHERE pg_catalog.pg_is_in_recovery()")) {
      throw new GateException("The change feed's server is a replica; give it the primary's URL");
    }
    String level = sql.strings("SHOW wal_level").get(0);
    if (!level.equals("logical")) {
      throw new GateException(
          "The change feed needs wal_level = logical, but it is "
              + level
              + "; run ALTER SYSTEM SET wal_level = logical, and restart the server");
    }
    for (String limit : new String[] {"max_wal_senders", "max_replication_slots"}) {
      if (sql.strings("SHOW " + limit).get(0).equals("0")) {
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

  static GateException anyStandbyCounts() {
    return new GateException(
        "The server would count the change feed as a synchronous standby, though it stores nothing;"
            + " replace the * in synchronous_standby_names with the names of the real standbys");
  }

  /** Tries it, as hosted servers grant replication in ways of their own. */
  private static void requireReplication(Server server, Sql sql) throws SQLException {
    try {
      server.replication(NAME).close();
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

  static String role(Sql sql) throws SQLException {
    return Sql.quote(sql.strings("SELECT current_user").get(0));
  }

  static JdbcKeys.Location locate(JdbcKeys<?> keys) throws SQLException {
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
