package io.bloomgate.postgres.internal.server;

import static java.util.stream.Collectors.joining;

import io.bloomgate.dao.JdbcKeys.Location;
import io.bloomgate.dao.internal.jdbc.SqlConnection;
import io.bloomgate.internal.background.BackOff;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;

/**
 * What the catalogs say of a column, in its table and in every partition and child.
 *
 * <p>A schema change can bring keys that are never decoded: attaching a loaded partition, rewriting
 * the column, or swapping two tables by name. Each such change gives another fingerprint. That
 * includes the {@code xmin} of the catalog rows, so even a change that has been undone again shows.
 */
public record CatalogFingerprint(Location location, List<Relation> relations) {
  /**
   * The column's table, or one of its partitions or children.
   *
   * @param name quoted for SQL
   * @param generated whether the key column is generated
   * @param identified whether it has a replica identity that allows updates while it is published
   * @param entry the oid of its row in {@code pg_publication_rel}, or 0
   * @param publication the version of the publication as a whole
   * @param version changes with the table's storage, its parent and the key column
   */
  public record Relation(
      long oid,
      String name,
      boolean partitioned,
      boolean heap,
      boolean logged,
      boolean generated,
      boolean identified,
      long entry,
      String publication,
      String version) {}

  /**
   * Takes no lock on the tables. Access method 2 is the heap. From version 18 on, an identity that
   * has a generated column does not count, as it fails updates too.
   */
  private static final String QUERY =
      """
      WITH RECURSIVE tree(oid, edge) AS (
        SELECT pg_catalog.to_regclass(?)::oid, ''
        UNION ALL
        SELECT i.inhrelid, i.xmin::text FROM tree JOIN pg_catalog.pg_inherits i ON i.inhparent = tree.oid)
      SELECT c.oid, c.oid::regclass::text, c.relkind = 'p', c.relkind = 'r' AND c.relam = 2,
        c.relpersistence = 'p', a.attgenerated <> '',
        (c.relreplident = 'f' OR i.indkey IS NOT NULL) AND (%s OR NOT EXISTS (
          SELECT FROM pg_catalog.pg_attribute g
          WHERE g.attrelid = c.oid AND g.attgenerated <> '' AND NOT g.attisdropped
            AND (c.relreplident = 'f' OR g.attnum = ANY (i.indkey)))),
        (SELECT r.oid FROM pg_catalog.pg_publication_rel r WHERE r.prrelid = c.oid AND r.prpubid = %d),
        COALESCE((%s), ''),
        pg_catalog.concat_ws(' ', tree.edge, c.xmin, c.relfilenode, a.attnum, a.xmin)
      FROM tree JOIN pg_catalog.pg_class c ON c.oid = tree.oid
      LEFT JOIN pg_catalog.pg_attribute a ON a.attrelid = c.oid AND a.attname = ?::name
      LEFT JOIN pg_catalog.pg_index i ON i.indrelid = c.oid AND i.indisvalid AND i.indimmediate
        AND CASE c.relreplident WHEN 'd' THEN i.indisprimary WHEN 'i' THEN i.indisreplident END
      ORDER BY c.oid, tree.edge
      """;

  private static final String WRITERS =
      """
      SELECT DISTINCT l.virtualtransaction FROM pg_catalog.pg_locks l
      JOIN pg_catalog.pg_database d ON d.oid = l.database AND d.datname = pg_catalog.current_database()
      WHERE l.mode = 'RowExclusiveLock' AND l.granted AND l.relation = ANY (?::oid[])
      """;

  /** Returns the query for {@link #take}. {@code publicationVersion} is a query of one text. */
  static String query(int serverVersion, long publicationOid, String publicationVersion) {
    return QUERY.formatted(serverVersion < 18, publicationOid, publicationVersion);
  }

  static CatalogFingerprint take(SqlConnection sql, String query, Location location)
      throws SQLException {
    return new CatalogFingerprint(
        location,
        sql.rows(
            query,
            row ->
                new Relation(
                    row.getLong(1),
                    row.getString(2),
                    row.getBoolean(3),
                    row.getBoolean(4),
                    row.getBoolean(5),
                    row.getBoolean(6),
                    row.getBoolean(7),
                    row.getLong(8),
                    row.getString(9),
                    row.getString(10)),
            location.table(),
            location.column()));
  }

  /** Returns the tables that hold rows. */
  List<Relation> leaves() {
    return relations.stream().filter(relation -> !relation.partitioned).toList();
  }

  /** Refuses a column whose keys are not all decoded, or a table that must not be published. */
  CatalogFingerprint requireDecodable() throws SQLException {
    if (relations.isEmpty()) {
      throw new SQLException("Table " + location.table() + " no longer exists");
    }
    for (Relation leaf : leaves()) {
      if (!leaf.heap) {
        throw location.refusal(
            leaf.name
                + " is not a local heap table, so writes to it may not be decoded; move its rows to one");
      }
      if (!leaf.logged) {
        throw location.refusal(
            "writes to an unlogged table are not decoded; run ALTER TABLE "
                + leaf.name
                + " SET LOGGED");
      }
      if (leaf.generated) {
        throw location.refusal(
            "a generated column is not decoded; fill an ordinary column by a trigger instead");
      }
      if (!leaf.identified) {
        throw location.refusal(
            "with no usable replica identity, a published table refuses every UPDATE; give "
                + leaf.name
                + " a primary key that is not deferrable, or run ALTER TABLE "
                + leaf.name
                + " REPLICA IDENTITY FULL");
      }
    }
    return this;
  }

  /**
   * Waits for the transactions that are writing to these tables now. Each holds its lock until
   * after its commit is visible, and through any wait for a standby or a second phase.
   */
  public void awaitWriters(SqlConnection sql) throws SQLException, InterruptedException {
    String oids = relations.stream().map(r -> Long.toString(r.oid)).collect(joining(",", "{", "}"));
    List<String> writers = sql.strings(WRITERS, oids);
    BackOff backOff = new BackOff(Duration.ofMillis(1), Duration.ofMillis(250));
    while (!writers.isEmpty()) {
      backOff.sleep();
      writers.retainAll(sql.strings(WRITERS, oids));
    }
  }
}
