package io.bloomgate.store;

import io.bloomgate.Codec;

/**
 * A store as it was at one moment. Thread-safe. RocksDB keeps old values for it until it is closed;
 * closing the store closes it too.
 */
public final class Snapshot<K, V> extends StoreReader<K, V> implements AutoCloseable {
  private final PinnedState state;

  Snapshot(Family family, Codec<K> keys, Codec<V> values, PinnedState state) {
    super(family, keys, values, state.momentOf(family));
    this.state = state;
  }

  /** Returns another column family of the same store at the same moment, until this is closed. */
  public <K2, V2> StoreReader<K2, V2> of(KeyValueStore<K2, V2> other) {
    other.requireIn(family.database);
    return new StoreReader<>(other.family, other.keys, other.values, state.momentOf(other.family));
  }

  /** Releases the snapshot. Cursors that are already open go on. Closing twice is harmless. */
  @Override
  public void close() {
    state.release();
  }
}
