package io.bloomgate.store.internal.rocks;

import static java.util.Objects.requireNonNull;

import io.bloomgate.store.internal.rocks.FamilyTraits.Order;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;
import org.rocksdb.AbstractSlice;
import org.rocksdb.DirectSlice;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksIterator;
import org.rocksdb.Slice;

/**
 * A RocksDB iterator, with the options and bounds that it points to and that must outlive it.
 *
 * <p>RocksDB's bounds include the start and exclude the end, in the family's order. In a family
 * that is stored in reverse, the range therefore starts at {@code to} and has no end, and {@link
 * RangeIterator} trims it.
 */
final class NativeIterator implements AutoCloseable {
  /** The most bytes in a bound that can be replaced. */
  static final int BOUND_BYTES = 256;

  /** The slot of an iterator that serves only one scan. */
  static final int NO_SLOT = -1;

  private final RocksFamily family;
  private final boolean reversed;
  private final ReadOptions options;
  private final @Nullable Bound lower;
  private final @Nullable Bound upper;
  private final RocksIterator iterator;
  private final int slot;

  /** Takes over {@code options}. With a slot in the {@link IteratorPool}, its bounds can change. */
  NativeIterator(
      RocksFamily family,
      ReadOptions options,
      byte @Nullable [] from,
      byte @Nullable [] to,
      int slot) {
    this.reversed = family.traits().order() == Order.DESCENDING;
    this.family = family;
    this.options = options;
    this.slot = slot;
    byte[] start = reversed ? to : from;
    this.lower = start == null ? null : new Bound(start, slot != NO_SLOT);
    this.upper = to == null || reversed ? null : new Bound(to, slot != NO_SLOT);
    if (lower != null) {
      options.setIterateLowerBound(lower.slice);
    }
    if (upper != null) {
      options.setIterateUpperBound(upper.slice);
    }
    this.iterator = family.newIterator(options);
    family.holdHandle();
  }

  RocksIterator iterator() {
    return iterator;
  }

  int slot() {
    return slot;
  }

  /** Replaces the bounds, by ones that are null where the old ones were. A seek must follow. */
  void setBounds(byte @Nullable [] from, byte @Nullable [] to) {
    byte[] start = reversed ? to : from;
    if (lower != null && start != null) {
      lower.set(start);
    }
    if (upper != null && to != null) {
      upper.set(to);
    }
  }

  @Override
  public void close() {
    iterator.close();
    options.close();
    if (lower != null) {
      lower.slice.close();
    }
    if (upper != null) {
      upper.slice.close();
    }
    family.releaseHandle();
  }

  /** A copy of a key in native memory. */
  private static final class Bound {
    final AbstractSlice<?> slice;
    private final @Nullable ByteBuffer memory;
    private int length;

    Bound(byte[] key, boolean replaceable) {
      this.length = key.length;
      this.memory = replaceable ? ByteBuffer.allocateDirect(BOUND_BYTES).put(0, key) : null;
      this.slice = memory == null ? new Slice(key) : new DirectSlice(memory, length);
    }

    void set(byte[] key) {
      requireNonNull(memory).put(0, key);
      if (key.length != length) {
        length = key.length;
        ((DirectSlice) slice).setLength(length);
      }
    }
  }
}
