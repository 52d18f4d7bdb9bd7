package io.bloomgate.dao;

import static io.bloomgate.dao.FakeDao.skips;
import static io.bloomgate.testing.Postgres.execute;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import io.bloomgate.Codec;
import io.bloomgate.dao.internal.jdbc.SqlConnection;
import io.bloomgate.testing.Postgres;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Asks each server which of many texts are equal. A table gets one text of each class, and its gate
 * must then let all the others through, or else have refused the column.
 */
class CollationTest {
  private static final List<String> TEXTS = texts(false);

  private static final List<UnaryOperator<GateBuilder<String>>> CLAIMS =
      List.of(GateBuilder::exactKeys, builder -> builder.normalizer(TextKeys::fold));

  private static List<String> texts(boolean everyCharacter) {
    Set<String> texts = new LinkedHashSet<>();
    // Latin to Arabic, Thai, Georgian, more Latin and Greek, symbols, Glagolitic, kana, ligatures,
    // wide forms, Deseret, mathematical letters and emoji.
    int[] ranges = {
      0x1, 0x700, 0xE00, 0xE60, 0x10A0, 0x1100, 0x1C80, 0x1CC0, 0x1E00, 0x2190, 0x2460, 0x24F0,
      0x2C00, 0x2C80, 0x3000, 0x3100, 0xA720, 0xA800, 0xFB00, 0xFB50, 0xFF00, 0xFFFE, 0x10400,
      0x10450, 0x10570, 0x105C0, 0x1D400, 0x1D440, 0x1F600, 0x1F620
    };
    for (int i = 0; i < ranges.length; i += 2) {
      IntStream.range(ranges[i], ranges[i + 1]).forEach(c -> texts.add(between(c)));
    }
    IntStream.range(1, everyCharacter ? 0x10000 : 0)
        .filter(c -> !Character.isSurrogate((char) c))
        .forEach(c -> texts.add(between(c)));
    List<String> parts =
        List.of(
            ("a,A,aa,å,ae,ä,æ,c,h,ch,l,ll,l·,ŀ,s,ss,ß,ſ,u,ue,ü,y,v,w,i,I,ı,İ,Ì,Į,\u0307,\u0301,\u0306,"
                    + "и,й,Σ,σ,ς,ι,\u0345,เ,ก,ك,\u0640,か,カ,ー,1,01,-, ,\u00A0,\t,\u00AD,\u200D,?,"
                    + "\uFFFD,😀,😁")
                .split(",", -1));
    parts.forEach(one -> parts.forEach(other -> texts.add(one + other)));
    texts.addAll(parts);
    texts.add("");
    Random random = new Random(1);
    for (int i = 0; i < 500; i++) {
      StringBuilder word = new StringBuilder();
      random.ints(4, 0, parts.size()).forEach(part -> word.append(parts.get(part)));
      String text = word.toString();
      texts.addAll(List.of(text, text + " ", text.toUpperCase(Locale.ROOT)));
    }
    return List.copyOf(texts);
  }

  private static String between(int codePoint) {
    return "x" + Character.toString(codePoint) + "x";
  }

  private static GateBuilder<String> builder(DataSource source) {
    return Gate.builder(Codec.utf8())
        .keys(JdbcKeys.utf8(source, "users", "k"))
        .soleWriter()
        .autoCommit()
        .checksPerSecond(0)
        .falsePositiveRate(1e-6);
  }

  /** Returns null if the column is refused. */
  private static Gate<String> tryBuild(GateBuilder<String> builder) {
    Gate<String> gate = null;
    try {
      gate = builder.build();
      gate.awaitFilters();
      return gate;
    } catch (GateException refusal) {
      if (gate != null) {
        gate.close();
      }
      assertThat(refusal).hasMessageContaining("cannot be gated");
      return null;
    }
  }

  /** Returns whether the default settings gate a column of that type. */
  private static boolean agreesOrRefuses(DataSource source, String type, List<String> texts)
      throws SQLException {
    execute(source, "DROP TABLE IF EXISTS users", "CREATE TABLE users (k " + type + ")");
    boolean gatedByDefault = false;
    boolean filled = false;
    for (int claim = -1; claim < CLAIMS.size(); claim++) {
      GateBuilder<String> builder = builder(source);
      try (Gate<String> gate = tryBuild(claim < 0 ? builder : CLAIMS.get(claim).apply(builder))) {
        if (gate == null) {
          continue;
        }
        if (!filled) {
          storeOneOfEachClass(source, type, texts);
          filled = true;
        }
        FakeDao.rebuild(gate);
        assertThat(texts).as("%s, claim %d", type, claim).noneMatch(text -> skips(gate, text));
        assertThat(skips(gate, "not one of them")).isTrue();
        gatedByDefault |= claim < 0;
      }
    }
    return gatedByDefault;
  }

  private static void storeOneOfEachClass(DataSource source, String type, List<String> texts)
      throws SQLException {
    execute(source, "DROP TABLE IF EXISTS texts", "CREATE TABLE texts (n INT, k " + type + ")");
    try (Connection connection = source.getConnection();
        PreparedStatement insert = connection.prepareStatement("INSERT INTO texts VALUES (?, ?)")) {
      connection.setAutoCommit(false);
      for (int n = 0; n < texts.size(); n++) {
        insert.setInt(1, n);
        insert.setString(2, texts.get(n));
        insert.addBatch();
      }
      insert.executeBatch();
      connection.commit();
    }
    // Through an index, which compares as = does. Grouping may go by a hash.
    execute(
        source,
        "CREATE INDEX texts_k ON texts (k, n)",
        "INSERT INTO users SELECT k FROM texts a WHERE n = (SELECT b.n FROM texts b"
            + " WHERE b.k = a.k ORDER BY b.k, b.n LIMIT 1)");
  }

  private static HikariDataSource mariaDb(TestedDatabase driver) throws Exception {
    HikariConfig config = driver.newSchema();
    config.addDataSourceProperty("rewriteBatchedStatements", true);
    // Lets a column take what its character set lacks.
    config.setConnectionInitSql("SET sql_mode = ''");
    return new HikariDataSource(config);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"utf8mb4_general_ci", "utf8mb4_unicode_ci", "utf8mb4_bin", "latin1_swedish_ci"})
  void usualCollationsOfMariaDbAreGatedForEveryCharacter(String collation) throws Exception {
    try (HikariDataSource source = mariaDb(TestedDatabase.MARIADB_CONNECTOR_J)) {
      boolean unicode = collation.startsWith("utf8");
      assertThat(agreesOrRefuses(source, "VARCHAR(20) COLLATE " + collation, texts(unicode)))
          .isTrue();
    }
  }

  @Test
  void everyCollationOfMariaDbAgreesOrIsRefused() throws Exception {
    try (HikariDataSource source = mariaDb(TestedDatabase.MARIADB);
        Connection connection = source.getConnection()) {
      List<String> gated = new ArrayList<>();
      for (String collation :
          new SqlConnection(connection)
              .strings(
                  "SELECT collation_name FROM information_schema.collations"
                      + " WHERE collation_name NOT RLIKE 'uca1400_..+_(nopad_)?a[is]_c[is]$'"
                      + " AND COALESCE(character_set_name, '') NOT RLIKE 'ucs2|utf16|utf32'")) {
        if (agreesOrRefuses(source, "VARCHAR(20) COLLATE " + collation, TEXTS)) {
          gated.add(collation);
        }
      }
      assertThat(gated).hasSizeGreaterThan(20).contains("utf8mb3_general_ci", "ascii_bin");
      assertThat(agreesOrRefuses(source, "CHAR(20) COLLATE utf8mb4_nopad_bin", TEXTS)).isTrue();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "LOCALE 'C'",
        "LOCALE 'C.UTF-8'",
        "LOCALE_PROVIDER icu ICU_LOCALE 'und'",
        "LOCALE_PROVIDER icu ICU_LOCALE 'tr'",
        "LOCALE_PROVIDER icu ICU_LOCALE 'lt'"
      })
  void citextOfPostgresIsGatedInAnyLocale(String locale) throws Exception {
    DataSource source = Postgres.shared().newDatabase("TEMPLATE template0 " + locale);
    execute(source, "CREATE EXTENSION citext");
    assertThat(agreesOrRefuses(source, "citext", TEXTS)).isTrue();
  }

  @ParameterizedTest
  @CsvSource({
    "text,        und,                        true",
    "char(20),    de-u-co-phonebk,            true",
    "varchar(20), und-u-ks-level1,            true",
    "text,        und,                        false",
    "text,        und-u-ks-level1,            false",
    "text,        und-u-ks-level2,            false",
    "varchar,     und-u-ks-level1-ka-shifted, false",
    "text,        und-u-kn,                   false",
    "text,        und-u-ks-identic,           false"
  })
  void icuCollationOfPostgresIsGatedIfDeterministic(
      String type, String locale, boolean deterministic) throws Exception {
    DataSource source = Postgres.shared().newSchema();
    execute(
        source,
        "CREATE COLLATION c (provider = icu, locale = '%s', deterministic = %s)"
            .formatted(locale, deterministic));
    assertThat(agreesOrRefuses(source, type + " COLLATE c", TEXTS)).isEqualTo(deterministic);
  }

  @ParameterizedTest
  @CsvSource({
    "VARCHAR,            SET COLLATION OFF,                        true",
    "CHAR(20),           SET COLLATION OFF,                        true",
    "CHAR(20),           SET MODE PostgreSQL,                      true",
    "VARCHAR_IGNORECASE, SET COLLATION OFF,                        true",
    "VARCHAR,            SET IGNORECASE TRUE,                      true",
    "VARCHAR,            SET COLLATION ENGLISH STRENGTH PRIMARY,   false",
    "VARCHAR,            SET COLLATION GERMAN STRENGTH SECONDARY,  false",
    "VARCHAR_IGNORECASE, SET COLLATION TURKISH STRENGTH IDENTICAL, false"
  })
  void columnOfH2IsGatedWithoutACollation(String type, String setting, boolean gated)
      throws Exception {
    try (HikariDataSource source = new HikariDataSource(TestedDatabase.H2.newSchema())) {
      execute(source, setting);
      assertThat(agreesOrRefuses(source, type, TEXTS)).isEqualTo(gated);
    }
  }
}
