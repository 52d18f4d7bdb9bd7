package io.bloomgate.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bloomgate.Codec;
import io.bloomgate.dao.Gate;
import io.bloomgate.dao.GateBuilder;
import io.bloomgate.dao.GateException;
import io.bloomgate.testing.Postgres;
import java.sql.Connection;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.postgresql.ds.PGSimpleDataSource;

/** What the feed refuses at the start, and that following its advice is enough. */
class FeedStartTest extends FeedFixture {
  private void assertRefused(PostgresFeed<Long> feed, String advice) {
    assertThatThrownBy(() -> build(Codec.int64(), feed))
        .isInstanceOf(GateException.class)
        .hasMessageContaining(advice);
  }

  private static PostgresFeed.Builder as(PGSimpleDataSource role) {
    return PostgresFeed.builder(role.getUrl(), role.getUser(), role.getPassword()).alwaysFence();
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      value = {
        "CREATE TABLE t (id int UNIQUE) | ALTER TABLE t REPLICA IDENTITY FULL",
        "CREATE TABLE t (id int PRIMARY KEY DEFERRABLE) | ALTER TABLE t REPLICA IDENTITY FULL",
        "CREATE TABLE t (id int PRIMARY KEY); ALTER TABLE t REPLICA IDENTITY NOTHING | replica identity",
        "CREATE UNLOGGED TABLE t (id int PRIMARY KEY) | ALTER TABLE t SET LOGGED",
        "CREATE TABLE t (n int PRIMARY KEY, id int GENERATED ALWAYS AS (n) STORED) | generated column",
        "CREATE TABLE t (id numeric(9, 2) PRIMARY KEY) | needs an integer type",
        "CREATE ACCESS METHOD other TYPE TABLE HANDLER heap_tableam_handler; CREATE TABLE t (id int PRIMARY KEY) USING other | not a local heap table",
        "CREATE VIEW t AS SELECT id FROM users | not in a table",
      })
  void unsafeTableIsRefusedAndLeftUnpublished(String table, String advice) throws Exception {
    sql(table);
    assertRefused(strict().int64("t", "id"), advice);
    assertThat(count("pg_publication_rel WHERE prrelid = 't'::regclass")).isZero();
  }

  @Test
  void migrationsLockDoesNotHoldUpTheStart() throws Exception {
    Connection migration = begin("LOCK TABLE users", "INSERT INTO users (id) VALUES (77)");
    PostgresFeed<Long> feed = strict().int64("users", "id");
    GateBuilder<Long> builder = Gate.builder(Codec.int64()).keys(feed.keys()).changes(feed);
    try (Gate<Long> gate = builder.build()) {
      assertThat(gate.whyPassingThrough()).isPresent();
      builder.build().close();
      migration.commit();
      assertLearns(gate, 77);
    }
  }

  @Test
  void wrongWalLevelIsRefused() throws Exception {
    Postgres other = Postgres.start("wal_level=replica");
    closing(other::remove);
    assertRefused(
        as(other.newSchema()).int64("users", "id"), "ALTER SYSTEM SET wal_level = logical");
  }

  @Test
  void databaseWithAnExtensionNamedCitusIsRefused() throws Exception {
    PGSimpleDataSource database = server.newDatabase();
    Postgres.execute(database, "UPDATE pg_extension SET extname = 'citus'");
    assertRefused(as(database).int64("users", "id"), "Citus");
  }

  @Test
  void eachMissingPrivilegeIsNamedInTurn() throws Exception {
    PGSimpleDataSource reader = server.newReader(source.getCurrentSchema());
    String role = '"' + reader.getUser() + '"';
    PostgresFeed<Long> feed = as(reader).int64("users", "id");
    sql("REVOKE SELECT ON users FROM " + role);
    assertRefused(feed, "ALTER ROLE " + role + " REPLICATION");
    sql("ALTER ROLE " + role + " REPLICATION");
    assertRefused(feed, "SELECT on their column");
    sql("GRANT SELECT (id) ON users TO " + role);
    assertRefused(feed, "GRANT CREATE ON DATABASE \"postgres\" TO " + role);
    sql("GRANT CREATE ON DATABASE postgres TO " + role);
    assertRefused(feed, "only the owner of users");
    sql("ALTER TABLE users OWNER TO " + role);
    sql("ALTER ROLE " + role + " SET default_transaction_isolation = serializable");
    Gate<Long> gate = gate(feed);
    sql("INSERT INTO users VALUES (2)");
    assertLearns(gate, 1, 2);
  }

  @Test
  void givenPublicationIsCheckedAndNeedsNoOwnership() throws Exception {
    PGSimpleDataSource reader = server.newReader(source.getCurrentSchema());
    sql("ALTER ROLE " + reader.getUser() + " REPLICATION");
    PostgresFeed<Long> feed = as(reader).publication("The DBA's, \"x\"").int64("users", "id");
    String name = "\"The DBA's, \"\"x\"\"\"";
    String alter = "ALTER PUBLICATION " + name;
    assertRefused(feed, "CREATE PUBLICATION " + name);
    sql("CREATE PUBLICATION " + name);
    closing(() -> sql("DROP PUBLICATION " + name));
    assertRefused(feed, alter + " ADD TABLE users");
    sql(alter + " ADD TABLE users", alter + " SET (publish = 'insert')");
    assertRefused(feed, "inserts and updates");
    sql(alter + " SET (publish = 'insert, update, delete')");
    if (client.getMetaData().getDatabaseMajorVersion() >= 15) {
      sql(alter + " SET TABLE users WHERE (id > 5)");
      assertRefused(feed, "no row filter");
      sql(alter + " SET TABLE users (name)");
      assertRefused(feed, "of this column");
      sql(alter + " SET TABLE users (id)");
    }
    Gate<Long> gate = gate(feed);
    sql("INSERT INTO users VALUES (2), (9)", "DELETE FROM users WHERE id = 9");
    assertLearns(gate, 1, 2);
    begin(alter + " DROP TABLE users", "INSERT INTO users VALUES (3)", alter + " ADD TABLE users")
        .commit();
    assertLearns(gate, 3);
  }

  @ParameterizedTest
  @CsvSource({"true", "false"})
  void givenPublicationMayReportPartitionsEitherWay(boolean viaRoot) throws Exception {
    sql(
        "CREATE TABLE events (id int PRIMARY KEY) PARTITION BY LIST (id)",
        "CREATE TABLE rest PARTITION OF events DEFAULT",
        "CREATE PUBLICATION parts FOR TABLE events WITH (publish_via_partition_root = "
            + viaRoot
            + ")");
    closing(() -> sql("DROP PUBLICATION parts"));
    assertRefused(strict().publication("parts").int64("rest", "id"), "gate the parent");
    Gate<Long> gate = gate(strict().publication("parts").int64("events", "id"));
    sql("INSERT INTO rest VALUES (2)");
    assertLearns(gate, 2);
  }

  @Test
  void missingTableIsAwaited() throws Exception {
    Gate<Long> gate =
        build(Codec.int64(), strict().inSchema(source.getCurrentSchema()).int64("LATER", "Id"));
    assertThatThrownBy(gate::awaitFilters)
        .hasMessageContaining("Cannot find column Id of table LATER");
    sql("CREATE TABLE later (id int PRIMARY KEY)", "INSERT INTO later VALUES (2)");
    assertLearns(gate, 2);
  }

  @Test
  void badSettingsAreNamed() {
    assertRefused(
        PostgresFeed.builder(source.getUrl(), "admin", "wrong").int64("users", "id"),
        "cannot log in");
    assertThatThrownBy(() -> feeds("jdbc:h2:mem:secret"))
        .hasMessageContaining("jdbc:postgresql://")
        .hasMessageNotContaining("secret");
    assertThatThrownBy(() -> feeds().lease(Duration.ZERO)).hasMessageContaining("from 10 ms");
    assertThatThrownBy(() -> feeds().publication("")).hasMessageContaining("empty");
    assertThatThrownBy(() -> strict().lease(Duration.ofSeconds(1)).int64("users", "id"))
        .hasMessageContaining("A lease has no fence");
  }
}
