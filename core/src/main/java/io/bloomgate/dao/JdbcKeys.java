package io.bloomgate.dao;

import static java.util.Objects.requireNonNull;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.UUID;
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
 * when the gate is built, if the database answers within two seconds, and before every scan. It
 * knows PostgreSQL, MariaDB and H2. Any other database needs {@link #vouchForScan}.
 */
public final class JdbcKeys<K> implements KeyScan<K> {
  private interface Reader<K> {
    @Nullable K read(ResultSet row) throws SQLException;
  }

  private interface Rule<K> {
    Comparison<K> check(Database database, Column column, KeyEncoder<K> encoder, boolean vouched)
        throws SQLException;
  }

  private record Kind<K>(Reader<K> reader, Rule<K> rule) {}

  /** A further check of the column, before the scan's transaction begins. */
  interface Check {
    void run(Database database, Column column) throws SQLException;
  }

  private static final Check NO_CHECK = (database, column) -> {};

  private static final Kind<Long> INTEGERS =
      new Kind<>(
          row -> row.getLong(1),
          (database, column, encoder, vouched) ->
              database.dialect.compareIntegers(database, column));

  private static final Kind<String> TEXTS =
      new Kind<>(
          row -> row.getString(1),
          (database, column, encoder, vouched) ->
              database.dialect.compareText(
                  database, column, new TextSettings(database, column, encoder, vouched)));

  private static final Kind<UUID> UUIDS =
      new Kind<>(
          row -> {
            // Not every driver converts to a UUID.
            String text = row.getString(1);
            return text == null ? null : UUID.fromString(text);
          },
          (database, column, encoder, vouched) -> {
            database.dialect.requireUuids(database, column);
            return Comparison.plain();
          });

  final DataSource source;
  private final @Nullable String schema;
  private final String table;
  private final String column;
  private final Kind<K> kind;
  private final boolean scanVouched;
  private final boolean equalityVouched;

  private JdbcKeys(
      DataSource source,
      @Nullable String schema,
      String table,
      String column,
      Kind<K> kind,
      boolean scanVouched,
      boolean equalityVouched) {
    this.source = requireNonNull(source, "The data source cannot be null");
    this.schema = schema;
    this.table = requireName(table, "table");
    this.column = requireName(column, "column");
    this.kind = kind;
    this.scanVouched = scanVouched;
    this.equalityVouched = equalityVouched;
  }

  /** The keys of a column of any integer type, for {@code Codec.int64()}. */
  public static JdbcKeys<Long> int64(DataSource source, String table, String column) {
    return new JdbcKeys<>(source, null, table, column, INTEGERS, false, false);
  }

  /** The keys of a column of a character type, for {@code Codec.utf8()}. */
  public static JdbcKeys<String> utf8(DataSource source, String table, String column) {
    return new JdbcKeys<>(source, null, table, column, TEXTS, false, false);
  }

  /** The keys of a column of the type {@code uuid}, for {@code Codec.uuid()}. */
  public static JdbcKeys<UUID> uuid(DataSource source, String table, String column) {
    return new JdbcKeys<>(source, null, table, column, UUIDS, false, false);
  }

  /** Returns the same keys, of the table in that schema rather than the connection's own. */
  public JdbcKeys<K> inSchema(String schema) {
    return new JdbcKeys<>(
        source, requireName(schema, "schema"), table, column, kind, scanVouched, equalityVouched);
  }

  /**
   * Returns the same keys, for a database that this class does not know. You declare that the
   * column is in a plain table on the primary, that it stores a key as it is given, and that one
   * {@code SELECT} sees every committed row on one snapshot without blocking writers. On a database
   * that it knows, this changes nothing.
   */
  public JdbcKeys<K> vouchForScan() {
    return new JdbcKeys<>(source, schema, table, column, kind, true, equalityVouched);
  }

  /**
   * Returns the same keys, for text under a collation or on a database that this class does not
   * know. You declare that the gate's {@link GateBuilder#normalizer}, or its {@link
   * GateBuilder#exactKeys}, equates all texts that the column does. The column is still refused if
   * the database shows otherwise for one of a few samples.
   */
  public JdbcKeys<K> vouchForEquality() {
    return new JdbcKeys<>(source, schema, table, column, kind, scanVouched, true);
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
    return Database.use(source, database -> inspect(database, NO_CHECK, null));
  }

  @Override
  public void forEach(Consumer<K> sink) throws SQLException {
    requireNonNull(sink, "The sink cannot be null");
    Database.use(source, database -> inspect(database, NO_CHECK, sink));
  }

  /** Finds and checks the column, and scans it if there is a sink. */
  Location inspect(Database database, Check check, @Nullable Consumer<K> sink) throws SQLException {
    Column found = Column.find(database, schema, table, column);
    check.run(database, found);
    try (Database.Restore unused = database.dialect.beginScan(database, found, scanVouched)) {
      if (sink != null) {
        database.dialect.scan(database, found, row -> read(row, sink));
      }
    }
    return found.location();
  }

  private void read(ResultSet row, Consumer<K> sink) throws SQLException {
    K key = kind.reader.read(row);
    if (key != null && !row.wasNull()) {
      sink.accept(key);
    }
  }

  /** Says how the column compares its keys, and refuses it unless the encoder can follow that. */
  Comparison<K> compare(Database database, Column found, KeyEncoder<K> encoder)
      throws SQLException {
    return kind.rule.check(database, found, encoder, equalityVouched);
  }
}
