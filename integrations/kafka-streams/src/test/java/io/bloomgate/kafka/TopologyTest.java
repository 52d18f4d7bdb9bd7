package io.bloomgate.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.bloomgate.kafka.support.Metrics;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Random;
import java.util.TreeMap;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.StreamsConfig.InternalConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.KGroupedStream;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.SlidingWindows;
import org.apache.kafka.streams.kstream.StreamJoined;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.streams.state.Stores;
import org.apache.kafka.streams.state.WindowStore;
import org.apache.kafka.streams.test.TestRecord;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One topology and one seeded input, with Kafka's stores and with gated ones. */
class TopologyTest {
  private static final List<String> INPUTS = List.of("events", "events", "left", "right", "global");

  private static final List<String> SKIPPING_STORES =
      List.of(
          "left",
          "own",
          "inner-this-join-store",
          "inner-other-join-store",
          "half-this-join-store",
          "half-outer-other-join-store",
          "half-left-shared-join-store",
          "outer-outer-this-join-store",
          "outer-outer-other-join-store",
          "outer-outer-shared-join-store",
          "hopping",
          "sliding",
          "seen");

  @TempDir Path directory;

  @ParameterizedTest(name = "seed {0}, {1}, cache {2}, {3}, transactional {4}")
  @CsvSource({
    "1, DEFAULT, 0, at_least_once, false",
    "2, DEFAULT, 100000, exactly_once_v2, false",
    "3, DEFAULT, 100000, exactly_once_v2, true",
    "4, HEADERS, 0, exactly_once_v2, true",
    "5, HEADERS, 100000, at_least_once, false"
  })
  void outputAndChangelogsAreTheSame(
      long seed, String format, long cacheBytes, String guarantee, boolean transactional) {
    if (format.equals("HEADERS")) {
      Format.HEADERS.assumeExists();
    }
    assumeTrue(!transactional || OpenStore.hasTransactionalStores(), "They came with Kafka 4.4");
    Properties config = new Properties();
    config.put(StreamsConfig.APPLICATION_ID_CONFIG, "test");
    config.put(StreamsConfig.STATE_DIR_CONFIG, directory.toString());
    config.put(StreamsConfig.DEFAULT_KEY_SERDE_CLASS_CONFIG, Serdes.StringSerde.class);
    config.put(StreamsConfig.DEFAULT_VALUE_SERDE_CLASS_CONFIG, Serdes.StringSerde.class);
    config.put(StreamsConfig.DSL_STORE_FORMAT_CONFIG, format);
    // Otherwise the wall clock would decide when an outer join or a closed window is emitted.
    config.put(InternalConfig.EMIT_INTERVAL_MS_KSTREAMS_OUTER_JOIN_SPURIOUS_RESULTS_FIX, 0L);
    config.put(InternalConfig.EMIT_INTERVAL_MS_KSTREAMS_WINDOWED_AGGREGATION, 0L);
    config.put(StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG, cacheBytes);
    config.put(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, guarantee);
    config.put(StreamsConfig.TRANSACTIONAL_STATE_STORES_CONFIG, transactional);
    Map<String, List<TestRecord<String, String>>> expected = run(config, false, seed);

    config.put("dsl.store.suppliers.class", "io.bloomgate.kafka.GatedDslStoreSuppliers");
    assertThat(run(config, true, seed))
        .containsKeys("joined", "global-joined", "foreign", "reduced", "outer", "commands")
        .containsKeys("inner", "left-joined", "hopping", "sliding", "final", "first")
        .isEqualTo(expected);
  }

  private static Map<String, List<TestRecord<String, String>>> run(
      Properties config, boolean gated, long seed) {
    Random random = new Random(seed);
    try (TopologyTestDriver driver =
        new TopologyTestDriver(topology(gated), config, Instant.EPOCH)) {
      Metrics metrics = new Metrics(driver::metrics);
      for (int i = 0; i < 400; i++) {
        String topic = INPUTS.get(random.nextInt(INPUTS.size()));
        String value = random.nextInt(8) == 0 ? null : "k" + random.nextInt(150);
        RecordHeaders headers = new RecordHeaders();
        headers.add("n", new byte[] {(byte) i});
        // Five minutes in all. Some records are late, and some of those too late.
        long time = Math.max(0, 750L * i - (random.nextInt(5) == 0 ? random.nextInt(150_000) : 0));
        driver
            .createInputTopic(topic, new StringSerializer(), new StringSerializer())
            .pipeInput(new TestRecord<>("k" + random.nextInt(150), value, headers, time));
        if (i == 40) {
          metrics.awaitFilters();
        }
      }
      if (gated) {
        for (String store : SKIPPING_STORES) {
          assertThat(metrics.of(store).sum("skipped-total")).as(store).isGreaterThan(5);
        }
        assertThat(metrics.of("final").sum("segments")).isZero();
        assertThat(metrics.sum("skipped-total")).isGreaterThan(1000);
      }
      Map<String, List<TestRecord<String, String>>> output = new TreeMap<>();
      for (String topic : driver.producedTopicNames()) {
        output.put(topic, driver.createOutputTopic(topic, bytes(), bytes()).readRecordsToList());
      }
      return output;
    }
  }

  /** Keeps every byte, for changelogs that are not text. */
  private static StringDeserializer bytes() {
    StringDeserializer latin = new StringDeserializer();
    latin.configure(Map.of("deserializer.encoding", "ISO-8859-1"), false);
    return latin;
  }

  private static Topology topology(boolean gated) {
    StreamsBuilder builder = new StreamsBuilder();
    KStream<String, String> events = builder.stream("events");
    KTable<String, String> left = builder.table("left", Materialized.as("left"));
    KTable<String, String> right = builder.table("right", Materialized.as("right"));

    events.leftJoin(left, (a, b) -> a + b).to("joined");
    events
        .join(builder.<String, String>globalTable("global"), (k, v) -> v, (a, b) -> a + b)
        .to("global-joined");
    left.leftJoin(right, (String value) -> value, (a, b) -> a + b).toStream().to("foreign");
    events.groupByKey().reduce((a, b) -> a + b).toStream().to("reduced");

    StoreBuilder<KeyValueStore<String, String>> store =
        Stores.keyValueStoreBuilder(
                gated
                    ? GatedStores.persistentKeyValueStore("own")
                    : Stores.persistentKeyValueStore("own"),
                Serdes.String(),
                Serdes.String())
            .withCachingEnabled();
    builder.addStateStore(store);
    events.process(Commands::new, "own").to("commands");
    addWindows(builder, events, right.toStream(), gated);
    return builder.build();
  }

  private static void addWindows(
      StreamsBuilder builder,
      KStream<String, String> events,
      KStream<String, String> others,
      boolean gated) {
    Duration minute = Duration.ofMinutes(1);
    JoinWindows near = JoinWindows.ofTimeDifferenceAndGrace(minute, minute);
    events.join(others, (a, b) -> a + b, near, named("inner")).to("inner");
    events.leftJoin(others, (a, b) -> a + b, near, named("half")).to("left-joined");
    events.outerJoin(others, (a, b) -> a + b, near, named("outer")).to("outer");

    KGroupedStream<String, String> groups = events.groupByKey();
    TimeWindows hops = TimeWindows.ofSizeAndGrace(minute.multipliedBy(2), minute).advanceBy(minute);
    send(groups.windowedBy(hops).reduce((a, b) -> a + b, Materialized.as("hopping")), "hopping");
    send(
        groups
            .windowedBy(SlidingWindows.ofTimeDifferenceAndGrace(minute, minute))
            .reduce((a, b) -> a + b, Materialized.as("sliding")),
        "sliding");
    send(
        groups
            .windowedBy(hops)
            .emitStrategy(EmitStrategy.onWindowClose())
            .reduce((a, b) -> a + b, Materialized.as("final")),
        "final");

    Duration retention = minute.multipliedBy(3);
    builder.addStateStore(
        Stores.windowStoreBuilder(
                gated
                    ? GatedStores.persistentWindowStore("seen", retention, minute, false)
                    : Stores.persistentWindowStore("seen", retention, minute, false),
                Serdes.String(),
                Serdes.String())
            .withCachingEnabled());
    events.process(FirstInTwoMinutes::new, "seen").to("first");
  }

  private static StreamJoined<String, String, String> named(String stores) {
    return StreamJoined.as(stores);
  }

  private static void send(KTable<Windowed<String>, String> windows, String topic) {
    windows.toStream((window, value) -> window.toString()).to(topic);
  }

  private static final class FirstInTwoMinutes
      extends ContextualProcessor<String, String, String, String> {
    @Override
    public void process(Record<String, String> record) {
      WindowStore<String, String> seen = context().getStateStore("seen");
      long time = record.timestamp();
      try (var earlier = seen.fetch(record.key(), Math.max(0, time - 120_000), time + 120_000)) {
        if (!earlier.hasNext()) {
          context().forward(record);
        }
      }
      seen.put(record.key(), record.value(), time);
    }
  }

  /** Makes each kind of call on a store, and forwards what it returns. */
  private static final class Commands extends ContextualProcessor<String, String, String, String> {
    private final Random random = new Random(0);

    @Override
    public void process(Record<String, String> record) {
      KeyValueStore<String, String> store = context().getStateStore("own");
      List<Object> results = new ArrayList<>();
      for (int i = 0; i < 8; i++) {
        String key = record.key() + random.nextInt(4);
        switch (random.nextInt(6)) {
          case 0 -> store.put(key, record.value());
          case 1 -> store.putAll(List.of(KeyValue.pair(key, "all"), KeyValue.pair("x", null)));
          case 2 -> results.add(store.putIfAbsent(key, record.value()));
          case 3 -> results.add(store.delete(key));
          case 4 -> results.add(store.get(key));
          default -> {
            try (var range = store.range(key, record.key() + 3)) {
              range.forEachRemaining(results::add);
            }
          }
        }
      }
      context().forward(record.withValue(results.toString()));
    }
  }
}
