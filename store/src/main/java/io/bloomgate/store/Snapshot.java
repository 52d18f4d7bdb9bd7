package io.bloomgate.store;

import io.bloomgate.store.internal.StoreSnapshot;

/**
 * A store as it was at one moment. Thread-safe. RocksDB keeps old values for it until it is closed;
 * closing the store closes it too.
 */
public final class Snapshot<K, V> extends StoreReader<K, V> implements AutoCloseable {
  private final StoreSnapshot state;

  Snapshot(StoreReader<K, V> store, StoreSnapshot state) {
    super(store, state);
    this.state = state;
  }

  /** Returns another column family of the same store at the same moment, until this is closed. */
  public <K2, V2> StoreReader<K2, V2> of(KeyValueStore<K2, V2> other) {
    other.requireIn(database);
    other.checkNotDropped();
    return new StoreReader<>(other, state);
  }

  /** Releases the snapshot. Cursors that are already open go on. Closing twice is harmless. */
  @Override
  public void close() {
    state.release();
  }
}
