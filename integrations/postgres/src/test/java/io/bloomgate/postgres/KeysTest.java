package io.bloomgate.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.Codec;
import io.bloomgate.dao.Gate;
import io.bloomgate.testing.Postgres;
import java.io.StringReader;
import java.sql.Connection;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.PGConnection;

/** Every way in which a row gets a key. */
class KeysTest extends FeedFixture {
  @ParameterizedTest
  @ValueSource(strings = {"on", "off"})
  void rowIsFoundRightAfterAnotherConnectionsCommit(String synchronousCommit) throws Exception {
    Gate<Long> gate = gate("users");
    sql("SET synchronous_commit = " + synchronousCommit);
    for (long id = 2; id < 500; id++) {
      sql("INSERT INTO users VALUES (" + id + ")");
      assertThat(skips(gate, id)).as("skipped key %d", id).isFalse();
    }
    assertThat(gate.stats().found()).isPositive();
  }

  @Test
  void copyUpsertUpdateAndSavepointsAreLearnedWithNoScan() throws Exception {
    Gate<Long> gate = gate("users");
    long scans = gate.stats().rebuilds();
    client
        .unwrap(PGConnection.class)
        .getCopyAPI()
        .copyIn("COPY users (id) FROM STDIN", new StringReader("2\n3\n"));
    sql(
        "INSERT INTO users SELECT id + 10 FROM users",
        "UPDATE users SET id = 20 WHERE id = 2",
        "INSERT INTO users VALUES (3) ON CONFLICT (id) DO UPDATE SET id = 30",
        "DELETE FROM users WHERE id = 1");
    begin(
            "SAVEPOINT a",
            "INSERT INTO users VALUES (40)",
            "RELEASE a",
            "SAVEPOINT b",
            "INSERT INTO users VALUES (41)",
            "ROLLBACK TO b")
        .commit();
    assertLearns(gate, 11, 12, 13, 20, 30, 40);
    awaitFiltering(gate, 41L);
    assertThat(gate.stats().rebuilds()).isEqualTo(scans);
  }

  @Test
  void triggersAndCascadesAreLearned() throws Exception {
    sql(
        "CREATE TABLE profiles (id bigint PRIMARY KEY REFERENCES users ON UPDATE CASCADE)",
        "CREATE FUNCTION profile() RETURNS trigger LANGUAGE plpgsql AS"
            + " 'BEGIN INSERT INTO profiles VALUES (NEW.id); RETURN NULL; END'",
        "CREATE TRIGGER profile AFTER INSERT ON users FOR EACH ROW EXECUTE FUNCTION profile()");
    Gate<Long> gate = gate("profiles");
    sql("INSERT INTO users VALUES (2), (3)", "UPDATE users SET id = 4 WHERE id = 3");
    assertLearns(gate, 2, 4);
  }

  @Test
  void partitionsAreLearnedWhateverTheirColumnOrder() throws Exception {
    sql(
        "CREATE TABLE events (id int PRIMARY KEY, n int) PARTITION BY RANGE (id)",
        "CREATE TABLE low PARTITION OF events FOR VALUES FROM (0) TO (100) PARTITION BY HASH (id)",
        "CREATE TABLE lower PARTITION OF low FOR VALUES WITH (MODULUS 1, REMAINDER 0)",
        "CREATE TABLE high (n int, id int NOT NULL)",
        "ALTER TABLE events ATTACH PARTITION high FOR VALUES FROM (100) TO (200)");
    Gate<Long> whole = gate("events");
    Gate<Long> part = gate("high");
    sql(
        "INSERT INTO events VALUES (1, 0), (2, 0)",
        "INSERT INTO high VALUES (0, 101)",
        "UPDATE events SET id = 102 WHERE id = 2");
    assertLearns(whole, 1, 101, 102);
    assertLearns(part, 101, 102);
  }

  @Test
  void inheritingTablesAreLearned() throws Exception {
    sql("CREATE TABLE admins (PRIMARY KEY (id)) INHERITS (users)");
    Gate<Long> gate = gate("users");
    sql("INSERT INTO admins VALUES (2)", "INSERT INTO users VALUES (3)");
    assertLearns(gate, 2, 3);
  }

  @ParameterizedTest
  @ValueSource(strings = {"DEFAULT", "FULL"})
  void columnOutsideTheIdentityIsLearnedWithNullsAndToastedValues(String identity)
      throws Exception {
    sql(
        "CREATE TABLE mail (gone int, body text, address text, id int PRIMARY KEY)",
        "ALTER TABLE mail DROP gone, ALTER body SET STORAGE EXTERNAL,"
            + " ALTER address SET STORAGE EXTERNAL, REPLICA IDENTITY "
            + identity);
    Gate<String> gate = build(Codec.utf8(), strict().utf8("mail", "address"));
    awaitFiltering(gate, "nobody");
    String large = "x".repeat(20_000);
    sql(
        "INSERT INTO mail VALUES (NULL, NULL, 1), ('"
            + large
            + "', 'a', 2), ('', '"
            + large
            + "', 3)",
        "UPDATE mail SET address = 'Zoë 😀' WHERE id = 1",
        "UPDATE mail SET address = '', id = 4 WHERE id = 2",
        "UPDATE mail SET body = 'key unchanged' WHERE id = 3");
    awaitFiltering(gate, "nobody");
    assertThat(new String[] {"Zoë 😀", "", large}).noneMatch(key -> skips(gate, key));
    assertThat(gate.stats().rebuilds()).isEqualTo(1);
  }

  @Test
  void uuidsAreLearnedUnderNamesThatLookLikeSql() throws Exception {
    String table = "\"a\"\"; DROP TABLE users; --?'{\"";
    sql("CREATE TABLE " + table + " (\"K'ey\" uuid PRIMARY KEY)");
    Gate<UUID> gate = build(Codec.uuid(), strict().uuid("a\"; DROP TABLE users; --?'{", "K'ey"));
    awaitFiltering(gate, new UUID(0, 0));
    UUID key = UUID.randomUUID();
    sql("INSERT INTO " + table + " VALUES (upper('" + key + "')::uuid)");
    awaitFiltering(gate, new UUID(0, 0));
    assertThat(skips(gate, key)).isFalse();
    assertThat(count("users")).isEqualTo(1);
  }

  @Test
  void textIsLearnedFromADatabaseInAnotherEncoding() throws Exception {
    sql("CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0");
    source.setDatabaseName("latin");
    source.setCurrentSchema("public");
    Postgres.execute(source, "CREATE TABLE words (\"clé\" text PRIMARY KEY)");
    PostgresFeed<String> feed = strict().utf8("words", "clé");
    Gate<String> gate =
        closing(Gate.builder(Codec.utf8()).keys(feed.keys()).changes(feed).exactKeys().build());
    awaitFiltering(gate, "none");
    Postgres.execute(source, "INSERT INTO words VALUES ('déjà')");
    awaitFiltering(gate, "none");
    assertThat(skips(gate, "déjà")).isFalse();
  }

  @Test
  void transactionThatIsOpenAtTheStartIsNotMissed() throws Exception {
    Connection writer = begin("INSERT INTO users VALUES (2)");
    Gate<Long> gate = build(Codec.int64(), strict().int64("users", "id"));
    await(() -> count("pg_replication_slots") > 0);
    assertThat(skips(gate, 2L)).isFalse();
    writer.commit();
    assertLearns(gate, 1, 2);
  }

  @Test
  void tableJoinsTheSharedStreamUnderAnOpenWriterWithoutDisturbingTheOthers() throws Exception {
    sql("CREATE TABLE orders (id bigint PRIMARY KEY)");
    Gate<Long> users = gate("users");
    Connection writer = begin("INSERT INTO orders VALUES (1)");
    Gate<Long> orders = build(Codec.int64(), strict().int64("orders", "id"));
    await(() -> count("pg_publication_rel WHERE prrelid = 'orders'::regclass") == 1);
    run(writer, "INSERT INTO orders VALUES (2)");
    awaitFiltering(users);
    assertThat(orders.whyPassingThrough()).isPresent();
    writer.commit();
    awaitFiltering(orders);
    sql("INSERT INTO orders VALUES (3)");
    assertLearns(orders, 1, 2, 3);
    assertThat(users.stats().rebuilds()).isEqualTo(1);
    await(() -> count("pg_replication_slots") == 1);
  }
}
