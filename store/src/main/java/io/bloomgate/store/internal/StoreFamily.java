package io.bloomgate.store.internal;

import io.bloomgate.GateStats;
import io.bloomgate.PrefixShape;
import io.bloomgate.SegmentInfo;
import io.bloomgate.store.internal.KeyChange.Kind;
import io.bloomgate.store.internal.rocks.Durability;
import io.bloomgate.store.internal.rocks.FamilyProperties;
import io.bloomgate.store.internal.rocks.FamilyStorage;
import io.bloomgate.store.internal.rocks.FamilyTraits.Order;
import io.bloomgate.store.internal.rocks.RocksFamily;
import io.bloomgate.store.internal.rocks.RocksHandle;
import java.nio.file.Path;
import java.time.Duration;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.Lock;
import java.util.function.Function;
import java.util.function.ObjIntConsumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A column family as its users write to it, in bytes. This class has what is the same whether its
 * entries expire or not: the locks on its keys, and the writes that read first. Thread-safe.
 */
public abstract sealed class StoreFamily permits GatedFamily, ExpiringFamily {
  /** What the caller of a lookup needs from it. */
  public enum Need {
    VALUE,
    /** A result that is not null means only that the key is there. */
    PRESENCE,
    /** A value that is about to be replaced, and so is not worth caching. */
    OLD_VALUE
  }

  final RocksHandle rocks;
  final RocksFamily backend;
  final KeyLocks locks;
  final KeyLocks.Stripes stripes;

  StoreFamily(RocksHandle rocks, RocksFamily backend, KeyLocks locks) {
    this.rocks = rocks;
    this.backend = backend;
    this.locks = locks;
    this.stripes = locks.new Stripes();
  }

  /** Returns the column family that has this one's name in RocksDB. */
  public abstract GatedFamily base();

  /** Returns that family without its gate, for what needs none, such as scans and checks. */
  public final RocksFamily backend() {
    return backend;
  }

  public final RocksHandle rocks() {
    return rocks;
  }

  public final Order order() {
    return backend.traits().order();
  }

  final int id() {
    return backend.id();
  }

  abstract long hash(byte[] key);

  /** The lookup of a conditional write, which has the key encoded, hashed and locked already. */
  abstract byte @Nullable [] current(byte[] key, long hash, Need need);

  /** As {@link #current} for many keys. Gives {@code found} each value, with its key's index. */
  abstract void getAll(byte[][] keys, ObjIntConsumer<byte[]> found);

  /** Writes one key whose lock the caller holds. */
  abstract void writeLocked(KeyChange change, Durability durability);

  /** Prepares a write, and refuses a key that RocksDB would not find again. */
  public final KeyChange change(Kind kind, byte[] key, byte[] value) {
    if (kind != Kind.DELETE) {
      backend.requireFindable(key);
    }
    return new KeyChange(this, kind, key, hash(key), value);
  }

  public final void write(KeyChange change, Durability durability) {
    Lock lock = lock(change.hash(), false);
    try {
      writeLocked(change, durability);
    } finally {
      lock.unlock();
    }
  }

  /** Returns whether the key was absent, and so has been written. */
  public final boolean putIfAbsent(KeyChange put, Durability durability) {
    Lock lock = lock(put.hash(), true);
    try {
      if (current(put.key(), put.hash(), Need.PRESENCE) != null) {
        return false;
      }
      writeLocked(put, durability);
      return true;
    } finally {
      lock.unlock();
    }
  }

  /**
   * Replaces the value by the function's result, and returns the old one. Null stands for absent.
   * To change nothing, the function returns the very array {@link KeyChange#NO_VALUE}.
   */
  public final byte @Nullable [] update(
      byte[] key, UnaryOperator<byte @Nullable []> function, Durability durability) {
    // The function could change an array that the caller passed as the key.
    byte[] owned = key.clone();
    long hash = hash(owned);
    Lock lock = lock(hash, true);
    try {
      byte[] old = current(owned, hash, Need.OLD_VALUE);
      byte[] next = locks.callBack(() -> function.apply(old));
      if (next != null && next != KeyChange.NO_VALUE) {
        writeLocked(change(Kind.PUT, owned, next), durability);
      } else if (next == null && old != null) {
        writeLocked(change(Kind.DELETE, owned, KeyChange.NO_VALUE), durability);
      }
      return old;
    } finally {
      lock.unlock();
    }
  }

  private Lock lock(long hash, boolean exclusive) {
    beforeLocking();
    return stripes.lock(stripe(hash), exclusive || !sharesLocks());
  }

  /** Call before each write, with no lock held. */
  void beforeLocking() {
    backend.requireWritable();
  }

  /** Returns whether plain writes of one key may run at the same time. */
  boolean sharesLocks() {
    return true;
  }

  /** Under a custom comparator, equal keys may have different hashes, so all share one stripe. */
  final int stripe(long hash) {
    return order() == Order.CUSTOM ? 0 : (int) hash & (KeyLocks.STRIPES - 1);
  }

  /** Adds the locks that a batch needs here to a list for {@link KeyLocks#withLocks}. */
  void collectLocks(BitSet needed, boolean exclusive, boolean hasRange, List<Lock> into) {
    stripes.collect(needed, exclusive || !sharesLocks(), into);
  }

  /** Writes sorted entries as SST files and ingests them. Returns their number. */
  public abstract <K, V> long bulkLoad(
      Iterator<? extends Map.Entry<? extends K, ? extends V>> entries,
      Function<K, byte[]> keys,
      Function<V, byte[]> values);

  public abstract void ingest(List<Path> files);

  public abstract void compact();

  /** Has scans use a filter of these prefixes, whether it pays or not. */
  public abstract void filterPrefixes(PrefixShape shape);

  /** Waits for the upkeep that is due, and throws if a rebuild fails. */
  public abstract void awaitFilters();

  /** Waits through retries, and returns false on a time-out. */
  public abstract boolean awaitFilters(Duration timeout);

  /** Asks RocksDB for the disk and native memory, which are 0 once it is closed or dropped. */
  public abstract GateStats stats();

  /** Adds the disk and native memory of these column families, unless the store is closed. */
  static GateStats withStorageOf(List<RocksFamily> families, GateStats stats) {
    List<FamilyStorage> all = families.stream().map(FamilyStorage::new).toList();
    try {
      return stats.withStorage(
          all.stream().mapToLong(FamilyStorage::diskBytes).sum(),
          all.stream().mapToLong(FamilyStorage::nativeBytes).sum());
    } catch (IllegalStateException closed) {
      return stats;
    }
  }

  public abstract List<SegmentInfo> describe();

  /** Returns RocksDB's properties of the column family that takes this one's writes. */
  public <T> T property(Function<FamilyProperties, T> read) {
    return read.apply(new FamilyProperties(backend));
  }

  public long longProperty(String name) {
    return property(properties -> properties.number(name));
  }
}
