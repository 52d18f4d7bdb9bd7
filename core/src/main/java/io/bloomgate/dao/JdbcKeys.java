package io.bloomgate.dao;

import static java.util.Objects.requireNonNull;

import io.bloomgate.dao.internal.jdbc.Column;
import io.bloomgate.dao.internal.jdbc.KeyColumn;
import io.bloomgate.dao.internal.jdbc.KeyType;
import java.sql.SQLException;
import java.util.UUID;
import java.util.function.Consumer;
import javax.sql.DataSource;

/**
 * The keys in one column of a table, streamed through one cursor on one snapshot. Immutable.
 *
 * <p>Names are always quoted, so they cannot be SQL. Each counts as it is written, or else in the
 * case in which the database stores unquoted names.
 *
 * <p>Given directly to {@link GateBuilder#keys}, it also checks that the column is safe to gate:
 * when the gate is built, if the database answers within two seconds, and before every scan. It
 * knows PostgreSQL, MariaDB and H2. Any other database needs {@link #vouchForScan}.
 */
public final class JdbcKeys<K> implements KeyScan<K> {
  final KeyColumn<K> keys;

  private JdbcKeys(KeyColumn<K> keys) {
    this.keys = keys;
  }

  private static <K> JdbcKeys<K> of(
      KeyType<K> type, DataSource source, String table, String column) {
    requireNonNull(source, "The data source cannot be null");
    requireName(table, "table");
    requireName(column, "column");
    return new JdbcKeys<>(new KeyColumn<>(source, type, null, table, column, false, false));
  }

  /**
   * The keys of a column of any integer type, for {@code Codec.int32()}. Those that no {@code int}
   * can ask for are left out.
   */
  public static JdbcKeys<Integer> int32(DataSource source, String table, String column) {
    return of(KeyType.INT32, source, table, column);
  }

  /** The keys of a column of any integer type, for {@code Codec.int64()}. */
  public static JdbcKeys<Long> int64(DataSource source, String table, String column) {
    return of(KeyType.INT64, source, table, column);
  }

  /** The keys of a column of a character type, for {@code Codec.utf8()}. */
  public static JdbcKeys<String> utf8(DataSource source, String table, String column) {
    return of(KeyType.UTF8, source, table, column);
  }

  /**
   * The keys of a column of the type {@code uuid} or {@code BINARY(16)}, for {@code Codec.uuid()}.
   * The latter may hold a UUID's bytes in any order.
   */
  public static JdbcKeys<UUID> uuid(DataSource source, String table, String column) {
    return of(KeyType.UUIDS, source, table, column);
  }

  /** Returns the same keys, of the table in that schema rather than the connection's own. */
  public JdbcKeys<K> inSchema(String schema) {
    return new JdbcKeys<>(keys.inSchema(requireName(schema, "schema")));
  }

  /**
   * Returns the same keys, for a database that this class does not know. You declare that the
   * column is in a plain table on the primary, that it stores a key as it is given, and that one
   * {@code SELECT} sees every committed row on one snapshot without blocking writers. On a database
   * that it knows, this changes nothing.
   */
  public JdbcKeys<K> vouchForScan() {
    return new JdbcKeys<>(keys.vouchForScan());
  }

  /**
   * Returns the same keys, for text under a collation or on a database that this class does not
   * know. You declare that the gate's {@link GateBuilder#normalizer}, or its {@link
   * GateBuilder#exactKeys}, equates all texts that the column does. The column is still refused if
   * the database shows otherwise for one of a few samples.
   */
  public JdbcKeys<K> vouchForEquality() {
    return new JdbcKeys<>(keys.vouchForEquality());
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
      return Column.refusal(table, column, reason);
    }
  }

  /**
   * Finds the column as a scan would now.
   *
   * @throws GateException if a scan could miss some of its rows
   */
  public Location locate() throws SQLException {
    Column found = keys.findAndScan(null);
    return new Location(found.table(), found.name());
  }

  @Override
  public void forEach(Consumer<K> sink) throws SQLException {
    keys.findAndScan(requireNonNull(sink, "The sink cannot be null"));
  }
}
