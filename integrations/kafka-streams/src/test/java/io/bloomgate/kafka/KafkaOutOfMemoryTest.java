package io.bloomgate.kafka;

import static io.bloomgate.kafka.OpenStore.VALUE;
import static io.bloomgate.kafka.OpenStore.key;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.testing.AllocationFailures;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KafkaOutOfMemoryTest {
  @ParameterizedTest
  @ValueSource(strings = {"put", "putIfAbsent", "putAll", "restore", "commit", "rebuild"})
  void noKeyIsLostWhereverMemoryRunsOut(String action, @TempDir Path root) throws Exception {
    for (String mode : List.of("plain", "transactional")) {
      assertThat(AllocationFailures.atEachPoint(Scenario.class, action, root.resolve(mode)))
          .isPositive();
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
                OpenStore.gated(DslStoreFormat.PLAIN, OpenStore.SMALL).get(),
                directory.endsWith("plain") ? Map.of() : OpenStore.TRANSACTIONAL);
        open.put(0, 5);
      }
      for (int i = 5; i < KEYS; i++) {
        open.store().delete(key(i));
      }
      if (directory.endsWith("transactional")) {
        open.store().commit(Map.of());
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
        case "commit" -> open.store().commit(Map.of());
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
