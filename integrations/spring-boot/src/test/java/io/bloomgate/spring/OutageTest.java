package io.bloomgate.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.spring.small.Small;
import io.bloomgate.spring.support.App;
import io.bloomgate.spring.support.Traffic;
import io.bloomgate.testing.Postgres;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.postgresql.ds.PGSimpleDataSource;
import org.springframework.jdbc.core.JdbcTemplate;

class OutageTest {
  @Test
  void twoJvmsAndAClientMissNoRowWhileFeedsAreCutAndTheServerRestarts() throws Exception {
    PGSimpleDataSource database = App.newDatabase(Small.SCHEMA);
    JdbcTemplate client = new JdbcTemplate(database);
    Process leased = startOtherJvm();
    try (PrintStream orders = new PrintStream(leased.getOutputStream(), true, UTF_8)) {
      orders.printf("%s%n%s%n%s%n", database.getUrl(), database.getUser(), database.getPassword());
      try (Traffic strict =
          new Traffic(
              database, 1, 0, "bloomgate.mode=strict", "bloomgate.feed.always-fence=true")) {
        AtomicLong ids = new AtomicLong(3 * Traffic.RANGE);
        strict.repeat(() -> client.update("INSERT INTO item VALUES (?)", ids.incrementAndGet()));
        assertBothCarryOn(strict, orders, leased);

        assertThat(
                client.queryForList(
                    "SELECT pg_terminate_backend(active_pid) FROM pg_replication_slots WHERE database = current_database()",
                    Boolean.class))
            .containsExactly(true, true);
        assertBothCarryOn(strict, orders, leased);

        Postgres.shared().crash();
        assertBothCarryOn(strict, orders, leased);
      }
    } finally {
      if (!leased.waitFor(30, TimeUnit.SECONDS)) {
        leased.destroyForcibly().waitFor();
      }
    }
    assertThat(leased.exitValue()).isZero();
  }

  @Test
  void soleWriterMissesNoRowWhileTheServerRestarts() throws Exception {
    try (Traffic sole =
        new Traffic(App.newDatabase(Small.SCHEMA), 1, 0, "bloomgate.mode=sole-writer")) {
      assertThat(sole.carryOn()).isEmpty();
      Postgres.shared().crash();
      assertThat(sole.carryOn()).isEmpty();
    }
  }

  private static Process startOtherJvm() throws IOException {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    ProcessBuilder builder =
        new ProcessBuilder(java, "-Xmx256m", "-XX:TieredStopAtLevel=1", Traffic.class.getName());
    builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
    return builder.redirectErrorStream(true).start();
  }

  private static void assertBothCarryOn(Traffic strict, PrintStream orders, Process leased)
      throws IOException {
    orders.println();
    assertThat(strict.carryOn()).isEmpty();
    BufferedReader answers = leased.inputReader(UTF_8);
    StringBuilder output = new StringBuilder();
    String line = answers.readLine();
    for (; line != null && !line.startsWith("missed"); line = answers.readLine()) {
      output.append(line).append('\n');
    }
    assertThat(line).as("the answer after:%n%s", output).isEqualTo("missed []");
  }
}
