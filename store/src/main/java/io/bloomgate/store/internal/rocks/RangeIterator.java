package io.bloomgate.store.internal.rocks;

import io.bloomgate.store.internal.rocks.FamilyTraits.Order;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.Slice;

/**
 * The entries with {@code from <= key < to}, where a null bound is none. Bounds are in byte order,
 * whichever way the column family sorts; only a custom comparator judges them itself.
 *
 * <p>Not thread-safe, and the caller keeps the database open.
 */
final class RangeIterator implements AutoCloseable {
  private final ReadOptions options;
  private final @Nullable Slice upperBound;
  private final RocksIterator iterator;
  private final byte @Nullable [] from;
  private final byte @Nullable [] to;
  private final boolean reversed;
  private final boolean backwards;

  private byte[] key = new byte[64];
  private byte @Nullable [] value = new byte[128];
  private int keyLength;
  private boolean started;
  private boolean ended;

  /**
   * Takes over {@code options}. Goes in the family's order, or with {@code ascending} in byte
   * order.
   */
  RangeIterator(
      RocksFamily family,
      ReadOptions options,
      byte @Nullable [] from,
      byte @Nullable [] to,
      boolean ascending) {
    this.from = from;
    this.to = to;
    this.reversed = family.traits().order() == Order.DESCENDING;
    this.backwards = reversed && ascending;
    // A prefix extractor would otherwise confine the iterator to one prefix.
    this.options = options.setTotalOrderSeek(true);
    this.upperBound = to == null || reversed ? null : new Slice(to);
    if (upperBound != null) {
      options.setIterateUpperBound(upperBound);
    }
    this.iterator = family.newIterator(options);
  }

  /** Moves to the next entry. Returns false only at the true end: an error throws, every time. */
  boolean next() throws RocksDBException {
    if (!ended) {
      ended = !advance();
    }
    if (ended) {
      iterator.status();
    }
    return !ended;
  }

  private boolean advance() {
    if (!started) {
      started = true;
      seek();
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
    if (!reversed) {
      return true;
    }
    if (to != null && compareKeyTo(to) >= 0) {
      // Going down, this is the excluded bound at which the seek landed.
      return !backwards && advance();
    }
    return from == null || compareKeyTo(from) >= 0;
  }

  private void seek() {
    byte[] start = reversed && !backwards ? to : from;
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

  byte[] value() {
    if (value != null) {
      // Copying from a buffer is much quicker than having JNI make an array.
      int length = iterator.value(value);
      if (length <= value.length) {
        return Arrays.copyOf(value, length);
      }
      value =
          length <= RocksFamily.SMALL_VALUE
              ? new byte[Math.min(2 * length, RocksFamily.SMALL_VALUE)]
              : null;
    }
    return iterator.value();
  }

  @Override
  public void close() {
    iterator.close();
    options.close();
    if (upperBound != null) {
      upperBound.close();
    }
  }
}
