package io.bloomgate.spring;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.spring.small.Small;
import io.bloomgate.spring.support.App;
import io.bloomgate.spring.support.Traffic;
import io.bloomgate.testing.ChildJvm;
import io.bloomgate.testing.Postgres;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.postgresql.ds.PGSimpleDataSource;
import org.springframework.jdbc.core.JdbcTemplate;

class RepositoryOutageTest {
  @Test
  void twoJvmsAndAClientMissNoRowWhileFeedsAreCutAndTheServerRestarts() throws Exception {
    PGSimpleDataSource database = App.newDatabase(Small.SCHEMA);
    JdbcTemplate client = new JdbcTemplate(database);
    try (ChildJvm leased = ChildJvm.start(List.of("-Xmx256m"), Traffic.class)) {
      List.of(database.getUrl(), database.getUser(), database.getPassword()).forEach(leased::send);
      try (Traffic strict =
          new Traffic(
              database, 1, 0, "bloomgate.mode=strict", "bloomgate.feed.always-fence=true")) {
        AtomicLong ids = new AtomicLong(3 * Traffic.RANGE);
        strict.repeat(() -> client.update("INSERT INTO item VALUES (?)", ids.incrementAndGet()));
        assertBothCarryOn(strict, leased);

        assertThat(
                client.queryForList(
                    "SELECT pg_terminate_backend(active_pid) FROM pg_replication_slots WHERE database = current_database()",
                    Boolean.class))
            .containsExactly(true, true);
        assertBothCarryOn(strict, leased);

        Postgres.shared().crash();
        assertBothCarryOn(strict, leased);
      }
      leased.process().getOutputStream().close();
      leased.finish();
    }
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

  private static void assertBothCarryOn(Traffic strict, ChildJvm leased)
      throws InterruptedException {
    leased.send("");
    assertThat(strict.carryOn()).isEmpty();
    String line = leased.readLine();
    while (line != null && !line.startsWith("missed")) {
      line = leased.readLine();
    }
    assertThat(line).as("the answer after:%n%s", leased.output()).isEqualTo("missed []");
  }
}
