package io.bloomgate.dao.internal.jdbc;

import io.bloomgate.dao.internal.gate.Backend;
import io.bloomgate.dao.internal.gate.KeyComparison;
import io.bloomgate.dao.internal.gate.KeyEncoder;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * A column of keys as the user has named it, and what the user vouches for.
 *
 * @param schema null for that of the connection
 */
public record KeyColumn<K>(
    DataSource source,
    KeyType<K> type,
    @Nullable String schema,
    String table,
    String column,
    boolean scanVouched,
    boolean equalityVouched) {
  public KeyColumn<K> inSchema(String name) {
    return new KeyColumn<>(source, type, name, table, column, scanVouched, equalityVouched);
  }

  public KeyColumn<K> vouchForScan() {
    return new KeyColumn<>(source, type, schema, table, column, true, equalityVouched);
  }

  public KeyColumn<K> vouchForEquality() {
    return new KeyColumn<>(source, type, schema, table, column, scanVouched, true);
  }

  /** Returns the backend of a gate on this column. */
  public Backend.Factory<K> backend() {
    return (encoder, segments, cache, executor) ->
        new ColumnScan<>(this, encoder, segments, executor, cache);
  }

  /** Finds the column, checks that a scan would see every row, and scans if there is a sink. */
  public Column findAndScan(@Nullable Consumer<K> sink) throws SQLException {
    return BorrowedConnection.use(
        source,
        (sql, dialect) -> {
          Column found = find(sql);
          if (found.isBinaryUuid()) {
            throw found.refusal(
                "the order of its bytes is not known; give the JdbcKeys directly to keys(...)");
          }
          return scan(sql, dialect, found, sink);
        });
  }

  Column find(SqlConnection sql) throws SQLException {
    return Column.find(sql, schema, table, column);
  }

  KeyComparison<K> compare(SqlConnection sql, Dialect dialect, Column found, KeyEncoder<K> encoder)
      throws SQLException {
    return type.rule.check(sql, dialect, found, encoder, equalityVouched);
  }

  Column scan(SqlConnection sql, Dialect dialect, Column found, @Nullable Consumer<K> sink)
      throws SQLException {
    try (SqlConnection.Restore unused = dialect.beginScan(sql, found, scanVouched)) {
      if (sink != null) {
        dialect.scan(sql, found, row -> read(row, found, sink));
      }
    }
    return found;
  }

  private void read(ResultSet row, Column found, Consumer<K> sink) throws SQLException {
    K key = type.reader.read(row, found);
    if (key != null && !row.wasNull()) {
      sink.accept(key);
    }
  }
}
