package io.bloomgate.postgres.internal.server;

import io.bloomgate.dao.GateException;
import io.bloomgate.dao.internal.jdbc.SqlConnection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;

/**
 * Recognises a connection pooler, such as PgBouncer. The feed cannot use one: its settings, locks
 * and slot belong to a session, and would pass to the pooler's other clients.
 */
public final class Pooler {
  public static final String ADVICE = "give it the URL of the primary itself";

  private Pooler() {}

  /** A pooler gives the driver a process id of its own, as its sessions on the server change. */
  public static boolean isBehind(SqlConnection sql) throws SQLException {
    int told = sql.connection().unwrap(PGConnection.class).getBackendPID();
    return !sql.string("SELECT pg_catalog.pg_backend_pid()").equals(Integer.toString(told));
  }

  /** Returns whether a login failed on a parameter that PostgreSQL itself would have taken. */
  static boolean hasRefused(SQLException failure) {
    return String.valueOf(failure.getMessage()).contains("unsupported startup parameter");
  }

  static GateException refusal(@Nullable SQLException cause) {
    return new GateException(
        "The change feed cannot run through a pooler such as PgBouncer; " + ADVICE, cause);
  }
}
