package io.bloomgate.internal.cache;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.Arrays;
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
 */
public final class ReadCache<V> {
  /** What {@link #ticket} gives when the value must not, or need not, be cached. */
  public static final long NO_TICKET = -1;

  private static final int STRIPES = 512;

  // A state packs two counts into a long: the writes in progress in the low 24 bits, and all the
  // writes that ever began in the rest. Adding BEGIN raises both.
  private static final long IN_PROGRESS = (1L << 24) - 1;
  private static final long BEGIN = (1L << 24) + 1;

  /** The JVM's bytes for one entry besides its key and value: map node, cache node and headers. */
  private static final int ENTRY_BYTES = 184;

  /** Doorkeeper slots: about two for each entry of a typical size. */
  private static final int BYTES_A_SLOT = 128;

  private final Cache<Key, Entry<V>> entries;
  private final Doorkeeper doorkeeper;
  private final AtomicLongArray stripes = new AtomicLongArray(STRIPES);
  private final AtomicLong everything = new AtomicLong();

  /** Spares a write-only workload the removals. Set before the first insert. */
  private volatile boolean used;

  /** A cached answer. */
  public static final class Entry<V> {
    private final @Nullable V value;
    private final long everything;
    private volatile boolean confirmed;

    private Entry(@Nullable V value, long everything) {
      this.value = value;
      this.everything = everything;
    }

    /** Returns the value, which all readers share, or null for "absent". */
    public @Nullable V value() {
      return value;
    }
  }

  private static final class Key {
    final ReadCache<?> owner;
    final byte[] bytes;
    final int hash;

    Key(ReadCache<?> owner, byte[] bytes, long hash) {
      this.owner = owner;
      this.bytes = bytes;
      this.hash = (int) hash;
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Key key && owner == key.owner && Arrays.equals(bytes, key.bytes);
    }

    @Override
    public int hashCode() {
      return hash;
    }
  }

  /** Creates a cache of about {@code maxBytes}, where {@code weigher} gives a value's bytes. */
  public ReadCache(long maxBytes, ToIntFunction<? super V> weigher) {
    doorkeeper = new Doorkeeper(maxBytes / BYTES_A_SLOT);
    entries =
        Caffeine.newBuilder()
            .maximumWeight(Math.max(0, maxBytes - doorkeeper.maxBytes()))
            .weigher(
                (Key key, Entry<V> entry) -> {
                  long value = entry.value == null ? 0 : weigher.applyAsInt(entry.value);
                  return (int) Math.min(Integer.MAX_VALUE, value + key.bytes.length + ENTRY_BYTES);
                })
            .executor(Runnable::run)
            .build();
  }

  private ReadCache(ReadCache<V> sibling) {
    entries = sibling.entries;
    doorkeeper = sibling.doorkeeper;
  }

  /** Returns a cache with keys of its own that shares this one's memory. */
  public ReadCache<V> sibling() {
    return new ReadCache<>(this);
  }

  /** Returns the current answer for the key, or null if there is none. */
  public @Nullable Entry<V> get(byte[] key, long hash) {
    Entry<V> entry = used ? entries.getIfPresent(new Key(this, key, hash)) : null;
    return entry != null && entry.confirmed && entry.everything == everything.get() ? entry : null;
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

  /** Caches what the backend answered, null for "absent", unless a write has begun since. */
  public void put(byte[] key, long hash, long ticket, @Nullable V value) {
    long all = everything.get();
    if (ticket == NO_TICKET || state(hash, all) != ticket) {
      return;
    }
    if (!used) {
      used = true;
    }
    Key owned = new Key(this, key.clone(), hash);
    Entry<V> entry = new Entry<>(value, all);
    entries.put(owned, entry);
    if (state(hash) == ticket) {
      entry.confirmed = true;
    } else {
      entries.asMap().remove(owned, entry);
    }
  }

  /** Keeps the key out of the cache until {@link #endWrite}. Call before the backend. */
  public void beginWrite(byte[] key, long hash) {
    stripes.getAndAdd(stripe(hash), BEGIN);
    // Looking first is much cheaper than a removal that finds nothing.
    if (used && entries.asMap().containsKey(new Key(this, key, hash))) {
      entries.invalidate(new Key(this, key, hash));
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

  /** Frees the memory of this cache and its siblings. */
  public void clear() {
    entries.invalidateAll();
  }

  private static int stripe(long hash) {
    return (int) (hash >>> 44) & (STRIPES - 1);
  }
}
