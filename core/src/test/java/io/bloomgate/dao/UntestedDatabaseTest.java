package io.bloomgate.dao;

import static io.bloomgate.dao.FakeDao.ready;
import static io.bloomgate.dao.FakeDao.skips;
import static io.bloomgate.testing.Postgres.execute;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bloomgate.Codec;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.sqlite.SQLiteDataSource;

/** SQLite stands for the databases that {@link JdbcKeys} does not know. */
class UntestedDatabaseTest {
  private final SQLiteDataSource source = new SQLiteDataSource();

  @BeforeEach
  void createTable(@TempDir Path directory) throws SQLException {
    source.setUrl("jdbc:sqlite:" + directory.resolve("users.db"));
    source.setBusyTimeout(0);
    execute(
        source,
        "PRAGMA journal_mode = WAL",
        "CREATE TABLE users (id INTEGER, exact TEXT, nocase TEXT COLLATE NOCASE,"
            + " rtrim TEXT COLLATE RTRIM)",
        "INSERT INTO users VALUES (1, 'Bob', 'Bob', 'Bob'), (2, NULL, NULL, NULL)");
  }

  private static GateBuilder<Long> numbers(JdbcKeys<Long> keys) {
    return Gate.builder(Codec.int64()).keys(keys).soleWriter();
  }

  private static GateBuilder<String> text(JdbcKeys<String> keys) {
    return Gate.builder(Codec.utf8()).keys(keys.vouchForScan()).soleWriter();
  }

  @Test
  void scanNeedsTheUsersWord() {
    JdbcKeys<Long> keys = JdbcKeys.int64(source, "users", "id");
    assertThatThrownBy(numbers(keys)::build)
        .isInstanceOf(GateException.class)
        .hasMessageContaining("not tested on SQLite")
        .hasMessageContaining("vouchForScan()");
    try (Gate<Long> gate = ready(numbers(keys.vouchForScan()))) {
      assertThat(skips(gate, 1L)).isFalse();
      assertThat(skips(gate, 3L)).isTrue();
    }
  }

  @Test
  void equalityOfTextNeedsTheUsersWord() {
    JdbcKeys<String> keys = JdbcKeys.utf8(source, "users", "exact");
    assertThatThrownBy(text(keys).exactKeys()::build).hasMessageContaining("vouchForEquality()");
    try (Gate<String> gate = ready(text(keys.vouchForEquality()).exactKeys())) {
      assertThat(skips(gate, "Bob")).isFalse();
      assertThat(skips(gate, "BOB")).isTrue();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"nocase", "rtrim"})
  void wordThatTheDatabaseDisprovesIsRefused(String column) {
    JdbcKeys<String> keys = JdbcKeys.utf8(source, "users", column).vouchForEquality();
    assertThatThrownBy(text(keys).exactKeys()::build).hasMessageContaining("tells 'key' from");
    try (Gate<String> gate = ready(text(keys).normalizer(TextKeys::fold))) {
      assertThat(skips(gate, "BOB ")).isFalse();
    }
  }

  @Test
  void journalUnderWhichAScanWouldFailWritesIsRefused() throws SQLException {
    execute(source, "PRAGMA journal_mode = DELETE");
    assertThatThrownBy(numbers(JdbcKeys.int64(source, "users", "id").vouchForScan())::build)
        .hasMessageContaining("journal_mode = WAL");
  }

  @Test
  void scanFailsNoWrite() throws SQLException {
    source.setTransactionMode("IMMEDIATE");
    List<Long> keys = new ArrayList<>();
    JdbcKeys.int64(source, "users", "id")
        .vouchForScan()
        .forEach(
            key -> {
              keys.add(key);
              assertThatCode(() -> execute(source, "INSERT INTO users (id) VALUES (3)"))
                  .doesNotThrowAnyException();
            });
    assertThat(keys).containsExactly(1L, 2L);
  }
}
