package io.bloomgate.kafka;

import static io.bloomgate.kafka.OpenStore.key;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.internal.Segments;
import io.bloomgate.internal.segment.KeySource;
import io.bloomgate.internal.upkeep.FilterBudget;
import io.bloomgate.internal.upkeep.RebuildStep;
import io.bloomgate.testing.TestEnvironment;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.NavigableSet;
import java.util.Queue;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** How a store's filters grow in a burst of new keys. The upkeep runs on the test's thread. */
class BurstTest {
  private static final int SEGMENT_KEYS = 8000;

  private final NavigableSet<byte[]> backend = new TreeSet<>(Arrays::compareUnsigned);
  private final Queue<Runnable> tasks = new ArrayDeque<>();
  private final Queue<Runnable> timers = new ArrayDeque<>();
  private long now;
  private long scanned;
  private Segments segments;

  private final TestEnvironment environment =
      new TestEnvironment() {
        @Override
        public void execute(Runnable task) {
          tasks.add(task);
        }

        @Override
        public Future<?> schedule(Runnable task, long delayNanos) {
          timers.add(task);
          return new CompletableFuture<>();
        }

        @Override
        public long nanoTime() {
          return now;
        }

        @Override
        public void reached(RebuildStep step) {
          if (step == RebuildStep.LOG_STARTED) {
            // The last rebuild may have left a part of its range with the old filters.
            assertNoKeyIsMissing();
          }
        }
      };

  private void start(long budget) {
    KeySource source =
        (from, to, sink) -> {
          for (byte[] key : to == null ? backend.tailSet(from) : backend.subSet(from, to)) {
            scanned++;
            now += 300;
            if (!sink.accept(key, key.length)) {
              return;
            }
          }
        };
    segments =
        new SegmentsFactory(SEGMENT_KEYS, new FilterBudget(budget), environment)
            .forKeys("test", source);
    segments.start();
  }

  @AfterEach
  void close() {
    segments.close();
  }

  @Test
  void burstCostsNextToNoScanUntilItHasEnded() {
    start(1 << 20);
    write(25_000, 2000);
    assertThat(scanned).isLessThan(2000);
    assertNoKeyIsMissing();
    assertThat(falsePositives()).isLessThan(0.02);
    assertThat(segments.stats().filterBytes()).isLessThan(8 * 25_000);

    for (int minute = 0; minute < 10; minute++) {
      now += TimeUnit.MINUTES.toNanos(1);
      runUpkeep();
    }
    assertNoKeyIsMissing();
    assertThat(segments.stats().segments()).isGreaterThan(3);
    assertThat(segments.stats().filterBytes()).isLessThan(3 * 25_000);
    assertThat(falsePositives()).isLessThan(0.01);
  }

  @Test
  void endlessBurstIsSplitInTheEnd() {
    start(1 << 20);
    write(80_000, 2000);
    assertNoKeyIsMissing();
    assertThat(segments.stats().segments()).isGreaterThan(3);
    assertThat(falsePositives()).isLessThan(0.02);
  }

  @Test
  void slowGrowthTakesNoExtraMemory() {
    start(1 << 20);
    write(10_000, 1_000_000);
    assertThat(segments.stats().filterBytes()).isLessThan(3 * 10_000);
    assertThat(scanned).isGreaterThan(10_000);
  }

  @Test
  void burstStaysWithinTheBudget() {
    start(20_000);
    for (int keys = 0; keys < 12_000; keys += 1000) {
      write(1000, 2000);
      assertThat(segments.stats().filterBytes()).isLessThanOrEqualTo(20_000);
    }
    assertNoKeyIsMissing();
  }

  private void write(int keys, long nanosEach) {
    for (int i = 0; i < keys; i++) {
      byte[] key = key(Integer.toHexString(backend.size() * 0x9E3779B1)).get();
      segments.add(key, segments.hash(key), 100);
      backend.add(key);
      now += nanosEach;
      if (!tasks.isEmpty() || i % 100 == 0) {
        runUpkeep();
      }
    }
  }

  private void runUpkeep() {
    for (int due = timers.size(); due > 0; due--) {
      timers.remove().run();
    }
    while (!tasks.isEmpty()) {
      tasks.remove().run();
    }
  }

  private boolean mightContain(byte[] key) {
    return segments.mightContain(key, segments.hash(key));
  }

  private void assertNoKeyIsMissing() {
    assertThat(backend.stream().filter(key -> !mightContain(key)).count()).isZero();
  }

  private double falsePositives() {
    return IntStream.range(0, 20_000)
            .filter(i -> mightContain(key(Integer.toHexString(i * 0x9E3779B1) + "x").get()))
            .count()
        / 20_000.0;
  }
}
