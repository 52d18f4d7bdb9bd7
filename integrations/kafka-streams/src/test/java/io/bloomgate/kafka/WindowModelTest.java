package io.bloomgate.kafka;

import static io.bloomgate.kafka.OpenStore.NAME;
import static io.bloomgate.kafka.OpenStore.transactional;
import static io.bloomgate.kafka.OpenWindows.MINUTE;
import static io.bloomgate.kafka.OpenWindows.gated;
import static io.bloomgate.kafka.OpenWindows.kafka;
import static io.bloomgate.kafka.OpenWindows.logged;
import static io.bloomgate.kafka.OpenWindows.open;
import static org.apache.kafka.common.IsolationLevel.READ_COMMITTED;
import static org.apache.kafka.common.IsolationLevel.READ_UNCOMMITTED;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.ReadOnlyWindowStore;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One seeded stream of operations, on Kafka's window store and on a gated one. */
class WindowModelTest {
  /** So that many times lie on the bounds of a time segment, or just beside them. */
  private static final long TICK = MINUTE / 4;

  @TempDir Path directory;

  private Random random;
  private long now;

  @ParameterizedTest(name = "seed {0}, {1}, duplicates {2}, transactional {3}")
  @CsvSource({"1, PLAIN, true, false", "2, TIMESTAMPED, false, false", "3, HEADERS, false, true"})
  void everyAnswerIsTheSame(long seed, Format format, boolean duplicates, boolean transactional)
      throws Exception {
    Map<String, Object> config = transactional ? transactional() : Map.of();
    random = new Random(seed);
    try (OpenWindows kafka = open(directory.resolve("kafka"), kafka(format, duplicates), config);
        OpenWindows gated = open(directory.resolve("gated"), gated(format, duplicates), config)) {
      List<OpenWindows> both = List.of(kafka, gated);
      for (int step = 1; step <= 4000; step++) {
        // One jump leaves no time segment, and late records then make older ones.
        now += step == 2000 ? 9 * MINUTE : step % 250 == 0 ? TICK : 0;
        if (step % 700 == 0) {
          gated.rebuild();
        }
        if (transactional && step % 300 == 0) {
          both.forEach(open -> open.store().commit(Map.of()));
        }
        write(both, step);
        Bytes key = anyKey();
        long from = random.nextInt(5) == 0 ? -1 : anyTime();
        long to = random.nextInt(5) == 0 ? Long.MAX_VALUE : anyTime() + TICK;
        IsolationLevel asked = step % 3 == 0 ? READ_COMMITTED : READ_UNCOMMITTED;
        IsolationLevel level = transactional && step % 3 < 2 ? asked : null;
        assertThat(read(gated, level, key, from, to))
            .as("step %d: %s from %d to %d", step, key, from, to)
            .isEqualTo(read(kafka, level, key, from, to));
      }
      assertThat(gated.stats().skipped()).isGreaterThan(5000);
      assertThat(gated.stats().found()).isGreaterThan(1000);
    }
  }

  private void write(List<OpenWindows> both, int step) {
    if (random.nextInt(10) > 0) {
      Bytes key = anyKey();
      byte[] value = anyValue();
      long time = anyTime();
      both.forEach(open -> open.store().put(key, value, time));
    } else {
      List<KeyValue<byte[], byte[]>> batch = new ArrayList<>();
      for (int i = 0; i < 5; i++) {
        batch.add(logged(anyKey(), anyValue(), anyTime(), step % 2));
      }
      both.forEach(open -> open.context().restore(NAME, batch));
    }
  }

  /** Short keys that are prefixes of each other, whose entries interleave in RocksDB. */
  private Bytes anyKey() {
    byte[] key = new byte[random.nextInt(7)];
    for (int i = 0; i < key.length; i++) {
      key[i] = (byte) (random.nextInt(5) - 1);
    }
    return Bytes.wrap(key);
  }

  private byte[] anyValue() {
    byte[] value = new byte[16];
    value[15] = (byte) random.nextInt();
    return random.nextInt(8) == 0 ? null : value;
  }

  /** Often late, and sometimes too late. */
  private long anyTime() {
    long late = TICK * (random.nextBoolean() ? 0 : random.nextInt(14));
    return Math.max(0, now - late + random.nextInt(3) - 1);
  }

  private static List<String> read(
      OpenWindows open, IsolationLevel level, Bytes key, long from, long to) {
    ReadOnlyWindowStore<Bytes, byte[]> view =
        level == null ? open.store() : open.store().readOnly(level);
    Instant start = Instant.ofEpochMilli(from);
    Instant end = Instant.ofEpochMilli(to);
    return List.of(
        Arrays.toString(view.fetch(key, from)),
        drain(view.fetch(key, start, end)),
        drain(view.backwardFetch(key, start, end)),
        drain(view.fetch(key, key, start, end)),
        drain(view.backwardFetch(key, key, start, end)));
  }

  private static String drain(KeyValueIterator<?, byte[]> entries) {
    try (entries) {
      StringBuilder all = new StringBuilder();
      entries.forEachRemaining(entry -> all.append(entry.key + "=" + entry.value[15] + " "));
      return all.toString();
    }
  }
}
