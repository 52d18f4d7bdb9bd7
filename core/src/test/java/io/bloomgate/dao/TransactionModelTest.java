package io.bloomgate.dao;

import static io.bloomgate.dao.FakeDao.ready;
import static io.bloomgate.dao.FakeDao.rebuild;
import static io.bloomgate.testing.Postgres.execute;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import io.bloomgate.Codec;
import io.bloomgate.dao.internal.jdbc.SqlConnection;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import javax.sql.DataSource;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Several clients take seeded turns on a real database, whose keys are not unique. After each turn,
 * whatever a client's own connection can see must get through the gate. {@code -Dbloomgate.seeds=N}
 * runs more.
 */
class TransactionModelTest {
  private static final int KEYS = 24;
  private static final int TURNS = 120;

  @ParameterizedTest
  @CsvSource({
    "H2, true, 30", "H2, false, 30",
    "MARIADB, true, 4", "MARIADB, false, 4",
    "POSTGRES, true, 4", "POSTGRES, false, 1"
  })
  void whatAClientCanSeeIsNeverSkipped(TestedDatabase database, boolean autoCommit, int seeds)
      throws Exception {
    long skipped = 0;
    for (int seed = 0; seed < Integer.getInteger("bloomgate.seeds", seeds); seed++) {
      try (HikariDataSource source = new HikariDataSource(database.newSchema());
          Model model = new Model(database, source, autoCommit, seed)) {
        for (int turn = 0; turn < TURNS; turn++) {
          model.takeTurn();
        }
        skipped += model.gate.stats().skipped();
      }
    }
    assertThat(skipped).isGreaterThan(50);
  }

  private static final class Model implements AutoCloseable {
    final Gate<Long> gate;
    private final DataSource source;
    private final boolean autoCommit;
    private final int seed;
    private final Random random;
    private final List<Client> clients = new ArrayList<>();
    private final List<String> history = new ArrayList<>();

    /** Statements and commits that have timed out, and will land. */
    private final List<Callable<?>> late = new ArrayList<>();

    private final List<Session> abandoned = new ArrayList<>();
    private int rows;

    Model(TestedDatabase database, DataSource source, boolean autoCommit, int seed)
        throws SQLException {
      this.source = source;
      this.autoCommit = autoCommit;
      this.seed = seed;
      this.random = new Random(seed);
      execute(
          source,
          "CREATE TABLE parent (id INT PRIMARY KEY, k BIGINT)",
          "CREATE TABLE child (id INT PRIMARY KEY, k BIGINT,"
              + " FOREIGN KEY (id) REFERENCES parent (id) ON DELETE CASCADE)",
          // Rows without a key lie between the others, as a cascade in MariaDB locks the next gap.
          "INSERT INTO parent SELECT 2 * id + 1, 0 FROM (" + database.numbers(TURNS) + ") n",
          "INSERT INTO child (id) SELECT id FROM parent");
      for (int i = 0; i < 3; i++) {
        Client client = new Client();
        clients.add(client);
        for (int j = 0; j < 3; j++) {
          client.insert(random.nextInt(KEYS));
        }
      }
      GateBuilder<Long> builder =
          Gate.builder(Codec.int64())
              .keys(JdbcKeys.int64(source, "child", "k"))
              .soleWriter()
              .checksPerSecond(0)
              .falsePositiveRate(1e-6);
      gate = ready(autoCommit ? builder.autoCommit() : builder);
    }

    void takeTurn() throws Exception {
      int choice = random.nextInt(10);
      if (choice == 0) {
        history.add("rebuild");
        rebuild(gate);
      } else if (choice == 1 && !late.isEmpty()) {
        history.add("land");
        late.remove(random.nextInt(late.size())).call();
      } else {
        Client client = clients.get(random.nextInt(clients.size()));
        client.thread.submit(client::act).get();
      }
      for (Client client : clients) {
        client.thread.submit(client::check).get();
      }
    }

    /**
     * Changes only rows of its own that it has just seen, so that it never waits for a lock on a
     * row or a gap. Marks go by its thread.
     */
    private final class Client {
      final ExecutorService thread = Executors.newSingleThreadExecutor();
      private final int number = clients.size();
      private final List<Integer> own = new ArrayList<>();
      private Session session = new Session(source);
      private Transaction mark;
      private boolean open;

      Client() throws SQLException {}

      Void act() throws SQLException {
        long key = random.nextInt(KEYS);
        int choice = random.nextInt(12);
        history.add("client " + number + ": " + choice + " on key " + key);
        Integer row = own.isEmpty() ? null : own.get(random.nextInt(own.size()));
        Object found = row == null ? null : session.run("SELECT k FROM child WHERE id = ?", row);
        long old = found == null ? key : ((Number) found).longValue();
        Gate.Action<SQLException> update =
            () -> {
              if (found != null) {
                session.run("UPDATE child SET k = ? WHERE id = ?", key, row);
              }
            };
        switch (choice) {
          case 0, 1, 2 -> beginOrEnd();
          case 3 -> gate.write(key, () -> insert(key));
          case 4 -> gate.writeGenerated(() -> insert(key), generated -> generated);
          case 5 -> gate.changeKey(old, key, update);
          case 6 -> gate.write(key, update);
          case 7 -> gate.delete(old, () -> delete("child", row, found));
          case 8, 9 -> delete("parent", row, found);
          case 10 -> {
            if (mark != null || (autoCommit && !open)) {
              gate.writeUnknownKeys(update);
            }
          }
          default -> timeOut(key);
        }
        return null;
      }

      long insert(long key) throws SQLException {
        own.add(insert(session, key));
        return key;
      }

      private int insert(Session on, long key) throws SQLException {
        int row = 2 * ++rows;
        on.run("INSERT INTO parent VALUES (?, 0)", row);
        on.run("INSERT INTO child VALUES (?, ?)", row, key);
        return row;
      }

      private void delete(String table, Integer row, Object found) throws SQLException {
        if (own.remove(row) && found != null) {
          session.run("DELETE FROM " + table + " WHERE id = ?", row);
        }
      }

      private void beginOrEnd() throws SQLException {
        if (!open) {
          mark = autoCommit || random.nextBoolean() ? gate.transaction() : null;
          session.begin(
              random.nextBoolean()
                  ? Connection.TRANSACTION_REPEATABLE_READ
                  : Connection.TRANSACTION_READ_COMMITTED);
          open = true;
          return;
        }
        if (random.nextInt(4) == 0) {
          session.connection.rollback();

        } else {
          session.connection.commit();
        }
        session.connection.setAutoCommit(true);
        closeMark();
      }

      private void closeMark() {
        if (mark != null) {
          mark.close();
        }
        mark = null;
        open = false;
      }

      private void timeOut(long key) throws SQLException {
        Gate.Action<SQLException> timeOut =
            () -> {
              throw new SQLTimeoutException("timed out");
            };
        if (open && abandoned.size() < 3) {
          Session lost = session;
          abandoned.add(lost);
          late.add(
              () -> {
                lost.connection.commit();
                return null;
              });
          if (mark != null) {
            assertThatThrownBy(() -> mark.commit(timeOut)).hasMessage("timed out");
          }
          closeMark();
          own.clear();
          session = new Session(source);
        } else if (!open) {
          boolean generates = autoCommit && history.size() > TURNS / 2 && random.nextInt(4) == 0;
          Gate.Call<Long, SQLException> insert =
              () -> {
                timeOut.run();
                return key;
              };
          assertThatThrownBy(
                  () -> {
                    if (generates) {
                      gate.writeGenerated(insert, generated -> generated);
                    } else {
                      gate.write(key, insert);
                    }
                  })
              .hasMessage("timed out");
          late.add(
              () -> {
                try (Session other = new Session(source)) {
                  return insert(other, key);
                }
              });
        }
      }

      Void check() throws SQLException {
        List<String> visible =
            new SqlConnection(session.connection).strings("SELECT k FROM child WHERE k >= 0");
        for (long key = 0; key < KEYS; key++) {
          if (!gate.contains(key, unused -> true)) {
            assertThat(visible)
                .as("client %d, seed %d, after %s", number, seed, history)
                .doesNotContain(Long.toString(key));
          }
        }
        return null;
      }
    }

    @Override
    public void close() throws SQLException {
      gate.close();
      for (Client client : clients) {
        client.thread.shutdown();
        client.session.close();
      }
      for (Session session : abandoned) {
        session.close();
      }
    }
  }
}
