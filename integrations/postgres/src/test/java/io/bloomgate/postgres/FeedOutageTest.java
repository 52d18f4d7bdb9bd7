package io.bloomgate.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.Codec;
import io.bloomgate.dao.ChangeFeed;
import io.bloomgate.dao.Gate;
import io.bloomgate.testing.ChildJvm;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A feed whose network or process fails, and what it leaves on the server. */
class FeedOutageTest extends FeedFixture {
  private static final Duration LEASE = Duration.ofMillis(200);

  private Relay relay;

  @BeforeEach
  void startRelay() throws Exception {
    relay = closing(new Relay(source));
  }

  private Gate<Long> strictGate() throws Exception {
    return gate(feeds(relay.url()).alwaysFence().int64("users", "id"));
  }

  private Gate<Long> leasedGate(Duration lease) throws Exception {
    return gate(feeds(relay.url()).lease(lease).int64("users", "id"));
  }

  @Test
  void rowsWrittenWhileTheConnectionIsCutAreFound() throws Exception {
    Gate<Long> gate = strictGate();
    relay.refusing = true;
    relay.cut();
    sql("INSERT INTO users VALUES (2)");
    assertThat(skips(gate, 2L)).isFalse();
    awaitReason(gate, "the change feed is lost");
    relay.refusing = false;
    assertLearns(gate, 1, 2);
    assertThat(count("pg_publication_rel WHERE prrelid = 'users'::regclass")).isEqualTo(1);
  }

  @Test
  void feedStartsAgainAfterEvenItsErrorHandlingRanOutOfHeap() throws Exception {
    AtomicInteger failures = new AtomicInteger(3);
    PostgresFeed<Long> feed = feeds(relay.url()).alwaysFence().int64("users", "id");
    ChangeFeed<Long> starved =
        listener -> {
          InvocationHandler handler =
              (proxy, method, arguments) -> {
                if (failures.getAndDecrement() > 0) {
                  throw new OutOfMemoryError("in " + method.getName());
                }
                return method.invoke(listener, arguments);
              };
          @SuppressWarnings("unchecked")
          var failing =
              (ChangeFeed.Listener<Long>)
                  Proxy.newProxyInstance(
                      getClass().getClassLoader(),
                      new Class<?>[] {ChangeFeed.Listener.class},
                      handler);
          return feed.subscribe(failing);
        };
    Gate<Long> gate =
        closing(Gate.builder(Codec.int64()).keys(feed.keys()).changes(starved).build());
    assertThat(gate.awaitFilters(Duration.ofSeconds(30))).isTrue();
    sql("INSERT INTO users VALUES (2)");
    assertLearns(gate, 1, 2);
  }

  @Test
  void serverThatIsOutOfReachAtTheStartIsAwaited() throws Exception {
    relay.refusing = true;
    Gate<Long> gate = build(Codec.int64(), feeds(relay.url()).lease(LEASE).int64("users", "id"));
    awaitReason(gate, "the change feed is lost");
    relay.refusing = false;
    assertLearns(gate, 1);
  }

  @Test
  void fenceWorksWhenNoConnectionIsToBeHad() throws Exception {
    Gate<Long> gate = strictGate();
    relay.refusing = true;
    sql("INSERT INTO users VALUES (2)");
    assertLearns(gate, 2);
    relay.refusing = false;
  }

  @Test
  void gatePassesThroughUntilAFrozenStreamHasCaughtUp() throws Exception {
    List<Gate<Long>> gates = List.of(strictGate(), leasedGate(LEASE));
    relay.streamFrozen = true;
    sql("INSERT INTO users VALUES (2)");
    assertThat(skips(gates.get(0), 2L)).isFalse();
    Thread.sleep(LEASE.toMillis()); // Until then, the lease allows either answer.

    for (Gate<Long> gate : gates) {
      assertThat(skips(gate, 2L)).isFalse();
    }
    awaitReason(gates.get(0), "stalled");
    relay.streamFrozen = false;
    for (Gate<Long> gate : gates) {
      assertLearns(gate, 2);
      assertThat(gate.stats().rebuilds()).isEqualTo(1);
    }
  }

  @Test
  void frozenServerHoldsUpNoLookup() throws Exception {
    Gate<Long> gate = strictGate();
    relay.allFrozen = true;
    sql("INSERT INTO users VALUES (2)");
    assertThat(skips(gate, 2L)).isFalse();
    assertThat(skips(gate, 3L)).isFalse();
    relay.allFrozen = false;
    assertLearns(gate, 2);
  }

  @Test
  void leaseRunsFromWhenItsHeartbeatWasSent() throws Exception {
    Gate<Long> gate = leasedGate(LEASE);
    relay.streamDelayMillis = 3 * LEASE.toMillis();
    List<Long> commits = new ArrayList<>();
    for (int due = 0; due < 150; Thread.sleep(10)) {
      sql("INSERT INTO users VALUES (" + (100 + commits.size()) + ")");
      commits.add(System.nanoTime());
      for (;
          due < commits.size() && System.nanoTime() - commits.get(due) > LEASE.toNanos();
          due++) {
        assertThat(skips(gate, 100L + due)).isFalse();
      }
    }
    relay.streamDelayMillis = 0;
  }

  @Test
  void ownWriteOfUnknownKeysIsFoundAtOnceUnderALeaseWithNoScan() throws Exception {
    Gate<Long> gate = leasedGate(Duration.ofMinutes(10));
    relay.streamFrozen = true;
    gate.writeUnknownKeys(() -> sql("INSERT INTO users SELECT id + 1 FROM users"));
    assertThat(skips(gate, 2L)).isFalse();
    relay.streamFrozen = false;
    assertLearns(gate, 2);
    assertThat(gate.stats().rebuilds()).isEqualTo(1);
  }

  @Test
  void slotLetsGoOfTheLog() throws Exception {
    gate("users");
    String start = value("SELECT pg_current_wal_insert_lsn()");
    await(
        () -> {
          sql("UPDATE users SET name = 'busy'");
          return count("pg_replication_slots WHERE confirmed_flush_lsn > '" + start + "'") > 0;
        });
  }

  @Test
  void closingLeavesNothingOnTheServer() throws Exception {
    sql("CREATE TABLE orders (id int PRIMARY KEY)");
    Gate<Long> users = gate("users");
    gate("orders").close();
    assertThat(count("pg_publication_rel WHERE prrelid = 'orders'::regclass")).isZero();
    sql("INSERT INTO users VALUES (2)");
    assertLearns(users, 2);
    users.close();
    assertThat(count("pg_publication")).isZero();
    await(() -> count("pg_replication_slots") == 0);
    await(() -> count("pg_stat_activity WHERE application_name LIKE 'bloomgate%'") == 0);
  }

  @Test
  void closingWhileTheSlotWaitsForATransactionLeavesNoSlot() throws Exception {
    await(() -> count("pg_replication_slots") == 0);
    Connection writer = begin("INSERT INTO users VALUES (2)");
    Gate<Long> gate = build(Codec.int64(), strict().int64("users", "id"));
    await(() -> count("pg_replication_slots") == 1);
    gate.close();
    await(() -> count("pg_replication_slots") == 0);
    assertThat(count("pg_publication")).isZero();
    writer.rollback();
  }

  @Test
  void killedProcessHoldsNoLogAndItsPublicationIsSweptUp() throws Exception {
    ChildJvm other = startProcess(GateProcess.class, source.getUrl());
    assertThat(ask(other, "1")).isEqualTo("0 missing");
    String its =
        "pg_publication WHERE pubname = '" + value("SELECT pubname FROM pg_publication") + "'";
    gate("users").close();
    assertThat(count(its)).as("publications of the live process").isEqualTo(1);
    other.close();
    await(() -> count("pg_replication_slots") == 0);
    await(() -> count("pg_stat_activity WHERE application_name LIKE 'bloomgate%'") == 0);
    gate("users");
    assertThat(count(its)).isZero();
  }
}
