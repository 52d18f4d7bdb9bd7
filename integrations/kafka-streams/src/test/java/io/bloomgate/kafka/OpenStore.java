package io.bloomgate.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.bloomgate.GateStats;
import io.bloomgate.internal.Segments;
import io.bloomgate.internal.upkeep.FilterBudget;
import io.bloomgate.testing.TestEnvironment;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.stream.IntStream;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.ReadOnlyKeyValueStore;
import org.apache.kafka.test.InternalMockProcessorContext;

/** A store of bytes on real RocksDB files, outside any topology. */
record OpenStore(KeyValueStore<Bytes, byte[]> store, InternalMockProcessorContext<?, ?> context)
    implements AutoCloseable {
  static final String NAME = "store";

  /** Long enough to be read as a timestamp and a value. */
  static final byte[] VALUE = new byte[16];

  /** Segments so small that a few thousand keys split them. */
  static final SegmentsFactory SMALL =
      new SegmentsFactory(500, FilterBudget.SHARED, new TestEnvironment());

  static boolean hasTransactionalStores() {
    return KafkaVersion.isAtLeast(4, 4);
  }

  /** Returns the settings for transactional stores, or skips the test if there are none. */
  static Map<String, Object> transactional() {
    assumeTrue(hasTransactionalStores(), "Transactional stores came with Kafka 4.4");
    return Map.of(
        StreamsConfig.PROCESSING_GUARANTEE_CONFIG,
        StreamsConfig.EXACTLY_ONCE_V2,
        StreamsConfig.TRANSACTIONAL_STATE_STORES_CONFIG,
        true);
  }

  static KeyValueBytesStoreSupplier kafka(Format format) {
    return format.keyValues();
  }

  static KeyValueBytesStoreSupplier gated(Format format, SegmentsFactory factory) {
    return GatedKeyValueSupplier.of(kafka(format), factory);
  }

  static OpenStore open(Path directory, KeyValueBytesStoreSupplier supplier) {
    return open(directory, supplier.get(), Map.of());
  }

  static OpenStore open(
      Path directory, KeyValueStore<Bytes, byte[]> store, Map<String, Object> settings) {
    return new OpenStore(store, context(directory, settings)).reopen();
  }

  static InternalMockProcessorContext<?, ?> context(Path directory, Map<String, Object> settings) {
    Map<String, Object> config = new HashMap<>(settings);
    config.put(StreamsConfig.APPLICATION_ID_CONFIG, "test");
    config.put(StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, "127.0.0.1:1");
    return new InternalMockProcessorContext<>(directory.toFile(), new StreamsConfig(config));
  }

  /** Commits in the way of this version. */
  @SuppressWarnings("deprecation")
  void commit(Map<TopicPartition, Long> offsets) {
    if (KafkaVersion.isAtLeast(4, 3)) {
      store.commit(offsets);
    } else {
      store.flush();
    }
  }

  /** Returns what an interactive query reads. */
  ReadOnlyKeyValueStore<Bytes, byte[]> view(IsolationLevel level) {
    return hasTransactionalStores() ? store.readOnly(level) : store;
  }

  /** Initialises the closed store again, as Kafka does when it revives a task. */
  OpenStore reopen() {
    store.init(context, store);
    return this;
  }

  static Bytes key(Object name) {
    return Bytes.wrap(name.toString().getBytes(UTF_8));
  }

  void put(int from, int to) {
    IntStream.range(from, to).forEach(i -> store.put(key(i), VALUE));
  }

  void restore(int from, int to) {
    context.restore(
        NAME, IntStream.range(from, to).mapToObj(i -> KeyValue.pair(key(i).get(), VALUE)).toList());
  }

  /** Returns the keys of a range that {@code get} does not find. */
  List<Integer> missing(int from, int to) {
    return IntStream.range(from, to).filter(i -> store.get(key(i)) == null).boxed().toList();
  }

  /** Returns how many of a thousand absent keys, spread among the others, a filter answers. */
  long skippedOfThousand() {
    long before = stats().skipped();
    IntStream.range(0, 1000).forEach(i -> store.get(key(i + "-absent")));
    return stats().skipped() - before;
  }

  KeyValueGate gate() {
    return ((GatedKeyValueStore) store).gate;
  }

  /** Makes the first lookup if there has been none. Returns null if the store is ungated. */
  Segments segments() {
    if (gate().segments() == null) {
      store.get(key("first lookup"));
    }
    return gate().segments();
  }

  GateStats stats() {
    return segments().stats();
  }

  void awaitFilters() throws InterruptedException, ExecutionException {
    segments().await();
  }

  void rebuild() throws InterruptedException, ExecutionException {
    segments().invalidate();
    awaitFilters();
  }

  @Override
  public void close() {
    store.close();
  }
}
