package io.bloomgate.dao;

import io.bloomgate.internal.Queries;
import java.sql.Connection;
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

  static boolean recognises(Connection connection) throws SQLException {
    return VERSION.matcher(Queries.strings(connection, "SELECT version()").get(0)).matches();
  }

  @Override
  public void endEarlierTransaction(Database database) throws SQLException {
    Queries.endEarlierPostgresTransaction(database.connection);
  }

  @Override
  public Comparison<String> compareText(Database database, Column column, TextSettings settings)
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
    List<String> loose = database.strings(LOOSE_COLLATION, column.table(), column.name());
    if (!loose.isEmpty()) {
      return settings.requireVouched(
          "its collation " + loose.get(0) + " is nondeterministic",
          "use citext, or a deterministic collation");
    }
    String encoding = database.string("SHOW server_encoding");
    // The other encodings give some characters one code, and chr() does not cover them.
    if (!encoding.equals("UTF8")
        && (citext || !encoding.matches("SQL_ASCII|LATIN.*|WIN.*|ISO_8859.*|KOI8.*"))) {
      return settings.requireVouched(
          "the database's encoding " + encoding + " is untested with it", "use UTF8");
    }
    return citext
        ? new Comparison<>(
            "citext",
            settings.table("citext", () -> CodePointTable.read(database, LOWER_CASE, null)),
            false,
            null)
        : Comparison.plain();
  }

  @Override
  public Database.Restore beginScan(Database database, Column column, boolean vouched)
      throws SQLException {
    database.rollback();
    // A serializable scan could make the application's transactions fail.
    if (database.string("SHOW transaction_isolation").equals("serializable")) {
      database.execute("SET TRANSACTION ISOLATION LEVEL READ COMMITTED");
    }
    if (database.hasRow("SELECT 1 WHERE pg_catalog.pg_is_in_recovery()")) {
      throw column.onReplica();
    }
    if (database.hasRow(ODD_RELATIONS, column.table())) {
      throw column.notInTable();
    }
    database.execute("SET LOCAL row_security = off");
    try {
      database.execute(column.query() + " WHERE 1 = 0");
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
  public void scan(Database database, Column column, RowSink sink) throws SQLException {
    database.execute("DECLARE bloomgate_keys NO SCROLL CURSOR FOR " + column.query());
    long fetched;
    do {
      fetched = database.stream("FETCH " + FETCH_SIZE + " FROM bloomgate_keys", 0, sink);
    } while (fetched > 0);
  }
}
