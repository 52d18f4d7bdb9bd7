package io.bloomgate.bench.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.Test;

class DaoCommandTest {
  @Test
  void countsTheQueriesAndLeavesOnlyWhatWasThere() throws SQLException {
    String url = "jdbc:h2:mem:mine";
    try (Connection connection = DriverManager.getConnection(url);
        Statement statement = connection.createStatement()) {
      statement.execute("CREATE TABLE mine (id INT)");

      CommandRun run =
          CommandRun.of("dao", "--url", url, "--rows", "20k", "--rounds", 1, "--turn-millis", 1);

      assertThat(queries(run.succeeded(), "bare DAO")).isEqualTo(1_000_000);
      assertThat(queries(run, "gate, wrap")).isLessThan(2_000);
      assertThat(run.rows("gate, lambdas")).hasSize(3);
      try (ResultSet tables = statement.executeQuery("SHOW TABLES")) {
        assertThat(tables.next() ? tables.getString(1) : null).isEqualTo("MINE");
        assertThat(tables.next()).isFalse();
      }
    }
  }

  private static double queries(CommandRun run, String contender) {
    List<String> absent = run.rows(contender).get(0);
    return Double.parseDouble(absent.get(absent.size() - 1).replace(",", ""));
  }

  @Test
  void unknownUrlGetsOneLineWithoutItsPassword() {
    CommandRun run = CommandRun.of("dao", "--url", "jdbc:none:?password=secret");

    run.failedWith("No suitable driver");
    assertThat(run.err()).doesNotContain("secret");
  }
}
