package io.bloomgate.bench.integrations;

import io.bloomgate.bench.data.Answers;
import io.bloomgate.bench.harness.BenchException;
import io.bloomgate.bench.harness.Harness;
import io.bloomgate.bench.harness.Schedule;
import io.bloomgate.bench.harness.Timings;
import io.bloomgate.bench.harness.Work;
import io.bloomgate.kafka.GatedDslStoreSuppliers;
import io.bloomgate.kafka.support.LocalBroker;
import io.bloomgate.kafka.support.Metrics;
import io.bloomgate.kafka.support.Sender;
import java.nio.file.Path;
import java.time.Duration;
import java.util.BitSet;
import java.util.Properties;
import java.util.SplittableRandom;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;

/**
 * A join with 90% misses, from topic to topic through a real broker: of a stream with a table, or
 * for window stores of two streams. The two sides are one application, restarted for each turn on
 * the same state, with and without the configuration line.
 *
 * <p>The stream thread does the work, so the harness times the wait for it. That thread stops after
 * some events that warm it up, and the timed step lets it go on until the last event.
 */
final class KafkaJoin {
  private static final long LIMIT_MINUTES = 10;

  private final KafkaBenchmark data;
  private final LocalBroker broker;
  private final Path state;
  private final SplittableRandom random = new SplittableRandom(2);
  private final AtomicInteger rows = new AtomicInteger();
  private final AtomicInteger events = new AtomicInteger();
  private final AtomicInteger joined = new AtomicInteger();
  private final Semaphore reached = new Semaphore(0);
  private final Semaphore proceed = new Semaphore(0);
  private final int warmUpEvents;
  private final int allEvents;

  /** The time of the two streams' first event. The broker would delete much older ones. */
  private final long epoch = System.currentTimeMillis() - Duration.ofHours(12).toMillis();

  /** The events of the two streams whose key no other has yet. */
  private final BitSet unmatched = new BitSet();

  private int sent;
  private int expectedEvents;

  private KafkaJoin(KafkaBenchmark data, LocalBroker broker, Path state) {
    this.data = data;
    this.broker = broker;
    this.state = state;
    this.warmUpEvents = data.keys() / 25;
    this.allEvents = warmUpEvents + data.keys() / 10;
  }

  static Timings measure(Harness harness, KafkaBenchmark data, int rounds) throws Exception {
    try (LocalBroker broker = new LocalBroker(harness.workspace().newDirectory("broker"))) {
      broker.createTopics(1, "table", "events", "others", "joined");
      KafkaJoin join = new KafkaJoin(data, broker, harness.workspace().newDirectory("state"));
      if (data.windows()) {
        join.loadWindows();
      } else {
        join.loadTable();
      }
      return harness
          .compare("join", Schedule.whole(rounds, data.keys() / 10).withWarmUps(1))
          .inThisJvm(true)
          .add(KafkaBenchmark.KAFKA, scratch -> Work.eachTurn(() -> join.start(false)))
          .add("gated", scratch -> Work.eachTurn(() -> join.start(true)))
          .run();
    }
  }

  private void loadTable() throws InterruptedException {
    try (Sender sender = broker.sender()) {
      for (int i = 0; i < data.keys(); i++) {
        sender.send(new ProducerRecord<>("table", KafkaBenchmark.key(i), KafkaBenchmark.VALUE));
      }
    }
    try (KafkaStreams streams = application(false)) {
      streams.start();
      awaitStreamThread();
    }
  }

  private void loadWindows() throws InterruptedException {
    sendEvents(data.keys() / 2);
    proceed.release();
    try (KafkaStreams streams = application(true)) {
      streams.start();
      awaitStreamThread();
      awaitStreamThread();
    }
  }

  /** Sends the events of one run of the application, and returns how many of them have a match. */
  private int sendEvents(int count) {
    int matches = 0;
    try (Sender sender = broker.sender()) {
      for (int i = 0; i < count; i++, sent++) {
        boolean match = random.nextInt(10) == 0 && sent > 100;
        sender.send(data.windows() ? eventOfEitherStream(match) : eventForTable(match));
        matches += match ? 1 : 0;
      }
    }
    expectedEvents = count;
    events.set(0);
    joined.set(0);
    return matches;
  }

  private ProducerRecord<String, String> eventForTable(boolean match) {
    return new ProducerRecord<>("events", data.anyKey(random, match, data.keys()), "event");
  }

  /** One that matches takes the key of an event of the other stream, of the last 27 minutes. */
  private ProducerRecord<String, String> eventOfEitherStream(boolean match) {
    int index = sent;
    if (match) {
      do {
        index = random.nextInt(Math.max(0, sent - data.keys() / 5), sent);
      } while (!unmatched.get(index));
    }
    unmatched.set(index, !match);
    String topic = (index % 2 == 0) == match ? "others" : "events";
    return new ProducerRecord<>(
        topic, 0, epoch + data.time(sent), KafkaBenchmark.key(index), KafkaBenchmark.VALUE);
  }

  private Work start(boolean gated) throws InterruptedException {
    int matches = sendEvents(allEvents);
    KafkaStreams streams = application(gated);
    streams.start();
    awaitStreamThread();
    Metrics metrics = new Metrics(streams::metrics);
    metrics.awaitFilters();
    Answers.require(gated == (metrics.sum("segments") > 0), "the wrong stores are in use");
    Work.Step finish =
        () -> {
          proceed.release();
          awaitStreamThread();
        };
    return new Work(all -> finish)
        .maxStep(allEvents)
        .closing(
            () -> {
              streams.close();
              Answers.require(joined.get() == matches, "the join lost or gained events");
            });
  }

  private void awaitStreamThread() throws InterruptedException {
    if (!reached.tryAcquire(LIMIT_MINUTES, TimeUnit.MINUTES)) {
      throw new BenchException("the application has stalled");
    }
  }

  private void countEvent() {
    int count = events.incrementAndGet();
    if (count == warmUpEvents || count == expectedEvents) {
      reached.release();
    }
    if (count == warmUpEvents) {
      proceed.acquireUninterruptibly();
    }
  }

  private KStream<String, String> counted(StreamsBuilder builder, String topic) {
    return builder.<String, String>stream(topic).peek((key, value) -> countEvent());
  }

  private KStream<String, String> joinTable(StreamsBuilder builder) {
    KTable<String, String> table = builder.table("table", Materialized.as("rows"));
    table
        .toStream()
        .filter((key, row) -> rows.incrementAndGet() == data.keys())
        .foreach((key, last) -> reached.release());
    return counted(builder, "events").join(table, (event, row) -> row);
  }

  private KStream<String, String> joinStreams(StreamsBuilder builder) {
    JoinWindows windows =
        JoinWindows.ofTimeDifferenceWithNoGrace(KafkaStore.RETENTION.dividedBy(2));
    return counted(builder, "events")
        .join(counted(builder, "others"), (one, other) -> other, windows);
  }

  private KafkaStreams application(boolean gated) {
    StreamsBuilder builder = new StreamsBuilder();
    KStream<String, String> joins = data.windows() ? joinStreams(builder) : joinTable(builder);
    joins.peek((key, value) -> joined.incrementAndGet()).to("joined");

    Properties config = data.config("join", state);
    config.put(StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, broker.address());
    config.put(StreamsConfig.TOPOLOGY_OPTIMIZATION_CONFIG, StreamsConfig.OPTIMIZE);
    config.put(StreamsConfig.COMMIT_INTERVAL_MS_CONFIG, 5000);
    if (!data.windows()) {
      // The table's topic is idle, and a join would otherwise keep asking the broker whether it is.
      config.put(StreamsConfig.MAX_TASK_IDLE_MS_CONFIG, StreamsConfig.MAX_TASK_IDLE_MS_DISABLED);
    }
    // A static member gets its task back at once after a restart.
    config.put(StreamsConfig.mainConsumerPrefix("group.instance.id"), "bench");
    if (gated) {
      config.put(StreamsConfig.DSL_STORE_SUPPLIERS_CLASS_CONFIG, GatedDslStoreSuppliers.class);
    }
    return new KafkaStreams(builder.build(config), config);
  }
}
