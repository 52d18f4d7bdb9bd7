package io.bloomgate.dao.internal.jdbc;

import io.bloomgate.dao.internal.gate.KeyComparison;
import io.bloomgate.dao.internal.gate.KeyEncoder;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A type of key: how to read one from a row, and which columns may hold it. */
public final class KeyType<K> {
  /** Reads the key of the current row. */
  interface Reader<K> {
    @Nullable K read(ResultSet row, Column column) throws SQLException;
  }

  /** Says how a column compares its keys, and refuses it unless the encoder can follow that. */
  interface Rule<K> {
    KeyComparison<K> check(
        SqlConnection sql, Dialect dialect, Column column, KeyEncoder<K> encoder, boolean vouched)
        throws SQLException;
  }

  public static final KeyType<Integer> INT32 =
      new KeyType<>(
          (row, column) -> narrow(row.getLong(1)),
          (sql, dialect, column, encoder, vouched) ->
              forInts(dialect.compareIntegers(sql, column)));

  public static final KeyType<Long> INT64 =
      new KeyType<>(
          (row, column) -> row.getLong(1),
          (sql, dialect, column, encoder, vouched) -> dialect.compareIntegers(sql, column));

  public static final KeyType<String> UTF8 =
      new KeyType<>(
          (row, column) -> row.getString(1),
          (sql, dialect, column, encoder, vouched) ->
              dialect.compareText(sql, column, new TextSettings(sql, column, encoder, vouched)));

  public static final KeyType<UUID> UUIDS =
      new KeyType<>(
          (row, column) -> {
            if (column.isBinaryUuid()) {
              return BinaryUuids.read(row.getBytes(1));
            }
            // Not every driver converts to a UUID.
            String text = row.getString(1);
            return text == null ? null : UUID.fromString(text);
          },
          (sql, dialect, column, encoder, vouched) ->
              column.isBinaryUuid() ? BinaryUuids.IN_ANY_ORDER : dialect.compareUuids(sql, column));

  final Reader<K> reader;
  final Rule<K> rule;

  private KeyType(Reader<K> reader, Rule<K> rule) {
    this.reader = reader;
    this.rule = rule;
  }

  private static @Nullable Integer narrow(@Nullable Long key) {
    return key != null && key == key.intValue() ? Integer.valueOf(key.intValue()) : null;
  }

  /** A column of integers has no canonical form, but may store a key clamped to its range. */
  private static KeyComparison<Integer> forInts(KeyComparison<Long> column) {
    Function<Long, @Nullable Long> stored = column.stored();
    return stored == null
        ? KeyComparison.plain()
        : new KeyComparison<>("", null, false, key -> narrow(stored.apply(key.longValue())));
  }
}
