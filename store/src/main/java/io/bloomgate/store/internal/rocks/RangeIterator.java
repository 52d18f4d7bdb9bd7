package io.bloomgate.store.internal.rocks;

import static java.util.Objects.requireNonNull;

import io.bloomgate.store.internal.rocks.FamilyTraits.Order;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;

/**
 * The entries with {@code from <= key < to}, where a null bound is none. Bounds and directions are
 * in byte order, whichever way the column family sorts; only a custom comparator judges them
 * itself.
 *
 * <p>Not thread-safe, and the caller keeps the database open.
 */
final class RangeIterator implements AutoCloseable {
  private final RocksFamily family;
  private final NativeIterator source;
  private final RocksIterator iterator;
  private final boolean reversed;

  // The bounds that are checked here. They are null unless the family is reversed, as RocksDB
  // keeps to all others.
  private final byte @Nullable [] from;
  private final byte @Nullable [] to;

  /** Whether this goes against the family's order. */
  private boolean backwards;

  /** Where the next move lands, if it is a seek. Null is the start of the range. */
  private byte @Nullable [] target;

  private byte[] key = new byte[64];
  private byte @Nullable [] value = new byte[128];
  private int keyLength;
  private int valueLength;
  private boolean started;
  private boolean ended;
  private boolean failed;

  /** Takes over {@code options}, and uses none of RocksDB's prefix Bloom filters. */
  RangeIterator(
      RocksFamily family,
      ReadOptions options,
      byte @Nullable [] from,
      byte @Nullable [] to,
      boolean ascending) {
    // Without total order, a prefix extractor would confine the iterator to one prefix.
    this(
        family,
        new NativeIterator(
            family, options.setTotalOrderSeek(true), from, to, NativeIterator.NO_SLOT),
        from,
        to);
    setAscending(ascending);
  }

  /** Takes over an iterator that has these bounds, and goes in the family's order. */
  RangeIterator(
      RocksFamily family, NativeIterator source, byte @Nullable [] from, byte @Nullable [] to) {
    this.family = family;
    this.source = source;
    this.iterator = source.iterator();
    this.reversed = family.traits().order() == Order.DESCENDING;
    this.from = reversed && from != null ? from.clone() : null;
    this.to = reversed && to != null ? to.clone() : null;
  }

  /** Call before the first move. */
  void setAscending(boolean ascending) {
    backwards = ascending == reversed;
  }

  /** Has the next move go to the first entry at or beyond the key. Keeps the array. */
  void seek(byte[] wanted) {
    target = wanted;
    started = false;
    ended = false;
  }

  /** Moves to the next entry. Returns false only at the true end: an error throws, every time. */
  boolean next() throws RocksDBException {
    if (!ended) {
      ended = !advance();
    }
    if (ended) {
      try {
        iterator.status();
      } catch (RocksDBException e) {
        failed = true;
        throw e;
      }
    }
    return !ended;
  }

  private boolean advance() {
    if (!started) {
      start();
      started = true;
    } else if (backwards) {
      iterator.prev();
    } else {
      iterator.next();
    }
    if (!iterator.isValid()) {
      return false;
    }
    keyLength = iterator.key(key);
    if (keyLength > key.length) {
      key = new byte[keyLength];
      iterator.key(key);
    }
    if (to != null && compareKeyTo(to) >= 0) {
      // Going down, this is the excluded bound at which the seek landed.
      return !backwards && advance();
    }
    return from == null || compareKeyTo(from) >= 0;
  }

  /** RocksDB moves a seek that is outside its own bounds to the nearer one. */
  private void start() {
    byte[] start = target;
    if (backwards && from != null && (start == null || Arrays.compareUnsigned(start, from) < 0)) {
      start = from;
    }
    if (start == null && backwards) {
      iterator.seekToLast();
    } else if (start == null) {
      iterator.seekToFirst();
    } else if (backwards) {
      iterator.seekForPrev(start);
    } else {
      iterator.seek(start);
    }
  }

  private int compareKeyTo(byte[] bound) {
    return Arrays.compareUnsigned(key, 0, keyLength, bound, 0, bound.length);
  }

  /** Returns a buffer that starts with the key, until the next move. */
  byte[] keyBuffer() {
    return key;
  }

  int keyLength() {
    return keyLength;
  }

  byte[] key() {
    return Arrays.copyOf(key, keyLength);
  }

  /**
   * Copies a small value to the heap, where it stays until the next move. Returns false if it is
   * not small, or if an earlier one was not.
   */
  boolean bufferValue() {
    if (value == null) {
      return false;
    }
    valueLength = iterator.value(value);
    if (valueLength <= value.length) {
      return true;
    }
    value =
        valueLength <= RocksFamily.SMALL_VALUE
            ? new byte[Math.min(2 * valueLength, RocksFamily.SMALL_VALUE)]
            : null;
    return bufferValue();
  }

  byte[] bufferedValue() {
    return Arrays.copyOf(requireNonNull(value), valueLength);
  }

  /** Reads it by the rules of {@link Buffers}. */
  int bufferedValue(ByteBuffer into) {
    return Buffers.copy(requireNonNull(value), valueLength, into);
  }

  /** Copying from a buffer is much quicker than having JNI make an array. */
  byte[] value() {
    return bufferValue() ? bufferedValue() : iterator.value();
  }

  /** Reads the value by the rules of {@link Buffers}. */
  int value(ByteBuffer into) {
    if (into.hasArray()) {
      return iterator.value(into.array(), into.arrayOffset() + into.position(), into.remaining());
    }
    return into.hasRemaining()
        ? iterator.value(into.duplicate())
        : iterator.value(RocksFamily.NO_BYTES);
  }

  @Override
  public void close() {
    if (failed) {
      source.close();
    } else {
      family.iterators().giveBack(source);
    }
  }
}
