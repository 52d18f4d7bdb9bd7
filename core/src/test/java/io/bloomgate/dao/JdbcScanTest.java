package io.bloomgate.dao;

import static io.bloomgate.dao.FakeDao.ready;
import static io.bloomgate.dao.FakeDao.rebuild;
import static io.bloomgate.dao.FakeDao.skips;
import static io.bloomgate.testing.Postgres.execute;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.EnumSource.Mode.EXCLUDE;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import io.bloomgate.Codec;
import io.bloomgate.testing.ChildJvm;
import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.Postgres;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a scan must do on every database that it knows, whatever the pool's settings. */
class JdbcScanTest {
  private static GateBuilder<Long> builder(DataSource source, String table) {
    return Gate.builder(Codec.int64())
        .keys(JdbcKeys.int64(source, table, "id"))
        .soleWriter()
        .checksPerSecond(0)
        .falsePositiveRate(1e-6);
  }

  @ParameterizedTest
  @EnumSource
  void scanDoesNotRunOnTheSnapshotOfThePoolsInitialSql(TestedDatabase database) throws Exception {
    HikariConfig config = database.newSchema();
    try (HikariDataSource writer = new HikariDataSource(config)) {
      execute(writer, "CREATE TABLE users (id BIGINT PRIMARY KEY)");
      config.setAutoCommit(false);
      config.setTransactionIsolation("TRANSACTION_REPEATABLE_READ");
      config.setConnectionInitSql("SELECT COUNT(*) FROM users");
      config.setMinimumIdle(1);
      config.setMaximumPoolSize(1);
      config.setPoolName("stale");
      try (HikariDataSource stale = new HikariDataSource(config)) {
        execute(writer, "INSERT INTO users " + database.numbers(100));
        List<Long> keys = new ArrayList<>();
        JdbcKeys.int64(stale, "users", "id").forEach(keys::add);
        assertThat(keys).hasSize(100);
      }
    }
  }

  @Test
  void scanKeepsTheSearchPathOfThePoolsInitialSql() throws Exception {
    String other = Postgres.shared().newSchema().getCurrentSchema();
    HikariConfig config = TestedDatabase.POSTGRES.newSchema();
    try (HikariDataSource plain = new HikariDataSource(config)) {
      execute(plain, "CREATE TABLE users AS SELECT 1 AS id");
      execute(plain, "CREATE TABLE " + other + ".users AS SELECT 2 AS id");
    }
    config.setAutoCommit(false);
    config.setConnectionInitSql("SET search_path = " + other);
    try (HikariDataSource source = new HikariDataSource(config);
        Gate<Long> gate = ready(builder(source, "users"))) {
      assertThat(skips(gate, 2L)).isFalse();
      assertThat(skips(gate, 1L)).isTrue();
    }
  }

  @ParameterizedTest
  @EnumSource
  void scanHoldsUpNoWriterEvenWhereThePoolIsSerializable(TestedDatabase database) throws Exception {
    HikariConfig config = database.newSchema();
    config.setTransactionIsolation("TRANSACTION_SERIALIZABLE");
    try (HikariDataSource source = new HikariDataSource(config);
        Session writer = new Session(source)) {
      execute(source, "CREATE TABLE users (id BIGINT PRIMARY KEY)");
      execute(source, "INSERT INTO users " + database.numbers(30_000));
      List<Long> keys = new ArrayList<>();
      JdbcKeys.int64(source, "users", "id")
          .forEach(
              key -> {
                if (keys.isEmpty()) {
                  moveEveryRow(writer);
                }
                keys.add(key);
              });
      assertThat(keys).hasSize(30_000).allMatch(key -> key > 0);
      try (Connection again = source.getConnection()) {
        assertThat(again.getTransactionIsolation()).isEqualTo(Connection.TRANSACTION_SERIALIZABLE);
      }
    }
  }

  private static void moveEveryRow(Session writer) {
    try {
      writer.run("UPDATE users SET id = -id");
    } catch (SQLException e) {
      throw new AssertionError(e);
    }
  }

  @ParameterizedTest
  @EnumSource
  void viewIsRefusedAtTheStartAndLater(TestedDatabase database) throws Exception {
    try (HikariDataSource source = new HikariDataSource(database.newSchema())) {
      execute(source, "CREATE TABLE users (id BIGINT)", "CREATE TABLE other (id BIGINT)");
      try (Gate<Long> gate = ready(builder(source, "users"))) {
        execute(source, "DROP TABLE users", "CREATE VIEW users AS SELECT id FROM other");
        assertThatThrownBy(() -> rebuild(gate)).hasMessageContaining("view");
        assertThat(gate.whyPassingThrough().orElseThrow()).contains("view");
        assertThat(gate.stats().filteredSegments()).isZero();
      }
      assertThatThrownBy(builder(source, "users")::build).hasMessageContaining("view");
    }
  }

  @ParameterizedTest
  @EnumSource
  void oldSnapshotStillFindsARowWhoseKeyLeftUnannounced(TestedDatabase database) throws Exception {
    try (HikariDataSource source = new HikariDataSource(database.newSchema());
        Session reader = new Session(source)) {
      execute(source, "CREATE TABLE users (id BIGINT, name VARCHAR(9))");
      execute(source, "INSERT INTO users VALUES (1, 'old'), (3, 'old')");
      try (Gate<Long> gate = ready(builder(source, "users"))) {
        reader.begin(Connection.TRANSACTION_REPEATABLE_READ).find(3L);
        gate.write(2L, () -> execute(source, "UPDATE users SET id = 2 WHERE id = 1"));
        execute(source, "DELETE FROM users WHERE id = 3");
        rebuild(gate);
        assertThat(gate.get(1L, reader::find)).isEqualTo("old");
        assertThat(gate.get(3L, reader::find)).isEqualTo("old");
      }
    }
  }

  @ParameterizedTest
  @EnumSource(
      mode = EXCLUDE,
      names = {"H2", "POSTGRES_SIMPLE_PROTOCOL"})
  void lockedTableTakesOneConnectionUntilTheGateCloses(TestedDatabase database) throws Exception {
    HikariConfig config = database.newSchema();
    config.setMaximumPoolSize(3);
    config.setMinimumIdle(3);
    try (HikariDataSource source = new HikariDataSource(config);
        Session migration = new Session(source)) {
      execute(source, "CREATE TABLE users (id BIGINT)");
      migration.begin(Connection.TRANSACTION_READ_COMMITTED);
      migration.run("LOCK TABLE users" + (database == TestedDatabase.POSTGRES ? "" : " WRITE"));
      Gate<Long> gate = builder(source, "users").build();
      assertThat(gate.awaitFilters(Duration.ofMillis(100))).isFalse();
      try (Session second = new Session(source)) {
        gate.close();
        try (Session third = new Session(source)) {
          assertThat(third.run("SELECT 'free'")).isEqualTo(second.run("SELECT 'free'"));
        }
      }
    }
  }

  @Test
  void scansThatWaitLeaveThePoolItsConnectionsAndHoldUpNoOtherGateForLong() throws Exception {
    HikariConfig config = TestedDatabase.POSTGRES.newSchema();
    config.setMaximumPoolSize(5);
    try (HikariDataSource source = new HikariDataSource(config);
        Session migration = new Session(source)) {
      execute(source, "CREATE TABLE users (id BIGINT)");
      execute(source, "CREATE TABLE orders (id BIGINT)");
      List<Gate<Long>> gates =
          Stream.of("orders", "users", "users", "users", "users")
              .map(table -> builder(source, table).build())
              .toList();
      gates.forEach(Gate::awaitFilters);
      migration.begin(Connection.TRANSACTION_READ_COMMITTED);
      migration.run("LOCK TABLE users");
      gates.subList(1, 3).forEach(Gate::rescan);
      Eventually.await("two scans", () -> source.getHikariPoolMXBean().getActiveConnections() == 3);

      gates.get(0).rescan();
      gates.get(0).awaitFilters();
      gates.subList(3, 5).forEach(Gate::rescan);
      Eventually.await("a third", () -> source.getHikariPoolMXBean().getActiveConnections() >= 4);
      try (Session application = new Session(source)) {
        application.run("SELECT 'free'");
      }
      migration.run("ROLLBACK");
      gates.forEach(Gate::awaitFilters);
      assertThat(gates).allMatch(gate -> gate.stats().failedRebuilds() == 0);
      gates.forEach(Gate::close);
    }
  }

  @ParameterizedTest
  @EnumSource
  void uuidsAreRead(TestedDatabase database) throws Exception {
    UUID id = UUID.fromString("123e4567-e89b-12d3-a456-426614174000");
    try (HikariDataSource source = new HikariDataSource(database.newSchema())) {
      execute(source, "CREATE TABLE users (id UUID)");
      execute(source, "INSERT INTO users VALUES ('" + id + "'), (NULL)");
      JdbcKeys<UUID> keys = JdbcKeys.uuid(source, "users", "id");
      try (Gate<UUID> gate = ready(Gate.builder(Codec.uuid()).keys(keys).soleWriter())) {
        assertThat(skips(gate, id)).isFalse();
        assertThat(LongStream.range(0, 50)).anyMatch(i -> skips(gate, new UUID(i, i)));
      }
    }
  }

  /** The documented command sets the property to ten million. */
  @ParameterizedTest
  @EnumSource(mode = EXCLUDE, names = "H2")
  void keysStreamThroughASmallHeap(TestedDatabase database, @TempDir Path directory)
      throws Exception {
    int keys = Integer.getInteger("bloomgate.streamedKeys", 1_000_000);
    HikariConfig config = database.newSchema();
    try (HikariDataSource source = new HikariDataSource(config)) {
      execute(source, "CREATE TABLE big AS " + database.numbers(keys));
    }
    String heap = "-Xmx" + Math.max(24, keys * 128L / 10_000_000) + "m";
    ProcessBuilder child = ChildJvm.command(List.of(heap), StreamedKeys.class, keys);
    child.environment().put("URL", config.getJdbcUrl());
    child.environment().put("PASSWORD", config.getPassword());
    String report = new ChildJvm(child).finish();
    System.out.print(database + ": " + report);

    assertThat(report).contains(" keys, 0 missing");
  }
}
