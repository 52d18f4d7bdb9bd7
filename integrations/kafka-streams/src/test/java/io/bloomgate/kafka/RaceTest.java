package io.bloomgate.kafka;

import static io.bloomgate.kafka.Format.PLAIN;
import static io.bloomgate.kafka.Format.TIMESTAMPED;
import static io.bloomgate.kafka.OpenStore.SMALL;
import static io.bloomgate.kafka.OpenStore.gated;
import static io.bloomgate.kafka.OpenStore.kafka;
import static io.bloomgate.kafka.OpenStore.key;
import static io.bloomgate.kafka.OpenStore.open;
import static io.bloomgate.kafka.OpenStore.transactional;
import static java.util.concurrent.CompletableFuture.runAsync;
import static org.apache.kafka.common.IsolationLevel.READ_COMMITTED;
import static org.apache.kafka.common.IsolationLevel.READ_UNCOMMITTED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bloomgate.internal.segment.KeySource;
import io.bloomgate.internal.upkeep.FilterBudget;
import io.bloomgate.internal.upkeep.RebuildStep;
import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.TestEnvironment;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class RaceTest {
  @TempDir Path directory;

  /** Stops another thread, once, until the test lets it go. */
  static final class Hold implements AutoCloseable {
    final CompletableFuture<Void> reached = new CompletableFuture<>();
    final CompletableFuture<Void> released = new CompletableFuture<>();

    void stop() {
      reached.complete(null);
      released.join();
    }

    @Override
    public void close() {
      released.complete(null);
    }
  }

  static SegmentsFactory holdingAt(RebuildStep step, Hold hold) {
    return new SegmentsFactory(
        4_000_000,
        FilterBudget.SHARED,
        new TestEnvironment(
            reached -> {
              if (reached == step) {
                hold.stop();
              }
            }));
  }

  @ParameterizedTest
  @EnumSource
  void keysWrittenRestoredAndCommittedDuringARebuildAreFound(RebuildStep step) throws Exception {
    Hold hold = new Hold();
    Map<String, Object> config = OpenStore.hasTransactionalStores() ? transactional() : Map.of();
    try (OpenStore open = open(directory, gated(PLAIN, holdingAt(step, hold)).get(), config)) {
      try (hold) {
        open.put(0, 10);
        open.segments();
        hold.reached.join();
        open.put(10, 20);
        open.commit(Map.of());
        open.put(20, 30);
        open.restore(30, 40);
      }
      open.awaitFilters();
      assertThat(open.stats().rebuilds()).isOne();
      assertThat(open.missing(0, 40)).isEmpty();
    }
  }

  @ParameterizedTest
  @EnumSource
  void storeClosedDuringARebuildOpensAgain(RebuildStep step) throws Exception {
    Hold hold = new Hold();
    OpenStore first = open(directory, gated(PLAIN, holdingAt(step, hold)));
    try (hold;
        first) {
      first.put(0, 100);
      first.segments();
      hold.reached.join();
      first.close();
    }
    try (OpenStore again = first.reopen()) {
      again.awaitFilters();
      assertThat(again.missing(0, 100)).isEmpty();
    }
  }

  @Test
  void closeWaitsForTheScanAndFailsIt() throws Exception {
    try (OpenStore open = open(directory, kafka(PLAIN))) {
      open.put(0, 100);
      StoreKeys keys = new StoreKeys(StoreInternals.of(open.store()), new Object(), ArrayList::new);
      Hold hold = new Hold();
      FutureTask<Void> scan =
          new FutureTask<>(
              () -> {
                keys.scan(new byte[0], null, stoppingSink(hold));
                return null;
              });
      Thread closer = new Thread(keys::close);
      try (hold) {
        new Thread(scan).start();
        hold.reached.join();
        closer.start();
        Eventually.await("close to wait", () -> closer.getState() == Thread.State.WAITING);
      }
      closer.join();
      assertThatThrownBy(scan::get).hasRootCauseMessage("The store is closed");
      assertThatThrownBy(keys::layout).hasMessage("The store is closed");
    }
  }

  static KeySource.Sink stoppingSink(Hold hold) {
    return new KeySource.Sink() {
      @Override
      public boolean accept(byte[] key, int length) {
        hold.stop();
        return true;
      }

      @Override
      public boolean acceptHash(long hash) {
        throw new AssertionError("Keys are scanned whole");
      }

      @Override
      public void countKey(int length) {}

      @Override
      public void countBytes(long bytes) {}
    };
  }

  @Test
  void closingAtAnyPointOfAScanLosesNothing() {
    try (OpenStore open = open(directory, kafka(PLAIN))) {
      open.restore(0, 100_000);
    }
    Random random = new Random(3);
    for (int round = 0; round < 40; round++) {
      try (OpenStore open = open(directory, gated(PLAIN, SegmentsFactory.DEFAULT))) {
        assertThat(open.missing(0, 1 + random.nextInt(3000))).isEmpty();
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void queriesFindEveryWrittenKeyWhileSegmentsSplit(boolean transactional) throws Exception {
    Map<String, Object> config = transactional ? transactional() : Map.of();
    try (OpenStore open = open(directory, gated(PLAIN, SMALL).get(), config)) {
      AtomicInteger written = new AtomicInteger();
      AtomicInteger committed = new AtomicInteger();
      var latest = open.view(READ_UNCOMMITTED);
      var settled = open.view(READ_COMMITTED);
      Random random = new Random(5);
      beside(
          () -> {
            int last = written.get() - 1;
            int old = committed.get();
            return (last < 0 || latest.get(key(last)) != null)
                && (old == 0 || settled.get(key(random.nextInt(old))) != null);
          },
          () -> {
            for (int i = 0; i < 40_000; i++) {
              if (i % 3 == 0) {
                open.restore(i, i + 1);
              } else {
                open.put(i, i + 1);
              }
              written.set(i + 1);
              if (i % 700 == 0) {
                open.commit(Map.of());
                committed.set(i + 1);
              }
            }
          });
      open.awaitFilters();
      assertThat(open.missing(0, 40_000)).isEmpty();
      assertThat(open.stats().segments()).isGreaterThan(80);
    }
  }

  /** In a store that changes its format, a read leaves its key in no column family for a moment. */
  @Test
  void noScanStartsDuringAReadThatMayMoveItsKey() throws Exception {
    try (OpenStore old = open(directory, kafka(PLAIN))) {
      old.put(0, 10);
    }
    CompletableFuture<Thread> upkeep = new CompletableFuture<>();
    Hold hold = new Hold();
    SegmentsFactory factory =
        new SegmentsFactory(
            4_000_000,
            FilterBudget.SHARED,
            new TestEnvironment(
                step -> {
                  upkeep.complete(Thread.currentThread());
                  hold.stop();
                }));
    try (OpenStore open = open(directory, gated(TIMESTAMPED, factory));
        hold) {
      open.segments();
      Thread scanner = upkeep.join();
      var backend = ((GatedKeyValueStore) open.store()).wrapped();
      open.gate()
          .read(
              () -> {
                byte[] moving = backend.delete(key(3));
                hold.close();
                Eventually.await(
                    "the scan",
                    () ->
                        scanner.getState() == Thread.State.BLOCKED || open.stats().rebuilds() > 0);
                backend.put(key(3), moving);
                return moving;
              });
      open.awaitFilters();
      assertThat(open.missing(0, 10)).isEmpty();
    }
  }

  /** Runs the work, and meanwhile keeps checking from another thread. */
  static void beside(BooleanSupplier check, Runnable work) {
    AtomicBoolean done = new AtomicBoolean();
    CompletableFuture<Void> checker =
        runAsync(
            () -> {
              while (!done.get()) {
                assertThat(check.getAsBoolean()).isTrue();
              }
            });
    try {
      work.run();
    } finally {
      done.set(true);
      checker.join();
    }
  }
}
