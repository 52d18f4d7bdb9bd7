package io.bloomgate.postgres.internal.server;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.bloomgate.dao.GateException;
import io.bloomgate.dao.JdbcKeys.Location;
import io.bloomgate.dao.internal.jdbc.SqlConnection;
import io.bloomgate.postgres.internal.server.CatalogFingerprint.Relation;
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
  private static final System.Logger LOG = System.getLogger("io.bloomgate");

  /**
   * Finds the publications of dead sessions. A live session has connections that bear its name, and
   * every role may read that column of {@code pg_stat_activity}.
   */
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
  private final Set<Long> readdedEntries = new HashSet<>();
  private boolean hasUnusedTables;

  private volatile boolean created;

  OwnPublication(String name) {
    super(name);
    this.alter = "ALTER PUBLICATION " + FeedConnector.quote(name);
  }

  @Override
  void requireUsable(SqlConnection sql, Location location) throws SQLException {
    String role = Prerequisites.role(sql);
    String otherwise = ", or name a publication that someone else has made with publication(...)";
    String database = sql.connection().getCatalog();
    if (!sql.hasRow("SELECT 1 WHERE pg_catalog.has_database_privilege(?, 'CREATE')", database)) {
      throw new GateException(
          "The change feed's role may not create a publication; run GRANT CREATE ON DATABASE "
              + FeedConnector.quote(database)
              + " TO "
              + role
              + otherwise);
    }
    String unpublished = CatalogFingerprint.query(FeedConnector.majorVersion(sql), 0, "''");
    for (Relation leaf :
        CatalogFingerprint.take(sql, unpublished, location).requireDecodable().leaves()) {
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
  public void open(SqlConnection sql) throws SQLException {
    dropOrphans(sql);
    created = true;
    sql.execute(
        "CREATE PUBLICATION " + FeedConnector.quote(name) + " WITH (publish = 'insert, update')");
    super.open(sql);
  }

  @Override
  String entriesInVersion(int serverVersion) {
    return "";
  }

  /**
   * Adds the column's tables, and then adds each a second time.
   *
   * <p>That works around a fault of servers before the minor releases of May 2025. If such a server
   * decodes a transaction that wrote to a table both before and after it was added, it can remember
   * the table as unpublished for good. So this waits for those transactions, and then drops and
   * adds the table in one transaction, which clears that memory. The loop is for partitions that
   * appear meanwhile.
   */
  @Override
  public CatalogFingerprint include(SqlConnection sql, Object user, Location location)
      throws SQLException, InterruptedException {
    CatalogFingerprint fingerprint = add(sql, user, location, leaf -> leaf.entry() == 0);
    while (!isReadded(fingerprint)) {
      fingerprint.awaitWriters(sql);
      fingerprint = readd(sql, user, fingerprint);
    }
    return fingerprint;
  }

  private synchronized boolean isReadded(CatalogFingerprint fingerprint) {
    return fingerprint.leaves().stream().allMatch(leaf -> readdedEntries.contains(leaf.entry()));
  }

  /**
   * Adds again the tables whose writers have been awaited, and adds any new table for the first
   * time.
   */
  private synchronized CatalogFingerprint readd(
      SqlConnection sql, Object user, CatalogFingerprint waitedFor) throws SQLException {
    Set<Long> entries = waitedFor.leaves().stream().map(Relation::entry).collect(toSet());
    entries.removeAll(readdedEntries);
    Set<Long> ready =
        fingerprint(sql, waitedFor.location()).leaves().stream()
            .filter(leaf -> leaf.entry() != 0 && entries.contains(leaf.entry()))
            .map(Relation::oid)
            .collect(toSet());
    CatalogFingerprint fingerprint =
        add(
            sql,
            user,
            waitedFor.location(),
            leaf -> leaf.entry() == 0 || ready.contains(leaf.oid()));
    for (Relation leaf : fingerprint.leaves()) {
      if (ready.contains(leaf.oid())) {
        readdedEntries.add(leaf.entry());
      }
    }
    return fingerprint;
  }

  /** Gives each chosen table a new entry. After a failure, the connection must be closed. */
  private synchronized CatalogFingerprint add(
      SqlConnection sql, Object user, Location location, Predicate<Relation> chosen)
      throws SQLException {
    sql.execute("BEGIN");
    List<Relation> leaves = fingerprint(sql, location).requireDecodable().leaves();
    List<Relation> added = leaves.stream().filter(chosen).toList();
    change(
        sql, "DROP", added.stream().filter(leaf -> leaf.entry() != 0).map(Relation::name).toList());
    change(sql, "ADD", added.stream().map(Relation::name).toList());
    // Checked again under the locks that adding took, which keep schema changes out.
    CatalogFingerprint fingerprint = fingerprint(sql, location).requireDecodable();
    tablesByUser.put(user, leaves.stream().map(Relation::oid).collect(toSet()));
    sql.execute("COMMIT");
    dropUnused(sql);
    return fingerprint;
  }

  @Override
  public synchronized void exclude(FeedConnector connector, Object user) throws SQLException {
    hasUnusedTables |= tablesByUser.remove(user) != null;
    if (hasUnusedTables) {
      try (SqlConnection sql = connector.control(name)) {
        dropUnused(sql);
      }
    }
  }

  private synchronized void dropUnused(SqlConnection sql) throws SQLException {
    Set<Long> used = tablesByUser.values().stream().flatMap(Set::stream).collect(toSet());
    List<String> unused =
        sql.rows(TABLES, row -> Map.entry(row.getLong(1), row.getString(2)), name).stream()
            .filter(table -> !used.contains(table.getKey()))
            .map(Map.Entry::getValue)
            .toList();
    change(sql, "DROP", unused);
    hasUnusedTables = false;
  }

  private void change(SqlConnection sql, String verb, List<String> tables) throws SQLException {
    if (!tables.isEmpty()) {
      sql.execute(
          tables.stream().collect(joining(", ONLY ", alter + " " + verb + " TABLE ONLY ", "")));
    }
  }

  @Override
  public void dropOrphans(SqlConnection sql) throws SQLException {
    for (String orphan : sql.strings(ORPHANS)) {
      try {
        drop(sql, orphan);
      } catch (SQLException e) {
        LOG.log(Level.DEBUG, "Another session may be dropping " + orphan + " too", e);
      }
    }
  }

  @Override
  public void close(FeedConnector connector) throws SQLException {
    if (created) {
      try (SqlConnection sql = connector.control(name)) {
        drop(sql, name);
      }
    }
  }

  private static void drop(SqlConnection sql, String publication) throws SQLException {
    sql.execute("DROP PUBLICATION IF EXISTS " + FeedConnector.quote(publication));
  }
}
