package io.bloomgate.kafka;

import org.apache.kafka.streams.state.BuiltInDslStoreSuppliers;
import org.apache.kafka.streams.state.DslKeyValueParams;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;

/**
 * Kafka's RocksDB stores, with a gate in front of each key-value store. Window and session stores
 * are unchanged. Name this class in {@code dsl.store.suppliers.class}, or give an instance to
 * {@code Materialized.withStoreType}.
 */
public final class GatedDslStoreSuppliers
    extends BuiltInDslStoreSuppliers.RocksDBDslStoreSuppliers {
  /** Kafka calls this by reflection. */
  public GatedDslStoreSuppliers() {}

  @Override
  public KeyValueBytesStoreSupplier keyValueStore(DslKeyValueParams params) {
    return GatedSupplier.of(super.keyValueStore(params), SegmentsFactory.DEFAULT);
  }
}
