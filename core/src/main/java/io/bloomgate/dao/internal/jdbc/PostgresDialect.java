package io.bloomgate.dao.internal.jdbc;

import io.bloomgate.dao.internal.gate.KeyComparison;
import java.sql.SQLException;
import java.util.List;
import java.util.regex.Pattern;

/** PostgreSQL 12 and later. */
final class PostgresDialect implements Dialect {
  private static final String FORBIDDEN = "42501";

  /** Distributed databases that borrow the name either begin otherwise, or add their own. */
  private static final Pattern VERSION =
      Pattern.compile("PostgreSQL (1[2-9]|[2-9]\\d)(?!.*(-YB-|Greenplum|Cloudberry)).*");

  /** The table, its partitions and its children, as far as they are no plain, lasting tables. */
  private static final String ODD_RELATIONS =
      """
      WITH RECURSIVE family (oid) AS (
        SELECT ?::regclass::oid
        UNION SELECT inhrelid FROM pg_catalog.pg_inherits JOIN family ON inhparent = family.oid)
      SELECT 1 FROM family JOIN pg_catalog.pg_class USING (oid)
      WHERE relkind NOT IN ('r', 'p') OR relpersistence = 't'
      """;

  private static final String LOOSE_COLLATION =
      """
      SELECT c.collname FROM pg_catalog.pg_attribute a
      JOIN pg_catalog.pg_collation c ON c.oid = a.attcollation
      WHERE a.attrelid = ?::regclass AND a.attname = ?::name AND NOT c.collisdeterministic
      """;

  /**
   * {@code citext} compares what {@code lower} gives, and Unicode has cased letters in its first
   * two planes only. Three letters are lowered in a way that depends on their neighbours: a final
   * sigma, and in Turkish and Lithuanian an i and its dot. Their forms are merged.
   */
  private static final String LOWER_CASE =
      """
      SELECT n, lowered FROM pg_catalog.generate_series(1, 131071) n,
        LATERAL (SELECT CASE WHEN n NOT BETWEEN 55296 AND 57343 THEN pg_catalog.chr(n) END) a (c),
        LATERAL pg_catalog.translate(pg_catalog.lower(c), 'ςı' || chr(775), 'σi') lowered
      WHERE lowered <> c ORDER BY n
      """;

  /** Every role may read these columns. Autovacuum has no user. */
  private static final String OLD_SNAPSHOTS =
      """
      SELECT 'pid ' || a.pid || ' (' || l.virtualxid || ')'
      FROM pg_catalog.pg_stat_activity a
      JOIN pg_catalog.pg_locks l ON l.pid = a.pid AND l.virtualxid = l.virtualtransaction
      WHERE a.datname = current_database() AND a.pid <> pg_backend_pid() AND a.usesysid IS NOT NULL
        AND age(a.backend_xmin)
          > age((txid_snapshot_xmax(txid_current_snapshot()) % 4294967296)::text::xid)
      """;

  static boolean recognises(SqlConnection sql) throws SQLException {
    return VERSION.matcher(sql.string("SELECT version()")).matches();
  }

  @Override
  public String oldSnapshotsQuery() {
    return OLD_SNAPSHOTS;
  }

  /**
   * Ends the transaction that a pool's initial SQL leaves open. It is committed, since a rollback
   * would undo its {@code SET}s, such as the search path.
   *
   * @throws SQLException if it has written, and so is somebody else's to end
   */
  @Override
  public void endEarlierTransaction(SqlConnection sql) throws SQLException {
    if (sql.hasRow("SELECT 1 WHERE pg_catalog.txid_current_if_assigned() IS NOT NULL")) {
      throw new SQLException(
          "The data source gave out a connection with uncommitted writes; have the pool commit its"
              + " initial SQL, and roll back what it gets back");
    }
    sql.connection().commit();
  }

  @Override
  public KeyComparison<String> compareText(SqlConnection sql, Column column, TextSettings settings)
      throws SQLException {
    String type = column.typeName();
    boolean citext = type.equals("citext") || type.endsWith(".\"citext\"");
    if (!citext && !List.of("text", "varchar", "bpchar").contains(type)) {
      throw column.notText();
    }
    if (citext) {
      settings.requireIgnoresCase();
    } else if (type.equals("bpchar")) {
      settings.requireIgnoresPadding("it ignores trailing spaces");
    } else if (type.equals("varchar") && column.precision() != Integer.MAX_VALUE) {
      settings.requireIgnoresPadding("it cuts off spaces beyond its length");
    }
    List<String> loose = sql.strings(LOOSE_COLLATION, column.table(), column.name());
    if (!loose.isEmpty()) {
      return settings.requireVouched(
          "its collation " + loose.get(0) + " is nondeterministic",
          "use citext, or a deterministic collation");
    }
    String encoding = sql.string("SHOW server_encoding");
    // The other encodings give some characters one code, and chr() does not cover them.
    if (!encoding.equals("UTF8")
        && (citext || !encoding.matches("SQL_ASCII|LATIN.*|WIN.*|ISO_8859.*|KOI8.*"))) {
      return settings.requireVouched(
          "the database's encoding " + encoding + " is untested with it", "use UTF8");
    }
    return citext
        ? new KeyComparison<>(
            "citext",
            settings.table("citext", () -> CodePointTable.read(sql, LOWER_CASE, null)),
            false,
            null)
        : KeyComparison.plain();
  }

  @Override
  public SqlConnection.Restore beginScan(SqlConnection sql, Column column, boolean vouched)
      throws SQLException {
    sql.rollback();
    // A serializable scan could make the application's transactions fail.
    if (sql.string("SHOW transaction_isolation").equals("serializable")) {
      sql.execute("SET TRANSACTION ISOLATION LEVEL READ COMMITTED");
    }
    if (sql.hasRow("SELECT 1 WHERE pg_catalog.pg_is_in_recovery()")) {
      throw column.onReplica();
    }
    if (sql.hasRow(ODD_RELATIONS, column.table())) {
      throw column.notInTable();
    }
    sql.execute("SET LOCAL row_security = off");
    try {
      sql.execute(column.query() + " WHERE 1 = 0");
    } catch (SQLException e) {
      if (!FORBIDDEN.equals(e.getSQLState())) {
        throw e;
      }
      throw column.refusal(
          "row-level security would hide rows from the scan; scan as a role with BYPASSRLS");
    }
    return () -> {};
  }

  /** Uses a cursor of its own, as the driver's depends on its settings. */
  @Override
  public void scan(SqlConnection sql, Column column, SqlConnection.RowSink sink)
      throws SQLException {
    sql.execute("DECLARE bloomgate_keys NO SCROLL CURSOR FOR " + column.query());
    long fetched;
    do {
      fetched = sql.stream("FETCH " + FETCH_SIZE + " FROM bloomgate_keys", 0, sink);
    } while (fetched > 0);
  }
}
