package io.bloomgate.dao;

import static io.bloomgate.dao.FakeDao.rebuild;
import static io.bloomgate.dao.FakeDao.skips;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bloomgate.testing.Eventually;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ChangeFeedTest {
  private final FakeDao dao = new FakeDao(1000);
  private final TestFeed feed = new TestFeed();
  private final Gate<Long> gate = dao.builder().changes(feed).build();

  @AfterEach
  void closeEndsTheSubscriptionOnce() {
    gate.close();
    gate.close();
    assertThat(feed.closes).hasValue(1);
  }

  private void start() {
    feed.listener.started();
    gate.awaitFilters();
  }

  @Test
  void scanWaitsForTheFeedSoThatNothingFallsBetween() {
    assertThat(gate.awaitFilters(Duration.ofMillis(1))).isFalse();
    assertThat(gate.whyPassingThrough()).hasValue("the change feed has not started");
    dao.put(-1);
    start();
    assertThat(dao.scans).hasValue(1);
    assertThat(skips(gate, -1L)).isFalse();
    assertThat(skips(gate, -2L)).isTrue();
  }

  @Test
  void fenceLetsTheFeedCatchUpBeforeEachAbsentAnswer() {
    start();
    feed.commit(dao, -1);
    assertThat(gate.get(-1L, dao::find)).isNotNull();
    assertThat(gate.get(1L, dao::find)).isNotNull();
    assertThat(feed.fences).hasValue(1);
    feed.commit(dao, -2);
    assertThat(gate.getAll(List.of(-4L, -3L, -2L), dao::findAll)).containsOnlyKeys(-2L);
    assertThat(feed.fences).hasValue(2);
    assertThat(gate.stats().skipped()).isEqualTo(2);
  }

  @Test
  void backendAnswersWhenTheFenceDeclinesFailsOrWouldBlock() {
    start();
    feed.commit(dao, -1);
    assertThat(gate.getAsync(-1L, id -> completedFuture(dao.find(id))).join()).isNotNull();
    feed.declines = true;
    assertThat(gate.get(-1L, dao::find)).isNotNull();
    feed.broken = true;
    assertThat(gate.get(-1L, dao::find)).isNotNull();
    assertThat(gate.stats().passedThrough()).isEqualTo(3);
  }

  @Test
  void lostFeedOpensTheGateUntilItHasCaughtUp() {
    start();
    feed.listener.lost("connection reset");
    assertThat(skips(gate, -2L)).isFalse();
    assertThat(gate.whyPassingThrough().orElseThrow()).contains("connection reset");
    assertThatThrownBy(gate::awaitFilters).hasMessageContaining("connection reset");
    feed.listener.addedAndVisible(dao.put(-1));
    feed.listener.caughtUp();
    assertThat(skips(gate, -1L)).isFalse();
    assertThat(skips(gate, -2L)).isTrue();
    assertThat(dao.scans).hasValue(1);
  }

  @Test
  void feedThatStartsAgainAfterAGapCausesAScan() {
    start();
    feed.listener.lost("slot dropped");
    dao.put(-1);
    feed.listener.started();
    assertThat(skips(gate, -1L)).isFalse();
    gate.awaitFilters();
    assertThat(skips(gate, -1L)).isFalse();
    assertThat(skips(gate, -2L)).isTrue();
  }

  @Test
  void keyReportedBeforeItIsVisibleSurvivesARebuild() {
    start();
    feed.listener.added(-1L);
    rebuild(gate);
    assertThat(skips(gate, -1L)).isFalse();
  }

  @Test
  void scanWaitsUntilTheFeedsKeysAreVisible() {
    start();
    feed.listener.addedAndVisible(-1L);
    feed.beforeScan = () -> dao.put(-1);
    rebuild(gate);
    assertThat(skips(gate, -1L)).isFalse();
  }

  @Test
  void feedIsToldTheTimeOfOnlyThoseCallsThatItCouldHaveSaved() {
    start();
    feed.declines = true;
    gate.get(1L, dao::find);
    gate.getAll(List.of(-1L, 1L), dao::findAll);
    assertThat(feed.timings).hasValue(0);
    gate.get(-1L, dao::find);
    gate.getAll(List.of(-1L, -2L), dao::findAll);
    assertThat(feed.timings).hasValue(2);
  }

  @Test
  void unknownKeysCostAScanOnlyIfTheFeedCannotCatchUp() {
    start();
    for (long id : new long[] {-1, -2}) {
      feed.catchesUp = id == -2;
      try (OpenWrite<Long> write = gate.beginWrite()) {
        write.addUnknownKeys();
        feed.commit(dao, id);
      }
      gate.awaitFilters();
      assertThat(skips(gate, id)).isFalse();
      assertThat(dao.scans).hasValue(2);
    }
  }

  @Test
  void commitsAreFoundWhileTheFeedComesAndGoes() throws Exception {
    start();
    AtomicBoolean done = new AtomicBoolean();
    Race.run(
        List.of(
            () -> {
              try {
                for (long id = -1; id > -30_000; id--) {
                  feed.commit(dao, id);
                  assertThat(gate.get(id, dao::find)).isNotNull();
                }
                return null;
              } finally {
                done.set(true);
              }
            },
            () -> {
              for (Random random = new Random(1); !done.get(); gate.awaitFilters()) {
                feed.listener.lost("cut");
                if (random.nextBoolean()) {
                  feed.listener.started();
                } else {
                  feed.listener.caughtUp();
                }
              }
              return null;
            }));
  }

  @Test
  void scanThatTheCloseBreaksIsNoFailure() {
    start();
    CompletableFuture<Thread> scanning = new CompletableFuture<>();
    CompletableFuture<Void> connection = new CompletableFuture<>();
    feed.beforeScan =
        () -> {
          scanning.complete(Thread.currentThread());
          connection.join();
        };
    gate.rescan();
    Thread upkeep = scanning.join();
    feed.onClose =
        () -> {
          connection.completeExceptionally(new IllegalStateException("cut"));
          Eventually.await(
              "the scan to end", () -> gate.stats().failedRebuilds() > 0 || !upkeep.isAlive());
        };
    gate.close();
    assertThat(gate.stats().failedRebuilds()).isZero();
  }
}
