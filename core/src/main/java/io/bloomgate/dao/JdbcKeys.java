package io.bloomgate.dao;

import static java.util.Objects.requireNonNull;

import io.bloomgate.internal.UpkeepThreads;
import java.lang.System.Logger.Level;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * The keys in one column of a table, streamed through one cursor on one snapshot. Immutable.
 *
 * <p>Names are always quoted, so they cannot be SQL. Each counts as it is written, or else in the
 * case in which the database stores unquoted names.
 *
 * <p>Given directly to {@link GateBuilder#keys}, it also checks that the column is safe to gate:
 * when the gate is built, if the database answers within two seconds, and before every scan.
 */
public final class JdbcKeys<K> implements KeyScan<K> {
  private static final int FETCH_SIZE = 10_000;
  private static final long CHECK_SECONDS = 2;

  private interface Reader<K> {
    @Nullable K read(ResultSet row) throws SQLException;
  }

  private interface Rule<K> {
    void check(Database database, Column column, KeyEncoder<K> encoder) throws SQLException;
  }

  private record Kind<K>(Reader<K> reader, Rule<K> rule) {}

  final DataSource source;
  private final @Nullable String schema;
  private final String table;
  private final String column;
  private final Kind<K> kind;

  private JdbcKeys(
      DataSource source, @Nullable String schema, String table, String column, Kind<K> kind) {
    this.source = requireNonNull(source, "The data source cannot be null");
    this.schema = schema;
    this.table = requireName(table, "table");
    this.column = requireName(column, "column");
    this.kind = kind;
  }

  /** The keys of a column of any integer type, for {@code Codec.int64()}. */
  public static JdbcKeys<Long> int64(DataSource source, String table, String column) {
    Kind<Long> kind =
        new Kind<>(
            row -> row.getLong(1),
            (database, found, encoder) -> ColumnRules.requireIntegers(found));
    return new JdbcKeys<>(source, null, table, column, kind);
  }

  /** The keys of a column of a character type, for {@code Codec.utf8()}. */
  public static JdbcKeys<String> utf8(DataSource source, String table, String column) {
    Kind<String> kind = new Kind<>(row -> row.getString(1), ColumnRules::requireText);
    return new JdbcKeys<>(source, null, table, column, kind);
  }

  /** The keys of a column of the type {@code uuid}, for {@code Codec.uuid()}. */
  public static JdbcKeys<UUID> uuid(DataSource source, String table, String column) {
    Kind<UUID> kind =
        new Kind<>(
            row -> row.getObject(1, UUID.class),
            (database, found, encoder) -> ColumnRules.requireUuids(found));
    return new JdbcKeys<>(source, null, table, column, kind);
  }

  /** Returns the same keys, of the table in that schema rather than the connection's own. */
  public JdbcKeys<K> inSchema(String schema) {
    return new JdbcKeys<>(source, requireName(schema, "schema"), table, column, kind);
  }

  private static String requireName(String name, String of) {
    requireNonNull(name, "The name of the " + of + " cannot be null");
    if (name.isEmpty() || name.indexOf('\0') >= 0) {
      throw new IllegalArgumentException("The name of the " + of + " is empty or contains a NUL");
    }
    return name;
  }

  /**
   * Where the keys are, for a change feed that must follow the same column.
   *
   * @param table the quoted name of the table, with its schema if one was given
   * @param column the name of the column as the database stores it, unquoted
   */
  public record Location(String table, String column) {
    /** Returns the error to throw if this column cannot be gated. */
    public GateException refusal(String reason) {
      return new GateException("Column " + column + " of " + table + " cannot be gated: " + reason);
    }
  }

  /**
   * Finds the column as a scan would now.
   *
   * @throws GateException if a scan could miss some of its rows
   */
  public Location locate() throws SQLException {
    try (Database database = Database.borrow(source)) {
      return inspect(database, null).location();
    }
  }

  @Override
  public void forEach(Consumer<K> sink) throws SQLException {
    scan(null, sink);
  }

  /** Returns a scan that first checks the column against the gate's idea of equal keys. */
  KeyScan<K> checked(KeyEncoder<K> encoder) {
    return sink -> scan(encoder, sink);
  }

  private void scan(@Nullable KeyEncoder<K> encoder, Consumer<K> sink) throws SQLException {
    try (Database database = Database.borrow(source);
        Statement statement = database.connection.createStatement()) {
      statement.setFetchSize(FETCH_SIZE);
      // A pool's default limit would end the scan early, without an error.
      statement.setMaxRows(0);
      try (ResultSet rows = statement.executeQuery(inspect(database, encoder).query())) {
        while (rows.next()) {
          K key = kind.reader.read(rows);
          if (key != null && !rows.wasNull()) {
            sink.accept(key);
          }
        }
      }
    }
  }

  private Column inspect(Database database, @Nullable KeyEncoder<K> encoder) throws SQLException {
    Column found = Column.find(database, schema, table, column);
    if (database.isPostgres()) {
      ColumnRules.requireEveryRow(database, found);
    }
    if (encoder != null) {
      kind.rule.check(database, found, encoder);
    }
    return found;
  }

  /** Throws only for a column that is known to be unsafe. Other trouble is the scan's to report. */
  void refuseIfUnsafe(KeyEncoder<K> encoder) {
    Future<Column> check =
        UpkeepThreads.dedicated()
            .submit(
                () -> {
                  try (Database database = Database.borrow(source)) {
                    return inspect(database, encoder);
                  }
                });
    try {
      check.get(CHECK_SECONDS, TimeUnit.SECONDS);
    } catch (ExecutionException | TimeoutException e) {
      if (e.getCause() instanceof GateException refusal) {
        throw new GateException(String.valueOf(refusal.getMessage()), refusal);
      }
      Gate.LOG.log(Level.DEBUG, "Column " + column + " will be checked by its scan instead", e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
