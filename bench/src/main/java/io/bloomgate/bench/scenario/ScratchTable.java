package io.bloomgate.bench.scenario;

import static java.util.stream.Collectors.joining;

import com.google.common.reflect.Reflection;
import io.bloomgate.bench.harness.BenchException;
import io.bloomgate.bench.harness.Progress;
import io.bloomgate.bench.harness.Work;
import io.bloomgate.dao.JdbcKeys;
import java.io.Serializable;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** A table with a fresh name, which is dropped on close and on Ctrl-C. */
public final class ScratchTable implements AutoCloseable {
  private static final String VALUE = "'a value of thirty-two characters'";
  private static final int ROWS_AN_INSERT = 1000;

  /** Where the table is, for any JVM. */
  public record Address(String url, String name) implements Serializable {

    public Dao connect() throws SQLException {
      return new Dao(open(), name);
    }

    boolean isPostgres() {
      return url.startsWith("jdbc:postgresql:");
    }

    JdbcKeys<Long> keys() {
      DataSource source =
          Reflection.newProxy(
              DataSource.class,
              (proxy, method, arguments) -> {
                if (!method.getName().equals("getConnection")) {
                  throw new UnsupportedOperationException(method.getName());
                }
                return open();
              });
      return JdbcKeys.int64(source, name, "id");
    }

    private Connection open() {
      try {
        // Asked first, as getConnection's message would repeat the URL and any password in it.
        DriverManager.getDriver(url);
        return DriverManager.getConnection(url);
      } catch (SQLException e) {
        throw new BenchException("cannot connect to --url: %s", String.valueOf(e.getMessage()));
      }
    }
  }

  /** The bare DAO: one open connection with prepared statements, which is as fast as JDBC gets. */
  public static final class Dao implements RowDao, AutoCloseable {
    private final Connection connection;
    private final PreparedStatement select;
    private final PreparedStatement insert;
    private long finds;

    private Dao(Connection connection, String table) throws SQLException {
      this.connection = connection;
      select = connection.prepareStatement("SELECT payload FROM " + table + " WHERE id = ?");
      insert = connection.prepareStatement("INSERT INTO " + table + " VALUES (?, " + VALUE + ")");
    }

    @Override
    public @Nullable String find(Long id) throws SQLException {
      finds++;
      select.setLong(1, id);
      try (ResultSet row = select.executeQuery()) {
        return row.next() ? row.getString(1) : null;
      }
    }

    @Override
    public void write(Long id) throws SQLException {
      insert.setLong(1, id);
      insert.executeUpdate();
    }

    @Override
    public void close() throws SQLException {
      connection.close();
    }
  }

  private final Address address;
  private final Connection connection;
  private final Dao dao;
  private final Thread hook = new Thread(this::abort, "bloomgate-bench-cleanup");

  public ScratchTable(String url) throws SQLException {
    address = new Address(url, "bloomgate_bench_" + UUID.randomUUID().toString().replace("-", ""));
    connection = address.open();
    try {
      execute(connection, "CREATE TABLE %s (id BIGINT PRIMARY KEY, payload VARCHAR(64))");
      dao = new Dao(connection, address.name);
    } catch (SQLException e) {
      connection.close();
      throw new BenchException("cannot create a table: %s", String.valueOf(e.getMessage()));
    }
    Runtime.getRuntime().addShutdownHook(hook);
  }

  public Address address() {
    return address;
  }

  RowDao dao() {
    return dao;
  }

  public void load(int rows, Progress progress) throws SQLException {
    try (Progress.Stage stage = progress.start("Loading", rows)) {
      for (int from = 0; from < rows; from += ROWS_AN_INSERT) {
        int to = Math.min(rows, from + ROWS_AN_INSERT);
        Stream<String> tuples =
            IntStream.range(from, to).mapToObj(row -> "(" + RowDao.idOf(row) + "," + VALUE + ")");
        execute(connection, "INSERT INTO %s VALUES " + tuples.collect(joining(",")));
        stage.advance(to - from);
      }
      if (address.isPostgres()) {
        // Or autovacuum would do it in the middle of the timing.
        execute(connection, "VACUUM ANALYZE %s");
      }
    }
  }

  public String product() throws SQLException {
    DatabaseMetaData meta = connection.getMetaData();
    return meta.getDatabaseProductName() + " " + meta.getDatabaseProductVersion();
  }

  /** Returns the lookups that reached the table through {@link #dao}. */
  long countQueries(Work.Step lookups) throws Exception {
    // Within one transaction, the server's counts are exact and current.
    connection.setAutoCommit(false);
    try {
      long before = queries();
      lookups.run();
      return queries() - before;
    } finally {
      connection.setAutoCommit(true);
    }
  }

  private long queries() throws SQLException {
    if (!address.isPostgres()) {
      return dao.finds;
    }
    String sql = "SELECT seq_scan + idx_scan FROM pg_stat_xact_user_tables WHERE relname = '%s'";
    try (Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery(sql.replace("%s", address.name))) {
      row.next();
      return row.getLong(1);
    }
  }

  /** Runs a statement in which {@code %s} stands for the table. */
  private void execute(Connection on, String sql) throws SQLException {
    try (Statement statement = on.createStatement()) {
      statement.execute(sql.replace("%s", address.name));
    }
  }

  @Override
  public void close() throws SQLException {
    try (connection) {
      execute(connection, "DROP TABLE IF EXISTS %s");
    }
    try {
      Runtime.getRuntime().removeShutdownHook(hook);
    } catch (IllegalStateException shuttingDown) {
      // The hook is already running, and finds nothing left to drop.
    }
  }

  private void abort() {
    try (Connection own = address.open()) {
      execute(own, "DROP TABLE IF EXISTS %s");
    } catch (SQLException | BenchException e) {
      System.err.println("error: could not drop table " + address.name + ": " + e.getMessage());
    }
  }
}
