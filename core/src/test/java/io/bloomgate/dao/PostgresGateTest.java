package io.bloomgate.dao;

import static io.bloomgate.dao.FakeDao.ready;
import static io.bloomgate.dao.FakeDao.rebuild;
import static io.bloomgate.dao.FakeDao.skips;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bloomgate.Codec;
import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.Postgres;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.ds.PGSimpleDataSource;

/** The ways in which a plain Bloom filter in front of PostgreSQL gives a wrong "absent". */
class PostgresGateTest {
  private Postgres server;
  private PGSimpleDataSource source;
  private Session reader;
  private Session writer;

  @BeforeEach
  void createTable() throws Exception {
    server = Postgres.shared();
    source = server.newSchema();
    Postgres.execute(
        source,
        "CREATE TABLE users (id bigserial PRIMARY KEY, name text)",
        "INSERT INTO users (name) SELECT 'old' FROM generate_series(1, 1000)");
    reader = new Session(source);
    writer = new Session(source);
  }

  @AfterEach
  void disconnect() throws SQLException {
    if (writer != null) {
      reader.close();
      writer.close();
    }
  }

  private GateBuilder<Long> builder() {
    return Gate.builder(Codec.int64())
        .keys(JdbcKeys.int64(source, "users", "id"))
        .falsePositiveRate(1e-6)
        .soleWriter();
  }

  /** A gate that knows nothing of the database but its keys. */
  private GateBuilder<Long> blindBuilder() {
    JdbcKeys<Long> column = JdbcKeys.int64(source, "users", "id");
    return builder().keys(sink -> column.forEach(sink));
  }

  private Object insertAndLookUp(Gate<Long> gate, String sql) throws SQLException {
    Long id = (Long) writer.run(sql);
    assertThat(gate.get(id, reader::find)).isEqualTo("new");
    return id;
  }

  @Test
  void rowIsFoundBetweenItsCommitAndTheEndOfItsWrite() throws SQLException {
    try (Gate<Long> gate = ready(builder())) {
      gate.write(
          -1L, () -> insertAndLookUp(gate, "INSERT INTO users VALUES (-1, 'new') RETURNING id"));
      gate.writeGenerated(
          () -> insertAndLookUp(gate, "INSERT INTO users (name) VALUES ('new') RETURNING id"),
          Long.class::cast);
      assertThat(gate.get(1001L, reader::find)).isEqualTo("new");
      assertThat(skips(gate, 1002L)).isTrue();
    }
  }

  @Test
  void writesInAnOpenTransactionSurviveRebuilds() throws SQLException {
    try (Gate<Long> gate = ready(blindBuilder())) {
      writer.begin(Connection.TRANSACTION_READ_COMMITTED);
      for (long next = -1; next >= -2000; next--) {
        long id = next;
        gate.write(id, () -> writer.insert(id));
      }
      rebuild(gate);
      assertThat(gate.get(-1L, writer::find)).isEqualTo("new");
      writer.connection.commit();
      assertThat(LongStream.range(-2000, 0)).noneMatch(id -> skips(gate, id));
      assertThat(skips(gate, -2001L)).isTrue();
    }
  }

  @Test
  void insertSelectInAnOpenTransactionIsFoundAfterItsCommit() throws SQLException {
    try (Gate<Long> gate = ready(builder())) {
      try (Transaction mark = gate.transaction()) {
        writer.begin(Connection.TRANSACTION_READ_COMMITTED);
        gate.writeUnknownKeys(() -> writer.run("INSERT INTO users SELECT -id, 'new' FROM users"));
        rebuild(gate);
        writer.connection.commit();
      }
      assertThat(gate.get(-5L, reader::find)).isEqualTo("new");
      gate.awaitFilters();
      assertThat(gate.get(-5L, reader::find)).isEqualTo("new");
      assertThat(skips(gate, 5000L)).isTrue();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "INSERT INTO users VALUES (-1, 'script')",
        "UPDATE users SET id = -1 WHERE id = 1",
        """
        CREATE FUNCTION copy() RETURNS trigger LANGUAGE plpgsql
          AS 'BEGIN INSERT INTO users VALUES (NEW.id, ''trigger''); RETURN NEW; END';
        CREATE TABLE signups (id bigint);
        CREATE TRIGGER copy AFTER INSERT ON signups FOR EACH ROW EXECUTE FUNCTION copy();
        INSERT INTO signups VALUES (-1)
        """,
        """
        CREATE TABLE accounts AS SELECT id FROM users;
        ALTER TABLE accounts ADD PRIMARY KEY (id);
        ALTER TABLE users ADD FOREIGN KEY (id) REFERENCES accounts ON UPDATE CASCADE;
        UPDATE accounts SET id = -1 WHERE id = 1
        """
      })
  void keyFromAnotherWriterIsCaughtByTheChecks(String sql) throws SQLException {
    try (Gate<Long> gate = ready(builder())) {
      Postgres.execute(source, sql);
      while (gate.get(-1L, reader::find) == null) {
        assertThat(gate.checks().count()).isZero();
      }
      assertThat(gate.checks().mismatches()).isEqualTo(1);
      assertThat(gate.get(-1L, reader::find)).isNotNull();
    }
  }

  private void takeSnapshot() throws SQLException {
    reader.begin(Connection.TRANSACTION_REPEATABLE_READ).find(2L);
  }

  @Test
  void repeatableReadStillFindsARowDeletedThroughTheGate() throws SQLException {
    try (Gate<Long> gate = ready(blindBuilder())) {
      takeSnapshot();
      gate.delete(1L, () -> writer.run("DELETE FROM users WHERE id = 1"));
      rebuild(gate);
      assertThat(gate.get(1L, reader::find)).isEqualTo("old");
    }
  }

  @Test
  void repeatableReadStillFindsARowDeletedBeforeTheFirstScan() throws Exception {
    takeSnapshot();
    writer.run("DELETE FROM users WHERE id = 1");
    DataSource unprivileged = server.newReader(source.getCurrentSchema());
    try (Gate<Long> gate = ready(builder().keys(JdbcKeys.int64(unprivileged, "users", "id")))) {
      assertThat(gate.get(1L, reader::find)).isEqualTo("old");
      assertThat(gate.whyPassingThrough().orElseThrow())
          .contains("pid " + reader.run("SELECT pg_backend_pid()"));
      reader.connection.commit();
      Eventually.await("the key to be skipped", () -> skips(gate, 1L));
    }
  }

  @Test
  void waitForAnOldSnapshotOutlivesAnError() throws Exception {
    takeSnapshot();
    writer.run("DELETE FROM users WHERE id = 1");
    AtomicBoolean failOnce = new AtomicBoolean();
    DataSource failing =
        (DataSource)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {DataSource.class},
                (proxy, method, arguments) -> {
                  if (failOnce.getAndSet(false)) {
                    throw new OutOfMemoryError("injected");
                  }
                  return method.invoke(source, arguments);
                });
    try (Gate<Long> gate = ready(builder().keys(JdbcKeys.int64(failing, "users", "id")))) {
      failOnce.set(true);
      Eventually.await("a poll to fail", () -> !failOnce.get());
      reader.connection.commit();
      Eventually.await("the key to be skipped", () -> skips(gate, 1L));
    }
  }

  @Test
  void markedRepeatableReadStillFindsARowThatWasRebuiltAway() throws SQLException {
    try (Gate<Long> gate = ready(builder().autoCommit())) {
      try (Transaction mark = gate.transaction()) {
        takeSnapshot();
        writer.run("DELETE FROM users WHERE id = 1");
        rebuild(gate);
        assertThat(gate.get(1L, reader::find)).isEqualTo("old");
        reader.connection.commit();
      }
      assertThat(skips(gate, 1L)).isTrue();
    }
  }

  @Test
  void absentReadBeforeACommitIsNotCached() throws SQLException {
    try (Gate<Long> gate = ready(builder().autoCommit().cacheBytes(1 << 20))) {
      CachedLookup<Long, Object, SQLException> names = gate.cached(reader::find, name -> 16);
      try (Transaction mark = gate.transaction()) {
        writer.begin(Connection.TRANSACTION_READ_COMMITTED);
        gate.write(-1L, () -> writer.insert(-1));
        for (int i = 0; i < 3; i++) {
          FutureTask<Object> other = new FutureTask<>(() -> names.get(-1L));
          new Thread(other).start();
          assertThat(other).succeedsWithin(Duration.ofMinutes(5)).isNull();
        }
        writer.connection.commit();
      }
      assertThat(names.get(-1L)).isEqualTo("new");
    }
  }

  @Test
  void scanSeesOneSnapshotWhileRowsAreDeletedAndMoved() throws SQLException {
    writer.run("INSERT INTO users (name) SELECT 'old' FROM generate_series(1, 24000)");
    Set<Long> seen = new HashSet<>();
    JdbcKeys.int64(source, "users", "id")
        .forEach(
            id -> {
              if (seen.isEmpty()) {
                run("DELETE FROM users WHERE id % 2 = 0; UPDATE users SET name = 'moved'");
              }
              seen.add(id);
            });
    assertThat(seen).hasSize(25_000);
  }

  @Test
  void scanWhoseConnectionIsCutIsNotComplete() throws SQLException {
    writer.run("INSERT INTO users (name) SELECT 'old' FROM generate_series(1, 24000)");
    PGSimpleDataSource victim = server.source("admin", source.getCurrentSchema());
    victim.setApplicationName("victim");
    KeyScan<Long> cut =
        sink ->
            JdbcKeys.int64(victim, "users", "id")
                .forEach(
                    id -> {
                      if (id == 1) {
                        run(
                            "SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity"
                                + " WHERE application_name = 'victim'");
                      }
                      sink.accept(id);
                    });
    try (Gate<Long> gate = builder().keys(cut).build()) {
      assertThatThrownBy(gate::awaitFilters).hasCauseInstanceOf(SQLException.class);
      assertThat(gate.get(25_000L, reader::find)).isEqualTo("old");
    }
  }

  private void run(String sql) {
    try {
      Postgres.execute(source, sql);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  @Test
  void rowLevelSecurityIsRefusedAtTheStartAndLater() throws SQLException {
    DataSource limited = server.newReader(source.getCurrentSchema());
    GateBuilder<Long> builder = builder().keys(JdbcKeys.int64(limited, "users", "id"));
    try (Gate<Long> gate = ready(builder)) {
      run("ALTER TABLE users ENABLE ROW LEVEL SECURITY; CREATE POLICY few ON users USING (id < 9)");
      assertThatThrownBy(() -> rebuild(gate)).hasMessageContaining("row-level security");
      assertThat(gate.get(500L, reader::find)).isEqualTo("old");
    }
    assertThatThrownBy(builder::build).hasMessageContaining("row-level security");
  }

  @Test
  void replicaIsRefused() throws IOException {
    Postgres replica = server.replica();
    try {
      DataSource lagging = replica.source("admin", source.getCurrentSchema());
      assertThatThrownBy(builder().keys(JdbcKeys.int64(lagging, "users", "id"))::build)
          .hasMessageContaining("replica");
    } finally {
      replica.remove();
    }
  }

  @Test
  void viewIsRefused() {
    run("CREATE VIEW recent AS SELECT * FROM users WHERE id > extract(second FROM now())");
    assertThatThrownBy(builder().keys(JdbcKeys.int64(source, "recent", "id"))::build)
        .hasMessageContaining("not in a table");
  }
}
