package io.bloomgate.spring;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;

/** What holds beside other writers. */
abstract class FeedContract extends RepositoryContract {
  /** Waits for as long as the mode lets another writer's row be called absent. */
  abstract void outlastStaleness() throws InterruptedException;

  @Test
  void rowOfAnotherWriterIsFound() throws Exception {
    new JdbcTemplate(database).update("INSERT INTO customer (id, email) VALUES (?, 'other')", id);
    outlastStaleness();
    assertStaysFound(id);
    assertEmailStaysFound("other");
  }

  @Test
  void ownUncommittedRowFromAnotherWritersTriggerIsFound() {
    app.jdbc().execute("CREATE TABLE lead (id bigint)");
    awaitFiltering();
    new JdbcTemplate(database)
        .execute(
            "CREATE TRIGGER led AFTER INSERT ON lead FOR EACH ROW EXECUTE FUNCTION signed_up()");
    app.inTransaction(
        () -> {
          app.jdbc().update("INSERT INTO lead (id) VALUES (?)", id);
          assertThat(customers.findById(id)).isPresent();
        });
  }

  @Test
  void writeOfUnknownKeysCostsNoScan() {
    long scans = app.scans();
    app.jdbc().update("INSERT INTO signup (id) VALUES (?)", id);
    assertStaysFound(id);
    assertThat(app.scans()).isEqualTo(scans);
  }
}
