package io.bloomgate.spring;

import static io.bloomgate.spring.support.App.onAnotherThread;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bloomgate.spring.shop.Shop.Customer;
import io.bloomgate.spring.shop.Shop.Ticket;
import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.Postgres;
import java.sql.Array;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.time.Duration;
import java.util.List;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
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

  @ParameterizedTest
  @ValueSource(
      strings = {
        "array",
        "array as object",
        "new array",
        "array of a call",
        "cursor",
        "cursor of a call",
        "metadata"
      })
  void writeThroughAResultThatTheDriverMadeIsFoundWithoutAScan(String origin) throws Exception {
    long scans = app.scans();
    try (Connection connection = app.bean(DataSource.class).getConnection()) {
      connection.setAutoCommit(false);
      Statement statement = resultOf(origin, connection).getStatement();
      statement.execute("INSERT INTO customer (id) VALUES (" + id + ")");
      statement
          .getConnection()
          .createStatement()
          .execute("INSERT INTO customer (id) VALUES (" + (id + 1) + ")");
      connection.commit();
    }
    assertStaysFound(id, id + 1);
    assertThat(app.scans()).isEqualTo(scans);
  }

  private static ResultSet resultOf(String origin, Connection connection) throws SQLException {
    Statement sql = connection.createStatement();
    sql.execute("DECLARE c CURSOR FOR SELECT 1");
    ResultSet row = sql.executeQuery("SELECT ARRAY[1], 'c'::refcursor");
    row.next();
    return switch (origin) {
      case "array" -> row.getArray(1).getResultSet();
      case "array as object" -> ((Array) row.getObject(1)).getResultSet();
      case "new array" -> connection.createArrayOf("int4", new Object[] {1}).getResultSet();
      case "array of a call" ->
          call(connection, "array_append(ARRAY[1], 2)", Types.ARRAY).getArray(1).getResultSet();
      case "cursor" -> (ResultSet) row.getObject(2);
      case "cursor of a call" ->
          call(connection, "refcursor('c')", Types.REF_CURSOR).getObject(1, ResultSet.class);
      default -> connection.getMetaData().getTableTypes();
    };
  }

  private static CallableStatement call(Connection connection, String function, int type)
      throws SQLException {
    CallableStatement call = connection.prepareCall("{? = call " + function + "}");
    call.registerOutParameter(1, type);
    call.execute();
    return call;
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
      Eventually.await("the statement", () -> count("pg_locks WHERE NOT granted") == 1);
      assertThat(app.gates().awaitFilters(Duration.ofMillis(300))).isFalse();
      assertThat(app.gates().whyPassingThrough("customer.id")).isPresent();
    }
    Eventually.await("its commit", () -> count("customer WHERE id = " + id) == 1);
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
          assertThat(app.gates().whyPassingThrough("customer.id")).isPresent();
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

  @Test
  void reasonNamesTheStatementWhoseKeysAreUnknownWithoutItsValues() {
    app.inTransaction(
        () -> {
          app.jdbc().update("INSERT INTO customer (id, email) VALUES (?, 'first')", id);
          app.jdbc().update("INSERT INTO customer (id, email) SELECT ? + 1, 'secret'", id);
          app.jdbc().update("INSERT INTO customer (id, email) VALUES (?, 'last')", id + 2);
          assertThat(app.gates().whyPassingThrough("customer.id").orElseThrow())
              .endsWith("has not ended: INSERT INTO customer (id, email) SELECT ? + ?, ?");
        });
  }
}
