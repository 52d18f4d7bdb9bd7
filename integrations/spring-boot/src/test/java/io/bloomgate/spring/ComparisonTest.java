package io.bloomgate.spring;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.bloomgate.spring.office.Office;
import io.bloomgate.spring.office.Office.Clerk;
import io.bloomgate.spring.office.Office.Clerks;
import io.bloomgate.spring.office.Office.Desk;
import io.bloomgate.spring.office.Office.Desks;
import io.bloomgate.spring.office.Office.Memo;
import io.bloomgate.spring.office.Office.Memos;
import io.bloomgate.spring.office.Office.Papers;
import io.bloomgate.spring.office.Office.Printer;
import io.bloomgate.spring.office.Office.Printers;
import io.bloomgate.spring.support.App;
import io.bloomgate.testing.Eventually;
import io.micrometer.core.instrument.MeterRegistry;
import jakarta.persistence.EntityManager;
import jakarta.persistence.ParameterMode;
import java.sql.Array;
import java.sql.Connection;
import java.sql.ResultSet;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.postgresql.ds.PGSimpleDataSource;
import org.postgresql.jdbc.PgArray;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** One application does the same with gates and without, and must see the same. */
class ComparisonTest {
  @ParameterizedTest
  @CsvSource({
    "sole-writer, spring.jpa.properties.hibernate.jdbc.batch_size=20"
        + " spring.datasource.hikari.data-source-properties.reWriteBatchedInserts=true"
        + " spring.datasource.hikari.maximum-pool-size=2",
    "sole-writer, spring.main.lazy-initialization=true"
        + " spring.jpa.properties.hibernate.globally_quoted_identifiers=true",
    "strict, spring.datasource.connection-fetch=lazy bloomgate.feed.always-fence=true",
    "lease, bloomgate.lease=1s spring.jpa.properties.hibernate.use_sql_comments=true"
  })
  void gatesChangeNoAnswerAndLeaveNothingBehind(String mode, String properties) throws Exception {
    List<String> expected;
    try (App plain = start(App.newDatabase(), "bloomgate.enabled=false " + properties)) {
      expected = new Day(plain, () -> {}).run();
    }
    Set<Thread> earlier = Thread.getAllStackTraces().keySet();
    PGSimpleDataSource database = App.newDatabase();
    try (App app = start(database, "bloomgate.mode=" + mode + " " + properties)) {
      Clerks clerks = app.bean(Clerks.class);
      Runnable awaitFiltering =
          () -> app.awaitFilters().awaitSkip(() -> clerks.existsByCard("none"));
      assertThat(new Day(app, awaitFiltering).run()).containsExactlyElementsOf(expected);
      assertThat(app.gates().leftAlone()).containsOnlyKeys("Clerks.countByLogin");
      // A scan that is waiting for a connection outlives the pool until its time-out.
      app.awaitFilters();
    }
    Eventually.await(
        "the end of the threads",
        () ->
            Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith("bloomgate-"))
                .allMatch(earlier::contains));
    String leftovers =
        "SELECT pubname FROM pg_publication UNION ALL"
            + " SELECT slot_name FROM pg_replication_slots WHERE database = current_database()";
    Eventually.await(
        "a clean server", () -> new JdbcTemplate(database).queryForList(leftovers).isEmpty());
  }

  private static App start(PGSimpleDataSource database, String properties) {
    return App.start(
        Office.class, database, ("spring.jpa.hibernate.ddl-auto=create " + properties).split(" "));
  }

  private static final class Day {
    private final List<String> seen = new ArrayList<>();
    private final App app;
    private final Runnable awaitFiltering;
    private final Clerks clerks;

    Day(App app, Runnable awaitFiltering) {
      this.app = app;
      this.awaitFiltering = awaitFiltering;
      this.clerks = app.bean(Clerks.class);
    }

    List<String> run() throws Exception {
      Stream.of(Office.class, Desks.class, Papers.class, Memos.class, Printers.class)
          .forEach(app::bean);
      awaitFiltering.run();
      mappings();
      flushes();
      plainSql();
      cursor();
      pool();
      return seen;
    }

    private void see(String what, Callable<?> step) {
      try {
        seen.add(what + ": " + step.call());
      } catch (Exception e) {
        seen.add(what + ": " + e.getClass());
      }
    }

    /** Also once the gates filter again, as passing through would hide a lost key. */
    private void seeTwice(String what, Callable<?> lookup) {
      see(what, lookup);
      awaitFiltering.run();
      see(what, lookup);
    }

    private void mappings() {
      seeTwice("written at the start", () -> clerks.existsByLogin("first"));
      Clerk ada = clerks.save(new Clerk("ada"));
      ada.card = "c1";
      ada.login = "lovelace";
      ada.skills = List.of("sums", "notes");
      ada = clerks.save(ada);
      seeTwice("secondary table", () -> clerks.existsByCard("c1"));
      seeTwice("dynamic update", () -> clerks.findByLogin("lovelace").orElseThrow().skills);
      ada.card = "c2";
      long id = clerks.save(ada).id;
      seeTwice("changed secondary table", () -> clerks.existsByCard("c2"));

      Desks desks = app.bean(Desks.class);
      app.inTransaction(
          () -> {
            Desk desk = new Desk();
            desk.clerk = clerks.findById(id).orElseThrow();
            desks.save(desk);
            see("unflushed derived id", () -> desks.findById(id).isPresent());
          });
      seeTwice("derived id", () -> desks.existsById(id));

      Memos memos = app.bean(Memos.class);
      List<Memo> pile = Stream.generate(Memo::new).limit(50).toList();
      pile.get(49).code = "last";
      List<Long> ids = memos.saveAll(pile).stream().map(memo -> memo.id).toList();
      memos.deleteById(ids.get(0));
      seeTwice("batch", () -> app.bean(Papers.class).findAllById(ids).size());
      seeTwice("single table", () -> memos.existsByCode("last"));
      seeTwice("soft delete", () -> memos.findById(ids.get(0)));

      Printers printers = app.bean(Printers.class);
      Printer printer = new Printer();
      printer.serial = "s";
      printer.queue = "q";
      printers.save(printer);
      seeTwice("joined id", () -> printers.findById(printer.id).isPresent());
      seeTwice("joined", () -> printers.existsBySerial("s") && printers.existsByQueue("q"));
      app.inTransaction(
          () ->
              app.bean(EntityManager.class)
                  .createQuery("update Printer set serial = 't', queue = 'r'")
                  .executeUpdate());
      seeTwice("bulk update", () -> printers.existsBySerial("t") && printers.existsByQueue("r"));

      seeTwice("NUL", () -> clerks.existsByLogin("a\0"));
      seeTwice("half a surrogate pair", () -> clerks.existsByLogin("\uD800"));
      see("no ids", () -> clerks.findAllById(List.of()).getClass());
      see("absent ids", () -> clerks.findAllById(List.of(-1L)).getClass());
    }

    private void flushes() {
      app.inTransaction(
          () -> {
            clerks.findByLogin("first").orElseThrow().login = "second";
            see("no ids to flush for", () -> clerks.findAllById(List.of()));
            see(
                "flushed early",
                () -> sql("SELECT version FROM clerk ORDER BY id").query().listOfRows());
            see("flush mode", () -> clerks.countByLogin("second"));
            see("half a pair in a transaction", () -> clerks.existsByLogin("\uD800"));
            TransactionSynchronizationManager.registerSynchronization(
                new TransactionSynchronization() {
                  @Override
                  public void afterCommit() {
                    see("after the commit", () -> clerks.existsByLogin("second"));
                    see(
                        "elsewhere",
                        () -> App.onAnotherThread(() -> clerks.existsByLogin("second")));
                  }
                });
          });
    }

    private JdbcClient.StatementSpec sql(String text) {
      return JdbcClient.create(app.bean(DataSource.class)).sql(text);
    }

    private void plainSql() {
      sql("INSERT INTO clerk AS c (login, version) VALUES (:old, 0)"
              + " ON CONFLICT (login) DO UPDATE SET login = :new")
          .param("old", "second")
          .param("new", "third")
          .update();
      seeTwice("upsert", () -> clerks.existsByLogin("third"));
      sql("INSERT INTO clerk (login, version) VALUES :rows")
          .param("rows", List.of(new Object[] {"x", 0}, new Object[] {"y", 0}))
          .update();
      seeTwice("rows", () -> clerks.existsByLogin("x") && clerks.existsByLogin("y"));
      see(
          "array",
          () ->
              sql("SELECT ARRAY[1, 2]")
                  .query(
                      (ResultSet row, int number) -> {
                        Array array = (PgArray) row.getObject(1);
                        return sql("SELECT ?::text").param(array).query().singleValue();
                      })
                  .single());
      see(
          "statement of the metadata",
          () ->
              app.jdbc()
                  .execute(
                      (Connection connection) ->
                          connection.getMetaData().getSchemas().getStatement() != null));
    }

    private void cursor() {
      app.jdbc()
          .execute(
              "CREATE PROCEDURE logins(INOUT c refcursor) LANGUAGE plpgsql"
                  + " AS 'BEGIN OPEN c FOR SELECT login FROM clerk ORDER BY 1; END'");
      app.inTransaction(
          () ->
              seen.add(
                  "cursor: "
                      + app.bean(EntityManager.class)
                          .createStoredProcedureQuery("logins")
                          .registerStoredProcedureParameter(1, void.class, ParameterMode.REF_CURSOR)
                          .getResultList()));
    }

    private void pool() throws Exception {
      HikariDataSource pool = app.bean(DataSource.class).unwrap(HikariDataSource.class);
      see(
          "meter",
          () -> app.bean(MeterRegistry.class).get("hikaricp.connections.max").gauge().value());
      Connection connection = pool.getConnection();
      see(
          "busy",
          () -> app.bean(MeterRegistry.class).get("jdbc.connections.active").gauge().value() > 0);
      pool.evictConnection(connection);
      Eventually.await("the eviction", () -> !connection.isValid(5));
      see("evicted", () -> !connection.isValid(5));
    }
  }
}
