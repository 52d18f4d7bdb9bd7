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
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@ValueSource(strings = {"mariadb", "mysql"})
class MariaDbKeysTest {
  @Parameter String driver;

  private String url;
  private DataSource source;

  @BeforeEach
  void createDatabase() throws Exception {
    url = MariaDb.shared().newDatabase(driver);
    source = MariaDb.source(url);
  }

  private void createTable(String type) throws SQLException {
    execute(source, "CREATE TABLE users (id " + type + ", name VARCHAR(9) DEFAULT 'found')");
  }

  private JdbcKeys<String> textKeys() {
    return JdbcKeys.utf8(source, "users", "id");
  }

  private GateBuilder<String> text() {
    return Gate.builder(Codec.utf8()).keys(textKeys()).soleWriter().checksPerSecond(0);
  }

  private GateBuilder<Long> numbers() {
    JdbcKeys<Long> keys = JdbcKeys.int64(source, "users", "id");
    return Gate.builder(Codec.int64()).keys(keys).soleWriter().checksPerSecond(0);
  }

  @ParameterizedTest
  @CsvSource({
    "VARCHAR(9) COLLATE utf8mb4_general_ci, Weiß,   Weis",
    "VARCHAR(9) COLLATE utf8mb4_general_ci, hi😀,   hi😁",
    "VARCHAR(9) COLLATE utf8mb4_unicode_ci, Weiß,   'WEISS '",
    "VARCHAR(9) COLLATE latin1_swedish_ci,  Müller, myller",
    "VARCHAR(3) COLLATE utf8mb4_general_ci, abcdef, ABC",
    "VARCHAR(3) COLLATE utf8mb4_bin,        a😀bcd, a😀b",
    "VARCHAR(9) COLLATE latin1_bin,         a€ж,    a€?",
    "TEXT COLLATE utf8mb4_general_ci,       Weiß,   'weis '",
    "CHAR(9) COLLATE utf8mb3_general_ci,    a😀,    A?"
  })
  void writtenTextIsFoundAsTheColumnStoresAndComparesIt(String type, String written, String asked)
      throws SQLException {
    createTable(type);
    try (Gate<String> gate = ready(text());
        Session session = new Session(source)) {
      gate.write(written, () -> session.run("INSERT IGNORE INTO users (id) VALUES (?)", written));
      assertThat(gate.get(asked, session::find)).isEqualTo("found");
      assertThat(skips(gate, "zz")).isTrue();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "TINYINT,                300, 127",
    "TINYINT(1),            -300, -128",
    "MEDIUMINT UNSIGNED,      -5, 0",
    "INT UNSIGNED,    5000000000, 4294967295",
    "BIGINT,                  -5, -5",
    "'DECIMAL(3,0)',        4000, 999",
    "INT AUTO_INCREMENT KEY,   0, 1"
  })
  void writtenNumberIsFoundAsTheColumnStoresIt(String type, long written, long stored)
      throws SQLException {
    createTable(type);
    try (Gate<Long> gate = ready(numbers().autoCommit());
        Session session = new Session(source)) {
      gate.write(written, () -> session.run("INSERT IGNORE INTO users (id) VALUES (?)", written));
      assertThat(gate.get(stored, session::find)).isEqualTo("found");
      rebuild(gate);
      assertThat(gate.get(stored, session::find)).isEqualTo("found");
      assertThat(skips(gate, 77L)).isTrue();
    }
  }

  @Test
  void writtenIntIsFoundAsTheColumnStoresIt() throws SQLException {
    createTable("TINYINT");
    JdbcKeys<Integer> keys = JdbcKeys.int32(source, "users", "id");
    try (Gate<Integer> gate = ready(Gate.builder(Codec.int32()).keys(keys).soleWriter());
        Session session = new Session(source)) {
      gate.write(300, () -> session.run("INSERT IGNORE INTO users (id) VALUES (300)"));
      assertThat(gate.get(127, session::find)).isEqualTo("found");
      assertThat(gate.mightContain(77)).isFalse();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "YEAR",
        "BIT(8)",
        "DECIMAL(9,2)",
        "ENUM('1')",
        "VARBINARY(9)",
        "DOUBLE",
        "VARCHAR(9) COMPRESSED",
        "TINYTEXT"
      })
  void columnThatRespellsKeysIsRefused(String type) throws SQLException {
    createTable(type);
    assertThatThrownBy(numbers()::build).hasMessageContaining("needs an integer type");
    assertThatThrownBy(text()::build).hasMessageContaining("needs a character type");
  }

  @Test
  void claimThatTheCatalogDisprovesIsRefusedEvenIfVouchedFor() throws SQLException {
    createTable("VARCHAR(9) COLLATE utf8mb4_bin");
    assertThatThrownBy(text().exactKeys()::build).hasMessageContaining("trailing spaces");
    execute(source, "ALTER TABLE users MODIFY id VARCHAR(9) COLLATE utf8mb4_general_ci");
    assertThatThrownBy(text().keys(textKeys().vouchForEquality()).normalizer(TextKeys::fold)::build)
        .hasMessageContaining("'weis' from 'weiß'")
        .hasMessageContaining("leave out");
    execute(source, "ALTER TABLE users MODIFY id VARCHAR(9) COLLATE utf8mb4_nopad_bin");
    try (Gate<String> gate = ready(text().exactKeys())) {
      assertThat(skips(gate, "key")).isTrue();
    }
  }

  @Test
  void keysWrittenBeforeTheColumnCouldBeCheckedAreFound() throws SQLException {
    try (Gate<String> gate = text().build();
        Session session = new Session(source)) {
      gate.write("Weiß", () -> {});
      createTable("VARCHAR(9) COLLATE utf8mb4_general_ci");
      assertThat(gate.awaitFilters(Duration.ofMinutes(1))).isTrue();
      session.run("INSERT INTO users (id) VALUES ('Weiß')");
      assertThat(gate.get("weis", session::find)).isEqualTo("found");
      assertThat(skips(gate, "zz")).isTrue();
    }
  }

  @Test
  void numberThatFitsOnlyTheWidenedColumnIsFound() throws SQLException {
    createTable("INT");
    try (Gate<Long> gate = ready(numbers());
        Session session = new Session(source)) {
      execute(source, "ALTER TABLE users MODIFY id BIGINT");
      gate.write(3_000_000_000L, () -> session.insert(3_000_000_000L));
      assertThat(gate.get(3_000_000_000L, session::find)).isEqualTo("new");
    }
  }

  @Test
  void textThatFitsOnlyTheWidenedColumnIsFound() throws SQLException {
    createTable("VARCHAR(3) COLLATE utf8mb4_general_ci");
    try (Gate<String> gate = ready(text().autoCommit());
        Session session = new Session(source)) {
      execute(source, "ALTER TABLE users MODIFY id VARCHAR(9) COLLATE utf8mb4_general_ci");
      gate.write("longer", () -> session.run("INSERT INTO users (id) VALUES ('longer')"));
      assertThat(gate.get("LONGER", session::find)).isEqualTo("found");
    }
  }

  @Test
  void driverThatEscapesTextWronglyIsRefused() throws SQLException {
    createTable("VARCHAR(9) COLLATE utf8mb4_bin");
    HikariConfig config = new HikariConfig();
    config.setDataSource(source);
    config.setConnectionInitSql("SET sql_mode = 'NO_BACKSLASH_ESCAPES'");
    try (HikariDataSource pool = new HikariDataSource(config);
        Session session = new Session(pool)) {
      source = pool;
      if (session.run("SELECT ?", "\n").equals("\n")) {
        ready(text()).close();
      } else {
        assertThatThrownBy(text()::build).hasMessageContaining("NO_BACKSLASH_ESCAPES");
      }
    }
  }

  @Test
  void temporaryTableOfTheSameNameIsNotScanned() throws SQLException {
    createTable("INT");
    HikariConfig config = new HikariConfig();
    config.setDataSource(source);
    config.setConnectionInitSql("CREATE TEMPORARY TABLE users (id INT)");
    try (HikariDataSource pool = new HikariDataSource(config)) {
      source = pool;
      assertThatThrownBy(numbers()::build).hasMessageContaining("temporary");
    }
  }

  @Test
  void roleThatMayReadOnlyTheColumnCanScanIt() throws SQLException {
    createTable("INT");
    execute(
        source, "GRANT SELECT (id) ON users TO narrow IDENTIFIED BY '" + MariaDb.PASSWORD + "'");
    source = MariaDb.source(url, "narrow");
    try (Gate<Long> gate = ready(numbers())) {
      assertThat(skips(gate, 1L)).isTrue();
    }
  }

  @Test
  void changedCollationPassesThrough() throws SQLException {
    createTable("VARCHAR(9) COLLATE utf8mb4_bin");
    try (Gate<String> gate = ready(text())) {
      execute(source, "ALTER TABLE users MODIFY id VARCHAR(9) COLLATE utf8mb4_general_ci");
      assertThatThrownBy(() -> rebuild(gate)).hasMessageContaining("build a new one");
      assertThat(skips(gate, "zz")).isFalse();
    }
  }

  @Test
  void connectionThatLosesCharactersIsRefused() throws SQLException {
    createTable("VARCHAR(9) COLLATE utf8mb4_bin");
    source =
        MariaDb.source(
            url
                + (driver.equals("mysql")
                    ? "&characterEncoding=latin1"
                    : "&initSql=SET NAMES utf8mb3"));
    assertThatThrownBy(text()::build).hasMessageContaining("connect with utf8mb4");
  }

  @ParameterizedTest
  @ValueSource(strings = {"MyISAM", "Aria", "MEMORY"})
  void engineThatLocksTheTableIsRefused(String engine) throws SQLException {
    execute(source, "CREATE TABLE users (id INT) ENGINE = " + engine);
    assertThatThrownBy(numbers()::build)
        .hasMessageContaining(engine)
        .hasMessageContaining("InnoDB");
  }

  @Test
  void sessionsLimitOnRowsDoesNotShortenTheScan() throws SQLException {
    execute(source, "CREATE TABLE users AS SELECT seq AS id FROM seq_1_to_100");
    source = MariaDb.source(url + "&sessionVariables=sql_select_limit=5");
    List<Long> keys = new ArrayList<>();
    JdbcKeys.int64(source, "users", "id").forEach(keys::add);
    assertThat(keys).hasSize(100);
  }

  @Test
  void replicaIsRefusedWhetherOrNotTheRoleMayAsk() throws Exception {
    MariaDb replica = MariaDb.start("--server-id=2");
    try {
      url = replica.newDatabase(driver);
      DataSource admin = MariaDb.source(url);
      execute(
          admin,
          "CREATE TABLE users (id INT)",
          "GRANT SELECT ON users TO reader IDENTIFIED BY '" + MariaDb.PASSWORD + "'");
      source = MariaDb.source(url, "reader");
      try (Session status = new Session(admin)) {
        String denials =
            "SELECT variable_value FROM information_schema.global_status WHERE variable_name = 'ACCESS_DENIED_ERRORS'";
        Object before = status.run(denials);
        ready(numbers()).close();
        assertThat(status.run(denials))
            .as("a pool may drop a connection that is denied")
            .isEqualTo(before);
      }
      execute(
          admin,
          "CHANGE MASTER TO master_host = '127.0.0.1', master_port = " + MariaDb.shared().port);
      assertThatThrownBy(numbers()::build).hasMessageContaining("is or was a replica");
      source = admin;
      assertThatThrownBy(numbers()::build).hasMessageContaining("is a replica");
    } finally {
      replica.remove();
    }
  }
}
