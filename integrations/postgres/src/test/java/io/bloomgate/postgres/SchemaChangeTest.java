package io.bloomgate.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.dao.Gate;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Changes that bring a key, here always 150, which the stream does not report. */
class SchemaChangeTest extends FeedFixture {
  private static final String ATTACH =
      "ALTER TABLE events ATTACH PARTITION loaded FOR VALUES FROM (100) TO (200)";

  @BeforeEach
  void createTables() throws Exception {
    sql(
        "CREATE TABLE events (id bigint PRIMARY KEY, name text) PARTITION BY RANGE (id)",
        "CREATE TABLE early PARTITION OF events FOR VALUES FROM (0) TO (100)",
        "CREATE TABLE loaded (LIKE users INCLUDING ALL)",
        "INSERT INTO loaded VALUES (150)");
  }

  @ParameterizedTest(name = "{1}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "events | " + ATTACH,
        "events | CREATE TABLE late PARTITION OF events DEFAULT; INSERT INTO events VALUES (150)",
        "users | ALTER TABLE loaded INHERIT users",
        "users | ALTER TABLE users ALTER id TYPE bigint USING id + 149",
        "users | ALTER TABLE users RENAME TO former; ALTER TABLE loaded RENAME TO users",
        "users | DROP TABLE users; CREATE TABLE users (id int PRIMARY KEY); INSERT INTO users VALUES (150)",
        "users | ALTER TABLE users RENAME id TO former; ALTER TABLE users ALTER former SET DEFAULT 2, ADD id int DEFAULT 150",
        "users | ALTER PUBLICATION $ DROP TABLE users; INSERT INTO users VALUES (150)",
        "users | ALTER PUBLICATION $ DROP TABLE users; INSERT INTO users VALUES (150); ALTER PUBLICATION $ ADD TABLE users",
        "users | ALTER PUBLICATION $ SET (publish = ''); INSERT INTO users VALUES (150); ALTER PUBLICATION $ SET (publish = 'insert, update')",
        "users | DROP PUBLICATION $; INSERT INTO users VALUES (150)",
        "events | ALTER TABLE events DETACH PARTITION early; ALTER TABLE events ATTACH PARTITION early DEFAULT; INSERT INTO early VALUES (150)",
      })
  void keyIsFoundAtOnceAndTheGateFiltersAgain(String table, String change) throws Exception {
    Gate<Long> gate = gate(table);
    String publication = value("SELECT pubname FROM pg_publication ORDER BY oid DESC");
    begin(change.replace("$", publication)).commit();
    assertLearns(gate, 150);
    sql("INSERT INTO " + table + " (id) VALUES (99)");
    assertLearns(gate, 99);
  }

  @Test
  void leaseEndsWithASchemaChange() throws Exception {
    Gate<Long> gate = gate(feeds().lease(Duration.ofMillis(200)).int64("events", "id"));
    sql(ATTACH);
    Thread.sleep(200); // Until then, the lease allows either answer.

    assertLearns(gate, 150);
  }

  @Test
  void unloggedPartitionOpensTheGateUntilItIsLogged() throws Exception {
    Gate<Long> gate = gate("events");
    sql(
        "CREATE UNLOGGED TABLE late PARTITION OF events DEFAULT",
        "INSERT INTO events VALUES (150)");
    assertThat(skips(gate, 150L)).isFalse();
    awaitReason(gate, "ALTER TABLE late SET LOGGED");
    sql("ALTER TABLE late SET LOGGED");
    assertLearns(gate, 150);
  }

  @Test
  void columnThatBecomesGeneratedOpensTheGate() throws Exception {
    Gate<Long> gate = gate("users");
    sql(
        "ALTER TABLE users RENAME id TO n; ALTER TABLE users ADD id int GENERATED ALWAYS AS (n + 149) STORED");
    assertThat(skips(gate, 150L)).isFalse();
    awaitReason(gate, "generated column");
  }

  @Test
  void newPartitionWithNoIdentityCanBeUpdated() throws Exception {
    sql(
        "CREATE TABLE logs (id int) PARTITION BY RANGE (id)",
        "CREATE TABLE keyed PARTITION OF logs (PRIMARY KEY (id)) FOR VALUES FROM (0) TO (100)");
    Gate<Long> gate = gate("logs");
    begin(
            "CREATE TABLE bare PARTITION OF logs DEFAULT",
            "INSERT INTO logs VALUES (149)",
            "UPDATE logs SET id = 150")
        .commit();
    assertThat(skips(gate, 150L)).isFalse();
    awaitReason(gate, "ALTER TABLE bare REPLICA IDENTITY FULL");
    sql("UPDATE logs SET id = 151");
  }

  @Test
  void tableThatLosesItsIdentityIsUnpublishedSoThatUpdatesWork() throws Exception {
    Gate<Long> gate = gate("users");
    sql("ALTER TABLE users DROP CONSTRAINT users_pkey");
    await(() -> count("pg_publication_rel WHERE prrelid = 'users'::regclass") == 0);
    sql("UPDATE users SET id = 150", "ALTER TABLE users ADD PRIMARY KEY (id)");
    assertLearns(gate, 150);
  }

  @Test
  void maintenanceAndOtherTablesCostNoScan() throws Exception {
    Gate<Long> gate = gate("users");
    sql("VACUUM (FREEZE, ANALYZE) users", ATTACH, "INSERT INTO users VALUES (2)");
    assertLearns(gate, 2);
    assertThat(gate.stats().rebuilds()).isEqualTo(1);
  }
}
