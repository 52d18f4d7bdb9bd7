package io.bloomgate.kafka.bench;

import io.bloomgate.kafka.GatedStores;
import io.bloomgate.kafka.support.Metrics;
import io.bloomgate.kafka.support.Scratch;
import java.io.IOException;
import java.util.SplittableRandom;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;

/**
 * Puts and gets as a processor sees them, serdes and metering included. There is no changelog,
 * whose cost would hide the gate's.
 */
record ProcessorBench(Data data, Tuning tuning, Results results) {
  private static final int PASSES = 3;
  private static final String UNREAD = "put, before any lookup";

  /** Fills a new store and then reads it. A gate is also timed in a store that nobody reads. */
  void run(boolean gated) throws IOException {
    if (gated) {
      inProcessor(true, (store, metrics) -> results.add(UNREAD, true, fill(store), data.keys()));
    }
    inProcessor(gated, (store, metrics) -> measure(store, metrics, gated));
  }

  private long fill(KeyValueStore<String, String> store) {
    long start = System.nanoTime();
    for (int i = 0; i < data.keys(); i++) {
      store.put(Data.key(i), Data.VALUE);
    }
    return System.nanoTime() - start;
  }

  private void measure(KeyValueStore<String, String> store, Metrics metrics, boolean gated) {
    // With this lookup, the filters grow and split while the puts are timed.
    store.get("");
    metrics.awaitFilters();
    long filling = fill(store);
    results.add("put, filters in use", gated, filling, data.keys());
    if (!gated) {
      results.add(UNREAD, false, filling, data.keys());
    }

    SplittableRandom random = new SplittableRandom(1);
    for (int pass = -1; pass < PASSES; pass++) {
      Results kept = pass < 0 ? new Results() : results;
      String[] absent = keys(data.keys() / 25, data::absent, random);
      kept.add("absent get", gated, timeGets(store, absent, 0), absent.length);
      String[] present = keys(data.keys() / 100, data::present, random);
      long nanos = timeGets(store, present, present.length);
      kept.add("present get", gated, nanos, present.length);
    }
  }

  private static String[] keys(
      int count, Function<SplittableRandom, String> key, SplittableRandom random) {
    return Stream.generate(() -> key.apply(random)).limit(count).toArray(String[]::new);
  }

  private static long timeGets(KeyValueStore<String, String> store, String[] keys, int expected) {
    long start = System.nanoTime();
    int found = 0;
    for (String key : keys) {
      found += store.get(key) == null ? 0 : 1;
    }
    long nanos = System.nanoTime() - start;
    if (found != expected) {
      throw new IllegalStateException("Found " + found + " keys instead of " + expected);
    }
    return nanos;
  }

  private void inProcessor(boolean gated, BiConsumer<KeyValueStore<String, String>, Metrics> work)
      throws IOException {
    Topology topology =
        new Topology()
            .addSource("source", "in")
            .addProcessor(
                "work",
                () ->
                    new ContextualProcessor<String, String, Void, Void>() {
                      @Override
                      public void process(Record<String, String> record) {
                        Metrics metrics = new Metrics(context().metrics()::metrics);
                        work.accept(context().getStateStore("store"), metrics);
                      }
                    },
                "source")
            .addStateStore(
                Stores.keyValueStoreBuilder(
                        gated
                            ? GatedStores.persistentKeyValueStore("store")
                            : Stores.persistentKeyValueStore("store"),
                        Serdes.String(),
                        Serdes.String())
                    .withLoggingDisabled(),
                "work");
    try (Scratch scratch = Scratch.create();
        TopologyTestDriver driver =
            new TopologyTestDriver(topology, tuning.config("bench", scratch.path()))) {
      driver.createInputTopic("in", new StringSerializer(), new StringSerializer()).pipeInput("go");
    }
  }
}
