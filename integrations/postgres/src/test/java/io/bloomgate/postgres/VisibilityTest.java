package io.bloomgate.postgres;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bloomgate.Codec;
import io.bloomgate.dao.Gate;
import io.bloomgate.dao.Transaction;
import io.bloomgate.internal.background.DaemonThreads;
import io.bloomgate.testing.ChildJvm;
import io.bloomgate.testing.Postgres;
import java.sql.Connection;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

/** Rows that some can see and others cannot, on a server that awaits a standby if asked to. */
class VisibilityTest extends FeedFixture {

  private static Postgres own;

  @Override
  Postgres server() throws Exception {
    if (own == null) {
      own = Postgres.start("synchronous_commit=local", "max_prepared_transactions=1");
    }
    return own;
  }

  @AfterAll
  static void removeServer() {
    if (own != null) {
      own.remove();
    }
  }

  private void setStandbys(String names) throws Exception {
    sql("ALTER SYSTEM SET synchronous_standby_names = '" + names + "'", "SELECT pg_reload_conf()");
    await(() -> value("SHOW synchronous_standby_names").equals(names));
  }

  private static void awaitScanHeldBack() {
    await(
        () ->
            Thread.getAllStackTraces().values().stream()
                .flatMap(Arrays::stream)
                .anyMatch(frame -> frame.getMethodName().equals("awaitVisibleCommits")));
  }

  /** Waits until a new feed is polling for the end of the transactions that write to its table. */
  private void awaitStartHeldBack() {
    await(
        () ->
            count(
                    "pg_stat_activity WHERE application_name LIKE 'bloomgate%' AND query LIKE '%RowExclusiveLock%'")
                > 0);
  }

  @Test
  void commitThatIsDecodedBeforeItIsVisibleSurvivesARebuild() throws Exception {
    sql("ALTER SYSTEM SET synchronous_standby_names = 'absent'");
    server.restart();
    client = connect();
    Gate<Long> gate = gate("users");
    Connection writer = begin("SET synchronous_commit = on", "INSERT INTO users VALUES (2)");
    FutureTask<Void> commit =
        new FutureTask<>(
            () -> {
              writer.commit();
              return null;
            });
    DaemonThreads.daemon("writer", commit).start();
    await(() -> gate.mightContain(2L));
    assertThat(count("users WHERE id = 2")).as("visible rows").isZero();
    gate.rescan();
    awaitScanHeldBack();
    assertThat(gate.awaitFilters(Duration.ZERO)).as("a scan beside the invisible commit").isFalse();
    Gate<Long> later = build(Codec.int64(), strict().int64("users", "id"));
    awaitStartHeldBack();
    assertThat(later.awaitFilters(Duration.ZERO)).isFalse();
    setStandbys("");
    commit.get();
    assertLearns(gate, 2);
    assertLearns(later, 2);
  }

  @Test
  void preparedTransactionIsAwaitedOrLearned() throws Exception {
    sql("CREATE TABLE orders (id int PRIMARY KEY)");
    Gate<Long> users = gate("users");
    sql(
        "BEGIN; INSERT INTO users VALUES (2); INSERT INTO orders VALUES (2); PREPARE TRANSACTION 'x'");
    Gate<Long> orders = build(Codec.int64(), strict().int64("orders", "id"));
    users.rescan();
    awaitFiltering(users, 2L);
    awaitStartHeldBack();
    assertThat(orders.awaitFilters(Duration.ZERO)).isFalse();
    sql("COMMIT PREPARED 'x'");
    assertLearns(users, 2);
    assertLearns(orders, 2);
  }

  @Test
  void feedNeverStandsInForASynchronousStandby() throws Exception {
    Gate<Long> gate = gate("users");
    setStandbys("*");
    awaitReason(gate, "synchronous_standby_names");
    await(() -> count("pg_stat_replication") == 0);
    assertThatThrownBy(() -> gate("users")).hasMessageContaining("replace the *");
    setStandbys("");
    assertLearns(gate, 1);
  }

  @Test
  @SuppressWarnings("try")
  void ownUncommittedRowIsFoundThroughARebuild() throws Exception {
    Gate<Long> gate = gate("users");
    try (Transaction mark = gate.transaction()) {
      Connection writer = gate.write(2L, () -> begin("INSERT INTO users VALUES (2)"));
      gate.rescan();
      gate.awaitFilters();
      assertThat(gate.mightContain(2L)).isTrue();
      writer.commit();
    }
    assertLearns(gate, 2);
  }

  @Test
  void oldSnapshotStillFindsARowThatAnotherWriterHasDeleted() throws Exception {
    PostgresFeed<Long> feed = strict().int64("users", "id");
    Gate<Long> gate = closing(Gate.builder(Codec.int64()).keys(feed.keys()).changes(feed).build());
    assertLearns(gate, 1);
    Connection reader = begin("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ", "SELECT 1");
    sql("DELETE FROM users");
    gate.rescan();
    awaitReason(gate, "still open");
    assertThat(skips(gate, 1L)).isFalse();
    reader.commit();
    awaitFiltering(gate, 1L);
  }

  @Test
  void fencesHardlyWriteToAnIdleDatabase() throws Exception {
    Gate<Long> gate = gate("users");
    long before = Long.parseLong(value("SELECT pg_current_xact_id()"));
    await(
        () -> {
          for (long id = -100; id < 0; id++) {
            skips(gate, id);
          }
          return gate.stats().skipped() > 1000;
        });
    assertThat(Long.parseLong(value("SELECT pg_current_xact_id()")) - before).isLessThan(100);
  }

  @Test
  void asynchronousOrInterruptedLookupDoesNotWait() throws Exception {
    Gate<Long> gate = gate("users");
    assertThat(gate.getAsync(2L, id -> completedFuture("asked")).join()).isEqualTo("asked");
    Thread.currentThread().interrupt();
    boolean skipped = skips(gate, 2L);
    assertThat(Thread.interrupted()).isTrue();
    assertThat(skipped).isFalse();
  }

  @Test
  void strictFeedTakesTheFenceByItselfInFrontOfASlowQuery() throws Exception {
    Gate<Long> gate = build(Codec.int64(), feeds().int64("users", "id"));
    gate.awaitFilters();
    await(
        () -> {
          for (long id = -20; id < 0; id++) {
            gate.contains(id, any -> count("pg_sleep(0.03)") == 0);
          }
          return gate.stats().skipped() > 10 * gate.stats().passedThrough();
        });
  }

  @Test
  void millionRowsInOneTransactionFitASmallHeap() throws Exception {
    ChildJvm small = startProcess(GateProcess.class, source.getUrl());
    assertThat(ask(small, "1")).isEqualTo("0 missing");
    sql("INSERT INTO users SELECT generate_series(2, 1000000)");
    assertThat(ask(small, "1000000")).isEqualTo("0 missing");
  }
}
