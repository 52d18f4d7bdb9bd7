package io.bloomgate.kafka;

import org.apache.kafka.streams.state.BuiltInDslStoreSuppliers;
import org.apache.kafka.streams.state.DslKeyValueParams;
import org.apache.kafka.streams.state.DslWindowParams;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.WindowBytesStoreSupplier;

/**
 * Kafka's RocksDB stores, with a gate in front of each key-value store and window store. Session
 * stores, and the window stores of aggregations that emit on close, are unchanged. Name this class
 * in {@code dsl.store.suppliers.class}, or give an instance to {@code Materialized.withStoreType}
 * or {@code StreamJoined.withDslStoreSuppliers}.
 */
public final class GatedDslStoreSuppliers
    extends BuiltInDslStoreSuppliers.RocksDBDslStoreSuppliers {
  /** Kafka calls this by reflection. */
  public GatedDslStoreSuppliers() {}

  @Override
  public KeyValueBytesStoreSupplier keyValueStore(DslKeyValueParams params) {
    return GatedStores.gated(super.keyValueStore(params));
  }

  @Override
  public WindowBytesStoreSupplier windowStore(DslWindowParams params) {
    return GatedStores.gated(super.windowStore(params));
  }
}
