package io.bloomgate.kafka;

import static io.bloomgate.kafka.OpenStore.NAME;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.time.Duration;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.Stores;
import org.apache.kafka.streams.state.WindowBytesStoreSupplier;

/** The formats of Kafka's stores. A test of one that this version lacks is skipped. */
enum Format {
  PLAIN,
  TIMESTAMPED,
  HEADERS;

  KeyValueBytesStoreSupplier keyValues() {
    assumeExists();
    return switch (this) {
      case PLAIN -> Stores.persistentKeyValueStore(NAME);
      case TIMESTAMPED -> Stores.persistentTimestampedKeyValueStore(NAME);
      case HEADERS -> Stores.persistentTimestampedKeyValueStoreWithHeaders(NAME);
    };
  }

  WindowBytesStoreSupplier windows(Duration retention, boolean duplicates) {
    assumeExists();
    Duration size = Duration.ofSeconds(1);
    return switch (this) {
      case PLAIN -> Stores.persistentWindowStore(NAME, retention, size, duplicates);
      case TIMESTAMPED ->
          Stores.persistentTimestampedWindowStore(NAME, retention, size, duplicates);
      case HEADERS ->
          Stores.persistentTimestampedWindowStoreWithHeaders(NAME, retention, size, duplicates);
    };
  }

  void assumeExists() {
    assumeTrue(this != HEADERS || KafkaVersion.hasHeaders(), "Headers came with Kafka 4.3");
  }
}
