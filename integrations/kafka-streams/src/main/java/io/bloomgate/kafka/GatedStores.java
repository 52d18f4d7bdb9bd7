package io.bloomgate.kafka;

import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.Stores;

/**
 * Stands in for the methods of the same names in {@link Stores}. Each store is Kafka's own, with
 * the same files and changelog, so an application can change from one to the other at any restart.
 */
public final class GatedStores {
  private GatedStores() {}

  /** Returns {@link Stores#persistentKeyValueStore} behind a gate. */
  public static KeyValueBytesStoreSupplier persistentKeyValueStore(String name) {
    return GatedSupplier.of(Stores.persistentKeyValueStore(name), SegmentsFactory.DEFAULT);
  }

  /** Returns {@link Stores#persistentTimestampedKeyValueStore} behind a gate. */
  public static KeyValueBytesStoreSupplier persistentTimestampedKeyValueStore(String name) {
    return GatedSupplier.of(
        Stores.persistentTimestampedKeyValueStore(name), SegmentsFactory.DEFAULT);
  }

  /** Returns {@link Stores#persistentTimestampedKeyValueStoreWithHeaders} behind a gate. */
  public static KeyValueBytesStoreSupplier persistentTimestampedKeyValueStoreWithHeaders(
      String name) {
    return GatedSupplier.of(
        Stores.persistentTimestampedKeyValueStoreWithHeaders(name), SegmentsFactory.DEFAULT);
  }
}
