package io.bloomgate.kafka;

import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.HeadersBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueStore;

/** Puts each store of one of Kafka's suppliers of RocksDB key-value stores behind a gate. */
sealed class GatedKeyValueSupplier implements KeyValueBytesStoreSupplier {
  private final KeyValueBytesStoreSupplier backend;
  private final SegmentsFactory factory;

  private GatedKeyValueSupplier(KeyValueBytesStoreSupplier backend, SegmentsFactory factory) {
    this.backend = backend;
    this.factory = factory;
  }

  /** Keeps the marker interface by which the DSL chooses the format of values. */
  static KeyValueBytesStoreSupplier of(
      KeyValueBytesStoreSupplier backend, SegmentsFactory factory) {
    if (KafkaVersion.hasHeaders() && backend instanceof HeadersBytesStoreSupplier) {
      return new WithHeaders(backend, factory);
    }
    return new GatedKeyValueSupplier(backend, factory);
  }

  @Override
  public String name() {
    return backend.name();
  }

  @Override
  public KeyValueStore<Bytes, byte[]> get() {
    return GatedKeyValueStore.of(backend.get(), backend.metricsScope(), factory);
  }

  @Override
  public String metricsScope() {
    return backend.metricsScope();
  }

  private static final class WithHeaders extends GatedKeyValueSupplier
      implements HeadersBytesStoreSupplier {
    WithHeaders(KeyValueBytesStoreSupplier backend, SegmentsFactory factory) {
      super(backend, factory);
    }
  }
}
