package io.bloomgate.store;

import static java.util.Objects.requireNonNull;

import io.bloomgate.Codec;
import io.bloomgate.KeyPrefix;
import io.bloomgate.internal.Segments;
import io.bloomgate.internal.prefix.PrefixScans;
import io.bloomgate.internal.prefix.PrefixScans.OpenedScan;
import io.bloomgate.internal.prefix.Prefixes;
import io.bloomgate.internal.segment.Probe;
import io.bloomgate.store.internal.ExpiringFamily;
import io.bloomgate.store.internal.ExpiringView;
import io.bloomgate.store.internal.GatedFamily;
import io.bloomgate.store.internal.StoreDatabase;
import io.bloomgate.store.internal.StoreFamily;
import io.bloomgate.store.internal.StoreFamily.Need;
import io.bloomgate.store.internal.StoreSnapshot;
import io.bloomgate.store.internal.base.StoreErrors;
import io.bloomgate.store.internal.rocks.Buffers;
import io.bloomgate.store.internal.rocks.FamilyTraits.Order;
import io.bloomgate.store.internal.rocks.ReadView;
import io.bloomgate.store.internal.rocks.RocksCursor;
import io.bloomgate.store.internal.rocks.RocksHandle;
import java.nio.BufferOverflowException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The reads of a {@link KeyValueStore} or a {@link Snapshot}.
 *
 * <p>All are thread-safe. They keep none of the caller's arrays, and the caller owns what they
 * return. A null key gives a {@link NullPointerException}, data that cannot be read a {@link
 * StoreException}, and use after a close or a drop an {@link IllegalStateException}.
 */
public sealed class StoreReader<K, V> permits KeyValueStore, Snapshot {
  final StoreDatabase database;

  /** What takes this reader's writes. Unless its entries expire, that is {@link #family}. */
  final StoreFamily target;

  final GatedFamily family;
  final Codec<K> keys;
  final Codec<V> values;
  private final ReadView view;

  /** If this is set, it answers in place of {@link #family}. */
  private final @Nullable ExpiringView expiring;

  // Copies from the family and the view, so that a skipped lookup loads nothing through those.
  private final Segments segments;
  private final PrefixScans scans;
  private final long version;
  private final RocksHandle rocks;

  /** With null for the snapshot, it reads the latest state. */
  StoreReader(
      StoreDatabase database,
      StoreFamily target,
      Codec<K> keys,
      Codec<V> values,
      @Nullable StoreSnapshot snapshot) {
    this.database = database;
    this.target = target;
    this.family = target.base();
    this.keys = requireNonNull(keys, "key codec is null");
    this.values = requireNonNull(values, "value codec is null");
    this.view = snapshot == null ? ReadView.LATEST : snapshot.viewOf(family);
    if (target instanceof ExpiringFamily expires) {
      this.expiring = snapshot == null ? expires.latest() : snapshot.viewOf(expires);
    } else {
      this.expiring = null;
    }
    this.segments = family.segments();
    this.scans = family.filters().scans();
    this.version = view.version();
    this.rocks = family.rocks();
  }

  /** Creates a reader of the same column family as {@code store}, in a snapshot. */
  StoreReader(StoreReader<K, V> store, StoreSnapshot snapshot) {
    this(store.database, store.target, store.keys, store.values, snapshot);
  }

  /** Returns the key's value, or null if it is absent. */
  public final @Nullable V get(K key) {
    return decode(lookUp(key, Need.VALUE));
  }

  /**
   * Puts the key's encoded value into a heap or direct buffer, at its position, which moves past
   * it. Returns the value's length, or -1 if the key is absent.
   *
   * @throws BufferOverflowException if it does not fit. The position stays, but the bytes from
   *     there to the limit may have changed.
   */
  public final int get(K key, ByteBuffer buffer) {
    Buffers.writable(buffer);
    if (expiring != null) {
      byte[] value = lookUp(key, Need.VALUE);
      return value == null
          ? -1
          : Buffers.advance(buffer, Buffers.copy(value, value.length, buffer));
    }
    byte[] bytes = encodeKey(key);
    long hash = segments.hash(bytes);
    view.checkOpen();
    Probe probe = segments.probe(bytes, hash, version);
    int length = probe == Probe.ABSENT ? -1 : family.read(bytes, hash, probe, view, buffer);
    return length < 0 ? -1 : Buffers.advance(buffer, length);
  }

  /** Returns whether the key is there. */
  public final boolean contains(K key) {
    return lookUp(key, Need.PRESENCE) != null;
  }

  /**
   * A lookup: encode, ask the filter, and unless that says absent, {@link GatedFamily#read}.
   *
   * <p>Most absent keys end at the filter, which counts them itself. Up to there the path takes no
   * lock and allocates only the encoded key. Its speed depends on inlining and on few dependent
   * loads, which is why this half is here, and the other half is not.
   */
  private byte @Nullable [] lookUp(K key, Need need) {
    byte[] bytes = encodeKey(key);
    if (expiring != null) {
      return expiring.lookUp(bytes, need);
    }
    long hash = segments.hash(bytes);
    if (version != Segments.NOW) {
      view.checkOpen();
    }
    Probe probe = segments.probe(bytes, hash, version);
    return probe == Probe.ABSENT ? null : family.read(bytes, hash, probe, view, need);
  }

  /**
   * Returns a fixed-size list of the values in the order of the keys, with null for the absent.
   * Each is as by {@link #get}; to read them all at one moment, use a snapshot.
   */
  public final List<@Nullable V> getAll(Collection<? extends K> wanted) {
    view.checkOpen();
    // One call, as the collection may be a concurrent one whose size changes.
    Object[] given = requireNonNull(wanted, "the collection of keys is null").toArray();
    int count = given.length;
    byte[][] encoded = new byte[count][];
    for (int i = 0; i < count; i++) {
      @SuppressWarnings("unchecked") // It came from a collection of K.
      K key = (K) given[i];
      encoded[i] = encodeKey(key);
    }
    @SuppressWarnings("unchecked") // It is only seen through the list.
    List<@Nullable V> result = Arrays.asList((V[]) new Object[count]);
    ObjIntConsumer<byte[]> found = (value, index) -> result.set(index, values.decode(value));
    if (expiring != null) {
      expiring.getAll(encoded, found);
    } else {
      family.getAll(encoded, view, found);
    }
    return result;
  }

  /** Returns the entry with the lowest key, or null if there is none. */
  public final Map.@Nullable Entry<K, V> first() {
    return firstOf(scan().ascending());
  }

  /** Returns the entry with the highest key, or null if there is none. */
  public final Map.@Nullable Entry<K, V> last() {
    return firstOf(scan().descending());
  }

  /** Returns the entry with the highest key at or below {@code key}, or null if there is none. */
  public final Map.@Nullable Entry<K, V> floor(K key) {
    try (Cursor<K, V> cursor = scan()) {
      return firstOf(cursor.descending().seek(key));
    }
  }

  /** Returns the entry with the lowest key at or above {@code key}, or null if there is none. */
  public final Map.@Nullable Entry<K, V> ceiling(K key) {
    return firstOf(scanBytes(encodeKey(key), null).ascending());
  }

  private Map.@Nullable Entry<K, V> firstOf(Cursor<K, V> cursor) {
    try (cursor) {
      return cursor.next() ? cursor.entry() : null;
    }
  }

  /** Scans every entry. */
  public final Cursor<K, V> scan() {
    return scanBytes(null, null);
  }

  /**
   * Scans the entries with {@code from <= key < to} by their encoded bytes, where null is no bound.
   * They come in encoded order, or descending from a column family that is stored in reverse.
   *
   * @throws IllegalArgumentException if {@code from} is above {@code to}
   */
  public final Cursor<K, V> scan(@Nullable K from, @Nullable K to) {
    byte[] low = encodeBound(from);
    byte[] high = encodeBound(to);
    requireOrdered(low, high);
    return scanBytes(low, high);
  }

  /**
   * As {@link #scan(Object, Object)}, between two prefixes: from the first key that has {@code
   * from}, up to but without those that have {@code to}.
   */
  public final Cursor<K, V> scanBetween(@Nullable KeyPrefix<K> from, @Nullable KeyPrefix<K> to) {
    byte[] low = from == null ? null : from.bytes();
    byte[] high = to == null ? null : to.bytes();
    requireOrdered(low, high);
    return scanBytes(low, high);
  }

  /** Scans the entries whose encoded key starts with the encoded {@code prefix}. */
  public final Cursor<K, V> scanPrefix(K prefix) {
    return prefixCursor(encodeKey(prefix));
  }

  /** Scans the entries whose key has this prefix, such as the leading parts of a composite key. */
  public final Cursor<K, V> scanPrefix(KeyPrefix<K> prefix) {
    return prefixCursor(requireNonNull(prefix, "prefix is null").bytes());
  }

  /** Returns whether any encoded key starts with the encoded {@code prefix}. */
  public final boolean containsPrefix(K prefix) {
    return hasEntry(scanPrefix(prefix));
  }

  /** Returns whether any key has this prefix. */
  public final boolean containsPrefix(KeyPrefix<K> prefix) {
    return hasEntry(scanPrefix(prefix));
  }

  private static boolean hasEntry(Cursor<?, ?> cursor) {
    try (cursor) {
      return cursor.next();
    }
  }

  /**
   * A scan: ask the prefix filters, and unless they say empty, RocksDB. The array may be the
   * caller's, so it is not kept.
   */
  private Cursor<K, V> prefixCursor(byte[] prefix) {
    if (expiring != null) {
      return scanBytes(prefix, Prefixes.end(prefix));
    }
    OpenedScan scan = scans.probePrefix(prefix, version);
    return new Cursor<>(this, scan == null ? skip() : openPrefix(prefix, scan));
  }

  /** As {@link #prefixCursor}, for bounds that are in order. */
  final Cursor<K, V> scanBytes(byte @Nullable [] from, byte @Nullable [] to) {
    if (expiring != null) {
      return new Cursor<>(this, expiring.scan(from, to));
    }
    OpenedScan scan = scans.probeRange(from, to, version);
    return new Cursor<>(this, scan == null ? skip() : open(from, to, scan));
  }

  /** Filters pass through once the store is closed, but know nothing of a closed snapshot. */
  private @Nullable RocksCursor skip() {
    if (version != Segments.NOW) {
      view.checkOpen();
    }
    return null;
  }

  private RocksCursor openPrefix(byte[] prefix, OpenedScan scan) {
    if (family.order() == Order.CUSTOM) {
      throw StoreErrors.refused("Under a custom comparator a prefix is not a range");
    }
    return open(prefix, Prefixes.end(prefix), scan);
  }

  private RocksCursor open(byte @Nullable [] from, byte @Nullable [] to, OpenedScan scan) {
    return family.backend().scan(view, from, to, scan::answered);
  }

  final void checkNotDropped() {
    family.backend().checkNotDropped();
  }

  final void checkStoreOpen() {
    rocks.checkOpen();
  }

  final byte @Nullable [] encodeBound(@Nullable K bound) {
    return bound == null ? null : encodeKey(bound);
  }

  final void requireOrdered(byte @Nullable [] from, byte @Nullable [] to) {
    if (from != null
        && to != null
        && family.order() != Order.CUSTOM
        && Arrays.compareUnsigned(from, to) > 0) {
      throw new IllegalArgumentException("The range's start is above its end, in encoded order");
    }
  }

  final void requireIn(StoreDatabase expected) {
    if (database != expected) {
      throw new IllegalArgumentException("The column family belongs to another store");
    }
  }

  final byte[] encodeKey(K key) {
    return keys.encode(requireNonNull(key, "key is null"));
  }

  final byte[] encodeValue(V value) {
    return requireNonNull(
        values.encode(requireNonNull(value, "value is null")), "the value codec returned null");
  }

  final @Nullable V decode(byte @Nullable [] value) {
    return value == null ? null : values.decode(value);
  }
}
