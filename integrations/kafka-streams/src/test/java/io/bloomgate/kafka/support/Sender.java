package io.bloomgate.kafka.support;

import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/** A producer of strings whose {@link #close} throws unless the broker has every record. */
public final class Sender implements AutoCloseable {
  private final Producer<String, String> producer;
  private final AtomicReference<Exception> failure = new AtomicReference<>();

  Sender(String address) {
    producer =
        new KafkaProducer<>(
            Map.of("bootstrap.servers", address, "batch.size", 256 << 10),
            new StringSerializer(),
            new StringSerializer());
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The callback has the outcome.
  public void send(ProducerRecord<String, String> record) {
    producer.send(record, (metadata, error) -> failure.compareAndSet(null, error));
  }

  @Override
  public void close() {
    producer.close();
    if (failure.get() != null) {
      throw new IllegalStateException("A record was not sent", failure.get());
    }
  }
}
