package io.bloomgate.kafka;

import static io.bloomgate.kafka.Format.PLAIN;
import static io.bloomgate.kafka.OpenStore.VALUE;
import static io.bloomgate.kafka.OpenStore.key;
import static io.bloomgate.kafka.OpenStore.transactional;
import static io.bloomgate.kafka.OpenWindows.MINUTE;
import static io.bloomgate.kafka.OpenWindows.gated;
import static io.bloomgate.kafka.OpenWindows.kafka;
import static io.bloomgate.kafka.OpenWindows.open;
import static org.apache.kafka.common.IsolationLevel.READ_COMMITTED;
import static org.apache.kafka.streams.StreamsConfig.ROCKSDB_CONFIG_SETTER_CLASS_CONFIG;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.kafka.support.Metrics;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.streams.state.RocksDBConfigSetter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.rocksdb.Options;
import org.rocksdb.Statistics;
import org.rocksdb.TickerType;

class WindowStoreTest {
  @TempDir Path directory;

  @Test
  void rocksDbIsAskedOnlyInTheTimeSegmentThatHasTheKey() throws Exception {
    Map<String, Object> config = Map.of(ROCKSDB_CONFIG_SETTER_CLASS_CONFIG, Counted.class);
    try (OpenWindows open = open(directory, gated(PLAIN, false), config)) {
      open.awaitFilters();
      for (int i = 0; i < 3; i++) {
        open.put(i, i + 1, (i + 1) * MINUTE + 3 - i);
      }
      long before = Counted.reads();
      assertThat(open.missing(3, 4)).containsExactly(3);
      assertThat(open.store().backwardFetch(key(3), 0, 9 * MINUTE)).isExhausted();
      assertThat(open.store().fetch(key(3), key(3), 0, 9 * MINUTE)).isExhausted();
      assertThat(open.store().backwardFetch(key(3), key(3), 0, 9 * MINUTE)).isExhausted();
      assertThat(open.store().fetch(key(3), 2 * MINUTE)).isNull();
      assertThat(open.store().fetch(key(0), 2 * MINUTE, 9 * MINUTE)).isExhausted();
      assertThat(Counted.reads()).isEqualTo(before);

      try (var entries = open.store().fetch(key(1), 0, Long.MAX_VALUE)) {
        assertThat(entries).toIterable().hasSize(1);
      }
      assertThat(Counted.reads()).isEqualTo(before + 1);
      assertThat(open.store().fetch(key(1), 2 * MINUTE)).isNull();

      Metrics metrics = new Metrics(open.context().metrics()::metrics);
      assertThat(metrics.sum("skipped-total")).isEqualTo(7);
      assertThat(metrics.sum("found-total")).isOne();
      assertThat(metrics.sum("false-positives-total")).isOne();
      assertThat(metrics.sum("filtered-segments")).isEqualTo(3);
    }
  }

  @Test
  void steadyLoadNeedsNoScanAndExpiryFreesTheFilters() throws Exception {
    try (OpenWindows open = open(directory, gated(PLAIN, false))) {
      open.restore(0, 3000, 0);
      assertThat(open.gate().stats()).isNull();
      open.awaitFilters();
      long first = open.stats().filterBytes();
      for (int i = 1; i < 8; i++) {
        open.restore(3000 * i, 3000 * i + 1500, i * MINUTE);
        open.put(3000 * i + 1500, 3000 * i + 3000, i * MINUTE);
        open.awaitFilters();
      }
      assertThat(open.stats().rebuilds()).isOne();
      assertThat(open.stats().segments()).isEqualTo(3);
      assertThat(open.stats().filterBytes()).isLessThan(4 * first);
      assertThat(open.missing(18_000, 24_000)).isEmpty();
      assertThat(open.skippedOfThousand()).isGreaterThan(980);
    }
  }

  @Test
  void duplicatesTakeNoRoomInTheFilter() throws Exception {
    try (OpenWindows open = open(directory, gated(PLAIN, true))) {
      IntStream.range(0, 20).forEach(time -> open.put(0, 100, time / 2));
      open.awaitFilters();
      assertThat(open.stats().keys()).isBetween(100L, 120L);
      assertThat(open.missing(0, 101)).containsExactly(100);
    }
  }

  @Test
  void reopenedStoreSeesKeysWrittenWhileItWasClosed() throws Exception {
    OpenWindows first = open(directory, gated(PLAIN, false));
    first.awaitFilters();
    first.put(0, 100, MINUTE);
    first.close();
    try (OpenWindows other = open(directory, kafka(PLAIN, false))) {
      other.put(100, 200, MINUTE);
      other.put(200, 300, 2 * MINUTE);
    }
    try (OpenWindows again = first.reopen()) {
      assertThat(again.missing(0, 300)).isEmpty();
      again.awaitFilters();
      assertThat(again.missing(0, 300)).isEmpty();
      assertThat(again.skippedOfThousand()).isGreaterThan(980);
    }
  }

  /** Kafka opens no time segment of negative times until something is written to it. */
  @ParameterizedTest
  @CsvSource({"100", "51000"})
  void oldFilesThatAWriteOpensAreScanned(int keys) throws Exception {
    try (OpenWindows old = open(directory, kafka(PLAIN, false))) {
      old.restore(0, keys, -MINUTE);
    }
    try (OpenWindows open = open(directory, gated(PLAIN, false))) {
      assertThat(open.segments()).isEmpty();
      open.store().put(key("new"), VALUE, -MINUTE);
      assertThat(IntStream.range(0, 100))
          .allMatch(i -> open.store().fetch(key(i), -MINUTE) != null);
      open.awaitFilters();
      assertThat(IntStream.range(0, 100))
          .allMatch(i -> open.store().fetch(key(i), -MINUTE) != null);
      assertThat(open.stats().filteredSegments()).isOne();
    }
  }

  @Test
  void uncommittedWritesAndDeletesSurviveARebuild() throws Exception {
    try (OpenWindows open = open(directory, gated(PLAIN, false), transactional())) {
      open.put(0, 100, 1);
      open.store().commit(Map.of());
      IntStream.range(0, 100).forEach(i -> open.store().put(key(i), null, 1));
      open.put(100, 200, MINUTE);
      open.awaitFilters();
      open.put(200, 300, 2 * MINUTE);
      assertThat(open.missing(100, 300)).isEmpty();
      open.rebuild();

      var committed = open.store().readOnly(READ_COMMITTED);
      assertThat(IntStream.range(0, 100)).allMatch(i -> committed.fetch(key(i), 1) != null);
      assertThat(committed.fetch(key(200), 2 * MINUTE)).isNull();
      assertThat(open.missing(0, 300)).hasSize(100);
      assertThat(open.stats().keys()).isEqualTo(300);
      open.store().commit(Map.of());
      assertThat(committed.fetch(key(200), 2 * MINUTE)).isEqualTo(VALUE);
    }
  }

  @ParameterizedTest
  @CsvSource({"PLAIN,TIMESTAMPED", "TIMESTAMPED,HEADERS"})
  void keysInBothFormatsAreScanned(Format before, Format after) throws Exception {
    try (OpenWindows old = open(directory, kafka(before, false))) {
      old.put(0, 200, 1);
    }
    try (OpenWindows open = open(directory, gated(after, false))) {
      open.put(100, 300, 1);
      open.awaitFilters();
      assertThat(open.gate().probe(key(0), 1, 1).mayMoveKey()).isTrue();
      assertThat(open.store().fetch(key(0), 1)).isNotNull();
      assertThat(open.missing(0, 300)).isEmpty();
      assertThat(open.skippedOfThousand()).isGreaterThan(980);
    }
  }

  @Test
  void customComparatorLeavesTheStoreUngated() {
    Map<String, Object> config =
        Map.of(ROCKSDB_CONFIG_SETTER_CLASS_CONFIG, ScanTest.CaseBlind.class);
    try (OpenWindows open = open(directory, gated(PLAIN, false), config)) {
      assertThat(open.segments()).isEmpty();
      open.store().put(key("key"), VALUE, 1);
      open.store().put(key("other"), VALUE, 1);
      assertThat(open.store().fetch(key("KEY"), 1)).isEqualTo(VALUE);
      assertThat(open.skippedOfThousand()).isZero();
      assertThat(open.stats().passedThrough()).isEqualTo(1001);
    }
  }

  /** Has RocksDB count its own lookups and seeks. */
  public static final class Counted implements RocksDBConfigSetter {
    private static final List<Statistics> ALL = new ArrayList<>();

    static long reads() {
      return ALL.stream()
          .mapToLong(
              statistics ->
                  statistics.getTickerCount(TickerType.NUMBER_DB_SEEK)
                      + statistics.getTickerCount(TickerType.NUMBER_KEYS_READ))
          .sum();
    }

    @Override
    public void setConfig(String store, Options options, Map<String, Object> configs) {
      Statistics statistics = new Statistics();
      ALL.add(statistics);
      options.setStatistics(statistics);
    }

    @Override
    public void close(String store, Options options) {}
  }
}
