package io.bloomgate.bench.integrations;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.bloomgate.bench.data.Answers;
import io.bloomgate.bench.harness.Comparison;
import io.bloomgate.bench.harness.Harness;
import io.bloomgate.bench.harness.Schedule;
import io.bloomgate.bench.harness.Timings;
import io.bloomgate.bench.harness.Units;
import io.bloomgate.bench.harness.Work;
import io.bloomgate.bench.harness.Workspace;
import io.bloomgate.kafka.GatedStores;
import io.bloomgate.kafka.support.Metrics;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;
import org.apache.kafka.test.InternalMockProcessorContext;

/**
 * Compares Kafka's RocksDB store with the same store behind a gate. Except in the join there is no
 * changelog and no broker, whose cost would hide the gate's.
 *
 * @param keys how many of the numbered keys are stored
 */
public record KafkaBenchmark(KafkaTuning tuning, int keys) implements Serializable {
  static final String KAFKA = "Kafka's store";
  static final String VALUE = "v".repeat(100);
  private static final String GATED = "gated";

  /** A gate builds no filters until its first lookup, so writes are timed before it and after. */
  private static final String UNREAD = "gated, before any lookup";

  private static final String READ = "gated, filters in use";

  /** Kafka's default size of a batch to restore. */
  private static final int BATCH = 1000;

  public static void main(String[] args) throws Exception {
    if (!String.join(" ", args)
        .matches("(processor|restore|join) (default|tuned)( [1-9]\\d{3,8}( [1-9]\\d?)?)?")) {
      System.err.println(
          "Usage: KafkaBenchmark processor|restore|join default|tuned [KEYS, at least 1000 [ROUNDS]]");
      System.exit(2);
    }
    int keys = args.length > 2 ? Integer.parseInt(args[2]) : 5_000_000;
    int rounds = args.length > 3 ? Integer.parseInt(args[3]) : 2;
    KafkaBenchmark benchmark =
        new KafkaBenchmark(KafkaTuning.valueOf(args[1].toUpperCase(Locale.ROOT)), keys);
    try (Harness harness = Harness.standard()) {
      harness.println("%s, %s RocksDB, %s keys".formatted(args[0], args[1], Units.count(keys)));
      if (args[0].equals("join")) {
        print(harness, "join, 90% misses", KafkaJoin.measure(harness, benchmark, rounds));
      } else {
        benchmark.measureStores(harness, args[0].equals("restore"), rounds);
      }
    }
  }

  private void measureStores(Harness harness, boolean restore, int rounds) throws Exception {
    Comparison loads = harness.compare("loads", Schedule.whole(rounds, keys));
    for (String side : List.of(KAFKA, UNREAD, READ)) {
      loads.add(
          side, scratch -> Work.eachTurn(() -> load(side, restore, scratch.resolve("state"))));
    }
    Timings loaded = loads.run();
    print(harness, restore ? "restore" : "put", loaded);
    if (restore) {
      loaded.of(UNREAD).details(String.class).forEach(harness::println);
      return;
    }
    for (boolean present : List.of(false, true)) {
      String name = present ? "present get" : "absent get";
      print(
          harness,
          name,
          harness
              .compare(name, Schedule.timed(11, 200))
              .add(KAFKA, scratch -> gets(KAFKA, present, scratch))
              .add(GATED, scratch -> gets(READ, present, scratch))
              .run());
    }
  }

  private static void print(Harness harness, String name, Timings timings) {
    harness.println(name + "\n" + timings.table(KAFKA, (timing, row) -> {}));
  }

  /** Returns one of any number of keys of 24 characters, which come in no order. */
  static String key(int index) {
    long bits = new SplittableRandom(index).nextLong();
    return HexFormat.of().toHexDigits(bits) + HexFormat.of().toHexDigits(index);
  }

  String anyKey(SplittableRandom random, boolean present) {
    return key(present ? random.nextInt(keys) : random.nextInt(keys, Integer.MAX_VALUE));
  }

  /**
   * A new store. {@code write} prepares the writing of some keys, and {@code read} is any lookup.
   */
  private record Opened(
      Function<List<String>, Work.Step> write,
      Predicate<String> read,
      Metrics metrics,
      AutoCloseable resource) {
    void buildFilters() {
      Answers.require(!read.test(""), "the empty key was found");
      metrics.awaitFilters();
    }
  }

  /** Fills a new store. A turn's details say how soon an unread gate then has its filters. */
  private Work load(String side, boolean restore, Path state) throws IOException {
    Workspace.deleteTree(state);
    Opened store = open(side, restore, state);
    AtomicInteger written = new AtomicInteger();
    return new Work(count -> store.write.apply(keysFrom(written.getAndAdd(count), count)))
        .maxStep(BATCH)
        .closing(store.resource)
        .afterTurn(() -> timeFilters(store));
  }

  private String timeFilters(Opened store) {
    long start = System.nanoTime();
    store.buildFilters();
    String time = Units.time((double) (System.nanoTime() - start));
    Answers.require(store.read.test(key(keys - 1)), "the last key is missing");
    String bytes = Units.bytes((double) store.metrics.sum("filter-bytes"));
    return "Filters of " + bytes + " were ready " + time + " after the first lookup";
  }

  private static List<String> keysFrom(int first, int count) {
    return IntStream.range(first, first + count).mapToObj(KafkaBenchmark::key).toList();
  }

  private Work gets(String side, boolean present, Path state) throws Exception {
    Opened store = open(side, false, state);
    for (int first = 0; first < keys; first += BATCH) {
      store.write.apply(keysFrom(first, Math.min(BATCH, keys - first))).run();
    }
    store.buildFilters();
    SplittableRandom random = new SplittableRandom(1);
    Predicate<String> read = store.read;
    return new Work(
            count -> {
              String[] wanted =
                  Stream.generate(() -> anyKey(random, present))
                      .limit(count)
                      .toArray(String[]::new);
              return () -> {
                for (String key : wanted) {
                  Answers.require(read.test(key) == present, "a key was misjudged");
                }
              };
            })
        .closing(store.resource);
  }

  private Opened open(String side, boolean restore, Path state) {
    KeyValueBytesStoreSupplier supplier =
        side.equals(KAFKA)
            ? Stores.persistentKeyValueStore("store")
            : GatedStores.persistentKeyValueStore("store");
    Opened store = restore ? restoring(supplier.get(), state) : inProcessor(supplier, state);
    if (side.equals(READ)) {
      store.buildFilters();
    }
    return store;
  }

  /** Puts and gets as a processor sees them, serdes and metering included. */
  private Opened inProcessor(KeyValueBytesStoreSupplier supplier, Path state) {
    Topology topology =
        new Topology()
            .addSource("source", "in")
            .addProcessor("work", () -> new IdleProcessor(), "source")
            .addStateStore(
                Stores.keyValueStoreBuilder(supplier, Serdes.String(), Serdes.String())
                    .withLoggingDisabled(),
                "work");
    TopologyTestDriver driver = new TopologyTestDriver(topology, tuning.config("bench", state));
    KeyValueStore<String, String> store = driver.getKeyValueStore("store");
    return new Opened(
        batch -> () -> batch.forEach(key -> store.put(key, VALUE)),
        key -> store.get(key) != null,
        new Metrics(driver::metrics),
        driver);
  }

  private static final class IdleProcessor implements Processor<String, String, Void, Void> {
    @Override
    public void process(Record<String, String> record) {}
  }

  /** Writes through the store's restore callback. */
  private Opened restoring(KeyValueStore<Bytes, byte[]> store, Path state) {
    var context =
        new InternalMockProcessorContext<>(
            state.toFile(), new StreamsConfig(tuning.config("bench", state)));
    store.init(context, store);
    byte[] value = VALUE.getBytes(UTF_8);
    return new Opened(
        batch -> {
          var records =
              batch.stream().map(key -> KeyValue.pair(key.getBytes(UTF_8), value)).toList();
          return () -> context.restore("store", records);
        },
        key -> store.get(Bytes.wrap(key.getBytes(UTF_8))) != null,
        new Metrics(context.metrics()::metrics),
        store::close);
  }
}
