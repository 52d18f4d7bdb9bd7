package io.bloomgate.bench.integrations;

import static io.bloomgate.bench.integrations.KafkaBenchmark.VALUE;
import static io.bloomgate.bench.integrations.KafkaBenchmark.key;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.bloomgate.bench.data.Answers;
import io.bloomgate.bench.harness.Work;
import io.bloomgate.kafka.GatedStores;
import io.bloomgate.kafka.support.Metrics;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.IntFunction;
import java.util.function.ObjLongConsumer;
import java.util.stream.IntStream;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.streams.state.Stores;
import org.apache.kafka.streams.state.WindowBytesStoreSupplier;
import org.apache.kafka.streams.state.WindowStore;
import org.apache.kafka.streams.state.internals.WindowKeySchema;
import org.apache.kafka.test.InternalMockProcessorContext;

/** A new key-value store or window store, as a processor or as a restoration sees it. */
record KafkaStore(
    Writes writes,
    ObjLongConsumer<String> put,
    Lookup lookup,
    Metrics metrics,
    AutoCloseable resource) {
  static final Duration RETENTION = Duration.ofHours(1);
  private static final String NAME = "store";

  /** Prepares the writing of some of the numbered keys. */
  interface Writes {
    Work.Step prepare(int first, int count);
  }

  /** Looks a key up. A window store looks back over its whole retention from that time. */
  interface Lookup {
    boolean has(String key, long time);
  }

  void buildFilters(long time) {
    Answers.require(!lookup.has("", time), "the empty key was found");
    metrics.awaitFilters();
  }

  private static KeyValueBytesStoreSupplier keyValues(boolean gated) {
    return gated ? GatedStores.persistentKeyValueStore(NAME) : Stores.persistentKeyValueStore(NAME);
  }

  private static WindowBytesStoreSupplier windows(boolean gated) {
    return gated
        ? GatedStores.persistentWindowStore(NAME, RETENTION, RETENTION, false)
        : Stores.persistentWindowStore(NAME, RETENTION, RETENTION, false);
  }

  /** Puts and lookups as a processor makes them, serdes and metering included. */
  static KafkaStore inProcessor(KafkaBenchmark data, boolean gated, Path state) {
    StoreBuilder<?> builder =
        data.windows()
            ? Stores.windowStoreBuilder(windows(gated), Serdes.String(), Serdes.String())
            : Stores.keyValueStoreBuilder(keyValues(gated), Serdes.String(), Serdes.String());
    Topology topology =
        new Topology()
            .addSource("source", "in")
            .addProcessor("work", () -> new IdleProcessor(), "source")
            .addStateStore(builder.withLoggingDisabled(), "work");
    var driver = new TopologyTestDriver(topology, data.config("bench", state));
    ObjLongConsumer<String> put;
    Lookup lookup;
    if (data.windows()) {
      WindowStore<String, String> store = driver.getWindowStore(NAME);
      put = (key, time) -> store.put(key, VALUE, time);
      lookup = (key, time) -> has(store, key, time);
    } else {
      KeyValueStore<String, String> store = driver.getKeyValueStore(NAME);
      put = (key, time) -> store.put(key, VALUE);
      lookup = (key, time) -> store.get(key) != null;
    }
    Writes writes =
        (first, count) -> {
          String[] keys =
              IntStream.range(first, first + count).mapToObj(i -> key(i)).toArray(String[]::new);
          return () -> {
            for (int i = 0; i < count; i++) {
              put.accept(keys[i], data.time(first + i));
            }
          };
        };
    return new KafkaStore(writes, put, lookup, new Metrics(driver::metrics), driver);
  }

  private static <K> boolean has(WindowStore<K, ?> store, K key, long time) {
    try (var entries = store.fetch(key, time - RETENTION.toMillis(), time)) {
      return entries.hasNext();
    }
  }

  private static final class IdleProcessor implements Processor<String, String, Void, Void> {
    @Override
    public void process(Record<String, String> record) {}
  }

  /** Writes through the store's restore callback. */
  static KafkaStore restoring(KafkaBenchmark data, boolean gated, Path state) {
    StateStore store;
    IntFunction<Bytes> logged;
    Lookup lookup;
    if (data.windows()) {
      WindowStore<Bytes, byte[]> windows = windows(gated).get();
      store = windows;
      logged = i -> WindowKeySchema.toStoreKeyBinary(bytes(key(i)), data.time(i), 0);
      lookup = (key, time) -> has(windows, bytes(key), time);
    } else {
      KeyValueStore<Bytes, byte[]> keyValues = keyValues(gated).get();
      store = keyValues;
      logged = i -> bytes(key(i));
      lookup = (key, time) -> keyValues.get(bytes(key)) != null;
    }
    var context =
        new InternalMockProcessorContext<>(
            state.toFile(), new StreamsConfig(data.config("bench", state)));
    store.init(context, store);
    byte[] value = VALUE.getBytes(UTF_8);
    Writes writes =
        (first, count) -> {
          var records =
              IntStream.range(first, first + count)
                  .mapToObj(i -> KeyValue.pair(logged.apply(i).get(), value))
                  .toList();
          return () -> context.restore(NAME, records);
        };
    ObjLongConsumer<String> none =
        (key, time) -> {
          throw new IllegalStateException("A restoration makes no puts");
        };
    return new KafkaStore(
        writes, none, lookup, new Metrics(context.metrics()::metrics), store::close);
  }

  private static Bytes bytes(String key) {
    return Bytes.wrap(key.getBytes(UTF_8));
  }
}
