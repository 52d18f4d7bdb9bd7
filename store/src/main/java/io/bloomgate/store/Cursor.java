package io.bloomgate.store;

import io.bloomgate.Codec;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDBException;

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
  private final Rocks rocks;
  private final Codec<K> keys;
  private final Codec<V> values;
  private final Position position;

  /** Call under the database's guard. */
  Cursor(Rocks rocks, RangeIterator range, Codec<K> keys, Codec<V> values) {
    this.rocks = rocks;
    this.keys = keys;
    this.values = values;
    this.position = new Position(range);
    rocks.dependents.add(position);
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

  /** The native part. Its monitor keeps it, and so the database, from closing during a call. */
  private final class Position implements Rocks.Dependent {
    private final RangeIterator range;
    private boolean onEntry;
    private boolean wantsValues;
    private byte @Nullable [] fetched;
    private volatile boolean closed;

    Position(RangeIterator range) {
      this.range = range;
    }

    synchronized boolean next() {
      checkOpen();
      onEntry = false;
      try {
        onEntry = range.next();
        fetched = onEntry && wantsValues ? range.value() : null;
        wantsValues = false;
      } catch (RocksDBException e) {
        throw rocks.failure("scan", e);
      }
      return onEntry;
    }

    /** Needs no monitor, as the key is already on the heap. */
    byte[] key() {
      checkOnEntry();
      return range.key();
    }

    /** A caller that wanted the last value gets the next one fetched along with its key. */
    byte[] value() {
      checkOnEntry();
      byte[] value = fetched;
      fetched = null;
      wantsValues = true;
      return value != null ? value : fetchValue();
    }

    private synchronized byte[] fetchValue() {
      checkOnEntry();
      return range.value();
    }

    private void checkOnEntry() {
      checkOpen();
      if (!onEntry) {
        throw new IllegalStateException("The cursor is on no entry: next() must return true first");
      }
    }

    private void checkOpen() {
      if (closed) {
        rocks.guard.checkOpen();
        throw new IllegalStateException("The cursor is closed");
      }
    }

    @Override
    public synchronized void release() {
      if (!closed) {
        closed = true;
        range.close();
        rocks.dependents.remove(this);
      }
    }
  }
}
