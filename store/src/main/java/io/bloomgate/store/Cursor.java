package io.bloomgate.store;

import io.bloomgate.Codec;
import io.bloomgate.store.internal.rocks.RocksCursor;

/**
 * The entries of a scan, all from one moment. It starts before the first entry.
 *
 * <pre>{@code
 * try (Cursor<String, String> cursor = db.scanPrefix("user:")) {
 *   while (cursor.next()) {
 *     use(cursor.key(), cursor.value());
 *   }
 * }
 * }</pre>
 *
 * <p>For one thread at a time. It pins RocksDB's files until it is closed; closing the store closes
 * it too, from any thread.
 */
public final class Cursor<K, V> implements AutoCloseable {

  private final Codec<K> keys;
  private final Codec<V> values;
  private final RocksCursor position;

  Cursor(RocksCursor position, Codec<K> keys, Codec<V> values) {
    this.position = position;
    this.keys = keys;
    this.values = values;
  }

  /**
   * Moves to the next entry, and returns false if there is none.
   *
   * @throws StoreException if the data cannot be read; an error never looks like the end
   */
  public boolean next() {
    return position.next();
  }

  /** Returns the current entry's key. */
  public K key() {
    return keys.decode(keyBytes());
  }

  /** Returns the current entry's value. */
  public V value() {
    return values.decode(valueBytes());
  }

  byte[] valueBytes() {
    return position.value();
  }

  byte[] keyBytes() {
    return position.key();
  }

  /** Frees the cursor. Closing twice is harmless. */
  @Override
  public void close() {
    position.release();
  }
}
