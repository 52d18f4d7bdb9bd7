package io.bloomgate.kafka;

import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.HeadersBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueStore;

/** Puts each store of one of Kafka's RocksDB suppliers behind a gate. */
sealed class GatedSupplier implements KeyValueBytesStoreSupplier {
  private final KeyValueBytesStoreSupplier backend;
  private final SegmentsFactory factory;

  private GatedSupplier(KeyValueBytesStoreSupplier backend, SegmentsFactory factory) {
    this.backend = backend;
    this.factory = factory;
  }

  /** Keeps the marker interface by which the DSL chooses the format of values. */
  static KeyValueBytesStoreSupplier of(
      KeyValueBytesStoreSupplier backend, SegmentsFactory factory) {
    return backend instanceof HeadersBytesStoreSupplier
        ? new WithHeaders(backend, factory)
        : new GatedSupplier(backend, factory);
  }

  @Override
  public String name() {
    return backend.name();
  }

  @Override
  public KeyValueStore<Bytes, byte[]> get() {
    return GatedStore.of(backend.get(), backend.metricsScope(), factory);
  }

  @Override
  public String metricsScope() {
    return backend.metricsScope();
  }

  private static final class WithHeaders extends GatedSupplier
      implements HeadersBytesStoreSupplier {
    WithHeaders(KeyValueBytesStoreSupplier backend, SegmentsFactory factory) {
      super(backend, factory);
    }
  }
}
