package io.bloomgate.postgres.internal.server;

import io.bloomgate.dao.GateException;
import io.bloomgate.dao.JdbcKeys.Location;
import io.bloomgate.dao.internal.jdbc.SqlConnection;
import java.sql.SQLException;
import java.util.List;

/** Decides which tables one session's stream carries. Thread-safe once it is open. */
public abstract sealed class Publication permits OwnPublication, GivenPublication {
  public final String name;

  private String fingerprintQuery = "";
  private String versionQuery = "";
  private List<String> version = List.of();

  Publication(String name) {
    this.name = name;
  }

  public static Publication of(FeedSource source, String session) {
    String given = source.publication();
    return given == null ? new OwnPublication(session) : new GivenPublication(given);
  }

  /** Refuses a column that this role could not follow. Changes nothing, and needs no opening. */
  abstract void requireUsable(SqlConnection sql, Location location) throws SQLException;

  /** Call before the slot is made, as each change is decoded by the catalogs of its own time. */
  public void open(SqlConnection sql) throws SQLException {
    List<Long> oids =
        sql.rows(
            "SELECT oid FROM pg_catalog.pg_publication WHERE pubname = ?::name",
            row -> row.getLong(1),
            name);
    if (oids.isEmpty()) {
      throw new GateException(
          "The publication "
              + name
              + " does not exist; run CREATE PUBLICATION "
              + FeedConnector.quote(name)
              + " FOR TABLE ... WITH (publish = 'insert, update')");
    }
    versionQuery =
        "SELECT p.xmin::text"
            + entriesInVersion(FeedConnector.majorVersion(sql))
            + " FROM pg_catalog.pg_publication p WHERE p.oid = "
            + oids.get(0);
    version = sql.strings(versionQuery);
    fingerprintQuery =
        CatalogFingerprint.query(FeedConnector.majorVersion(sql), oids.get(0), versionQuery);
  }

  /**
   * The version of a publication is a text that changes whenever someone else alters it. This
   * returns SQL that appends the tables of publication {@code p} to it, or nothing if the feed
   * changes those itself.
   */
  abstract String entriesInVersion(int serverVersion);

  public final CatalogFingerprint fingerprint(SqlConnection sql, Location location)
      throws SQLException {
    return CatalogFingerprint.take(sql, fingerprintQuery, location);
  }

  /** Returns whether someone else has altered or dropped it, so that a new session is needed. */
  public final boolean wasAltered(SqlConnection sql) throws SQLException {
    return !version.equals(sql.strings(versionQuery));
  }

  /**
   * Makes sure that the stream carries the column's keys, for each transaction that first writes to
   * it after this call, while the fingerprint stays the one returned.
   */
  public abstract CatalogFingerprint include(SqlConnection sql, Object user, Location location)
      throws SQLException, InterruptedException;

  /** Says that a user no longer needs its tables. */
  public void exclude(FeedConnector connector, Object user) throws SQLException {}

  /** Removes what dead sessions have left behind. */
  public void dropOrphans(SqlConnection sql) throws SQLException {}

  public void close(FeedConnector connector) throws SQLException {}
}
