package io.bloomgate.postgres.internal.server;

import io.bloomgate.dao.JdbcKeys.Location;
import io.bloomgate.dao.internal.jdbc.SqlConnection;
import java.sql.SQLException;

/** A publication that the user keeps. The feed only checks it. */
final class GivenPublication extends Publication {
  /**
   * Gives a row if the publication has all inserts and updates of a column, by its table or by a
   * parent. It reads the view as JSON, because that has no row filters or column lists before
   * version 15.
   */
  private static final String CARRIES =
      """
      SELECT 1 FROM pg_catalog.pg_publication p
      JOIN pg_catalog.pg_publication_tables t ON t.pubname = p.pubname
      JOIN pg_catalog.pg_namespace n ON n.nspname = t.schemaname
      JOIN pg_catalog.pg_class c ON c.relnamespace = n.oid AND c.relname = t.tablename,
      pg_catalog.to_jsonb(t) j
      WHERE p.pubname = ?::name AND p.pubinsert AND p.pubupdate AND j ->> 'rowfilter' IS NULL
        AND COALESCE(pg_catalog.jsonb_exists(j -> 'attnames', ?), true)
        AND (c.oid = ?::oid OR c.oid IN (SELECT relid FROM pg_catalog.pg_partition_ancestors(?::oid)))
      """;

  private static final String ENTRIES =
      " || ARRAY(SELECT oid FROM pg_catalog.%s WHERE %s = p.oid ORDER BY oid)::text";

  GivenPublication(String name) {
    super(name);
  }

  @Override
  String entriesInVersion(int serverVersion) {
    return ENTRIES.formatted("pg_publication_rel", "prpubid")
        + (serverVersion < 15 ? "" : ENTRIES.formatted("pg_publication_namespace", "pnpubid"));
  }

  @Override
  void requireUsable(SqlConnection sql, Location location) throws SQLException {
    open(sql);
    include(sql, this, location);
  }

  @Override
  public CatalogFingerprint include(SqlConnection sql, Object user, Location location)
      throws SQLException {
    CatalogFingerprint fingerprint = fingerprint(sql, location).requireDecodable();
    if (sql.hasRow(
        "SELECT 1 FROM pg_catalog.pg_class WHERE oid = ?::regclass AND relispartition",
        location.table())) {
      throw location.refusal(
          "a publication may report a partition's rows as its parent's; gate the parent, or let the"
              + " feed make its own publication");
    }
    for (CatalogFingerprint.Relation leaf : fingerprint.leaves()) {
      if (!sql.hasRow(CARRIES, name, location.column(), leaf.oid(), leaf.oid())) {
        throw location.refusal(
            "its publication must have inserts and updates, of this column, with no row filter; if"
                + " the table is missing, run ALTER PUBLICATION "
                + FeedConnector.quote(name)
                + " ADD TABLE "
                + leaf.name());
      }
    }
    return fingerprint;
  }
}
