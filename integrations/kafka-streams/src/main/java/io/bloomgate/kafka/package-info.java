/**
 * Kafka Streams' RocksDB key-value stores and window stores behind a gate: {@link
 * io.bloomgate.kafka.GatedStores} for one store, {@link io.bloomgate.kafka.GatedDslStoreSuppliers}
 * for a whole topology.
 */
@NullMarked
package io.bloomgate.kafka;

import org.jspecify.annotations.NullMarked;
