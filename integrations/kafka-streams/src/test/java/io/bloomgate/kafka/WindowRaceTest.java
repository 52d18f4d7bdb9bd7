package io.bloomgate.kafka;

import static io.bloomgate.kafka.Format.PLAIN;
import static io.bloomgate.kafka.OpenStore.VALUE;
import static io.bloomgate.kafka.OpenStore.key;
import static io.bloomgate.kafka.OpenStore.transactional;
import static io.bloomgate.kafka.OpenWindows.MINUTE;
import static io.bloomgate.kafka.OpenWindows.gated;
import static io.bloomgate.kafka.OpenWindows.kafka;
import static io.bloomgate.kafka.OpenWindows.open;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bloomgate.internal.upkeep.FilterBudget;
import io.bloomgate.internal.upkeep.RebuildStep;
import io.bloomgate.kafka.RaceTest.Hold;
import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.TestEnvironment;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.streams.state.WindowBytesStoreSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class WindowRaceTest {
  @TempDir Path directory;

  private static WindowBytesStoreSupplier gatedBy(SegmentsFactory factory) {
    return GatedWindowSupplier.of(kafka(PLAIN, false), factory);
  }

  /** Without the wait, the scan would go on in a closed RocksDB and kill this JVM. */
  @ParameterizedTest
  @ValueSource(strings = {"put", "restore", "close"})
  void kafkaWaitsForAScanBeforeItClosesATimeSegment(String cause) throws Exception {
    try (OpenWindows open = open(directory, gated(PLAIN, false))) {
      open.put(0, 100, 0);
      open.awaitFilters();
      TimeSegment part = open.segments().get(0);
      Hold hold = new Hold();
      FutureTask<Void> scan =
          new FutureTask<>(
              () -> {
                part.keys.scan(new byte[0], null, RaceTest.stoppingSink(hold));
                return null;
              });
      Thread writer =
          new Thread(
              () -> {
                switch (cause) {
                  case "put" -> open.put(100, 101, 9 * MINUTE);
                  case "restore" -> open.restore(100, 101, 9 * MINUTE);
                  default -> open.close();
                }
              });
      try (hold) {
        new Thread(scan).start();
        hold.reached.join();
        writer.start();
        Eventually.await("the writer to wait", () -> writer.getState() == Thread.State.WAITING);
        assertThat(directory.resolve("store/store.0/CURRENT")).exists();
      }
      writer.join();
      assertThatThrownBy(scan::get).hasRootCauseMessage("The store is closed");
      assertThatThrownBy(part::layout).hasMessage("The store is closed");
      assertThatThrownBy(() -> part.scan(new byte[0], null, RaceTest.stoppingSink(hold)))
          .hasMessage("The store is closed");
      if (!cause.equals("close")) {
        assertThat(directory.resolve("store/store.0")).doesNotExist();
        assertThat(open.missing(99, 101)).containsExactly(99);
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void timeSegmentsExpireAndAreWrittenAtAnyStepOfARebuild(RebuildStep step) throws Exception {
    Hold hold = new Hold();
    try (OpenWindows open = open(directory, gatedBy(RaceTest.holdingAt(step, hold)))) {
      try (hold) {
        open.put(0, 10, MINUTE - 1);
        open.put(10, 20, 2 * MINUTE - 1);
        open.segments();
        hold.reached.join();
        open.put(20, 30, 2 * MINUTE - 1);
        open.restore(30, 40, 2 * MINUTE - 1);
        open.put(40, 50, 3 * MINUTE);
      }
      open.awaitFilters();
      assertThat(open.missing(9, 50)).containsExactly(9);
      assertThat(open.stats().failedRebuilds()).isZero();
      assertThat(open.skippedOfThousand()).isGreaterThan(980);
    }
  }

  /** Its clock runs so fast that a scan is cut off, and goes on in a new call, at every key. */
  @Test
  void scanInManySlicesMissesNoKeyOfAnyLength() throws Exception {
    AtomicLong clock = new AtomicLong();
    TestEnvironment hurried =
        new TestEnvironment() {
          @Override
          public long nanoTime() {
            return clock.addAndGet(20_000_000);
          }
        };
    SegmentsFactory factory = new SegmentsFactory(500, FilterBudget.SHARED, hurried);
    try (OpenWindows open = open(directory, gatedBy(factory))) {
      for (int i = 0; i < 900; i++) {
        open.store().put(key(i % 3 + "\0".repeat(i / 30)), VALUE, i * 37 % 900);
        open.put(i, i + 1, i);
      }
      open.awaitFilters();
      assertThat(open.missing(0, 900)).isEmpty();
      for (int i = 0; i < 90; i++) {
        assertThat(open.has(key(i % 3 + "\0".repeat(i / 3)))).isTrue();
      }
      assertThat(open.stats().filteredSegments()).isOne();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void queriesFindEveryWrittenKeyWhileScansRunAndTimeSegmentsComeAndGo(boolean transactional)
      throws Exception {
    Map<String, Object> config = transactional ? transactional() : Map.of();
    int perMinute = 1000;
    try (OpenWindows open = open(directory, gated(PLAIN, false), config)) {
      open.put(0, 1, 0);
      AtomicInteger written = new AtomicInteger();
      RaceTest.beside(
          () -> {
            int last = written.get();
            long time = last * MINUTE / perMinute;
            // Kafka's own map of time segments is not thread-safe, so only the gate is asked.
            return open.gate().probe(key(last), time, time) != null
                || written.get() - last > perMinute;
          },
          () -> {
            for (int i = 1; i < 12 * perMinute; i++) {
              long time = i * MINUTE / perMinute;
              if (i % 3 == 0) {
                open.restore(i, i + 1, time);
              } else {
                open.put(i, i + 1, time);
              }
              written.set(i);
              if (i % 100 == 98) {
                open.segments().forEach(part -> part.segments().invalidate());
              }
              if (transactional && i % 700 == 0) {
                open.store().commit(Map.of());
              }
            }
          });
      open.awaitFilters();
      assertThat(open.missing(10 * perMinute, 12 * perMinute)).isEmpty();
      assertThat(open.stats().failedRebuilds()).isZero();
      assertThat(open.skippedOfThousand()).isGreaterThan(980);
    }
  }

  /** The write has reached RocksDB, and the gate is still making the filter. */
  @Test
  void queryFindsTheFirstKeyOfATimeSegmentBeforeItsFilterExists() throws Exception {
    Hold hold = new Hold();
    AtomicBoolean armed = new AtomicBoolean();
    TestEnvironment slow =
        new TestEnvironment() {
          @Override
          public long nanoTime() {
            if (armed.get()) {
              hold.stop();
            }
            return System.nanoTime();
          }
        };
    SegmentsFactory factory = new SegmentsFactory(500, FilterBudget.SHARED, slow);
    try (OpenWindows open = open(directory, gatedBy(factory))) {
      open.awaitFilters();
      armed.set(true);
      Thread writer = new Thread(() -> open.put(0, 1, 0));
      try (hold) {
        writer.start();
        hold.reached.join();
        assertThat(open.has(key(0))).isTrue();
      }
      writer.join();
      assertThat(open.stats().passedThrough()).isOne();
      assertThat(open.skippedOfThousand()).isGreaterThan(980);
    }
  }
}
