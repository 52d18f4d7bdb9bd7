package io.bloomgate.spring;

import static io.bloomgate.spring.shop.Shop.Customer.emailOf;
import static io.bloomgate.spring.support.App.onAnotherThread;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.springframework.transaction.TransactionDefinition.ISOLATION_REPEATABLE_READ;
import static org.springframework.transaction.TransactionDefinition.ISOLATION_SERIALIZABLE;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_REQUIRES_NEW;

import io.bloomgate.spring.internal.jdbc.WatchedDataSource;
import io.bloomgate.spring.shop.Shop;
import io.bloomgate.spring.shop.Shop.Address;
import io.bloomgate.spring.shop.Shop.Addresses;
import io.bloomgate.spring.shop.Shop.Customer;
import io.bloomgate.spring.shop.Shop.Customers;
import io.bloomgate.spring.shop.Shop.Invoice;
import io.bloomgate.spring.shop.Shop.Invoices;
import io.bloomgate.spring.shop.Shop.Ticket;
import io.bloomgate.spring.shop.Shop.Tickets;
import io.bloomgate.spring.shop.Shop.Voucher;
import io.bloomgate.spring.shop.Shop.Vouchers;
import io.bloomgate.spring.support.App;
import io.bloomgate.testing.Eventually;
import io.micrometer.core.instrument.MeterRegistry;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import java.io.StringReader;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.hibernate.SessionFactory;
import org.hibernate.stat.Statistics;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.PGConnection;
import org.postgresql.ds.PGSimpleDataSource;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.transaction.UnexpectedRollbackException;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** What holds in every mode. Each test starts with gates that are answering lookups. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class RepositoryContract {
  static final long ABSENT = -1;

  PGSimpleDataSource database;
  App app;
  Customers customers;
  Tickets tickets;
  EntityManager entities;

  /** This test's own, as are the next few. */
  long id;

  abstract List<String> mode();

  /** Returns what to add to the application. */
  List<Class<?>> sources() {
    return List.of();
  }

  @BeforeEach
  void start() throws Exception {
    if (app == null) {
      database = App.newDatabase(Shop.SCHEMA);
      Stream<String> common =
          Stream.of(
              "spring.jpa.properties.hibernate.generate_statistics=true",
              "spring.jpa.properties.hibernate.jdbc.batch_size=10");
      app =
          App.start(
              Stream.concat(Stream.of(Shop.class), sources().stream()).toList(),
              database,
              Stream.concat(common, mode().stream()).toArray(String[]::new));
      customers = app.bean(Customers.class);
      tickets = app.bean(Tickets.class);
      entities = app.bean(EntityManager.class);
    }
    id += 100;
    awaitFiltering();
  }

  @AfterAll
  void stop() {
    if (app != null) {
      app.close();
    }
  }

  void awaitFiltering() {
    app.awaitFilters().awaitSkip(() -> customers.findById(ABSENT));
  }

  /** Also once the gates filter again, as passing through would hide a lost key. */
  void assertStaysFound(long... ids) {
    for (int round = 0; round < 2; round++) {
      for (long each : ids) {
        assertThat(customers.findById(each)).as("customer %d", each).isPresent();
      }
      awaitFiltering();
    }
  }

  void assertEmailStaysFound(String email) {
    assertThat(customers.existsByEmail(email)).isTrue();
    awaitFiltering();
    assertThat(customers.existsByEmail(email)).isTrue();
  }

  void rebuildFilters() {
    long before = app.gates().stats().get("customer.id").rebuilds();
    // Outgrowing the filter rebuilds it in every mode, and waits for no transaction.
    long rows = 4 * Math.max(2_000, app.gates().stats().get("customer.id").keys());
    long first = 1_000_000 * id;
    List<Object[]> ids =
        Stream.iterate(first, n -> n + 1).limit(rows).map(n -> new Object[] {n}).toList();
    onAnotherThread(() -> app.jdbc().batchUpdate("INSERT INTO customer (id) VALUES (?)", ids));
    Eventually.await("a rebuild", () -> app.gates().stats().get("customer.id").rebuilds() > before);
    app.awaitFilters();
  }

  @Test
  void absentLookupOpensNoSessionTransactionOrConnection() {
    Statistics hibernate =
        app.bean(EntityManagerFactory.class).unwrap(SessionFactory.class).getStatistics();
    List<Runnable> lookups =
        List.of(
            () -> assertThat(customers.findById(ABSENT)).isEmpty(),
            () -> assertThat(customers.existsById(ABSENT)).isFalse(),
            () -> assertThat(customers.findAllById(List.of(ABSENT, -2L))).isEmpty(),
            () -> assertThat(customers.existsByEmail("nobody")).isFalse(),
            () -> assertThat(customers.findByEmail("nobody")).isEmpty(),
            () -> assertThat(customers.getByEmail("nobody")).isNull(),
            () -> assertThat(customers.countByEmail("nobody")).isZero(),
            () -> assertThat(tickets.findById(-1)).isEmpty(),
            () -> assertThat(app.bean(Addresses.class).findById("nowhere")).isEmpty(),
            () -> assertThat(app.bean(Vouchers.class).findById(new UUID(1, 2))).isEmpty());
    for (Runnable lookup : lookups) {
      app.awaitSkip(
          () -> {
            hibernate.clear();
            lookup.run();
          });
      assertThat(hibernate.getSessionOpenCount()).isZero();
      assertThat(hibernate.getTransactionCount()).isZero();
      assertThat(hibernate.getConnectCount()).isZero();
    }
  }

  @Test
  void savedEntityIsFoundByEveryLookupAndNeverCached() {
    customers.save(new Customer(id));
    assertThat(customers.existsById(id)).isTrue();
    assertThat(customers.findByEmail(emailOf(id))).isPresent();
    assertThat(customers.getByEmail(emailOf(id)).id).isEqualTo(id);
    assertThat(customers.countByEmail(emailOf(id))).isOne();
    assertThat(customers.findAllById(List.of(ABSENT, id, id)))
        .extracting(found -> found.id)
        .containsExactly(id);
    assertThat(customers.findById(id).orElseThrow())
        .isNotSameAs(customers.findById(id).orElseThrow());
    customers.deleteById(id);
    assertThat(customers.findById(id)).isEmpty();
  }

  @Test
  void nullArgumentsMeanWhatTheyDoWithoutAGate() {
    app.jdbc().update("INSERT INTO customer (id) VALUES (?)", id);
    assertThat(customers.existsByEmail(null)).isTrue();
    assertThatThrownBy(() -> customers.findById(null))
        .isInstanceOf(InvalidDataAccessApiUsageException.class);
    assertThatThrownBy(() -> customers.findAllById(null))
        .isInstanceOf(InvalidDataAccessApiUsageException.class);
    Iterator<Long> ids = Arrays.asList(null, id).iterator();
    Iterable<Long> once = () -> ids;
    assertThat(customers.findAllById(once)).hasSize(1);
  }

  @Test
  void generatedIdsAreFoundBeforeAndAfterTheCommit() {
    Invoices invoices = app.bean(Invoices.class);
    Vouchers vouchers = app.bean(Vouchers.class);
    Ticket ticket = new Ticket();
    Invoice invoice = new Invoice();
    Voucher voucher = new Voucher();
    Runnable allFound =
        () -> {
          assertThat(tickets.existsById(ticket.id)).isTrue();
          assertThat(invoices.existsById(invoice.id)).isTrue();
          assertThat(vouchers.existsById(voucher.id)).isTrue();
        };
    app.inTransaction(
        () -> {
          tickets.save(ticket);
          invoices.save(invoice);
          vouchers.save(voucher);
          allFound.run();
        });
    allFound.run();
  }

  @Test
  void unflushedEntityIsFoundByEachLookup() {
    app.inTransaction(
        () -> {
          entities.persist(new Customer(id));
          assertThat(customers.findById(id)).isPresent();
        });
    app.inTransaction(
        () -> {
          entities.merge(new Customer(id + 1));
          assertThat(customers.existsById(id + 1)).isTrue();
        });
    app.inTransaction(
        () -> {
          customers.save(new Customer(id + 2));
          assertThat(customers.findAllById(List.of(id + 2, ABSENT))).hasSize(1);
        });
    assertStaysFound(id, id + 1, id + 2);
  }

  @Test
  void unflushedChangeOfTheUniqueColumnIsFound() {
    customers.save(new Customer(id));
    app.inTransaction(
        () -> {
          customers.findById(id).orElseThrow().email = "changed" + id;
          assertThat(customers.existsByEmail("changed" + id)).isTrue();
        });
    assertEmailStaysFound("changed" + id);
  }

  @Test
  void childThatOnlyAFlushWouldCascadeToIsFound() {
    Addresses addresses = app.bean(Addresses.class);
    customers.save(new Customer(id));
    app.inTransaction(
        () -> {
          Customer customer = customers.findById(id).orElseThrow();
          customer.addresses.add(new Address("home" + id, customer));
          assertThat(addresses.existsById("home" + id)).isTrue();
        });
    assertThat(addresses.findById("home" + id)).isPresent();
  }

  @Test
  void transactionThatHasOnlyReadStillSkips() {
    customers.save(new Customer(id));
    app.inTransaction(
        () -> {
          assertThat(customers.findById(id)).isPresent();
          app.awaitSkip(() -> customers.findById(ABSENT));
          app.awaitSkip(() -> customers.existsByEmail("nobody"));
        });
  }

  @Test
  void failedFlushIsTranslatedAndDoomsTheTransaction() {
    customers.saveAll(List.of(new Customer(id), new Customer(id + 1)));
    Runnable clash =
        () -> {
          customers.findById(id).orElseThrow().email = emailOf(id + 1);
          assertThatThrownBy(() -> customers.existsByEmail("nobody"))
              .isInstanceOf(DataIntegrityViolationException.class);
        };
    assertThatThrownBy(() -> app.inTransaction(clash))
        .isInstanceOf(UnexpectedRollbackException.class);
  }

  @Test
  void entityManagerOfAViewIsRespected() {
    customers.save(new Customer(id));
    EntityManagerFactory factory = app.bean(EntityManagerFactory.class);
    try (EntityManager view = factory.createEntityManager()) {
      TransactionSynchronizationManager.bindResource(factory, new EntityManagerHolder(view));
      view.persist(new Customer(id + 1));
      view.find(Customer.class, id).email = "viewed" + id;
      assertThat(customers.findById(id + 1)).isPresent();
      app.awaitSkip(() -> assertThat(customers.existsByEmail("viewed" + id)).isFalse());
      // This method has a transaction of its own, which flushes.
      assertThat(customers.existsCustomerByEmail("viewed" + id)).isTrue();
    } finally {
      TransactionSynchronizationManager.unbindResource(factory);
    }
    assertStaysFound(id + 1);
  }

  @Test
  void innerTransactionCommitsAlthoughTheOuterRollsBack() {
    TransactionTemplate inner = app.transactions();
    inner.setPropagationBehavior(PROPAGATION_REQUIRES_NEW);
    app.transactions()
        .executeWithoutResult(
            outer -> {
              customers.saveAndFlush(new Customer(id));
              inner.executeWithoutResult(
                  status -> {
                    assertThat(customers.findById(id)).isEmpty();
                    app.inTransaction(() -> customers.findOrMake(id + 1));
                  });
              assertThat(customers.existsById(id)).isTrue();
              assertThat(customers.existsById(id + 1)).isTrue();
              outer.setRollbackOnly();
            });
    assertStaysFound(id + 1);
    assertThat(customers.findById(id)).isEmpty();
  }

  @Test
  void writeOutlivesARollbackToALaterSavepoint() throws Exception {
    try (Connection connection = app.bean(DataSource.class).getConnection();
        Statement sql = connection.createStatement()) {
      connection.setAutoCommit(false);
      sql.execute("SELECT enrol(" + id + ")");
      connection.rollback(connection.setSavepoint());
      connection.commit();
      // Not every pool does this.
      connection.setAutoCommit(true);
    }
    assertStaysFound(id);
  }

  @Test
  void keyOfAnOpenTransactionSurvivesARebuild() {
    app.inTransaction(
        () -> {
          customers.saveAndFlush(new Customer(id));
          entities.clear();
          rebuildFilters();
          assertThat(customers.findById(id)).isPresent();
        });
    assertStaysFound(id);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void repeatableReadKeepsItsSnapshotAndNeverAsksAGate(boolean bySql) {
    TransactionTemplate repeatable = app.transactions();
    if (!bySql) {
      repeatable.setIsolationLevel(ISOLATION_REPEATABLE_READ);
    }
    customers.save(new Customer(id));
    long skipped = app.skipped();
    repeatable.executeWithoutResult(
        status -> {
          if (bySql) {
            app.jdbc().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ");
          }
          assertThat(customers.existsById(id + 1)).isFalse();
          onAnotherThread(
              () -> app.jdbc().update("UPDATE customer SET id = ? WHERE id = ?", id + 1, id));
          assertThat(customers.existsById(id + 1)).isFalse();
          assertThat(customers.existsById(id)).isTrue();
        });
    assertThat(app.skipped()).isEqualTo(skipped);
    assertStaysFound(id + 1);
  }

  @Test
  void serializableTransactionsStillConflictOverAnAbsentKey() {
    TransactionTemplate serializable = app.transactions();
    serializable.setIsolationLevel(ISOLATION_SERIALIZABLE);
    Runnable rival =
        () ->
            serializable.executeWithoutResult(
                status -> {
                  assertThat(customers.existsById(id)).isFalse();
                  entities.persist(new Customer(id + 1));
                });
    assertThatThrownBy(
            () ->
                serializable.executeWithoutResult(
                    status -> {
                      assertThat(customers.existsById(id + 1)).isFalse();
                      onAnotherThread(Executors.callable(rival));
                      entities.persist(new Customer(id));
                    }))
        .hasStackTraceContaining("could not serialize");
  }

  @Test
  void statelessSessionIsSeen() {
    Ticket ticket = new Ticket();
    app.bean(EntityManagerFactory.class)
        .unwrap(SessionFactory.class)
        .inStatelessTransaction(
            session -> {
              session.insert(new Customer(id));
              session.insert(ticket);
              session.upsert(new Customer(id + 1));
            });
    assertStaysFound(id, id + 1);
    assertThat(tickets.existsById(ticket.id)).isTrue();
  }

  @Test
  void modifyingQueriesAreSeen() {
    customers.save(new Customer(id));
    customers.setEmail(id, "set" + id);
    assertEmailStaysFound("set" + id);
    customers.prefixEmail(id);
    assertEmailStaysFound("xset" + id);
    customers.addSuccessor(id);
    assertStaysFound(id + 1);
  }

  @Test
  void unannotatedInsertReturningIsSeen() {
    customers.findOrMake(id);
    assertStaysFound(id);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "INSERT INTO customer (name, id) VALUES ('?', ?)",
        "INSERT INTO customer VALUES (?)",
        "INSERT INTO customer (id) SELECT ?",
        "WITH made AS (INSERT INTO customer (id) VALUES (? + 0) RETURNING id) SELECT 1",
        "INSERT INTO customer (id) VALUES (? + 0) RETURNING 7 AS id",
        "INSERT INTO signup (id) VALUES (?)",
        "SELECT enrol(?)"
      })
  void jdbcWriteIsFoundInItsTransactionAndAfterIt(String sql) {
    app.inTransaction(
        () -> {
          execute(sql, id);
          assertThat(customers.findById(id)).isPresent();
          // A scan that ran now would not see the row.
          app.awaitFilters();
        });
    assertStaysFound(id);
    execute(sql, id + 1);
    assertStaysFound(id + 1);
  }

  private void execute(String sql, long parameter) {
    app.jdbc()
        .execute(
            sql,
            (PreparedStatement statement) -> {
              statement.setLong(1, parameter);
              statement.execute();
              try (ResultSet rows = statement.getResultSet()) {
                return rows != null && rows.next();
              }
            });
  }

  @Test
  void identityThatNobodyAsksForIsFound() {
    app.jdbc().update("INSERT INTO ticket (code) VALUES (?)", "t" + id);
    Integer made =
        app.jdbc().queryForObject("SELECT id FROM ticket WHERE code = ?", Integer.class, "t" + id);
    assertThat(tickets.existsById(made)).isTrue();
    awaitFiltering();
    assertThat(tickets.existsById(made)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void returnedKeysThatTheApplicationLeavesUnreadAreFound(int maxRows) throws Exception {
    try (Connection connection = app.bean(DataSource.class).getConnection();
        Statement sql = connection.createStatement()) {
      sql.setMaxRows(maxRows);
      ResultSet rows =
          sql.executeQuery(
              "INSERT INTO customer (id) SELECT " + id + " + generate_series(0, 2) RETURNING id");
      assertThat(rows.next()).isTrue();
      assertThat(customers.existsById(id + 2)).isTrue();
    }
    assertStaysFound(id, id + 1, id + 2);
  }

  @Test
  void returnedKeyThatTheDriverCutsShortIsFound() throws Exception {
    String email = id + "@cut.example";
    try (Connection connection = app.bean(DataSource.class).getConnection();
        Statement sql = connection.createStatement()) {
      sql.setMaxFieldSize(3);
      ResultSet rows =
          sql.executeQuery(
              "INSERT INTO customer (id, email) VALUES ("
                  + id
                  + ", '' || '"
                  + email
                  + "') RETURNING email");
      assertThat(rows.next()).isTrue();
    }
    assertThat(customers.existsByEmail(email)).isTrue();
  }

  @Test
  void writeThatTheDriverReportsAsFailedIsFound() {
    assertThatThrownBy(
            () -> app.jdbc().update("INSERT INTO customer (id) VALUES (? + 0) RETURNING id", id))
        .isInstanceOf(DataAccessException.class);
    assertStaysFound(id);
  }

  @Test
  void keyThatTheDriverOrTheServerChangesIsFound() {
    String full = ("p" + id).repeat(80).substring(0, 80);
    app.jdbc().update("INSERT INTO customer (id, email) VALUES (?, ?)", id, full + "  ");
    assertEmailStaysFound(full);
    app.jdbc().update("INSERT INTO customer (id, email) VALUES (?, ?)", id + 1, "\uD800" + id);
    assertEmailStaysFound("?" + id);
    app.jdbc().update("INSERT INTO customer (id) VALUES (?)", id + 1.7);
    assertStaysFound(id + 2);
  }

  @Test
  void transactionThatSqlBeginsLastsUntilSqlCommitsIt() throws Exception {
    try (Connection connection = app.bean(DataSource.class).getConnection();
        Statement sql = connection.createStatement()) {
      sql.execute("BEGIN");
      sql.execute("SELECT enrol(" + id + ")");
      app.awaitFilters();
      sql.execute("COMMIT");
      assertStaysFound(id);

      connection.setAutoCommit(false);
      sql.execute("SELECT enrol(" + (id + 1) + "); COMMIT AND CHAIN");
      connection.rollback();
      connection.setAutoCommit(true);
      assertStaysFound(id + 1);
    }
  }

  @Test
  void copyThroughTheUnwrappedDriverIsFound() throws Exception {
    try (Connection connection = app.bean(DataSource.class).getConnection();
        Statement sql = connection.createStatement()) {
      // Not every wrapper keeps these the same.
      if (sources().isEmpty()) {
        assertThat(sql.getConnection())
            .isEqualTo(connection.getMetaData().getConnection())
            .isEqualTo(connection);
      }
      connection
          .unwrap(PGConnection.class)
          .getCopyAPI()
          .copyIn("COPY customer (id) FROM STDIN", new StringReader(id + "\n"));
      assertThat(customers.findById(id)).isPresent();
    }
    assertStaysFound(id);
  }

  @Test
  void connectionUnwrapsToWhatThePoolWouldGive() throws Exception {
    DataSource watched = app.bean(DataSource.class);
    Class<?> ungated;
    try (Connection plain = WatchedDataSource.unwrapWatched(watched).getConnection()) {
      ungated = plain.unwrap(Connection.class).getClass();
    }
    try (Connection connection = watched.getConnection()) {
      Connection inner = connection.unwrap(Connection.class);
      if (sources().isEmpty()) {
        assertThat(inner instanceof PGConnection)
            .isEqualTo(PGConnection.class.isAssignableFrom(ungated));
      }
      try (Statement sql = inner.createStatement()) {
        sql.execute("INSERT INTO customer (id) VALUES (" + id + ")");
      }
      assertThat(customers.findById(id)).isPresent();
    }
    assertStaysFound(id);
  }

  @Test
  void updateThatReturnsTheColumnsOfAJoinedTableIsFound() {
    customers.save(new Customer(id));
    app.jdbc()
        .queryForList(
            "UPDATE customer m SET email = c.new_email FROM (VALUES (?, ?)) c (email, new_email)"
                + " WHERE c.email = m.email RETURNING *",
            Customer.emailOf(id),
            "joined");
    assertEmailStaysFound("joined");
  }

  @ParameterizedTest
  @ValueSource(strings = {"SET LOCAL search_path = public", "SET search_path = public"})
  void gateFiltersAgainAfterAChangeOfSearchPath(String sql) {
    long scans = app.scans();
    app.inTransaction(
        () -> {
          app.jdbc().execute(sql);
          customers.save(new Customer(id));
        });
    assertStaysFound(id);
    assertThat(app.gates().whyPassingThrough("customer.id")).isEmpty();
    assertThat(app.scans()).isEqualTo(scans);
  }

  @Test
  void writeThroughTheStatementOfAResultIsFound() {
    app.jdbc()
        .query(
            "SELECT 1",
            (ResultSet row) -> {
              try (CallableStatement call =
                  row.getStatement().getConnection().prepareCall("{call enrol(?)}")) {
                call.setLong(1, id);
                call.execute();
              }
            });
    assertStaysFound(id);
  }

  @Test
  void triggerThatTheApplicationAddsLaterIsNoticed() {
    app.jdbc().execute("CREATE TABLE referral (id bigint)");
    awaitFiltering();
    app.jdbc().update("INSERT INTO referral (id) VALUES (?)", id);
    app.jdbc()
        .execute(
            "CREATE TRIGGER referred AFTER INSERT ON referral FOR EACH ROW EXECUTE FUNCTION signed_up()");
    awaitFiltering();
    app.jdbc().update("INSERT INTO referral (id) VALUES (?)", id);
    assertStaysFound(id);
  }

  @Test
  void meterAndHealthShowEachGate() {
    double skipped =
        app.bean(MeterRegistry.class)
            .get("bloomgate.lookups")
            .tags("name", "customer.id", "result", "skipped")
            .functionCounter()
            .count();
    assertThat(skipped)
        .isPositive()
        .isEqualTo((double) app.gates().stats().get("customer.id").skipped());

    Eventually.await("health", () -> "filtering".equals(app.health().get("customer.email")));
    app.inTransaction(
        () -> {
          execute("SELECT enrol(?)", id);
          assertThat(app.health())
              .containsEntry(
                  "customer.id",
                  "passing through: a write of unknown keys has not ended: SELECT enrol(?)")
              .containsEntry(
                  "Customers.findByName",
                  "left alone: name has no unique index of its own (create one if its values are unique)");
        });
  }
}
