package io.bloomgate.kafka;

import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.HeadersBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueStore;

/** Puts each store of one of Kafka's RocksDB suppliers behind a gate. */
sealed class GatedSupplier implements KeyValueBytesStoreSupplier {
  private final KeyValueBytesStoreSupplier backend;
  private final Settings settings;

  private GatedSupplier(KeyValueBytesStoreSupplier backend, Settings settings) {
    this.backend = backend;
    this.settings = settings;
  }

  /** Keeps the marker interface by which the DSL chooses the format of values. */
  static KeyValueBytesStoreSupplier of(KeyValueBytesStoreSupplier backend, Settings settings) {
    return backend instanceof HeadersBytesStoreSupplier
        ? new WithHeaders(backend, settings)
        : new GatedSupplier(backend, settings);
  }

  @Override
  public String name() {
    return backend.name();
  }

  @Override
  public KeyValueStore<Bytes, byte[]> get() {
    return GatedStore.of(backend.get(), backend.metricsScope(), settings);
  }

  @Override
  public String metricsScope() {
    return backend.metricsScope();
  }

  private static final class WithHeaders extends GatedSupplier
      implements HeadersBytesStoreSupplier {
    WithHeaders(KeyValueBytesStoreSupplier backend, Settings settings) {
      super(backend, settings);
    }
  }
}
