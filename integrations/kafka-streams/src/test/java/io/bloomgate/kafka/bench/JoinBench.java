package io.bloomgate.kafka.bench;

import io.bloomgate.kafka.GatedDslStoreSuppliers;
import io.bloomgate.kafka.support.LocalBroker;
import io.bloomgate.kafka.support.Metrics;
import io.bloomgate.kafka.support.Scratch;
import io.bloomgate.kafka.support.Sender;
import java.nio.file.Path;
import java.util.Properties;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;

/**
 * A stream-table join with 90% misses, from topic to topic through a real broker. The two sides are
 * one application, restarted on the same state with and without the configuration line.
 */
final class JoinBench {
  private final Data data;
  private final Tuning tuning;
  private final LocalBroker broker;
  private final Path state;
  private final SplittableRandom random = new SplittableRandom(2);
  private final AtomicInteger rows = new AtomicInteger();
  private final AtomicInteger events = new AtomicInteger();
  private final AtomicInteger joined = new AtomicInteger();
  private final AtomicLong nanos = new AtomicLong();
  private final int warmUpEvents;
  private final int timedEvents;
  private volatile Metrics metrics;

  private JoinBench(Data data, Tuning tuning, LocalBroker broker, Path state) {
    this.data = data;
    this.tuning = tuning;
    this.broker = broker;
    this.state = state;
    this.warmUpEvents = data.keys() / 25;
    this.timedEvents = data.keys() / 10;
  }

  static void run(Data data, Tuning tuning, int rounds, Results results) throws Exception {
    try (Scratch scratch = Scratch.create();
        LocalBroker broker = new LocalBroker(scratch.path().resolve("broker"))) {
      broker.createTopics(1, "table", "events", "joined");
      JoinBench bench = new JoinBench(data, tuning, broker, scratch.path().resolve("state"));
      bench.loadTable();
      bench.join(true);
      for (boolean gated : Results.turns(rounds)) {
        results.add("join, 90% misses", gated, bench.join(gated), bench.timedEvents);
      }
    }
  }

  private void loadTable() {
    try (Sender sender = broker.sender()) {
      for (int i = 0; i < data.keys(); i++) {
        sender.send(new ProducerRecord<>("table", Data.key(i), Data.VALUE));
      }
    }
    try (KafkaStreams streams = application(false)) {
      streams.start();
      Metrics.await("the table", () -> rows.get() == data.keys());
    }
  }

  private long join(boolean gated) {
    int total = warmUpEvents + timedEvents;
    try (Sender sender = broker.sender()) {
      for (int i = 1; i <= total; i++) {
        String key = i % 10 == 1 ? data.present(random) : data.absent(random);
        sender.send(new ProducerRecord<>("events", key, "event"));
      }
    }
    events.set(0);
    joined.set(0);
    try (KafkaStreams streams = application(gated)) {
      metrics = new Metrics(streams::metrics);
      streams.start();
      Metrics.await("the join", () -> events.get() == total);
    }
    if (joined.get() != (total + 9) / 10) {
      throw new IllegalStateException("Joined " + joined + " of " + total + " events");
    }
    return nanos.get();
  }

  /** Runs on the stream thread, so that only the steady state is timed. */
  private void countEvent() {
    int count = events.get() + 1;
    if (count == warmUpEvents) {
      metrics.awaitFilters();
      nanos.set(-System.nanoTime());
    } else if (count == warmUpEvents + timedEvents) {
      nanos.addAndGet(System.nanoTime());
    }
    events.lazySet(count);
  }

  private KafkaStreams application(boolean gated) {
    StreamsBuilder builder = new StreamsBuilder();
    KTable<String, String> table = builder.table("table", Materialized.as("rows"));
    table.toStream().foreach((key, value) -> rows.incrementAndGet());
    KStream<String, String> stream = builder.stream("events");
    stream
        .peek((key, value) -> countEvent())
        .join(table, (event, row) -> row)
        .peek((key, value) -> joined.incrementAndGet())
        .to("joined");

    Properties config = tuning.config("join", state);
    config.put(StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, broker.address());
    config.put(StreamsConfig.TOPOLOGY_OPTIMIZATION_CONFIG, StreamsConfig.OPTIMIZE);
    config.put(StreamsConfig.COMMIT_INTERVAL_MS_CONFIG, 5000);
    // The table's topic is idle, and a join would otherwise keep asking the broker whether it is.
    config.put(StreamsConfig.MAX_TASK_IDLE_MS_CONFIG, StreamsConfig.MAX_TASK_IDLE_MS_DISABLED);
    // A static member gets its task back at once after a restart.
    config.put(StreamsConfig.mainConsumerPrefix("group.instance.id"), "bench");
    if (gated) {
      config.put(StreamsConfig.DSL_STORE_SUPPLIERS_CLASS_CONFIG, GatedDslStoreSuppliers.class);
    }
    return new KafkaStreams(builder.build(config), config);
  }
}
