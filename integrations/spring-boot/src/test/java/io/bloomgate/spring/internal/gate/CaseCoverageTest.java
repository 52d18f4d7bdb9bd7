package io.bloomgate.spring.internal.gate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.bloomgate.dao.TextKeys;
import io.bloomgate.dao.internal.jdbc.SqlConnection;
import io.bloomgate.spring.internal.gate.CaseCoverage.Rules;
import io.bloomgate.testing.Postgres;
import java.io.IOException;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Has the server list the texts that it calls equal, case aside, and holds them to the fold. */
class CaseCoverageTest {
  /** Letters whose case depends on their neighbours or their language, or takes several. */
  private static final List<String> ALPHABETS =
      List.of(
          "iIıİjJįĮìÌ\u0307\u0300\u0301\u0328 ",
          "αΑάΆηήΗἠῃᾳᾼιΙϊΐυΰσςΣ\u0345\u0301\u0308\u0342\u0344\u1FBE ",
          "ßẞsSſŉʼnNǰjǆǅǄﬀfFﬅtẚaʾ\u030C",
          "ևեւվԵՒՎⱟⰯაᲐꭰᎠⓐⒶ\u302E\uD834\uDD65\u0345");

  /** All characters beyond the first two planes. */
  private static final String BEYOND =
      new String(IntStream.rangeClosed(0x20000, 0x10FFFF).toArray(), 0, 0xF0000);

  /** A character that has no case can only equal itself, or another's upper case. */
  private static final String EQUAL_TEXTS =
      """
      WITH seed AS MATERIALIZED (
        SELECT c FROM (SELECT chr(n) AS c FROM generate_series(1, 131071) n
          WHERE n NOT BETWEEN 55296 AND 57343 OFFSET 0) characters
        WHERE upper(c) <> c OR upper(c COLLATE "%1$s") <> c
        UNION SELECT unnest(?::text[])
      ), texts AS MATERIALIZED (
        SELECT DISTINCT t COLLATE "default" AS t FROM seed, unnest(ARRAY[c, upper(c), lower(c),
          upper(c COLLATE "%1$s") COLLATE "default", lower(c COLLATE "%1$s") COLLATE "default"]) t)
      SELECT stored.t, asked.t FROM texts stored
      JOIN texts asked ON upper(stored.t COLLATE "%1$s") = upper(asked.t)
      """;

  private static final Map<String, DataSource> DATABASES = new HashMap<>();

  /** The database's locale, and the column's collation. */
  static Stream<Arguments> collations() throws IOException, SQLException {
    String libc = "LOCALE 'C.utf8'";
    String icu = "LOCALE_PROVIDER icu ICU_LOCALE ";
    try (SqlConnection sql = connect(libc)) {
      // From PostgreSQL 17 on.
      List<String> builtin =
          sql.strings("SELECT collname FROM pg_collation WHERE collprovider = 'b'");
      return Stream.concat(
          builtin.stream().map(collation -> arguments(libc, collation)),
          Stream.of(
              arguments(libc, "default"),
              arguments(libc, "C"),
              arguments(libc, "el-x-icu"),
              arguments(icu + "'tr'", "lt-x-icu"),
              arguments(icu + "'el'", "default")));
    }
  }

  @ParameterizedTest
  @MethodSource("collations")
  void coveredKeyHasTheFoldOfEveryRowThatItFinds(String database, String collation)
      throws Exception {
    try (SqlConnection sql = connect(database)) {
      CaseCoverage coverage = coverage(sql, collation);

      List<List<String>> pairs =
          sql.rows(
              EQUAL_TEXTS.formatted(collation),
              row -> List.of(row.getString(1), row.getString(2)),
              (Object) words());
      List<List<String>> covered =
          pairs.stream().filter(pair -> coverage.covers(pair.get(1))).toList();
      assertThat(covered.size()).isGreaterThan(pairs.size() * 2 / 3).isGreaterThan(2_000);
      assertThat(covered)
          .filteredOn(pair -> !TextKeys.fold(pair.get(0)).equals(TextKeys.fold(pair.get(1))))
          .isEmpty();
      assertThat(List.of("Ada@Example.org", "Straße", "İstanbul", "Žemaitė", "Жук", "हिन्दी", "名前"))
          .allMatch(coverage::covers);

      String caseless =
          "SELECT 1 FROM (SELECT ?::text) beyond (t) WHERE upper(t COLLATE \"%s\") = t AND lower(t) = t";
      assertThat(sql.hasRow(caseless.formatted(collation), BEYOND)).isTrue();
    }
  }

  @Test
  void unknownUpperCoversNothing() throws Exception {
    try (SqlConnection sql = connect("ENCODING 'LATIN1'")) {
      assertThat(coverage(sql, "default").whyNone()).contains("encoding is LATIN1");
    }
    try (SqlConnection sql = connect("")) {
      sql.execute("CREATE FUNCTION upper(varchar) RETURNS text RETURN 'all the same'::text");
      assertThat(coverage(sql, "default").whyNone()).contains("a function upper of its own");
      assertThat(coverage(sql, "default").covers("key")).isFalse();
    }
  }

  private static SqlConnection connect(String options) throws IOException, SQLException {
    if (!DATABASES.containsKey(options)) {
      DATABASES.put(options, Postgres.shared().newDatabase("TEMPLATE template0 " + options));
    }
    return new SqlConnection(DATABASES.get(options).getConnection());
  }

  private static CaseCoverage coverage(SqlConnection sql, String collation) throws SQLException {
    sql.execute("DROP TABLE IF EXISTS names");
    sql.execute("CREATE TABLE names (name text COLLATE \"" + collation + "\")");
    return CaseCoverage.read(sql, Rules.of(sql, "public", "names", "name").get(0));
  }

  private static String[] words() {
    Random random = new Random(1);
    String[] words = new String[2_000];
    for (int i = 0; i < words.length; i++) {
      int[] letters = ALPHABETS.get(i % ALPHABETS.size()).codePoints().toArray();
      int[] word =
          random.ints(1 + random.nextInt(4), 0, letters.length).map(n -> letters[n]).toArray();
      words[i] = new String(word, 0, word.length);
    }
    return words;
  }
}
