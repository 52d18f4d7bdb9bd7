package io.bloomgate.dao;

import static io.bloomgate.dao.FakeDao.ready;
import static io.bloomgate.dao.FakeDao.rebuild;
import static io.bloomgate.dao.FakeDao.skips;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bloomgate.Codec;
import io.bloomgate.testing.Postgres;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.ds.PGSimpleDataSource;

/** Keys that the database equates although their bytes differ. */
class PostgresColumnTest {
  private static final String BLIND =
      "CREATE COLLATION blind (provider = icu, locale = 'und-u-ks-level1', deterministic = false)";

  private PGSimpleDataSource source;

  @BeforeEach
  void createSchema() throws Exception {
    source = Postgres.shared().newSchema();
    source.setStringType("unspecified");
    Postgres.execute(source, BLIND, "CREATE EXTENSION IF NOT EXISTS citext SCHEMA pg_catalog");
  }

  private void createTable(String type) throws SQLException {
    Postgres.execute(source, "CREATE TABLE users (id " + type + ", name text DEFAULT 'found')");
  }

  private GateBuilder<String> text() {
    return Gate.builder(Codec.utf8()).keys(JdbcKeys.utf8(source, "users", "id")).soleWriter();
  }

  @ParameterizedTest
  @CsvSource({
    "citext,     Bob,     BOB,     ignores case",
    "char(8),    bob,     'bob  ', ignores trailing spaces",
    "varchar(3), 'bob  ', bob,     cuts off spaces"
  })
  void looseColumnIsRightByDefaultAndRefusedAsExact(
      String type, String written, String asked, String reason) throws SQLException {
    createTable(type);
    try (Gate<String> gate = ready(text().autoCommit());
        Session session = new Session(source)) {
      gate.write(written, () -> session.run("INSERT INTO users (id) VALUES (?)", written));
      assertThat(gate.get(asked, session::find)).isEqualTo("found");
      rebuild(gate);
      assertThat(gate.get(asked, session::find)).isEqualTo("found");
    }
    assertThatThrownBy(text().exactKeys()::build).hasMessageContaining(reason);
    assertThatThrownBy(text().normalizer(key -> key)::build).hasMessageContaining(reason);
  }

  @ParameterizedTest
  @ValueSource(strings = {"text", "varchar"})
  void exactColumnMayBeDeclaredExact(String type) throws SQLException {
    createTable(type);
    Postgres.execute(source, "INSERT INTO users (id) VALUES ('bob'), (NULL)");
    try (Gate<String> gate = ready(text().exactKeys().falsePositiveRate(1e-6))) {
      assertThat(skips(gate, "bob")).isFalse();
      assertThat(skips(gate, "BOB")).isTrue();
    }
  }

  @Test
  void nondeterministicCollationNeedsANormalizerThatIsVouchedForAndNotDisproved()
      throws SQLException {
    createTable("text COLLATE blind");
    Postgres.execute(source, "INSERT INTO users (id) VALUES ('Zoë')");
    assertThatThrownBy(text()::build).hasMessageContaining("nondeterministic");
    UnaryOperator<String> own = key -> TextKeys.fold(key).replace("\u0640", "");
    assertThatThrownBy(text().normalizer(own)::build).hasMessageContaining("vouchForEquality()");
    GateBuilder<String> vouched =
        text().keys(JdbcKeys.utf8(source, "users", "id").vouchForEquality());
    assertThatThrownBy(vouched.normalizer(TextKeys::fold)::build)
        .hasMessageContaining("It equates two texts");
    try (Gate<String> gate = ready(vouched.normalizer(own));
        Session session = new Session(source)) {
      assertThat(gate.get("ZOE", session::find)).isEqualTo("found");
    }
  }

  @Test
  void foldEquatesAllEuropeanLettersThatTheCollationDoes() throws SQLException {
    String groups =
        """
        SELECT string_agg(letters, E'\\n') FROM (
          SELECT string_agg(letter, ' ') AS letters FROM (
            SELECT chr(c) FROM generate_series(65, 1119) c
            WHERE c < 91 OR c BETWEEN 97 AND 122 OR c BETWEEN 192 AND 382
              OR c BETWEEN 902 AND 974 OR c >= 1024
            UNION SELECT chr(a) || chr(b) FROM generate_series(97, 122) a, generate_series(97, 122) b
          ) letters (letter) GROUP BY letter COLLATE blind HAVING count(*) > 1) groups
        """;
    try (Session session = new Session(source)) {
      assertThat(((String) session.run(groups)).lines())
          .hasSizeGreaterThan(80)
          .filteredOn(
              group ->
                  List.of(group.split(" ")).stream().map(TextKeys::fold).distinct().count() > 1)
          .isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"numeric", "numeric(9,2)", "numeric(9,-2)", "real", "text", "money"})
  void columnThatRoundsOrRespellsNumbersIsRefused(String type) throws SQLException {
    createTable(type);
    assertThatThrownBy(
            Gate.builder(Codec.int64()).keys(JdbcKeys.int64(source, "users", "id")).soleWriter()
                ::build)
        .isInstanceOf(GateException.class)
        .hasMessageContaining("needs an integer type");
  }

  @ParameterizedTest
  @ValueSource(strings = {"smallint", "integer", "bigint", "numeric(18)"})
  void everyIntegerTypeHasOneEncoding(String type) throws SQLException {
    createTable(type);
    Postgres.execute(source, "INSERT INTO users (id) VALUES (7), (NULL)");
    JdbcKeys<Long> keys = JdbcKeys.int64(source, "users", "id");
    try (Gate<Long> gate = ready(Gate.builder(Codec.int64()).keys(keys).soleWriter())) {
      assertThat(skips(gate, 7L)).isFalse();
      assertThat(gate.stats().keys()).isEqualTo(1);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"uuid", "name", "numeric", "timestamp", "inet", "\"char\""})
  void columnThatRespellsTextIsRefused(String type) throws SQLException {
    createTable(type);
    assertThatThrownBy(text()::build).hasMessageContaining("needs a character type");
  }

  @Test
  void uuidsAreComparedAsValuesAndNeverAsText() throws SQLException {
    createTable("uuid");
    UUID id = new UUID(-1, 0xABCDEF);
    Postgres.execute(source, "INSERT INTO users (id) VALUES (upper('" + id + "')::uuid)");
    GateBuilder<UUID> builder = Gate.builder(Codec.uuid()).soleWriter();
    try (Gate<UUID> gate = ready(builder.keys(JdbcKeys.uuid(source, "users", "id")))) {
      assertThat(skips(gate, id)).isFalse();
    }
    assertThatThrownBy(builder.keys(JdbcKeys.uuid(source, "users", "name"))::build)
        .hasMessageContaining("its type is text");
  }

  @Test
  void namesStayNames() throws SQLException {
    Postgres.execute(
        source,
        "CREATE TABLE \"a\"\"; DROP TABLE b; --?\" AS SELECT 1 AS \"x\"\" y\"",
        "CREATE TABLE b AS SELECT 2 AS id",
        "CREATE TABLE \"B\" AS SELECT 3 AS id");
    List<Long> keys = new ArrayList<>();
    JdbcKeys.int64(source, "a\"; DROP TABLE b; --?", "x\" y").forEach(keys::add);
    JdbcKeys.int64(source, "b", "ID").inSchema(source.getCurrentSchema()).forEach(keys::add);
    JdbcKeys.int64(source, "B", "id").forEach(keys::add);
    assertThat(keys).containsExactly(1L, 2L, 3L);
    assertThatThrownBy(() -> JdbcKeys.int64(source, "b", "id FROM b --").forEach(keys::add))
        .hasMessageContaining("Cannot find column id FROM b -- of table b");
  }
}
