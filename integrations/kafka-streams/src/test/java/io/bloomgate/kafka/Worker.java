package io.bloomgate.kafka;

import io.bloomgate.kafka.support.Metrics;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StoreQueryParameters;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.ThreadMetadata;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.processor.api.ContextualFixedKeyProcessor;
import org.apache.kafka.streams.processor.api.FixedKeyRecord;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.QueryableStoreTypes;
import org.apache.kafka.streams.state.Stores;
import org.apache.kafka.streams.state.WindowStore;

/**
 * One process of {@link FailoverTest}. It deduplicates the input exactly once, with transactional
 * stores and without, and in a key-value store and a window store. It talks to the test through
 * files in its directory.
 */
final class Worker {
  static final List<String> APPLICATIONS =
      OpenStore.hasTransactionalStores() ? List.of("direct", "transactional") : List.of("direct");
  static final String INPUT = "events";

  /** The stores of each application. Each has an output topic, named after both. */
  static final List<String> STORES = List.of("keys", "windows");

  /** A key is a repeat if it has come within this time. The store has time segments of a minute. */
  static final Duration WINDOW = Duration.ofMinutes(1);

  /** While this file exists, a record with it as its value hangs in its open transaction. */
  static final String HANG = "hang";

  /** Written once there are active and standby tasks, all of them with filters. */
  static final String READY = "ready";

  /** Written once filters have answered lookups in every store. */
  static final String SKIPPING = "skipping";

  private Worker() {}

  public static void main(String[] args) throws IOException {
    Path directory = Path.of(args[1]);
    List<KafkaStreams> all = new ArrayList<>();
    APPLICATIONS.forEach(name -> all.add(application(name, args[0], directory)));
    all.forEach(KafkaStreams::start);
    ProcessHandle parent = ProcessHandle.current().parent().orElseThrow();
    while (parent.isAlive()) {
      if (all.stream().allMatch(Worker::isReady)) {
        Files.writeString(directory.resolve(READY), "");
      }
      if (all.stream().allMatch(Worker::isSkipping)) {
        Files.writeString(directory.resolve(SKIPPING), "");
      }
      LockSupport.parkNanos(100_000_000);
    }
    Runtime.getRuntime().halt(1);
  }

  private static boolean isSkipping(KafkaStreams streams) {
    Metrics metrics = new Metrics(streams::metrics);
    return STORES.stream().allMatch(store -> metrics.of(store).sum("skipped-total") > 1000);
  }

  /** The query gives standbys filters too, which their restoration must then keep complete. */
  private static boolean isReady(KafkaStreams streams) {
    try {
      streams
          .store(
              StoreQueryParameters.fromNameAndType(
                      "keys", QueryableStoreTypes.<String, Long>keyValueStore())
                  .enableStaleStores())
          .get("absent");
      streams
          .store(
              StoreQueryParameters.fromNameAndType(
                      "windows", QueryableStoreTypes.<String, Long>windowStore())
                  .enableStaleStores())
          .fetch("absent", 0);
    } catch (InvalidStateStoreException rebalancing) {
      return false;
    }
    Metrics metrics = new Metrics(streams::metrics);
    ThreadMetadata thread = streams.metadataForLocalThreads().iterator().next();
    return streams.state() == KafkaStreams.State.RUNNING
        && thread.activeTasks().size() == 1
        && metrics.of("keys").sum("filtered-segments") == 2
        && metrics.sum("filtered-segments") == metrics.sum("segments");
  }

  private static KafkaStreams application(String name, String broker, Path directory) {
    StreamsBuilder builder = new StreamsBuilder();
    builder.addStateStore(
        Stores.keyValueStoreBuilder(
            GatedStores.persistentKeyValueStore("keys"), Serdes.String(), Serdes.Long()));
    builder.addStateStore(
        Stores.windowStoreBuilder(
            GatedStores.persistentWindowStore("windows", WINDOW.multipliedBy(2), WINDOW, false),
            Serdes.String(),
            Serdes.Long()));
    KStream<String, String> input = builder.stream(INPUT);
    input.processValues(DropRecentRepeats::new, "windows").to(name + "-windows");
    KStream<String, String> unique = input.processValues(DropRepeats::new, "keys");
    unique.to(name + "-keys");
    // Runs after the sinks above have the record, and before Kafka can commit it.
    unique.foreach(
        (key, value) -> {
          while (value.equals(HANG) && Files.exists(directory.resolve(HANG))) {
            LockSupport.parkNanos(100_000_000);
          }
        });

    Properties config = new Properties();
    config.put(StreamsConfig.APPLICATION_ID_CONFIG, name);
    config.put(StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, broker);
    config.put(StreamsConfig.STATE_DIR_CONFIG, directory.toString());
    config.put(StreamsConfig.DEFAULT_KEY_SERDE_CLASS_CONFIG, Serdes.StringSerde.class);
    config.put(StreamsConfig.DEFAULT_VALUE_SERDE_CLASS_CONFIG, Serdes.StringSerde.class);
    config.put(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, StreamsConfig.EXACTLY_ONCE_V2);
    config.put(StreamsConfig.TRANSACTIONAL_STATE_STORES_CONFIG, name.equals("transactional"));
    config.put(StreamsConfig.NUM_STANDBY_REPLICAS_CONFIG, 1);
    config.put(StreamsConfig.ACCEPTABLE_RECOVERY_LAG_CONFIG, 1_000_000);
    config.put(StreamsConfig.consumerPrefix("session.timeout.ms"), 6000);
    config.put(StreamsConfig.consumerPrefix("heartbeat.interval.ms"), 100);
    config.put(StreamsConfig.producerPrefix("retry.backoff.ms"), 20);
    config.put(StreamsConfig.POLL_MS_CONFIG, 30);
    return new KafkaStreams(builder.build(), config);
  }

  private static final class DropRecentRepeats
      extends ContextualFixedKeyProcessor<String, String, String> {
    @Override
    public void process(FixedKeyRecord<String, String> record) {
      WindowStore<String, Long> seen = context().getStateStore("windows");
      long time = record.timestamp();
      try (var earlier = seen.fetch(record.key(), time - WINDOW.toMillis() + 1, time)) {
        if (!earlier.hasNext()) {
          seen.put(record.key(), time, time);
          context().forward(record);
        }
      }
    }
  }

  private static final class DropRepeats
      extends ContextualFixedKeyProcessor<String, String, String> {
    @Override
    public void process(FixedKeyRecord<String, String> record) {
      KeyValueStore<String, Long> seen = context().getStateStore("keys");
      if (seen.get(record.key()) == null) {
        seen.put(record.key(), record.timestamp());
        context().forward(record);
      }
    }
  }
}
