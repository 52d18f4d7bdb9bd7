package io.bloomgate.internal.cache;

import com.github.benmanes.caffeine.cache.Cache;
import io.bloomgate.internal.cache.CacheEntry.Origin;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Hot values and repeated false positives, bounded in bytes, and never stale.
 *
 * <p>Keys map to stripes. A stripe's state counts the writes in progress, and changes with each
 * one. A write changes the state, then removes its key, and only then goes to the backend. A load
 * takes a {@link #ticket} with the state before it goes to the backend, and gets none during a
 * write. It then inserts its entry as unconfirmed, reads the state again, and confirms the entry
 * only if the state is the same. Either that second read sees the write, or the write's removal
 * comes after the insert and finds it. Lookups ignore unconfirmed entries.
 *
 * <p>A write to unknown keys does the same with one state for the whole cache. Each entry keeps the
 * state under which it was loaded, and counts only while that is current, so nothing is removed.
 *
 * <p>Several backends can share the memory: each has a cache of its own, made by {@link #sibling}.
 * Caches that are made by {@link #shared} share theirs with all others in the JVM.
 */
public final class ReadCache<V> {
  /** What {@link #ticket} gives when the value must not, or need not, be cached. */
  public static final long NO_TICKET = -1;

  private static final int STRIPES = 512;

  // A state packs two counts into a long: the writes in progress in the low 24 bits, and all the
  // writes that ever began in the rest. Adding BEGIN raises both.
  private static final long IN_PROGRESS = (1L << 24) - 1;
  private static final long BEGIN = (1L << 24) + 1;

  /** A value that takes more than one in so many of the bytes would displace too much. */
  private static final int LARGEST_VALUE_ONE_IN = 8;

  /** The cache that this one is a sibling of, or else this one. */
  private final ReadCache<V> first;

  private final ToIntFunction<? super V> weigher;
  private final CacheMemory memory;
  private final boolean isShared;
  private final AtomicBoolean closed = new AtomicBoolean();

  // Copies from the memory, which save a lookup one load.
  private final Cache<CacheEntry<?>, CacheEntry<?>> entries;
  private final Doorkeeper doorkeeper;
  private final AtomicLongArray stripes = new AtomicLongArray(STRIPES);
  private final AtomicLong everything = new AtomicLong();

  /** Spares a write-only workload the removals. Set before the first insert. */
  private volatile boolean used;

  /** No state of the cache is ever that of this origin, so lookups ignore its entries. */
  private final Origin<V> unconfirmed = new Origin<>(this, NO_TICKET);

  /** The last origin that was made. A race on this field only makes another. */
  private Origin<V> latest = unconfirmed;

  /** Creates a cache of about {@code maxBytes}, where {@code weigher} gives a value's bytes. */
  public ReadCache(long maxBytes, ToIntFunction<? super V> weigher) {
    this(null, new CacheMemory(maxBytes), false, weigher);
  }

  private ReadCache(
      @Nullable ReadCache<V> first,
      CacheMemory memory,
      boolean isShared,
      ToIntFunction<? super V> weigher) {
    this.first = first != null ? first : this;
    this.weigher = weigher;
    this.memory = memory;
    this.isShared = isShared;
    this.entries = memory.entries;
    this.doorkeeper = memory.doorkeeper;
  }

  /**
   * Returns a cache in the JVM's shared memory, which the caller must close. It holds only arrays,
   * so that the shared memory never refers to a class of the application.
   */
  public static ReadCache<byte[]> shared() {
    return new ReadCache<>(null, SharedCacheMemory.join(), true, value -> value.length);
  }

  /** Returns a cache with keys of its own that shares this one's memory. */
  public ReadCache<V> sibling() {
    return new ReadCache<>(first, memory, isShared, weigher);
  }

  /** Returns whether a value is small enough to be worth copying for this cache. */
  public boolean isWorthCopying(int valueBytes) {
    return valueBytes <= memory.maxBytes() / LARGEST_VALUE_ONE_IN;
  }

  /** Returns the current answer for the key, or null if there is none. */
  public @Nullable CacheEntry<V> get(byte[] key, long hash) {
    if (!used) {
      return null;
    }
    @SuppressWarnings("unchecked") // Only this cache puts entries under its keys.
    CacheEntry<V> entry = (CacheEntry<V>) entries.getIfPresent(toFind(key, hash));
    return entry != null && entry.origin.state() == everything.get() ? entry : null;
  }

  private CacheEntry<V> toFind(byte[] key, long hash) {
    return CacheEntry.toFind(unconfirmed, key, hash);
  }

  int weigh(V value) {
    return weigher.applyAsInt(value);
  }

  /** Call after a miss, before asking the backend. Gives a ticket only for a key that recurs. */
  public long ticket(long hash) {
    return doorkeeper.seenBefore(hash) ? state(hash) : NO_TICKET;
  }

  /**
   * Returns a number that stays the same only while no write to the key begins, or {@link
   * #NO_TICKET} if one is in progress. It is a ticket for any key, recurring or not.
   */
  public long state(long hash) {
    return state(hash, everything.get());
  }

  private long state(long hash, long all) {
    long stripe = stripes.get(stripe(hash));
    // Neither count of writes begun ever falls, so their sum changes whenever one does.
    return ((stripe | all) & IN_PROGRESS) != 0 ? NO_TICKET : stripe + all;
  }

  /**
   * Caches what the backend answered, null for "absent", unless a write has begun since. The caller
   * may go on to change its arrays.
   */
  public void put(byte[] key, long hash, long ticket, @Nullable V value) {
    long all = everything.get();
    if (ticket == NO_TICKET || state(hash, all) != ticket) {
      return;
    }
    if (!used) {
      used = true;
    }
    CacheEntry<V> entry = CacheEntry.of(unconfirmed, key, hash, value);
    // A put would keep the old entry alive as the key of the new one.
    while (entries.asMap().putIfAbsent(entry, entry) != null) {
      entries.invalidate(entry);
    }
    // As with a write, either this sees the close, or the close finds the entry.
    if (state(hash) == ticket && !first.closed.get()) {
      Origin<V> origin = latest;
      if (origin.state() != all) {
        origin = new Origin<>(this, all);
        latest = origin;
      }
      entry.origin = origin;
    } else {
      entries.invalidate(entry);
    }
  }

  /** Keeps the key out of the cache until {@link #endWrite}. Call before the backend. */
  public void beginWrite(byte[] key, long hash) {
    stripes.getAndAdd(stripe(hash), BEGIN);
    // Looking first is much cheaper than a removal that finds nothing.
    if (used && entries.asMap().containsKey(toFind(key, hash))) {
      entries.invalidate(toFind(key, hash));
    }
  }

  /**
   * Call once for each {@link #beginWrite}, even one that threw, when the backend shows the write
   * or never will.
   */
  public void endWrite(long hash) {
    stripes.getAndDecrement(stripe(hash));
  }

  /** As {@link #beginWrite}, for every key. */
  public void beginWriteToAll() {
    everything.getAndAdd(BEGIN);
  }

  /** Call once for each {@link #beginWriteToAll}. */
  public void endWriteToAll() {
    everything.getAndDecrement();
  }

  /** Gives back the memory of this one cache, whose backend is gone. */
  public void clear() {
    if (used) {
      entries.asMap().keySet().removeIf(entry -> entry.origin.cache() == this);
    }
  }

  /** Gives back the memory of this cache and its siblings, which cache nothing from then on. */
  public void close() {
    if (first.closed.getAndSet(true)) {
      return;
    }
    try {
      entries.asMap().keySet().removeIf(entry -> entry.origin.cache().first == first);
    } finally {
      if (isShared) {
        SharedCacheMemory.leave();
      }
    }
  }

  private static int stripe(long hash) {
    return (int) (hash >>> 44) & (STRIPES - 1);
  }
}
