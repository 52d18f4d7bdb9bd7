package io.bloomgate.spring;

import static io.bloomgate.spring.support.App.onAnotherThread;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bloomgate.dao.Postgres;
import io.bloomgate.spring.shop.Shop.Customer;
import io.bloomgate.spring.shop.Shop.Ticket;
import io.bloomgate.spring.support.App;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.support.GeneratedKeyHolder;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;

class SoleWriterTest extends RepositoryContract {
  @Override
  List<String> mode() {
    return List.of("bloomgate.mode=sole-writer");
  }

  @Test
  void ordinaryWritesCostNoScanAndLeaveTheGatesFiltering() {
    long scans = app.scans();
    Ticket twin = new Ticket();
    twin.code = "t" + id;
    app.inTransaction(
        () -> {
          customers.saveAllAndFlush(List.of(new Customer(id), new Customer(id + 1)));
          tickets.save(new Ticket());
          JdbcTemplate jdbc = app.jdbc();
          jdbc.update("INSERT INTO note (body) VALUES (?)", "INSERT INTO customer");
          jdbc.update("UPDATE note SET body = upper(body)");
          jdbc.update("UPDATE customer SET name = upper(name) WHERE id = ?", id);
          jdbc.update("INSERT INTO customer (id, email) VALUES (?, 'literal')", id + 2);
          jdbc.update("DELETE FROM customer WHERE id = ?", id + 1);
          jdbc.update(
              connection ->
                  connection.prepareStatement(
                      "INSERT INTO ticket (code) VALUES ('" + twin.code + "')",
                      new String[] {"id"}),
              new GeneratedKeyHolder());
          for (String gate : app.gates().stats().keySet()) {
            assertThat(app.gates().whyPassingThrough(gate)).isEmpty();
          }
          app.awaitSkip(() -> customers.existsByEmail("nobody"));
        });
    assertThatThrownBy(() -> tickets.save(twin))
        .isInstanceOf(DataIntegrityViolationException.class);
    assertEmailStaysFound("literal");
    assertThat(app.scans()).isEqualTo(scans);
  }

  @Test
  void rolledBackWriteOfUnknownKeysCostsNoScan() {
    long scans = app.scans();
    app.transactions()
        .executeWithoutResult(
            status -> {
              app.jdbc().update("INSERT INTO signup (id) VALUES (?)", id);
              status.setRollbackOnly();
            });
    app.awaitFilters().awaitSkip(() -> assertThat(customers.findById(id)).isEmpty());
    assertThat(app.scans()).isEqualTo(scans);
  }

  @Test
  void snapshotFindsARowThatWasDeletedAndRebuiltAway() throws Exception {
    customers.save(new Customer(id));
    TransactionTemplate repeatable = app.transactions();
    repeatable.setIsolationLevel(TransactionDefinition.ISOLATION_REPEATABLE_READ);
    repeatable.executeWithoutResult(
        status -> {
          assertThat(customers.existsById(id)).isTrue();
          onAnotherThread(
              () -> {
                customers.deleteById(id);
                app.jdbc().execute("SELECT enrol(" + (id + 1) + ")");
                app.awaitFilters().awaitSkip(() -> customers.findById(id));
                return null;
              });
          assertThat(customers.findById(id)).isPresent();
        });
  }

  @Test
  void statementThatOutlivesItsConnectionIsWaitedFor() throws Exception {
    try (Connection blocker = database.getConnection();
        Statement lock = blocker.createStatement()) {
      lock.execute("SELECT pg_advisory_lock(1)");
      try (Connection connection = app.bean(DataSource.class).getConnection();
          Statement sql = connection.createStatement()) {
        connection.setNetworkTimeout(Runnable::run, 300);
        assertThatThrownBy(() -> sql.execute("SELECT pg_advisory_xact_lock(1), enrol(" + id + ")"))
            .isInstanceOf(SQLException.class);
      }
      App.await("the statement", () -> count("pg_locks WHERE NOT granted") == 1);
      assertThat(app.gates().awaitFilters(Duration.ofMillis(300))).isFalse();
    }
    App.await("its commit", () -> count("customer WHERE id = " + id) == 1);
    assertStaysFound(id);
  }

  private int count(String rows) {
    return new JdbcTemplate(database).queryForObject("SELECT count(*) FROM " + rows, Integer.class);
  }

  @Test
  void transactionFromBeforeASchemaChangeIsWaitedFor() {
    app.jdbc().execute("CREATE TABLE visit (id bigint)");
    awaitFiltering();
    app.inTransaction(
        () -> {
          app.jdbc().execute("SELECT 1");
          onAnotherThread(
              () ->
                  app.jdbc()
                      .update(
                          "CREATE TRIGGER visited AFTER INSERT ON visit FOR EACH ROW EXECUTE FUNCTION signed_up()"));
          assertThat(app.gates().awaitFilters(Duration.ofMillis(300))).isFalse();
          app.jdbc().update("INSERT INTO visit (id) VALUES (?)", id);
        });
    assertStaysFound(id);
  }

  @Test
  void rescanFindsWhatAScriptWrote() throws Exception {
    Postgres.execute(database, "SELECT enrol(" + id + ")");
    app.gates().rescan();
    assertStaysFound(id);
  }
}
