package io.bloomgate.store;

import io.bloomgate.store.internal.rocks.Buffers;
import io.bloomgate.store.internal.rocks.ByteCursor;
import io.bloomgate.store.internal.rocks.RocksCursor;
import java.nio.BufferOverflowException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * The entries of a scan, all from one moment. It starts before the first entry, and copies a value
 * only if it is asked for values.
 *
 * <pre>{@code
 * try (Cursor<String, String> cursor = db.scanPrefix("user:").descending()) {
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
  private final StoreReader<K, V> reader;

  /** Null if the range is known to be empty. Such a cursor holds nothing that must be freed. */
  private final @Nullable ByteCursor position;

  private boolean moved;
  private boolean closed;

  Cursor(StoreReader<K, V> reader, @Nullable ByteCursor position) {
    this.reader = reader;
    this.position = position;
  }

  /**
   * Makes this cursor go from the highest key to the lowest, and returns it.
   *
   * @throws IllegalStateException after {@link #next} or {@link #seek}
   */
  public Cursor<K, V> descending() {
    return setAscending(false);
  }

  /**
   * Makes this cursor go from the lowest key to the highest, and returns it. That is the default,
   * except in a column family that is stored in reverse.
   *
   * @throws IllegalStateException after {@link #next} or {@link #seek}
   */
  public Cursor<K, V> ascending() {
    return setAscending(true);
  }

  private Cursor<K, V> setAscending(boolean ascending) {
    checkOpen();
    if (moved) {
      throw new IllegalStateException("A cursor's direction must be set before next() and seek()");
    }
    if (position != null) {
      position.setAscending(ascending);
    }
    return this;
  }

  /**
   * Puts this cursor just before the first entry that is at or beyond {@code key} in its direction,
   * and returns it. {@link #next} then moves to that entry. The cursor keeps its bounds and its
   * moment, and may seek any number of times, also after it has ended.
   */
  public Cursor<K, V> seek(K key) {
    checkOpen();
    byte[] bytes = reader.encodeKey(key);
    moved = true;
    if (position != null) {
      position.seek(bytes.clone());
    }
    return this;
  }

  /**
   * Moves to the next entry, and returns false if there is none.
   *
   * @throws StoreException if the data cannot be read; an error never looks like the end
   */
  public boolean next() {
    moved = true;
    if (position != null && !closed && position.next()) {
      return true;
    }
    checkOpen();
    return false;
  }

  /** Returns the current entry's key. */
  public K key() {
    return reader.keys.decode(keyBytes());
  }

  /** As {@link #value(ByteBuffer)}, for the key. */
  public int key(ByteBuffer buffer) {
    return Buffers.advance(buffer, current().key(Buffers.writable(buffer)));
  }

  /** Returns the current entry's value. */
  public V value() {
    return reader.values.decode(valueBytes());
  }

  /**
   * Puts the current entry's encoded value into a heap or direct buffer, at its position, which
   * moves past it. Returns the value's length.
   *
   * @throws BufferOverflowException if it does not fit. The position stays, but the bytes from
   *     there to the limit may have changed.
   */
  public int value(ByteBuffer buffer) {
    return Buffers.advance(buffer, current().value(Buffers.writable(buffer)));
  }

  /** Returns the entries that {@link #next} has yet to reach. Closing it closes this cursor. */
  public Stream<Map.Entry<K, V>> stream() {
    return streamOf(this::entry);
  }

  /** As {@link #stream}, but gives only the keys, and neither copies nor decodes a value. */
  public Stream<K> keys() {
    return streamOf(this::key);
  }

  private <T> Stream<T> streamOf(Supplier<T> element) {
    checkOpen();
    Spliterator<T> rest =
        new Spliterators.AbstractSpliterator<>(Long.MAX_VALUE, Spliterator.ORDERED) {
          @Override
          public boolean tryAdvance(Consumer<? super T> action) {
            boolean found = next();
            if (found) {
              action.accept(element.get());
            }
            return found;
          }
        };
    return StreamSupport.stream(rest, false).onClose(this::close);
  }

  Map.Entry<K, V> entry() {
    return Map.entry(key(), value());
  }

  byte[] valueBytes() {
    return current().value();
  }

  byte[] keyBytes() {
    return current().key();
  }

  private ByteCursor current() {
    if (position == null || closed) {
      checkOpen();
      throw RocksCursor.onNoEntry();
    }
    return position;
  }

  private void checkOpen() {
    reader.checkStoreOpen();
    if (closed) {
      throw RocksCursor.usedAfterClose();
    }
  }

  /** Frees the cursor. Closing twice is harmless. */
  @Override
  public void close() {
    closed = true;
    if (position != null) {
      position.release();
    }
  }
}
