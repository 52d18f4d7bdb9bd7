package io.bloomgate.dao;

import static io.bloomgate.dao.FakeDao.ready;
import static io.bloomgate.dao.FakeDao.rebuild;
import static io.bloomgate.dao.FakeDao.skips;
import static io.bloomgate.testing.Postgres.execute;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import io.bloomgate.Codec;
import io.bloomgate.testing.Eventually;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * A write of generated keys through plain JDBC, whose first row lands and whose second is refused.
 */
class DuplicateKeyTest {
  private static final String[] TABLE = {
    "CREATE TABLE users (id BIGINT PRIMARY KEY)", "INSERT INTO users VALUES (1)"
  };

  private static GateBuilder<Long> builder(DataSource source) {
    return Gate.builder(Codec.int64())
        .keys(JdbcKeys.int64(source, "users", "id"))
        .soleWriter()
        .checksPerSecond(0);
  }

  private static void failAfterInserting(long id, Gate<Long> gate, Connection connection) {
    Gate.Call<Long, SQLException> write =
        () -> {
          try (Statement statement = connection.createStatement()) {
            statement.execute("INSERT INTO users VALUES (" + id + ")");
            Savepoint before = connection.getAutoCommit() ? null : connection.setSavepoint();
            try {
              statement.addBatch("INSERT INTO users VALUES (1)");
              return (long) statement.executeBatch().length;
            } finally {
              if (before != null) {
                connection.rollback(before);
              }
            }
          }
        };
    assertThatThrownBy(() -> gate.writeGenerated(write, key -> key))
        .isInstanceOf(SQLException.class);
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MARIADB", "MARIADB_CONNECTOR_J", "H2"})
  void filteringResumesOnceTheTransactionHasEnded(TestedDatabase database) throws Exception {
    try (HikariDataSource source = new HikariDataSource(database.newSchema());
        Connection connection = source.getConnection()) {
      execute(source, TABLE);
      try (Gate<Long> gate = ready(builder(source).autoCommit())) {
        failAfterInserting(2, gate, connection);
        gate.awaitFilters();
        assertThat(skips(gate, 2L)).isFalse();
        assertThat(skips(gate, -1L)).isTrue();
      }
      try (Gate<Long> gate = ready(builder(source))) {
        connection.setAutoCommit(false);
        failAfterInserting(3, gate, connection);
        // The gate asks the database on the thread of its scans, so it has asked by the end of
        // this.
        rebuild(gate);
        assertThat(gate.whyPassingThrough().orElseThrow()).contains("transactions that were open");
        connection.commit();
        Eventually.await("filtering", () -> skips(gate, -1L));
        assertThat(skips(gate, 3L)).isFalse();
      }
    }
  }

  @Test
  void withoutTheProcessPrivilegeLookupsPassThroughUntilItIsGranted() throws Exception {
    HikariConfig config = TestedDatabase.MARIADB.newSchema();
    try (HikariDataSource admin = new HikariDataSource(config);
        Connection connection = admin.getConnection()) {
      execute(admin, TABLE);
      execute(
          admin, "GRANT SELECT ON users TO no_process IDENTIFIED BY '" + MariaDb.PASSWORD + "'");
      try (Gate<Long> gate = ready(builder(MariaDb.source(config.getJdbcUrl(), "no_process")))) {
        failAfterInserting(2, gate, connection);
        rebuild(gate);
        assertThat(gate.whyPassingThrough().orElseThrow()).contains("PROCESS");
        execute(admin, "GRANT PROCESS ON *.* TO no_process");
        Eventually.await("filtering", () -> skips(gate, -1L));
        assertThat(skips(gate, 2L)).isFalse();
      }
    }
  }
}
