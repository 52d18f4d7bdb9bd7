package io.bloomgate.kafka.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.bloomgate.kafka.GatedStores;
import io.bloomgate.kafka.support.Metrics;
import io.bloomgate.kafka.support.Scratch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;
import org.apache.kafka.test.InternalMockProcessorContext;

/**
 * Restoration, through the store's callback and in batches of Kafka's default size. There is no
 * broker, whose cost would hide the gate's.
 */
record RestoreBench(Data data, Tuning tuning, Results results) {
  private static final int BATCH = 1000;

  void run(boolean gated) throws IOException {
    long nanos = restore(gated, false);
    results.add("restore, before any lookup", gated, nanos, data.keys());
    // A lookup makes no difference to Kafka's store.
    long queried = gated ? restore(true, true) : nanos;
    results.add("restore, filters in use", gated, queried, data.keys());
  }

  private long restore(boolean gated, boolean queried) throws IOException {
    KeyValueStore<Bytes, byte[]> store =
        (gated ? GatedStores.persistentKeyValueStore("s") : Stores.persistentKeyValueStore("s"))
            .get();
    try (Scratch scratch = Scratch.create()) {
      InternalMockProcessorContext<?, ?> context =
          new InternalMockProcessorContext<>(
              scratch.path().toFile(), new StreamsConfig(tuning.config("bench", scratch.path())));
      Metrics metrics = new Metrics(context.metrics()::metrics);
      store.init(context, store);
      try {
        if (queried) {
          lookUp(store, metrics);
        }
        long start = System.nanoTime();
        feed(context);
        long end = System.nanoTime();
        if (gated && !queried) {
          lookUp(store, metrics);
          System.out.printf(
              "Filters of %,d bytes were ready %,d ms after the first lookup%n",
              metrics.sum("filter-bytes"), (System.nanoTime() - end) / 1_000_000);
        }
        return end - start;
      } finally {
        store.close();
      }
    }
  }

  private void feed(InternalMockProcessorContext<?, ?> context) {
    byte[] value = Data.VALUE.getBytes(UTF_8);
    for (int first = 0; first < data.keys(); first += BATCH) {
      List<KeyValue<byte[], byte[]>> batch = new ArrayList<>(BATCH);
      for (int i = first; i < Math.min(first + BATCH, data.keys()); i++) {
        batch.add(KeyValue.pair(Data.key(i).getBytes(UTF_8), value));
      }
      context.restore("s", batch);
    }
  }

  private static void lookUp(KeyValueStore<Bytes, byte[]> store, Metrics metrics) {
    store.get(Bytes.wrap(Bytes.EMPTY));
    metrics.awaitFilters();
  }
}
