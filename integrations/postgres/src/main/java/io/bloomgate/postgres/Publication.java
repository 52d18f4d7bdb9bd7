package io.bloomgate.postgres;

import io.bloomgate.dao.GateException;
import io.bloomgate.dao.JdbcKeys.Location;
import java.sql.SQLException;
import java.util.List;

/** Decides which tables one session's stream carries. Thread-safe once it is open. */
abstract sealed class Publication permits OwnPublication, GivenPublication {
  final String name;

  private String fingerprintQuery = "";
  private String versionQuery = "";
  private List<String> version = List.of();

  Publication(String name) {
    this.name = name;
  }

  static Publication of(Stream.Source source, String session) {
    String given = source.publication();
    return given == null ? new OwnPublication(session) : new GivenPublication(given);
  }

  /** Refuses a column that this role could not follow. Changes nothing, and needs no opening. */
  abstract void requireUsable(Sql sql, Location location) throws SQLException;

  /** Call before the slot is made, as each change is decoded by the catalogs of its own time. */
  void open(Sql sql) throws SQLException {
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
              + Sql.quote(name)
              + " FOR TABLE ... WITH (publish = 'insert, update')");
    }
    versionQuery =
        "SELECT p.xmin::text"
            + entriesInVersion(sql.majorVersion())
            + " FROM pg_catalog.pg_publication p WHERE p.oid = "
            + oids.get(0);
    version = sql.strings(versionQuery);
    fingerprintQuery = Fingerprint.query(sql.majorVersion(), oids.get(0), versionQuery);
  }

  /** Returns SQL that appends to the version of publication {@code p} what only others change. */
  abstract String entriesInVersion(int serverVersion);

  final Fingerprint fingerprint(Sql sql, Location location) throws SQLException {
    return Fingerprint.take(sql, fingerprintQuery, location);
  }

  /** Returns whether someone else has altered or dropped it, so that a new session is needed. */
  final boolean wasAltered(Sql sql) throws SQLException {
    return !version.equals(sql.strings(versionQuery));
  }

  /**
   * Makes sure that the stream carries the column's keys, for each transaction that first writes to
   * it after this call, while the fingerprint stays the one returned.
   */
  abstract Fingerprint include(Sql sql, Object user, Location location)
      throws SQLException, InterruptedException;

  /** Says that a user no longer needs its tables. */
  void exclude(Server server, Object user) throws SQLException {}

  /** Removes what dead sessions have left behind. */
  void sweep(Sql sql) throws SQLException {}

  void close(Server server) throws SQLException {}
}
