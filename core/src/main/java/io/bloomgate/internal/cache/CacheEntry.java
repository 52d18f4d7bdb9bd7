package io.bloomgate.internal.cache;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A key within one cache, with its answer. It is both the key and the value of Caffeine's map, and
 * a value that is an array shares one array with the key. So an entry is two objects, which saves
 * memory, and a hit two misses of the processor's cache.
 */
public final class CacheEntry<V> {
  /**
   * What the entries have in common that one cache has loaded between two writes to all its keys.
   *
   * @param state of the whole cache at that time
   */
  record Origin<V>(ReadCache<V> cache, long state) {}

  /** Changes once, when the entry is confirmed, and then only its state. */
  volatile Origin<V> origin;

  /** The first {@link #valueLength} are the value, and the others the key. */
  private final byte[] bytes;

  private final int valueLength;
  private final int hash;

  /** The value, unless it is in {@link #bytes}. */
  private final @Nullable V object;

  private CacheEntry(
      Origin<V> origin, byte[] bytes, int valueLength, long hash, @Nullable V object) {
    this.origin = origin;
    this.bytes = bytes;
    this.valueLength = valueLength;
    this.hash = (int) hash;
    this.object = object;
  }

  /** Returns an entry to search by, which keeps the caller's array. */
  static <V> CacheEntry<V> toFind(Origin<V> origin, byte[] key, long hash) {
    return new CacheEntry<>(origin, key, 0, hash, null);
  }

  /** Copies the key, and the value if it is an array that has any bytes. */
  static <V> CacheEntry<V> of(Origin<V> origin, byte[] key, long hash, @Nullable V value) {
    if (value instanceof byte[] array && array.length > 0) {
      byte[] both = Arrays.copyOf(array, array.length + key.length);
      System.arraycopy(key, 0, both, array.length, key.length);
      return new CacheEntry<>(origin, both, array.length, hash, null);
    }
    return new CacheEntry<>(origin, key.clone(), 0, hash, value);
  }

  /** Returns null for "absent". An array is the caller's own; all readers share other values. */
  @SuppressWarnings("unchecked") // Only an array is kept in the bytes.
  public @Nullable V value() {
    return valueLength > 0 ? (V) Arrays.copyOf(bytes, valueLength) : object;
  }

  public boolean isPresent() {
    return valueLength > 0 || object != null;
  }

  /** Returns whether the value is this very object, or this very empty array. */
  @SuppressWarnings("ReferenceEquality") // That is the question.
  public boolean is(V marker) {
    return object == marker;
  }

  /** For a value that is an array, returns one that starts with it and must not be changed. */
  public byte[] valueBuffer() {
    return bytes;
  }

  public int valueLength() {
    return valueLength;
  }

  /** Returns the bytes of the key and the value. */
  long size() {
    return (long) bytes.length + (object == null ? 0 : origin.cache.weigh(object));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof CacheEntry<?> that
        && origin.cache == that.origin.cache
        && Arrays.equals(
            bytes, valueLength, bytes.length, that.bytes, that.valueLength, that.bytes.length);
  }

  @Override
  public int hashCode() {
    return hash;
  }
}
