package io.bloomgate.kafka;

import static io.bloomgate.kafka.OpenStore.VALUE;
import static io.bloomgate.kafka.OpenStore.key;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.internal.upkeep.FilterBudget;
import io.bloomgate.testing.AllocationFailures;
import io.bloomgate.testing.TestEnvironment;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KafkaOutOfMemoryTest {
  @ParameterizedTest
  @ValueSource(strings = {"put", "putIfAbsent", "putAll", "restore", "commit", "rebuild"})
  void noKeyIsLostWhereverMemoryRunsOut(String action, @TempDir Path root) throws Exception {
    for (String mode : modes()) {
      assertThat(AllocationFailures.atEachPoint(Scenario.class, action, root.resolve(mode)))
          .isPositive();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"put", "restore"})
  void noWindowIsLostWhereverMemoryRunsOut(String action, @TempDir Path root) throws Exception {
    List<String> modes = modes();
    Path directory = root.resolve(modes.get(action.equals("put") ? modes.size() - 1 : 0));
    assertThat(AllocationFailures.atEachPoint(Windows.class, action, directory)).isPositive();
  }

  private static List<String> modes() {
    return OpenStore.hasTransactionalStores()
        ? List.of("plain", "transactional")
        : List.of("plain");
  }

  /** Its time passes fifty times as fast, so that a failed rebuild is soon retried. */
  private static SegmentsFactory hurried() {
    TestEnvironment environment =
        new TestEnvironment() {
          @Override
          public long nanoTime() {
            return 50 * System.nanoTime();
          }

          @Override
          public Future<?> schedule(Runnable task, long delayNanos) {
            return super.schedule(task, delayNanos / 50);
          }
        };
    return new SegmentsFactory(500, FilterBudget.SHARED, environment);
  }

  /** Each action writes to an old time segment and makes a new one, which drops the oldest. */
  static final class Windows implements AllocationFailures.Scenario {
    private OpenWindows open;
    private int minute;

    @Override
    public void prepare(String action, Object argument) throws Exception {
      Path directory = (Path) argument;
      if (open == null) {
        open =
            OpenWindows.open(
                directory,
                OpenWindows.gated(Format.PLAIN, false),
                directory.endsWith("plain") ? Map.of() : OpenStore.transactional());
        open.put(0, 1, 0);
        open.awaitFilters();
      }
      minute++;
    }

    @Override
    public void act(String action) {
      for (int at = minute - 1; at <= minute; at++) {
        if (action.equals("put")) {
          open.put(minute, minute + 1, at * OpenWindows.MINUTE);
        } else {
          open.restore(minute, minute + 1, at * OpenWindows.MINUTE);
        }
      }
    }

    @Override
    public void verify() throws Exception {
      for (int round = 0; round < 2; round++) {
        try (var all = open.store().all()) {
          all.forEachRemaining(
              entry ->
                  assertThat(open.store().fetch(entry.key.key(), entry.key.window().start()))
                      .isNotNull());
        }
        open.put(0, 1, minute * OpenWindows.MINUTE);
        if (round == 0) {
          // Through failures, as upkeep may still report the last injected one.
          for (var part : open.segments()) {
            assertThat(part.segments().await(Duration.ofSeconds(30))).isTrue();
          }
        }
        open.awaitFilters();
      }
      assertThat(open.skippedOfThousand()).isGreaterThan(900);
    }

    @Override
    public void close() {
      open.close();
    }
  }

  /** Each action begins with uncommitted keys. Kafka's own scan says what the store holds. */
  static final class Scenario implements AllocationFailures.Scenario {
    private static final int KEYS = 12;

    private OpenStore open;

    @Override
    public void prepare(String action, Object argument) throws Exception {
      Path directory = (Path) argument;
      if (open == null) {
        open =
            OpenStore.open(
                directory,
                OpenStore.gated(Format.PLAIN, hurried()).get(),
                directory.endsWith("plain") ? Map.of() : OpenStore.transactional());
        open.put(0, 5);
      }
      for (int i = 5; i < KEYS; i++) {
        open.store().delete(key(i));
      }
      if (directory.endsWith("transactional")) {
        open.commit(Map.of());
      }
      open.rebuild();
      open.put(5, 8);
    }

    @Override
    public void act(String action) throws Exception {
      switch (action) {
        case "put" -> open.put(8, KEYS);
        case "putIfAbsent" -> open.store().putIfAbsent(key(8), VALUE);
        case "putAll" ->
            open.store()
                .putAll(List.of(KeyValue.pair(key(8), VALUE), KeyValue.pair(key(9), VALUE)));
        case "restore" -> open.restore(8, KEYS);
        case "commit" -> open.commit(Map.of());
        default -> open.rebuild();
      }
    }

    @Override
    public void verify() throws Exception {
      for (int round = 0; round < 2; round++) {
        assertThat(open.segments().await(Duration.ofSeconds(30))).isTrue();
        try (KeyValueIterator<Bytes, byte[]> all = open.store().all()) {
          all.forEachRemaining(entry -> assertThat(open.store().get(entry.key)).isNotNull());
        }
        assertThat(open.missing(0, 8)).isEmpty();
        open.segments().invalidate();
      }
      open.awaitFilters();
      assertThat(open.skippedOfThousand()).isGreaterThan(900);
    }

    @Override
    public void close() {
      open.close();
    }
  }
}
