package io.bloomgate.spring.internal.gate;

import static java.util.Objects.requireNonNull;

import io.bloomgate.dao.internal.jdbc.BorrowedConnection;
import io.bloomgate.spring.internal.sql.Catalog;
import io.bloomgate.spring.internal.sql.TableColumn;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.sql.DataSource;

/** The starter's own queries of the database. They go through the pool, beneath its proxy. */
public final class DatabaseQueries {
  private static final String BUSY =
      """
      SELECT l.virtualtransaction FROM pg_locks l JOIN pg_stat_activity a ON a.pid = l.pid
      WHERE l.locktype = 'virtualxid' AND a.pid <> pg_backend_pid()
        AND a.datname = current_database() AND a.usename = session_user
        AND a.backend_type = 'client backend' AND (a.state = 'active' OR a.backend_xid IS NOT NULL)
        AND
      """
          + SoleWriterCheck.IS_NO_CHECK;

  static final String TRANSACTIONS = "SELECT virtualtransaction FROM pg_locks";

  private static final String NAMESAKES =
      """
      SELECT oid FROM pg_class WHERE relname = ?::name AND relkind IN ('r', 'p', 'v', 'm', 'f')
      """;

  /** A unique index on just the column, or on its lower or upper case. */
  private static final String UNIQUE =
      """
      SELECT 1 FROM pg_index i JOIN pg_attribute a ON a.attrelid = i.indrelid
      WHERE i.indrelid = to_regclass(?) AND a.attname = ?::name AND i.indisunique AND i.indnkeyatts = 1
        AND (i.indkey[0] = a.attnum OR pg_get_expr(i.indexprs, i.indrelid, true) IN (
          SELECT format(form, quote_ident(a.attname)) FROM unnest(
            ARRAY['lower(%s)', 'upper(%s)', 'lower(%s::text)', 'upper(%s::text)']) form))
      """;

  private static final String COLUMN =
      """
      SELECT 1 FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
      JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0
      WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND ?::text IN (
        concat_ws('.', c.relname, a.attname), concat_ws('.', n.nspname, c.relname, a.attname))
      """;

  private static final String SCHEMA =
      """
      SELECT n.nspname FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
      WHERE c.oid = to_regclass(?)
      """;

  public final DataSource source;

  private final Map<CaseCoverage.Rules, CaseCoverage> coverages = new ConcurrentHashMap<>();

  /** What a connection says of itself. */
  public record Facts(
      String product, int version, String url, String user, String database, int isolation) {}

  public DatabaseQueries(DataSource source) {
    this.source = source;
  }

  public Facts facts() throws SQLException {
    try (Connection connection = source.getConnection()) {
      return new Facts(
          connection.getMetaData().getDatabaseProductName(),
          connection.getMetaData().getDatabaseMajorVersion(),
          connection.getMetaData().getURL(),
          connection.getMetaData().getUserName(),
          connection.getCatalog(),
          connection.getTransactionIsolation());
    }
  }

  public Catalog catalog() throws SQLException {
    return query(Catalog::read);
  }

  /** Returns the schema in which SQL finds a table so spelled, or none. */
  public List<String> schemaOf(String table) throws SQLException {
    return strings(SCHEMA, table);
  }

  public boolean isUnique(String table, String column) throws SQLException {
    return !strings(UNIQUE, table, column).isEmpty();
  }

  /** Returns whether there is such a {@code table.column} or {@code schema.table.column}. */
  public boolean hasColumn(String name) throws SQLException {
    return !strings(COLUMN, name).isEmpty();
  }

  /** Asks for the case of each character only once for each collation, as that takes a while. */
  public CaseCoverage caseCoverageOf(String schema, TableColumn target) throws SQLException {
    return query(
        sql -> {
          List<CaseCoverage.Rules> rules =
              CaseCoverage.Rules.of(sql, schema, target.table(), target.column());
          if (rules.isEmpty()) {
            return CaseCoverage.none(target.column() + " is no column of a text type");
          }
          try {
            if (!coverages.containsKey(rules.get(0))) {
              coverages.put(rules.get(0), CaseCoverage.read(sql, rules.get(0)));
            }
            return requireNonNull(coverages.get(rules.get(0)));
          } catch (SQLException e) {
            // Other lookups need not wait for this. If the connection is lost, its rollback throws.
            return CaseCoverage.none("the server does not list its upper case: " + e.getMessage());
          }
        });
  }

  boolean isAmbiguous(String table) throws SQLException {
    return strings(NAMESAKES, table).size() > 1;
  }

  /** Returns the transactions of the application's role that are running or have written. */
  Set<String> busyTransactions() throws SQLException {
    return new HashSet<>(strings(BUSY));
  }

  /** Removes the transactions that have ended, and returns whether none is left. */
  boolean haveEnded(Set<String> transactions) throws SQLException {
    if (!transactions.isEmpty()) {
      transactions.retainAll(strings(TRANSACTIONS));
    }
    return transactions.isEmpty();
  }

  private List<String> strings(String sql, Object... parameters) throws SQLException {
    return query(connection -> connection.strings(sql, parameters));
  }

  private <T> T query(BorrowedConnection.Work<T> work) throws SQLException {
    return BorrowedConnection.use(
        source,
        sql -> {
          // Reading the catalog locks tables, and a migration's lock must not hold up the start.
          sql.string("SELECT set_config('lock_timeout', '2s', true)");
          return work.run(sql);
        });
  }
}
