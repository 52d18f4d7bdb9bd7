package io.bloomgate.spring.internal.sql;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SqlSummaryTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          insert into "T1" (a,b2)   select ?, 'it''s'  | insert into "T1" (a,b2) select ?, ?
          SELECT E'se\\'cret', $x$secret$x$, B'101'    | SELECT ?, ?, B?
          SELECT 4711, -1.5e10, 0xFF, 1_000, .25 FROM t | SELECT ?, -?, ?, ?, .? FROM t
          /* user: secret */ CALL p() -- secret        | CALL p()
          DO $$ BEGIN PERFORM f('secret'); END $$      | DO ?
          SELECT 'a\\', secret, \\'' FROM t            | SELECT ? ...
          SELECT a, 'secret                            | SELECT a, ...
          SELECT U&'secret'                            | SELECT ...
          """)
  void showsNoValue(String sql, String summary) {
    assertThat(SqlSummary.of(sql)).isEqualTo(summary);
  }

  @Test
  void longStatementIsCut() {
    assertThat(SqlSummary.of("INSERT INTO t VALUES " + "(1, 'a'),\n".repeat(10_000)))
        .startsWith("INSERT INTO t VALUES (?, ?), (?, ?),")
        .endsWith(" ...")
        .hasSizeLessThan(210);
  }
}
