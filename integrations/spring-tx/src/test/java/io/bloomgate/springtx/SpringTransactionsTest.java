package io.bloomgate.springtx;

import static io.bloomgate.springtx.App.ABSENT;
import static io.bloomgate.springtx.App.in;
import static io.bloomgate.springtx.App.onAnotherThread;
import static io.bloomgate.springtx.App.rebuild;
import static io.bloomgate.springtx.App.skips;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_REQUIRED;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_REQUIRES_NEW;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_SUPPORTS;
import static org.springframework.transaction.support.TransactionSynchronizationManager.getResourceMap;
import static org.springframework.transaction.support.TransactionSynchronizationManager.registerSynchronization;

import io.bloomgate.dao.CachedLookup;
import io.bloomgate.dao.Gate;
import io.bloomgate.dao.Transaction;
import io.bloomgate.testing.Eventually;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DataSourceUtils;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.orm.jpa.vendor.HibernateJpaVendorAdapter;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionSystemException;
import org.springframework.transaction.support.AbstractPlatformTransactionManager;
import org.springframework.transaction.support.DefaultTransactionStatus;
import org.springframework.transaction.support.TransactionSynchronization;

class SpringTransactionsTest {
  private App app;
  private Gate<Long> gate;
  private JdbcTemplate sql;
  private DataSourceTransactionManager manager;

  @BeforeEach
  void start() throws Exception {
    app = new App();
    sql = new JdbcTemplate(app.pool);
    manager = new DataSourceTransactionManager(app.pool);
    gate =
        app.gate(
            builder ->
                builder
                    .autoCommit()
                    .cacheBytes(1 << 20)
                    .transactions(SpringTransactions.on(app.pool)));
  }

  @AfterEach
  void close() throws Exception {
    app.close();
    assertThat(getResourceMap()).isEmpty();
  }

  private void insert(long id) {
    gate.write(id, () -> sql.update("INSERT INTO users (id) VALUES (?)", id));
  }

  private boolean isFound(long id) {
    return gate.contains(
        id, key -> !sql.queryForList("SELECT 1 FROM users WHERE id = ?", key).isEmpty());
  }

  private static void transaction(PlatformTransactionManager manager, Runnable work) {
    in(manager, PROPAGATION_REQUIRED, status -> work.run());
  }

  /** Takes a snapshot that the gate does not hear of, and then has the filter shed the key. */
  private void snapshotThenShed(long id) {
    sql.queryForList("SELECT * FROM users");
    onAnotherThread(
        () -> gate.delete(id, () -> app.committed.update("DELETE FROM users WHERE id = ?", id)));
    rebuild(gate);
    assertThat(onAnotherThread(() -> skips(gate, id))).isTrue();
  }

  private void checkFollows(PlatformTransactionManager followed) {
    transaction(
        followed,
        () -> {
          insert(50);
          rebuild(gate);
        });
    in(
        followed,
        PROPAGATION_REQUIRED,
        status -> {
          insert(51);
          status.setRollbackOnly();
        });
    assertThat(isFound(50)).isTrue();
    transaction(
        followed,
        () -> {
          snapshotThenShed(1);
          in(followed, PROPAGATION_REQUIRES_NEW, status -> assertThat(isFound(1)).isFalse());
          assertThat(isFound(1)).isTrue();
        });
    assertThat(skips(gate, 51)).isTrue();

    List<Boolean> skipped = new ArrayList<>();
    for (int i = 0; i < 8; i++) {
      transaction(followed, () -> skipped.add(skips(gate, ABSENT)));
    }
    // At most one for each connection of the pool.
    assertThat(skipped).filteredOn(Boolean.FALSE::equals).hasSizeLessThanOrEqualTo(4);
  }

  @Test
  void writesLastUntilTheEndAndOldSnapshotsKeepTheirRows() {
    checkFollows(manager);
  }

  @Test
  void transactionsOfJpaAreFollowed() {
    var factory = new LocalContainerEntityManagerFactoryBean();
    factory.setDataSource(app.pool);
    factory.setJpaVendorAdapter(new HibernateJpaVendorAdapter());
    factory.setPackagesToScan("io.bloomgate.none");
    factory.afterPropertiesSet();
    app.closeLater(factory::destroy);
    JpaTransactionManager jpa = new JpaTransactionManager(factory.getObject());
    checkFollows(jpa);

    // Spring reports a rollback here, although the commit has had no answer.
    assertThatThrownBy(
            () ->
                transaction(
                    jpa,
                    () -> {
                      insert(60);
                      cutConnection();
                    }))
        .isInstanceOf(RuntimeException.class);
    rebuild(gate);
    assertThat(skips(gate, 60)).isFalse();
  }

  private void cutConnection() {
    try {
      DataSourceUtils.getConnection(app.pool).unwrap(Connection.class).abort(Runnable::run);
    } catch (SQLException e) {
      throw new AssertionError(e);
    }
  }

  @Test
  void commitWithoutAnAnswerStaysInFlight() {
    assertThatThrownBy(
            () ->
                transaction(
                    manager,
                    () -> {
                      insert(50);
                      cutConnection();
                    }))
        .isInstanceOf(TransactionSystemException.class);
    rebuild(gate);
    assertThat(skips(gate, 50)).isFalse();
    assertThat(skips(gate, ABSENT)).isTrue();
  }

  @Test
  void unknownKeysCostOneScanAfterTheCommit() {
    transaction(
        manager,
        () -> {
          gate.writeUnknownKeys(() -> sql.update("INSERT INTO users (id) VALUES (50)"));
          rebuild(gate);
          assertThat(onAnotherThread(() -> skips(gate, ABSENT))).isFalse();
        });
    assertThat(isFound(50)).isTrue();
    gate.awaitFilters();
    assertThat(isFound(50)).isTrue();
    assertThat(skips(gate, ABSENT)).isTrue();
  }

  @Test
  void cacheShowsNeitherAnUncommittedValueNorAStaleOne() {
    CachedLookup<Long, String, RuntimeException> names =
        gate.cached(
            id -> sql.queryForObject("SELECT name FROM users WHERE id = ?", String.class, id),
            String::length);
    List.of(1, 2, 3).forEach(i -> assertThat(names.get(1L)).isEqualTo("user1"));
    assertThat(gate.stats().cacheHits()).isPositive();
    transaction(
        manager,
        () -> {
          gate.write(1L, () -> sql.update("UPDATE users SET name = 'new' WHERE id = 1"));
          for (int i = 0; i < 3; i++) {
            assertThat(names.get(1L)).isEqualTo("new");
            assertThat(onAnotherThread(() -> names.get(1L))).isEqualTo("user1");
          }
        });
    assertThat(names.get(1L)).isEqualTo("new");
  }

  /** Runs the work in the callback of that name. */
  private static void during(String callback, Runnable work) {
    Consumer<String> reached =
        name -> {
          if (name.equals(callback)) {
            work.run();
          }
        };
    registerSynchronization(
        new TransactionSynchronization() {
          @Override
          public void beforeCommit(boolean readOnly) {
            reached.accept("beforeCommit");
          }

          @Override
          public void beforeCompletion() {
            reached.accept("beforeCompletion");
          }

          @Override
          public void afterCommit() {
            reached.accept("afterCommit");
          }

          @Override
          public void afterCompletion(int status) {
            reached.accept("afterCompletion");
          }
        });
  }

  @ParameterizedTest
  @ValueSource(strings = {"beforeCommit", "beforeCompletion", "afterCommit", "afterCompletion"})
  void writeInACallbackIsNotLetGoBeforeItCommits(String callback) {
    // The gate meets the transaction before the callback is registered, after that, or within it.
    for (int met = 0; met < 3; met++) {
      int when = met;
      long id = 50L + met;
      transaction(
          manager,
          () -> {
            assertThat(when != 0 || isFound(1)).isTrue();
            during(callback, () -> insert(id));
            assertThat(when != 1 || isFound(1)).isTrue();
            during("afterCompletion", () -> rebuild(gate));
            during("afterCommit", () -> during("afterCompletion", () -> rebuild(gate)));
          });
      assertThat(isFound(id)).isTrue();
    }
    assertThat(skips(gate, ABSENT)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"afterCommit", "afterCompletion"})
  void newTransactionInACallbackIsFollowed(String callback) {
    Runnable unknown = () -> gate.writeUnknownKeys(() -> insert(50));
    transaction(
        manager,
        () -> {
          during(callback, () -> in(manager, PROPAGATION_REQUIRES_NEW, status -> unknown.run()));
          insert(51);
        });
    gate.awaitFilters();
    assertThat(List.of(50L, 51L)).allMatch(this::isFound);
    assertThat(skips(gate, ABSENT)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void endOfAnotherManagersInnerTransactionEndsNoWrite(boolean metBefore) {
    var other = new DataSourceTransactionManager(app.newPool(config -> {}));
    transaction(
        manager,
        () -> {
          assertThat(!metBefore || isFound(1)).isTrue();
          transaction(other, () -> insert(50));
          rebuild(gate);
        });
    assertThat(isFound(50)).isTrue();

    app.committed.update("DELETE FROM users WHERE id > 10");
    rebuild(gate);
    assertThat(skips(gate, 50)).isEqualTo(metBefore);
  }

  @Test
  void endOfAHiddenInnerTransactionEndsNeitherAWriteNorASnapshot() {
    Hidden inner =
        new Hidden(new JdbcTemplate(app.newPool(config -> config.setMaximumPoolSize(1))));
    transaction(
        manager,
        () -> {
          snapshotThenShed(1);
          transaction(inner, () -> insert(50));
          rebuild(gate);
          assertThat(isFound(1)).isTrue();
        });
    assertThat(isFound(50)).isTrue();
    app.committed.update("DELETE FROM users WHERE id = 50");
    rebuild(gate);
    assertThat(skips(gate, 50)).isTrue();
  }

  @Test
  void endOfATransactionWithinAHiddenOneEndsNoWrite() {
    sql = new JdbcTemplate(app.newPool(config -> config.setMaximumPoolSize(1)));
    var other = new DataSourceTransactionManager(app.newPool(config -> {}));
    transaction(
        new Hidden(sql),
        () -> {
          transaction(other, () -> insert(50));
          rebuild(gate);
        });
    assertThat(isFound(50)).isTrue();
  }

  @Test
  void endIsNoticedWithoutAnotherCall() {
    transaction(manager, () -> gate.writeUnknownKeys(() -> insert(50)));
    Eventually.await("the filter", () -> gate.whyPassingThrough().isEmpty());
    assertThat(isFound(50)).isTrue();
  }

  private void checkSafeButNotFiltered(PlatformTransactionManager unclear) {
    transaction(
        unclear,
        () -> {
          snapshotThenShed(1);
          assertThat(isFound(1)).isTrue();
          insert(50);
          rebuild(gate);
        });
    assertThat(isFound(50)).isTrue();
    assertThat(skips(gate, ABSENT)).isTrue();
  }

  @Test
  void transactionWithoutSynchronizationKeepsItsKeys() {
    manager.setTransactionSynchronization(AbstractPlatformTransactionManager.SYNCHRONIZATION_NEVER);
    checkSafeButNotFiltered(manager);
  }

  /** Like JTA's, it binds nothing to the thread, and the data source finds the connection. */
  @SuppressWarnings("serial")
  private static final class Hidden extends AbstractPlatformTransactionManager {
    private final JdbcTemplate own;

    Hidden(JdbcTemplate own) {
      this.own = own;
    }

    @Override
    protected Object doGetTransaction() {
      return this;
    }

    @Override
    protected void doBegin(Object transaction, TransactionDefinition definition) {
      own.execute("BEGIN");
    }

    @Override
    protected void doCommit(DefaultTransactionStatus status) {
      own.execute("COMMIT");
    }

    @Override
    protected void doRollback(DefaultTransactionStatus status) {
      own.execute("ROLLBACK");
    }
  }

  @Test
  void transactionThatShowsNoConnectionPassesLookupsThrough() {
    sql = new JdbcTemplate(app.newPool(config -> config.setMaximumPoolSize(1)));
    checkSafeButNotFiltered(new Hidden(sql));
  }

  @Test
  void scopeWithoutATransactionIsFilteredUnlessItsConnectionMayHaveASnapshot() {
    in(
        manager,
        PROPAGATION_SUPPORTS,
        status -> {
          sql.queryForList("SELECT * FROM users");
          assertThat(skips(gate, ABSENT)).isTrue();
        });
    DataSource manual = app.newPool(config -> config.setAutoCommit(false));
    sql = new JdbcTemplate(manual);
    in(
        new DataSourceTransactionManager(manual),
        PROPAGATION_SUPPORTS,
        status -> {
          snapshotThenShed(1);
          assertThat(isFound(1)).isTrue();
        });
  }

  @Test
  void skippedLookupFetchesNoLazyConnection() {
    var lazy = new LazyConnectionDataSourceProxy(app.pool);
    gate = app.gate(builder -> builder.autoCommit().transactions(SpringTransactions.on(lazy)));
    transaction(
        new DataSourceTransactionManager(lazy),
        () -> {
          assertThat(skips(gate, ABSENT)).isTrue();
          assertThat(app.pool.getHikariPoolMXBean().getActiveConnections()).isZero();
        });
  }

  @Test
  void markWithinATransactionLastsAsLongAsThatDoes() {
    transaction(
        manager,
        () -> {
          try (Transaction unused = gate.transaction()) {
            insert(50);
          }
          rebuild(gate);
        });
    assertThat(isFound(50)).isTrue();
    app.committed.update("DELETE FROM users WHERE id = 50");
    rebuild(gate);
    assertThat(skips(gate, 50)).isTrue();
  }
}
