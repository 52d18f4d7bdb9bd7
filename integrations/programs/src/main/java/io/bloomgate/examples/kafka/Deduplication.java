package io.bloomgate.examples.kafka;

import io.bloomgate.kafka.support.LocalBroker;
import io.bloomgate.kafka.support.Metrics;
import io.bloomgate.kafka.support.Sender;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Properties;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Produced;

/** Starts a broker, sends it orders of which one in ten comes twice, and removes the repeats. */
public final class Deduplication {
  private static final int ORDERS = 100_000;

  private Deduplication() {}

  public static void main(String[] args) throws Exception {
    Path scratch = Files.createTempDirectory("bloomgate-kafka");
    try (LocalBroker broker = new LocalBroker(scratch.resolve("broker"))) {
      broker.createTopics(1, "orders", "unique-orders");
      System.out.printf("sent %,d records%n", send(broker));
      try (KafkaStreams streams = application(broker.address(), scratch.resolve("state"))) {
        streams.start();
        System.out.printf("received %,d records%n", receive(broker));
        long skipped = new Metrics(streams::metrics).sum("skipped-total");
        System.out.printf("%,d lookups never reached RocksDB%n", skipped);
      }
    } finally {
      Utils.delete(scratch.toFile());
    }
  }

  private static KafkaStreams application(String bootstrapServers, Path stateDirectory) {
    StreamsBuilder builder = new StreamsBuilder();
    builder.stream("orders", Consumed.with(Serdes.String(), Serdes.String()))
        .processValues(new FirstOfEachKey())
        .to("unique-orders", Produced.with(Serdes.String(), Serdes.String()));

    Properties config = new Properties();
    config.put(StreamsConfig.APPLICATION_ID_CONFIG, "deduplication");
    config.put(StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, bootstrapServers);
    config.put(StreamsConfig.STATE_DIR_CONFIG, stateDirectory.toString());
    config.put(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, StreamsConfig.EXACTLY_ONCE_V2);
    return new KafkaStreams(builder.build(), config);
  }

  private static int send(LocalBroker broker) {
    int sent = 0;
    try (Sender sender = broker.sender()) {
      for (int order = 0; order < ORDERS; order++) {
        sender.send(new ProducerRecord<>("orders", "order-" + order, "first"));
        sent++;
        if (order % 10 == 0) {
          sender.send(new ProducerRecord<>("orders", "order-" + order / 2, "again"));
          sent++;
        }
      }
    }
    return sent;
  }

  /** Counts the output up to the last order. */
  private static int receive(LocalBroker broker) {
    int received = 0;
    try (Consumer<String, String> consumer = broker.consumer("unique-orders", "read_committed")) {
      while (true) {
        for (var record : consumer.poll(Duration.ofSeconds(1))) {
          received++;
          if (record.key().equals("order-" + (ORDERS - 1))) {
            return received;
          }
        }
      }
    }
  }
}
