package io.bloomgate.kafka;

import static io.bloomgate.kafka.Format.PLAIN;
import static io.bloomgate.kafka.OpenStore.SMALL;
import static io.bloomgate.kafka.OpenStore.VALUE;
import static io.bloomgate.kafka.OpenStore.gated;
import static io.bloomgate.kafka.OpenStore.kafka;
import static io.bloomgate.kafka.OpenStore.key;
import static io.bloomgate.kafka.OpenStore.open;
import static io.bloomgate.kafka.OpenStore.transactional;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.kafka.common.IsolationLevel.READ_COMMITTED;
import static org.apache.kafka.streams.StreamsConfig.ROCKSDB_CONFIG_SETTER_CLASS_CONFIG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bloomgate.internal.memory.HeapShares;
import io.bloomgate.internal.memory.MemoryPool;
import io.bloomgate.testing.Eventually;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.apache.kafka.streams.state.RocksDBConfigSetter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.rocksdb.AbstractComparator;
import org.rocksdb.ComparatorOptions;
import org.rocksdb.HashSkipListMemTableConfig;
import org.rocksdb.Options;
import org.rocksdb.RocksDBException;

/** The places in which a key can hide from a scan. */
class ScanTest {
  @TempDir Path directory;

  @Test
  void uncommittedKeysSurviveARebuild() throws Exception {
    try (OpenStore open = open(directory, gated(PLAIN, SMALL).get(), transactional())) {
      open.put(0, 1500);
      open.store().commit(Map.of());
      open.put(1000, 3000);
      open.awaitFilters();
      assertThat(open.stats().keys()).isEqualTo(3000);
      assertThat(open.missing(0, 3000)).isEmpty();
      assertThat(open.store().readOnly(READ_COMMITTED).get(key(2999))).isNull();

      open.store().commit(Map.of());
      assertThat(open.store().readOnly(READ_COMMITTED).get(key(2999))).isEqualTo(VALUE);
      assertThat(open.skippedOfThousand()).isGreaterThan(950);
    }
  }

  @Test
  void uncommittedKeysThatFindNoMemoryPutOffScansUntilTheCommit() throws Exception {
    MemoryPool pool = HeapShares.WORKSPACE;
    long free = pool.free();
    List<MemoryPool.Reservation> taken = new ArrayList<>();
    try (OpenStore open = open(directory, gated(PLAIN, SMALL).get(), transactional())) {
      try {
        while (pool.free() > free / 8) {
          taken.add(pool.needed());
          taken.get(taken.size() - 1).tryGrow(pool.free() / 4);
        }
        open.put(0, 1000);
      } finally {
        taken.forEach(MemoryPool.Reservation::release);
      }
      assertThatThrownBy(open::awaitFilters).hasMessageContaining("do not fit in memory");
      assertThat(open.missing(0, 1000)).isEmpty();

      open.store().commit(Map.of());
      open.put(1000, 2000);
      assertThat(pool.free()).isLessThan(free);
      assertThat(open.segments().await(Eventually.LIMIT)).isTrue();
      assertThat(open.missing(0, 2000)).isEmpty();
      assertThat(open.skippedOfThousand()).isGreaterThan(950);
    }
    Eventually.await("the memory to come back", () -> pool.free() >= free);
  }

  @Test
  void uncommittedKeySurvivesTheReuseOfItsArray() throws Exception {
    try (OpenStore open = open(directory, gated(PLAIN, SMALL).get(), transactional())) {
      Bytes reused = key(1);
      open.store().put(reused, VALUE);
      reused.get()[0] = 'x';
      open.awaitFilters();
      open.store().commit(Map.of());
      assertThat(open.missing(1, 2)).isEmpty();
    }
  }

  @Test
  void keysWhoseDeleteIsUncommittedStayVisibleToCommittedReads() throws Exception {
    try (OpenStore open = open(directory, gated(PLAIN, SMALL).get(), transactional())) {
      open.put(0, 1000);
      open.store().commit(Map.of());
      IntStream.range(0, 1000).forEach(i -> open.store().delete(key(i)));
      open.rebuild();
      var committed = open.store().readOnly(READ_COMMITTED);
      assertThat(IntStream.range(0, 1000)).allMatch(i -> committed.get(key(i)) != null);
      assertThat(open.missing(0, 1000)).hasSize(1000);
    }
  }

  @ParameterizedTest
  @CsvSource({"PLAIN,TIMESTAMPED", "PLAIN,HEADERS", "TIMESTAMPED,HEADERS"})
  void keysInBothFormatsAreScanned(Format before, Format after) throws Exception {
    try (OpenStore old = open(directory, kafka(before))) {
      old.put(0, 2000);
    }
    try (OpenStore open = open(directory, gated(after, SMALL))) {
      open.put(1000, 3000);
      open.awaitFilters();
      assertThat(open.stats().keys()).isEqualTo(3000);
      assertThat(open.missing(0, 3000)).isEmpty();
      assertThat(open.skippedOfThousand()).isGreaterThan(950);
    }
  }

  @Test
  void prefixExtractorHidesNoKey() throws Exception {
    Map<String, Object> config = Map.of(ROCKSDB_CONFIG_SETTER_CLASS_CONFIG, Prefixed.class);
    try (OpenStore open = open(directory, gated(PLAIN, SMALL).get(), config)) {
      open.put(100, 3000);
      open.awaitFilters();
      assertThat(open.missing(100, 3000)).isEmpty();
      assertThat(open.skippedOfThousand()).isGreaterThan(950);
    }
  }

  @Test
  void customComparatorLeavesTheStoreUngated() {
    Map<String, Object> config = Map.of(ROCKSDB_CONFIG_SETTER_CLASS_CONFIG, CaseBlind.class);
    try (OpenStore open = open(directory, gated(PLAIN, SMALL).get(), config)) {
      open.store().put(key("key"), VALUE);
      assertThat(open.segments()).isNull();
      assertThat(open.store().get(key("KEY"))).isEqualTo(VALUE);
    }
  }

  @Test
  void unreadableBlockFailsTheScanAndHidesNoKeyAfterIt() throws Exception {
    try (OpenStore open = open(directory, kafka(PLAIN))) {
      open.put(10_000, 20_000);
    }
    try (Stream<Path> files = Files.walk(directory)) {
      Path largest =
          files
              .filter(file -> file.toString().endsWith(".sst"))
              .max(Comparator.comparingLong(file -> file.toFile().length()))
              .orElseThrow();
      try (RandomAccessFile file = new RandomAccessFile(largest.toFile(), "rw")) {
        file.seek(file.length() / 2);
        file.writeLong(-1);
      }
    }
    try (OpenStore open = open(directory, gated(PLAIN, SegmentsFactory.DEFAULT))) {
      assertThatThrownBy(open::awaitFilters).hasCauseInstanceOf(RocksDBException.class);
      assertThat(open.missing(19_000, 20_000)).isEmpty();
      assertThatThrownBy(() -> open.missing(10_000, 20_000))
          .isInstanceOf(ProcessorStateException.class);
    }
  }

  public static final class Prefixed implements RocksDBConfigSetter {
    @Override
    public void setConfig(String store, Options options, Map<String, Object> configs) {
      options.useFixedLengthPrefixExtractor(3);
      options.setMemTableConfig(new HashSkipListMemTableConfig());
      options.setAllowConcurrentMemtableWrite(false);
    }

    @Override
    public void close(String store, Options options) {}
  }

  public static final class CaseBlind implements RocksDBConfigSetter {
    /** Never closed: RocksDB still compares keys after Kafka has closed the setter. */
    private static final AbstractComparator COMPARATOR =
        new AbstractComparator(new ComparatorOptions()) {
          @Override
          public String name() {
            return "case-blind";
          }

          @Override
          public int compare(ByteBuffer a, ByteBuffer b) {
            return UTF_8.decode(a).toString().compareToIgnoreCase(UTF_8.decode(b).toString());
          }
        };

    @Override
    public void setConfig(String store, Options options, Map<String, Object> configs) {
      options.setComparator(COMPARATOR);
    }

    @Override
    public void close(String store, Options options) {}
  }
}
