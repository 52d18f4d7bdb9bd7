package io.bloomgate.postgres;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.bloomgate.dao.GateException;
import io.bloomgate.dao.JdbcKeys.Location;
import io.bloomgate.postgres.Fingerprint.Relation;
import java.lang.System.Logger.Level;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * A publication that lasts as long as one session, and has its name.
 *
 * <p>A published table with no replica identity refuses updates. So this lists only the tables that
 * are in use and have been checked: partitions one by one, never a parent that may gain more. It
 * leaves deletes out, which the gate does not need.
 */
final class OwnPublication extends Publication {
  /** A live session has connections that bear its name. Every role may read these columns. */
  private static final String ORPHANS =
      """
      SELECT p.pubname FROM pg_catalog.pg_publication p
      WHERE p.pubname ~ '^bloomgate_[0-9a-f]{32}$' AND pg_catalog.pg_has_role(p.pubowner, 'USAGE')
        AND NOT EXISTS (
          SELECT FROM pg_catalog.pg_stat_activity a WHERE a.application_name = p.pubname::text)
      """;

  private static final String TABLES =
      """
      SELECT r.prrelid, r.prrelid::regclass::text FROM pg_catalog.pg_publication_rel r
      JOIN pg_catalog.pg_publication p ON p.oid = r.prpubid WHERE p.pubname = ?::name
      """;

  private final String alter;

  // Guarded by this.
  private final Map<Object, Set<Long>> tablesByUser = new HashMap<>();
  private final Set<Long> settledEntries = new HashSet<>();
  private boolean untidy;

  private volatile boolean created;

  OwnPublication(String name) {
    super(name);
    this.alter = "ALTER PUBLICATION " + Sql.quote(name);
  }

  @Override
  void requireUsable(Sql sql, Location location) throws SQLException {
    String role = Prerequisites.role(sql);
    String otherwise = ", or name a publication that someone else has made with publication(...)";
    String database = sql.connection.getCatalog();
    if (!sql.hasRow("SELECT 1 WHERE pg_catalog.has_database_privilege(?, 'CREATE')", database)) {
      throw new GateException(
          "The change feed's role may not create a publication; run GRANT CREATE ON DATABASE "
              + Sql.quote(database)
              + " TO "
              + role
              + otherwise);
    }
    String unpublished = Fingerprint.query(sql.majorVersion(), 0, "''");
    for (Relation leaf : Fingerprint.take(sql, unpublished, location).requireDecodable().leaves()) {
      if (!sql.hasRow(
          "SELECT 1 FROM pg_catalog.pg_class"
              + " WHERE oid = ?::oid AND pg_catalog.pg_has_role(relowner, 'USAGE')",
          leaf.oid())) {
        throw location.refusal(
            "only the owner of "
                + leaf.name()
                + " may publish it; GRANT that role TO "
                + role
                + otherwise);
      }
    }
  }

  @Override
  void open(Sql sql) throws SQLException {
    sweep(sql);
    created = true;
    sql.execute("CREATE PUBLICATION " + Sql.quote(name) + " WITH (publish = 'insert, update')");
    super.open(sql);
  }

  @Override
  String entriesInVersion(int serverVersion) {
    return "";
  }

  /**
   * Servers before the minor releases of May 2025 can remember a table as unpublished for good, if
   * they decode a transaction that wrote to it both before and after it was added. So once those
   * have ended, the table is dropped and added again in one transaction, which clears that memory.
   */
  @Override
  Fingerprint include(Sql sql, Object user, Location location)
      throws SQLException, InterruptedException {
    Fingerprint fingerprint = add(sql, user, location, leaf -> leaf.entry() == 0);
    while (!isSettled(fingerprint)) {
      fingerprint.awaitWriters(sql);
      fingerprint = settle(sql, user, fingerprint);
    }
    return fingerprint;
  }

  private synchronized boolean isSettled(Fingerprint fingerprint) {
    return fingerprint.leaves().stream().allMatch(leaf -> settledEntries.contains(leaf.entry()));
  }

  private synchronized Fingerprint settle(Sql sql, Object user, Fingerprint waitedFor)
      throws SQLException {
    Set<Long> entries = waitedFor.leaves().stream().map(Relation::entry).collect(toSet());
    entries.removeAll(settledEntries);
    Set<Long> ready =
        fingerprint(sql, waitedFor.location()).leaves().stream()
            .filter(leaf -> leaf.entry() != 0 && entries.contains(leaf.entry()))
            .map(Relation::oid)
            .collect(toSet());
    Fingerprint fingerprint =
        add(
            sql,
            user,
            waitedFor.location(),
            leaf -> leaf.entry() == 0 || ready.contains(leaf.oid()));
    for (Relation leaf : fingerprint.leaves()) {
      if (ready.contains(leaf.oid())) {
        settledEntries.add(leaf.entry());
      }
    }
    return fingerprint;
  }

  /** Gives each chosen table a new entry. After a failure, the connection must be closed. */
  private synchronized Fingerprint add(
      Sql sql, Object user, Location location, Predicate<Relation> chosen) throws SQLException {
    sql.execute("BEGIN");
    List<Relation> leaves = fingerprint(sql, location).requireDecodable().leaves();
    List<Relation> added = leaves.stream().filter(chosen).toList();
    change(
        sql, "DROP", added.stream().filter(leaf -> leaf.entry() != 0).map(Relation::name).toList());
    change(sql, "ADD", added.stream().map(Relation::name).toList());
    // Checked again under the locks that adding took, which keep schema changes out.
    Fingerprint fingerprint = fingerprint(sql, location).requireDecodable();
    tablesByUser.put(user, leaves.stream().map(Relation::oid).collect(toSet()));
    sql.execute("COMMIT");
    dropUnused(sql);
    return fingerprint;
  }

  @Override
  synchronized void exclude(Server server, Object user) throws SQLException {
    untidy |= tablesByUser.remove(user) != null;
    if (untidy) {
      try (Sql sql = server.control(name)) {
        dropUnused(sql);
      }
    }
  }

  private synchronized void dropUnused(Sql sql) throws SQLException {
    Set<Long> used = tablesByUser.values().stream().flatMap(Set::stream).collect(toSet());
    List<String> unused =
        sql.rows(TABLES, row -> Map.entry(row.getLong(1), row.getString(2)), name).stream()
            .filter(table -> !used.contains(table.getKey()))
            .map(Map.Entry::getValue)
            .toList();
    change(sql, "DROP", unused);
    untidy = false;
  }

  private void change(Sql sql, String verb, List<String> tables) throws SQLException {
    if (!tables.isEmpty()) {
      sql.execute(
          tables.stream().collect(joining(", ONLY ", alter + " " + verb + " TABLE ONLY ", "")));
    }
  }

  @Override
  void sweep(Sql sql) throws SQLException {
    for (String orphan : sql.strings(ORPHANS)) {
      try {
        drop(sql, orphan);
      } catch (SQLException e) {
        Stream.LOG.log(Level.DEBUG, "Another session may be dropping " + orphan + " too", e);
      }
    }
  }

  @Override
  void close(Server server) throws SQLException {
    if (created) {
      try (Sql sql = server.control(name)) {
        drop(sql, name);
      }
    }
  }

  private static void drop(Sql sql, String publication) throws SQLException {
    sql.execute("DROP PUBLICATION IF EXISTS " + Sql.quote(publication));
  }
}
