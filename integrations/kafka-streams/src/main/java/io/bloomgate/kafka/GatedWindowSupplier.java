package io.bloomgate.kafka;

import java.lang.System.Logger.Level;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.HeadersBytesStoreSupplier;
import org.apache.kafka.streams.state.WindowBytesStoreSupplier;
import org.apache.kafka.streams.state.WindowStore;
import org.apache.kafka.streams.state.internals.RocksDbWindowBytesStoreSupplier;

/** Puts each store of one of Kafka's suppliers of RocksDB window stores behind a gate. */
sealed class GatedWindowSupplier implements WindowBytesStoreSupplier {
  private final WindowBytesStoreSupplier backend;
  private final SegmentsFactory factory;

  private GatedWindowSupplier(WindowBytesStoreSupplier backend, SegmentsFactory factory) {
    this.backend = backend;
    this.factory = factory;
  }

  /**
   * Keeps the marker interface by which the DSL chooses the format of values. Leaves alone the
   * time-ordered stores of aggregations that emit on close: their keys have another layout, and
   * Kafka picks their cache by the class of the store.
   */
  static WindowBytesStoreSupplier of(WindowBytesStoreSupplier backend, SegmentsFactory factory) {
    if (!(backend instanceof RocksDbWindowBytesStoreSupplier)) {
      StoreGate.LOG.log(
          Level.INFO, "State store " + backend.name() + " has no gate: it is ordered by time");
      return backend;
    }
    if (KafkaVersion.hasHeaders() && backend instanceof HeadersBytesStoreSupplier) {
      return new WithHeaders(backend, factory);
    }
    return new GatedWindowSupplier(backend, factory);
  }

  @Override
  public String name() {
    return backend.name();
  }

  @Override
  public WindowStore<Bytes, byte[]> get() {
    WindowStore<Bytes, byte[]> store = backend.get();
    return GatedWindowStore.of(
        store, new WindowGate(store, segmentIntervalMs(), factory), metricsScope());
  }

  @Override
  public String metricsScope() {
    return backend.metricsScope();
  }

  @Override
  public long segmentIntervalMs() {
    return backend.segmentIntervalMs();
  }

  @Override
  public long windowSize() {
    return backend.windowSize();
  }

  @Override
  public boolean retainDuplicates() {
    return backend.retainDuplicates();
  }

  @Override
  public long retentionPeriod() {
    return backend.retentionPeriod();
  }

  private static final class WithHeaders extends GatedWindowSupplier
      implements HeadersBytesStoreSupplier {
    WithHeaders(WindowBytesStoreSupplier backend, SegmentsFactory factory) {
      super(backend, factory);
    }
  }
}
