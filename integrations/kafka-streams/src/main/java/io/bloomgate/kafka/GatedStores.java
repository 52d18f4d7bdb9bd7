package io.bloomgate.kafka;

import java.time.Duration;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.Stores;
import org.apache.kafka.streams.state.WindowBytesStoreSupplier;

/**
 * Stands in for the methods of the same names in {@link Stores}. Each store is Kafka's own, with
 * the same files and changelog, so an application can change from one to the other at any restart.
 *
 * <p>On a version of Kafka Streams other than 3.9 to 4.4, these log a warning and return Kafka's
 * suppliers as they are.
 */
public final class GatedStores {
  private GatedStores() {}

  /** Returns {@link Stores#persistentKeyValueStore} behind a gate. */
  public static KeyValueBytesStoreSupplier persistentKeyValueStore(String name) {
    return gated(Stores.persistentKeyValueStore(name));
  }

  /** Returns {@link Stores#persistentTimestampedKeyValueStore} behind a gate. */
  public static KeyValueBytesStoreSupplier persistentTimestampedKeyValueStore(String name) {
    return gated(Stores.persistentTimestampedKeyValueStore(name));
  }

  /**
   * Returns {@link Stores#persistentTimestampedKeyValueStoreWithHeaders} behind a gate.
   *
   * @throws UnsupportedOperationException before Kafka Streams 4.3
   */
  public static KeyValueBytesStoreSupplier persistentTimestampedKeyValueStoreWithHeaders(
      String name) {
    KafkaVersion.requireHeaders("persistentTimestampedKeyValueStoreWithHeaders");
    return gated(Stores.persistentTimestampedKeyValueStoreWithHeaders(name));
  }

  /** Returns {@link Stores#persistentWindowStore} behind a gate. */
  public static WindowBytesStoreSupplier persistentWindowStore(
      String name, Duration retentionPeriod, Duration windowSize, boolean retainDuplicates) {
    return gated(Stores.persistentWindowStore(name, retentionPeriod, windowSize, retainDuplicates));
  }

  /** Returns {@link Stores#persistentTimestampedWindowStore} behind a gate. */
  public static WindowBytesStoreSupplier persistentTimestampedWindowStore(
      String name, Duration retentionPeriod, Duration windowSize, boolean retainDuplicates) {
    return gated(
        Stores.persistentTimestampedWindowStore(
            name, retentionPeriod, windowSize, retainDuplicates));
  }

  /**
   * Returns {@link Stores#persistentTimestampedWindowStoreWithHeaders} behind a gate.
   *
   * @throws UnsupportedOperationException before Kafka Streams 4.3
   */
  public static WindowBytesStoreSupplier persistentTimestampedWindowStoreWithHeaders(
      String name, Duration retentionPeriod, Duration windowSize, boolean retainDuplicates) {
    KafkaVersion.requireHeaders("persistentTimestampedWindowStoreWithHeaders");
    return gated(
        Stores.persistentTimestampedWindowStoreWithHeaders(
            name, retentionPeriod, windowSize, retainDuplicates));
  }

  static KeyValueBytesStoreSupplier gated(KeyValueBytesStoreSupplier kafkas) {
    return KafkaVersion.KNOWN ? GatedKeyValueSupplier.of(kafkas, SegmentsFactory.DEFAULT) : kafkas;
  }

  static WindowBytesStoreSupplier gated(WindowBytesStoreSupplier kafkas) {
    return KafkaVersion.KNOWN ? GatedWindowSupplier.of(kafkas, SegmentsFactory.DEFAULT) : kafkas;
  }
}
