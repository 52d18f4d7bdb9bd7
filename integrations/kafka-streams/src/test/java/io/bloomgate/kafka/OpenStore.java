package io.bloomgate.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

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
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.state.BuiltInDslStoreSuppliers;
import org.apache.kafka.streams.state.DslKeyValueParams;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.test.InternalMockProcessorContext;

/** A store of bytes on real RocksDB files, outside any topology. */
record OpenStore(KeyValueStore<Bytes, byte[]> store, InternalMockProcessorContext<?, ?> context)
    implements AutoCloseable {
  static final String NAME = "store";

  /** Long enough to be read as a timestamp and a value. */
  static final byte[] VALUE = new byte[16];

  /** Segments so small that a few thousand keys split them. */
  static final SegmentsFactory SMALL =
      SegmentsFactory.of(500, FilterBudget.SHARED, new TestEnvironment());

  static final Map<String, Object> TRANSACTIONAL =
      Map.of(
          StreamsConfig.PROCESSING_GUARANTEE_CONFIG,
          StreamsConfig.EXACTLY_ONCE_V2,
          StreamsConfig.TRANSACTIONAL_STATE_STORES_CONFIG,
          true);

  static KeyValueBytesStoreSupplier kafka(DslStoreFormat format) {
    return BuiltInDslStoreSuppliers.ROCKS_DB.keyValueStore(new DslKeyValueParams(NAME, format));
  }

  static KeyValueBytesStoreSupplier gated(DslStoreFormat format, SegmentsFactory factory) {
    return GatedSupplier.of(kafka(format), factory);
  }

  static OpenStore open(Path directory, KeyValueBytesStoreSupplier supplier) {
    return open(directory, supplier.get(), Map.of());
  }

  static OpenStore open(
      Path directory, KeyValueStore<Bytes, byte[]> store, Map<String, Object> settings) {
    Map<String, Object> config = new HashMap<>(settings);
    config.put(StreamsConfig.APPLICATION_ID_CONFIG, "test");
    config.put(StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, "127.0.0.1:1");
    InternalMockProcessorContext<?, ?> context =
        new InternalMockProcessorContext<>(directory.toFile(), new StreamsConfig(config));
    store.init(context, store);
    return new OpenStore(store, context);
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

  StoreGate gate() {
    return ((GatedStore) store).gate;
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
