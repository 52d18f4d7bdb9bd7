package io.bloomgate.springtx;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_NESTED;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_NOT_SUPPORTED;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_REQUIRED;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_REQUIRES_NEW;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_SUPPORTS;
import static org.springframework.transaction.support.TransactionSynchronizationManager.isActualTransactionActive;

import io.bloomgate.dao.Gate;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import javax.sql.DataSource;
import org.apache.ibatis.annotations.Insert;
import org.apache.ibatis.annotations.Options;
import org.apache.ibatis.annotations.Select;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.mybatis.spring.SqlSessionTemplate;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;

/**
 * Runs seeded trees of transactions on MariaDB, under REPEATABLE READ, while rows are deleted and
 * the filter is rebuilt. The wrapped mapper must always answer as the plain one does.
 */
class PropagationModelTest {
  private static final int[] PROPAGATIONS = {
    PROPAGATION_REQUIRED,
    PROPAGATION_REQUIRED,
    PROPAGATION_REQUIRES_NEW,
    PROPAGATION_NESTED,
    PROPAGATION_SUPPORTS,
    PROPAGATION_NOT_SUPPORTED
  };

  enum SetUp {
    PLAIN,
    LAZY_PROXY,
    TRANSACTION_AWARE_PROXY,
    POOL_WITHOUT_AUTO_COMMIT,
    WRONG_DATA_SOURCE
  }

  public interface Users {
    @Select("SELECT COUNT(*) FROM users WHERE id = #{id}")
    @Options(flushCache = Options.FlushCachePolicy.TRUE)
    long count(long id);

    @Insert("INSERT INTO users (id) VALUES (#{id})")
    void insert(long id);
  }

  private final long seed = Long.getLong("bloomgate.seed", 1);
  private final Random random = new Random(seed);
  private final List<Long> recent = new ArrayList<>(List.of(1L));
  private long nextId = 100;
  private int absentInTransactions;
  private long skippedInTransactions;
  private int foundAfterShedding;

  private App app;
  private Gate<Long> gate;
  private Users plain;
  private Users gated;
  private PlatformTransactionManager manager;

  @ParameterizedTest
  @EnumSource
  void gatedAnswersAreThePlainOnes(SetUp setUp) throws Exception {
    boolean autoCommit = setUp != SetUp.POOL_WITHOUT_AUTO_COMMIT;
    try (App started = new App("mariadb", "", config -> config.setAutoCommit(autoCommit))) {
      app = started;
      DataSource source =
          setUp == SetUp.LAZY_PROXY ? new LazyConnectionDataSourceProxy(app.pool) : app.pool;
      DataSource given =
          switch (setUp) {
            case TRANSACTION_AWARE_PROXY -> new TransactionAwareDataSourceProxy(source);
            case WRONG_DATA_SOURCE -> app.outside;
            default -> source;
          };
      manager = new JdbcTransactionManager(source);
      gate = app.following(given);
      plain =
          new SqlSessionTemplate(App.sessions(source, Users.class, false)).getMapper(Users.class);
      gated = gate.wrap(Users.class, plain).looksUp(Users::count).writes(Users::insert).build();

      for (int i = 0; i < Integer.getInteger("bloomgate.transactions", 60); i++) {
        scope(0, i % 6 == 5);
        app.committedIds().forEach(id -> assertThat(App.skips(gate, id)).as("id %d", id).isFalse());
      }
    }
    if (setUp != SetUp.WRONG_DATA_SOURCE) {
      assertThat(skippedInTransactions).isGreaterThan(absentInTransactions / 3);
    }
    assertThat(foundAfterShedding).isPositive();
  }

  private void scope(int depth, boolean rebuilds) {
    App.in(
        manager,
        depth == 0 && rebuilds ? PROPAGATION_REQUIRED : PROPAGATIONS[random.nextInt(6)],
        status -> {
          if (rebuilds && random.nextInt(3) > 0) {
            // A snapshot from before the gate has heard of the transaction.
            plain.count(1);
            shedOne();
          }
          for (int steps = random.nextInt(2, 7); steps > 0; steps--) {
            step(depth, rebuilds);
          }
          if ((status.isNewTransaction() || status.hasSavepoint()) && random.nextInt(4) == 0) {
            status.setRollbackOnly();
          }
        });
  }

  private void step(int depth, boolean rebuilds) {
    int choice = random.nextInt(10);
    if (choice < 2) {
      recent.add(nextId);
      gated.insert(nextId++);
    } else if (choice < 4 && depth < 2) {
      scope(depth + 1, rebuilds);
    } else if (choice == 4 && rebuilds) {
      shedOne();
    } else {
      compare(-random.nextLong(1, 1000));
      recent.subList(Math.max(0, recent.size() - 3), recent.size()).forEach(this::compare);
    }
  }

  /** Deletes a committed row, as another thread would, and rebuilds the filter without it. */
  private void shedOne() {
    App.onAnotherThread(
        () -> {
          List<Long> ids = app.committedIds().stream().sorted().toList();
          long id = ids.get(random.nextInt(ids.size()));
          recent.add(id);
          return gate.delete(id, () -> app.committed.update("DELETE FROM users WHERE id = ?", id));
        });
    App.rebuild(gate);
  }

  private void compare(long id) {
    long skippedBefore = gate.stats().skipped();
    long answer = gated.count(id);
    long skipped = gate.stats().skipped() - skippedBefore;
    assertThat(answer).as("id %d, seed %d", id, seed).isEqualTo(plain.count(id));
    if (answer > 0 && !gate.mightContain(id)) {
      foundAfterShedding++;
    } else if (id < 0 && isActualTransactionActive()) {
      absentInTransactions++;
      skippedInTransactions += skipped;
    }
  }
}
