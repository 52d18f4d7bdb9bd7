package io.bloomgate.bench.dao;

import com.google.common.reflect.Reflection;
import io.bloomgate.bench.harness.BenchException;
import io.bloomgate.bench.harness.Progress;
import io.bloomgate.dao.JdbcKeys;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.StringJoiner;
import java.util.UUID;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * A table with a fresh name, dropped on close and on Ctrl-C, and the bare DAO on it: one open
 * connection with prepared statements, which is as fast as JDBC gets.
 */
final class ScratchTable implements Rows, AutoCloseable {
  private static final String VALUE = "'a value of thirty-two characters'";
  private static final int ROWS_AN_INSERT = 1000;

  /** Some work on this table. */
  interface Work {
    void run() throws SQLException;
  }

  private final String url;
  private final String name;
  private final Connection connection;
  private final PreparedStatement select;
  private final PreparedStatement insert;
  private final Thread hook = new Thread(this::abort, "bloomgate-bench-cleanup");
  private long finds;

  private ScratchTable(String url, String name, Connection connection) throws SQLException {
    this.url = url;
    this.name = name;
    this.connection = connection;
    this.select = connection.prepareStatement("SELECT payload FROM " + name + " WHERE id = ?");
    this.insert = connection.prepareStatement("INSERT INTO " + name + " VALUES (?, " + VALUE + ")");
  }

  static ScratchTable create(String url) throws SQLException {
    String name = "bloomgate_bench_" + UUID.randomUUID().toString().replace("-", "");
    Connection connection = connect(url);
    try {
      execute(connection, "CREATE TABLE " + name + " (id BIGINT PRIMARY KEY, payload VARCHAR(64))");
      ScratchTable table = new ScratchTable(url, name, connection);
      Runtime.getRuntime().addShutdownHook(table.hook);
      return table;
    } catch (SQLException e) {
      connection.close();
      throw new BenchException("cannot create a table: %s", String.valueOf(e.getMessage()));
    }
  }

  private static Connection connect(String url) {
    try {
      // Asked first, as getConnection's message would repeat the URL and any password in it.
      DriverManager.getDriver(url);
      return DriverManager.getConnection(url);
    } catch (SQLException e) {
      throw new BenchException("cannot connect to --url: %s", String.valueOf(e.getMessage()));
    }
  }

  private static void execute(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  void load(Ids ids, Progress progress) throws SQLException {
    try (Progress.Stage stage = progress.start("Loading", ids.rows())) {
      for (int from = 0; from < ids.rows(); from += ROWS_AN_INSERT) {
        int to = Math.min(ids.rows(), from + ROWS_AN_INSERT);
        StringJoiner sql = new StringJoiner(",", "INSERT INTO " + name + " VALUES ", "");
        for (int row = from; row < to; row++) {
          sql.add("(" + Ids.of(row) + "," + VALUE + ")");
        }
        execute(connection, sql.toString());
        stage.advance(to - from);
      }
      if (isPostgres()) {
        // Or autovacuum would do it in the middle of the timing.
        execute(connection, "VACUUM ANALYZE " + name);
      }
    }
  }

  JdbcKeys<Long> keys() {
    DataSource source =
        Reflection.newProxy(
            DataSource.class,
            (proxy, method, arguments) -> {
              if (!method.getName().equals("getConnection")) {
                throw new UnsupportedOperationException(method.getName());
              }
              return connect(url);
            });
    return JdbcKeys.int64(source, name, "id");
  }

  @Override
  public @Nullable String find(long id) throws SQLException {
    finds++;
    select.setLong(1, id);
    try (ResultSet row = select.executeQuery()) {
      return row.next() ? row.getString(1) : null;
    }
  }

  @Override
  public void insert(long id) throws SQLException {
    insert.setLong(1, id);
    insert.executeUpdate();
  }

  String product() throws SQLException {
    DatabaseMetaData meta = connection.getMetaData();
    return meta.getDatabaseProductName() + " " + meta.getDatabaseProductVersion();
  }

  boolean isPostgres() throws SQLException {
    return product().startsWith("PostgreSQL");
  }

  /** Returns the lookups that reached the table. PostgreSQL counts them itself. */
  long countQueries(Work work) throws SQLException {
    // Within one transaction, the server's counts are exact and current.
    connection.setAutoCommit(false);
    try {
      long before = queries();
      work.run();
      return queries() - before;
    } finally {
      connection.setAutoCommit(true);
    }
  }

  private long queries() throws SQLException {
    if (!isPostgres()) {
      return finds;
    }
    String sql = "SELECT seq_scan + idx_scan FROM pg_stat_xact_user_tables WHERE relname = ?";
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      statement.setString(1, name);
      try (ResultSet row = statement.executeQuery()) {
        row.next();
        return row.getLong(1);
      }
    }
  }

  @Override
  public void close() throws SQLException {
    try (connection) {
      execute(connection, "DROP TABLE IF EXISTS " + name);
    }
    try {
      Runtime.getRuntime().removeShutdownHook(hook);
    } catch (IllegalStateException shuttingDown) {
      // The hook is already running, and finds nothing left to drop.
    }
  }

  private void abort() {
    try (Connection own = connect(url)) {
      execute(own, "DROP TABLE IF EXISTS " + name);
    } catch (SQLException | BenchException e) {
      System.err.println("error: could not drop table " + name + ": " + e.getMessage());
    }
  }
}
