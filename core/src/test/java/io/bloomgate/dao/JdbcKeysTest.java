package io.bloomgate.dao;

import static io.bloomgate.dao.FakeDao.ready;
import static io.bloomgate.dao.FakeDao.skips;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bloomgate.Codec;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class JdbcKeysTest {
  private final JdbcDataSource source = new JdbcDataSource();
  private Session session;

  @BeforeEach
  void createTable() throws SQLException {
    source.setUrl("jdbc:h2:mem:keys");
    session = new Session(source);
    session.run("CREATE TABLE users (id INT, name VARCHAR_IGNORECASE)");
    session.run("INSERT INTO users VALUES (1, 'Bob')");
  }

  @AfterEach
  void dropDatabase() throws SQLException {
    session.close();
  }

  @Test
  void namesAreFoundInTheDatabasesOwnCase() throws SQLException {
    List<Long> keys = new ArrayList<>();
    JdbcKeys.int64(source, "users", "id").inSchema("public").forEach(keys::add);
    assertThat(keys).containsExactly(1L);
  }

  @Test
  void gateOnIntsLeavesOutWhatNoIntCanAskFor() throws SQLException {
    session.run("CREATE TABLE wide (id BIGINT)");
    session.run("INSERT INTO wide VALUES (-2147483648), (5), (4294967303), (NULL)");
    JdbcKeys<Integer> keys = JdbcKeys.int32(source, "wide", "id");
    try (Gate<Integer> gate =
        ready(Gate.builder(Codec.int32()).keys(keys).soleWriter().checksPerSecond(0))) {
      gate.write(6, () -> session.run("INSERT INTO wide VALUES (6)"));
      assertThat(List.of(Integer.MIN_VALUE, 5, 6)).noneMatch(key -> skips(gate, key));
      assertThat(List.of(0, 7)).allMatch(key -> skips(gate, key));
    }
  }

  @Test
  void caseBlindColumnIsRefusedAsExact() {
    GateBuilder<String> builder =
        Gate.builder(Codec.utf8()).keys(JdbcKeys.utf8(source, "users", "name")).soleWriter();
    try (Gate<String> gate = ready(builder)) {
      assertThat(skips(gate, "BOB")).isFalse();
    }
    assertThatThrownBy(builder.exactKeys()::build).hasMessageContaining("ignores case");
  }

  @Test
  void missingTableIsNamedAndWaitedFor() throws SQLException {
    JdbcKeys<Long> keys = JdbcKeys.int64(source, "later", "id");
    try (Gate<Long> gate = Gate.builder(Codec.int64()).keys(keys).soleWriter().build()) {
      assertThatThrownBy(gate::awaitFilters).hasMessageContaining("of table later");
      session.run("CREATE TABLE later (id BIGINT)");
      assertThat(gate.awaitFilters(Duration.ofMinutes(5))).isTrue();
      assertThat(skips(gate, 1L)).isTrue();
    }
  }

  @Test
  void uncommittedDeleteIsNotSeenEvenWhereThePoolReadsDirty() throws SQLException {
    JdbcDataSource dirty = new JdbcDataSource();
    dirty.setUrl(
        "jdbc:h2:mem:keys;INIT=SET SESSION CHARACTERISTICS AS TRANSACTION"
            + " ISOLATION LEVEL READ UNCOMMITTED");
    session.begin(Connection.TRANSACTION_READ_COMMITTED).run("DELETE FROM users");
    List<Long> keys = new ArrayList<>();
    JdbcKeys.int64(dirty, "users", "id").forEach(keys::add);
    assertThat(keys).containsExactly(1L);
  }

  @Test
  void emptyNameIsRefused() {
    assertThatThrownBy(() -> JdbcKeys.int64(source, "", "id")).hasMessageContaining("table");
  }
}
