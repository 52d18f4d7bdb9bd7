package io.bloomgate.store;

import io.bloomgate.internal.Segments;
import io.bloomgate.internal.Segments.Candidate;
import io.bloomgate.internal.cache.ReadCache;
import io.bloomgate.internal.segment.Probe;
import io.bloomgate.internal.segment.WriteEpoch;
import io.bloomgate.store.Change.Kind;
import io.bloomgate.store.Traits.Order;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.Lock;
import java.util.function.ObjIntConsumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A column family behind its filters and cache: the path of every read and write, in bytes. */
final class Family {
  /** Above this, an ingest that dwarfs the family is cheaper to scan afterwards than to read. */
  private static final long LARGE_INGEST_KEYS = 100_000;

  final Database database;
  final Column column;
  final Segments segments;
  final boolean gated;

  private final Rocks rocks;
  private final @Nullable ReadCache<byte[]> cache;

  /** What a lookup is for. */
  enum Need {
    VALUE,
    /** A result that is not null means only that the key is there. */
    PRESENCE,
    /** A value that is about to be replaced, and so is not worth caching. */
    OLD_VALUE
  }

  /** A lookup that the filter and the cache could not answer. */
  private record Miss(Candidate lookup, long ticket) {}

  Family(Database database, Column column, Segments segments, @Nullable ReadCache<byte[]> cache) {
    this.database = database;
    this.column = column;
    this.segments = segments;
    this.gated = column.traits.whyUngated() == null;
    this.rocks = column.rocks;
    this.cache = cache;
  }

  /** Answers a lookup that the filter has admitted, with an array that the caller owns. */
  byte @Nullable [] load(byte[] key, long hash, Probe probe, Moment moment, Need need) {
    ReadCache.Entry<byte[]> hit = cached(key, hash, probe, moment);
    if (hit != null) {
      return need == Need.PRESENCE ? hit.value() : copy(hit.value());
    }
    long ticket = need == Need.OLD_VALUE ? ReadCache.NO_TICKET : ticket(hash, moment);
    byte[] value;
    if (need != Need.PRESENCE || ticket != ReadCache.NO_TICKET) {
      value = moment.read(read -> column.get(read, key));
    } else {
      value = moment.read(read -> column.contains(read, key)) ? Change.NO_VALUE : null;
    }
    loaded(key, hash, probe, ticket, value);
    return value;
  }

  /** Gives {@code found} each value that is there, with the index of its key. */
  void getAll(byte[][] keys, Moment moment, ObjIntConsumer<byte[]> found) {
    rocks.guard.checkOpen();
    List<Miss> misses = new ArrayList<>();
    for (Candidate lookup : segments.probeAll(keys, moment.version())) {
      ReadCache.Entry<byte[]> hit =
          cached(keys[lookup.index()], lookup.hash(), lookup.probe(), moment);
      if (hit == null) {
        misses.add(new Miss(lookup, ticket(lookup.hash(), moment)));
      } else if (hit.value() != null) {
        found.accept(hit.value().clone(), lookup.index());
      }
    }
    if (!misses.isEmpty()) {
      loadAll(keys, misses, moment, found);
    }
  }

  private void loadAll(
      byte[][] keys, List<Miss> misses, Moment moment, ObjIntConsumer<byte[]> found) {
    List<byte[]> wanted = new ArrayList<>(misses.size());
    misses.forEach(miss -> wanted.add(keys[miss.lookup.index()]));
    List<byte @Nullable []> values = moment.read(read -> column.getAll(read, wanted));
    for (int i = 0; i < misses.size(); i++) {
      Candidate lookup = misses.get(i).lookup;
      byte[] value = values.get(i);
      loaded(wanted.get(i), lookup.hash(), lookup.probe(), misses.get(i).ticket, value);
      if (value != null) {
        found.accept(value, lookup.index());
      }
    }
  }

  private ReadCache.@Nullable Entry<byte[]> cached(
      byte[] key, long hash, Probe probe, Moment moment) {
    rocks.guard.checkOpen();
    ReadCache.Entry<byte[]> hit = cache == null || !moment.isNow() ? null : cache.get(key, hash);
    if (hit != null) {
      segments.answered(probe, hit.value() != null, true);
    }
    return hit;
  }

  private long ticket(long hash, Moment moment) {
    return cache == null || !moment.isNow() ? ReadCache.NO_TICKET : cache.ticket(hash);
  }

  private void loaded(byte[] key, long hash, Probe probe, long ticket, byte @Nullable [] value) {
    if (cache != null && ticket != ReadCache.NO_TICKET) {
      cache.put(key, hash, ticket, copy(value));
    }
    segments.answered(probe, value != null, false);
  }

  private static byte @Nullable [] copy(byte @Nullable [] value) {
    return value == null ? null : value.clone();
  }

  void write(Change change, boolean sync) {
    Lock lock = lock(change.hash(), false);
    try {
      apply(change, sync);
    } finally {
      lock.unlock();
    }
  }

  boolean putIfAbsent(Change put, Moment now, boolean sync) {
    Lock lock = lock(put.hash(), true);
    try {
      if (current(put.key(), put.hash(), now, Need.PRESENCE) != null) {
        return false;
      }
      apply(put, sync);
      return true;
    } finally {
      lock.unlock();
    }
  }

  /**
   * Replaces the value, null for absent, by the function's result, unless that is the very array
   * {@link Change#NO_VALUE}. Returns the old value.
   */
  byte @Nullable [] update(
      byte[] key, UnaryOperator<byte @Nullable []> function, Moment now, boolean sync) {
    // The function could change an array that the caller passed as the key.
    byte[] owned = key.clone();
    long hash = segments.hash(owned);
    Lock lock = lock(hash, true);
    try {
      byte[] old = current(owned, hash, now, Need.OLD_VALUE);
      byte[] next = database.locks.callBack(() -> function.apply(old));
      if (next != null && next != Change.NO_VALUE) {
        apply(Change.of(this, Kind.PUT, owned, next), sync);
      } else if (next == null && old != null) {
        apply(Change.of(this, Kind.DELETE, owned, Change.NO_VALUE), sync);
      }
      return old;
    } finally {
      lock.unlock();
    }
  }

  private byte @Nullable [] current(byte[] key, long hash, Moment now, Need need) {
    Probe probe = segments.probe(key, hash, Segments.NOW);
    return probe.isAbsent() ? null : load(key, hash, probe, now, need);
  }

  private Lock lock(long hash, boolean exclusive) {
    rocks.requireWritable();
    return database.locks.lock(stripe(hash), exclusive);
  }

  int stripe(long hash) {
    return column.traits.order() == Order.CUSTOM ? 0 : (int) hash & (KeyLocks.STRIPES - 1);
  }

  private void apply(Change change, boolean sync) {
    WriteEpoch epoch = change.addsKey() ? segments.beginWrite(change.key(), change.hash()) : null;
    try {
      evict(change);
      column.write(change, sync);
    } finally {
      if (epoch != null) {
        epoch.end();
      }
      conclude(change);
    }
  }

  /**
   * Call within a epoch, before RocksDB sees the change. Then, even if this throws, call {@link
   * #conclude}.
   */
  void announce(Change change) {
    evict(change);
    if (change.addsKey()) {
      segments.add(change.key(), change.hash());
    }
  }

  private void evict(Change change) {
    if (cache != null) {
      cache.beginWrite(change.key(), change.hash());
    }
  }

  void conclude(Change change) {
    if (cache != null) {
      cache.endWrite(change.hash());
    }
    if (!change.addsKey()) {
      segments.deleted(change.key(), change.hash());
    }
  }

  void deleteRange(byte[] from, byte[] to, boolean sync) {
    rocks.requireWritable();
    boolean exclusive = column.traits.order() == Order.DESCENDING;
    writeToAll(exclusive, () -> column.deleteRange(from, to, sync));
    if (gated) {
      segments.rangeDeleted(from, to);
    }
  }

  void ingest(SstFiles files) {
    long entries = files.entries();
    if (!gated || entries > Math.max(LARGE_INGEST_KEYS, 4 * segments.stats().keys())) {
      Runnable resume = segments.passThrough("files are being ingested");
      try {
        writeToAll(false, files::ingest);
      } finally {
        segments.invalidate();
        resume.run();
      }
      return;
    }
    WriteEpoch epoch = segments.beginWrite();
    try {
      files.forEachKey(key -> segments.add(key, segments.hash(key)));
      writeToAll(false, files::ingest);
    } finally {
      epoch.end();
    }
  }

  /** Runs a write that may change any key. */
  private void writeToAll(boolean exclusive, Runnable write) {
    database.locks.withAllStripes(
        exclusive,
        () -> {
          if (cache != null) {
            cache.beginWriteToAll();
          }
          try {
            write.run();
          } finally {
            if (cache != null) {
              cache.endWriteToAll();
            }
          }
        });
  }
}
