package io.bloomgate.store.internal;

import io.bloomgate.GateStats;
import io.bloomgate.PrefixShape;
import io.bloomgate.SegmentInfo;
import io.bloomgate.internal.BulkAdds;
import io.bloomgate.internal.Segments;
import io.bloomgate.internal.Segments.Candidate;
import io.bloomgate.internal.cache.CacheEntry;
import io.bloomgate.internal.cache.ReadCache;
import io.bloomgate.internal.prefix.OrderedFilters;
import io.bloomgate.internal.segment.Probe;
import io.bloomgate.internal.segment.WriteEpoch;
import io.bloomgate.store.StoreException;
import io.bloomgate.store.internal.KeyChange.Kind;
import io.bloomgate.store.internal.base.StoreErrors;
import io.bloomgate.store.internal.memory.Memtables;
import io.bloomgate.store.internal.memory.StoreMemory;
import io.bloomgate.store.internal.rocks.Buffers;
import io.bloomgate.store.internal.rocks.BulkLoad;
import io.bloomgate.store.internal.rocks.Durability;
import io.bloomgate.store.internal.rocks.ReadView;
import io.bloomgate.store.internal.rocks.RocksFamily;
import io.bloomgate.store.internal.rocks.RocksHandle;
import io.bloomgate.store.internal.rocks.SstFiles;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.function.Function;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A column family behind its filters and its cache, in bytes. Thread-safe.
 *
 * <p>A lookup is {@code StoreReader.lookUp}, which calls {@link #read} if the filter does not
 * answer. A write is {@link #writeLocked}.
 */
public final class GatedFamily extends StoreFamily {
  /** Above this, an ingest that dwarfs the family is cheaper to scan afterwards than to read. */
  private static final long LARGE_INGEST_KEYS = 100_000;

  /** Cached in place of the value of a key of which only the presence has been asked for. */
  private static final byte[] PRESENT = {};

  private final OrderedFilters filters;

  /** Those of the keys. */
  private final Segments segments;

  private final @Nullable ReadCache<byte[]> cache;
  private final Memtables memtables;

  /** False if the family's options make every lookup pass through. */
  private final boolean filtered;

  /** A lookup that the filter and the cache could not answer. */
  private record Miss(Candidate lookup, long ticket) {}

  GatedFamily(
      RocksHandle rocks,
      RocksFamily backend,
      OrderedFilters filters,
      StoreMemory memory,
      KeyLocks locks) {
    super(rocks, backend, locks);
    this.filters = filters;
    this.segments = filters.keys();
    this.cache = memory.newCache(backend);
    this.memtables = memory.add(backend);
    this.filtered = backend.traits().whyPassesThrough() == null;
  }

  public OrderedFilters filters() {
    return filters;
  }

  @Override
  public void filterPrefixes(PrefixShape shape) {
    backend.checkOpen();
    if (!filtered) {
      throw StoreErrors.refused(
          "Column family \""
              + backend.name()
              + "\" cannot be filtered: "
              + backend.traits().whyPassesThrough());
    }
    filters.declare(shape);
  }

  @Override
  public GatedFamily base() {
    return this;
  }

  @Override
  long hash(byte[] key) {
    return segments.hash(key);
  }

  @Override
  void getAll(byte[][] keys, ObjIntConsumer<byte[]> found) {
    getAll(keys, ReadView.LATEST, found);
  }

  @Override
  public void compact() {
    backend.compact();
  }

  @Override
  public List<SegmentInfo> describe() {
    return filters.describe();
  }

  public Segments segments() {
    return segments;
  }

  /** The rest of a lookup that the filter has let through: ask the cache, ask RocksDB, count. */
  public byte @Nullable [] read(byte[] key, long hash, Probe probe, ReadView view, Need need) {
    CacheEntry<byte[]> hit = cached(key, hash, view, need);
    byte[] value = hit != null ? fromCache(hit, need) : load(key, hash, view, need);
    segments.answered(probe, value != null, hit != null);
    return value;
  }

  /** As the other, but reads by the rules of {@link Buffers}, and returns -1 for an absent key. */
  public int read(byte[] key, long hash, Probe probe, ReadView view, ByteBuffer into) {
    CacheEntry<byte[]> hit = cached(key, hash, view, Need.VALUE);
    long ticket = hit != null ? ReadCache.NO_TICKET : ticket(hash, view);
    int length;
    if (hit != null) {
      length = hit.isPresent() ? Buffers.copy(hit.valueBuffer(), hit.valueLength(), into) : -1;
    } else if (ticket == ReadCache.NO_TICKET) {
      length = backend.get(view, key, into);
    } else {
      // The cache needs the value in an array.
      byte[] value = backend.get(view, key);
      offer(key, hash, ticket, value);
      length = value == null ? -1 : Buffers.copy(value, value.length, into);
    }
    segments.answered(probe, length >= 0, hit != null);
    return length;
  }

  /** Copies the cached value only if it is needed. */
  private static byte @Nullable [] fromCache(CacheEntry<byte[]> hit, Need need) {
    return need == Need.PRESENCE && hit.isPresent() ? PRESENT : hit.value();
  }

  /** Returns what the cache knows of the key, which may be that it is absent, or else null. */
  private @Nullable CacheEntry<byte[]> cached(byte[] key, long hash, ReadView view, Need need) {
    backend.checkOpen();
    CacheEntry<byte[]> hit = cache == null || !view.isLatest() ? null : cache.get(key, hash);
    return hit != null && hit.is(PRESENT) && need != Need.PRESENCE ? null : hit;
  }

  /** Asks RocksDB, offers the answer to the cache, and returns an array that the caller owns. */
  private byte @Nullable [] load(byte[] key, long hash, ReadView view, Need need) {
    long ticket = need == Need.OLD_VALUE ? ReadCache.NO_TICKET : ticket(hash, view);
    byte[] value;
    if (need == Need.PRESENCE) {
      value = backend.contains(view, key) ? PRESENT : null;
    } else {
      value = backend.get(view, key);
    }
    offer(key, hash, ticket, value);
    return value;
  }

  /**
   * A ticket is taken before a read, so that the cache can refuse a value that a write overtook.
   */
  private long ticket(long hash, ReadView view) {
    return cache == null || !view.isLatest() ? ReadCache.NO_TICKET : cache.ticket(hash);
  }

  private void offer(byte[] key, long hash, long ticket, byte @Nullable [] value) {
    if (cache != null
        && ticket != ReadCache.NO_TICKET
        && (value == null || cache.isWorthCopying(value.length))) {
      cache.put(key, hash, ticket, value);
    }
  }

  /** Gives {@code found} each value that is there, with the index of its key. */
  public void getAll(byte[][] keys, ReadView view, ObjIntConsumer<byte[]> found) {
    backend.checkOpen();
    List<Miss> misses = new ArrayList<>();
    for (Candidate lookup : segments.probeAll(keys, view.version())) {
      CacheEntry<byte[]> hit = cached(keys[lookup.index()], lookup.hash(), view, Need.VALUE);
      if (hit == null) {
        misses.add(new Miss(lookup, ticket(lookup.hash(), view)));
      } else {
        answer(lookup, hit.value(), true, found);
      }
    }
    if (!misses.isEmpty()) {
      loadAll(keys, misses, view, found);
    }
  }

  private void loadAll(
      byte[][] keys, List<Miss> misses, ReadView view, ObjIntConsumer<byte[]> found) {
    List<byte[]> wanted = new ArrayList<>(misses.size());
    misses.forEach(miss -> wanted.add(keys[miss.lookup.index()]));
    List<byte @Nullable []> values = backend.getAll(view, wanted);
    for (int i = 0; i < misses.size(); i++) {
      Miss miss = misses.get(i);
      offer(wanted.get(i), miss.lookup.hash(), miss.ticket, values.get(i));
      answer(miss.lookup, values.get(i), false, found);
    }
  }

  private void answer(
      Candidate lookup, byte @Nullable [] value, boolean cached, ObjIntConsumer<byte[]> found) {
    segments.answered(lookup.probe(), value != null, cached);
    if (value != null) {
      found.accept(value, lookup.index());
    }
  }

  /**
   * The key is in its filter before RocksDB can show it, and a rebuild waits for the epoch to end
   * before it scans, so no filter ever lacks the key.
   */
  @Override
  void writeLocked(KeyChange change, Durability durability) {
    WriteEpoch epoch =
        change.addsKey()
            ? filters.beginWrite(change.key(), change.hash(), change.value().length)
            : null;
    try {
      evict(change);
      switch (change.kind()) {
        case PUT -> backend.put(change.key(), change.value(), durability);
        case MERGE -> backend.merge(change.key(), change.value(), durability);
        case DELETE -> backend.delete(change.key(), durability);
        case DELETE_RANGE -> throw new IllegalArgumentException("A range is deleted in a batch");
      }
    } finally {
      if (epoch != null) {
        epoch.end();
      }
      afterWrite(change);
    }
    countWritten(change);
  }

  /**
   * Counts a change that RocksDB has taken against the bounds on memory, and may wait for room. A
   * range also counts towards the next rebuild of its segments.
   */
  void countWritten(KeyChange change) {
    if (change.isRange() && filtered) {
      filters.rangeDeleted(change.key(), change.value());
    }
    memtables.written(change.key(), change.value());
  }

  /** Drops the key from the cache, or all keys for a range, until {@link #afterWrite}. */
  private void evict(KeyChange change) {
    if (cache != null && change.isRange()) {
      cache.beginWriteToAll();
    } else if (cache != null) {
      cache.beginWrite(change.key(), change.hash());
    }
  }

  /**
   * Evicts a key of a batch and adds it to the filter. Call within an epoch, and flush {@code adds}
   * before RocksDB sees the batch. Then, even if this throws, call {@link #afterWrite}.
   */
  void beforeBatchWrite(KeyChange change, BulkAdds adds) {
    evict(change);
    if (change.addsKey()) {
      filters.add(adds, change.key(), change.hash(), change.value().length);
    }
  }

  /** Lets the key be cached again, and counts a delete towards its segment's next rebuild. */
  void afterWrite(KeyChange change) {
    if (cache != null && change.isRange()) {
      cache.endWriteToAll();
    } else if (cache != null) {
      cache.endWrite(change.hash());
    }
    if (change.kind() == Kind.DELETE) {
      filters.deleted(change.key(), change.hash());
    }
  }

  @Override
  byte @Nullable [] current(byte[] key, long hash, Need need) {
    Probe probe = segments.probe(key, hash, Segments.NOW);
    return probe == Probe.ABSENT ? null : read(key, hash, probe, ReadView.LATEST, need);
  }

  Memtables memtables() {
    return memtables;
  }

  @Override
  public <K, V> long bulkLoad(
      Iterator<? extends Map.Entry<? extends K, ? extends V>> entries,
      Function<K, byte[]> keys,
      Function<V, byte[]> values) {
    return new BulkLoad<>(rocks, backend, entries, keys, values).run(this::ingestFiles);
  }

  @Override
  public void ingest(List<Path> files) {
    backend.requireWritable();
    if (!files.isEmpty()) {
      ingestFiles(backend.filesToIngest(files));
    }
  }

  /**
   * Adds the files' keys to the filters first, as any write does. If they far outnumber the stored
   * keys, the filters would have to be rebuilt anyway, so lookups pass through until they are.
   */
  private void ingestFiles(SstFiles files) {
    long entries = files.entries();
    filters.countWritten(files.bytes());
    boolean scansLater =
        !filtered || (entries > LARGE_INGEST_KEYS && entries / 4 > estimatedKeys());
    WriteEpoch epoch = segments.beginWrite();
    try {
      if (scansLater) {
        ingestUnseen(files);
      } else {
        BulkAdds adds = new BulkAdds();
        files.forEachKey(key -> filters.add(adds, key, hash(key), 0));
        adds.flush();
        writeToAll(files::ingest);
      }
    } finally {
      epoch.end();
    }
  }

  private void ingestUnseen(SstFiles files) {
    Runnable resume = filters.passThrough("files are being ingested");
    try {
      writeToAll(files::ingest);
    } finally {
      filters.invalidate();
      resume.run();
    }
  }

  /** The filters know nothing of keys that are not scanned yet, and RocksDB only guesses. */
  private long estimatedKeys() {
    return Math.max(segments.estimatedKeys(), backend.property("rocksdb.estimate-num-keys"));
  }

  /** Runs a write that may change any key. */
  private void writeToAll(Runnable write) {
    stripes.withAll(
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

  @Override
  public GateStats stats() {
    return withStorageOf(List.of(backend), filters.stats());
  }

  /** Frees the filters and cache entries of a dropped family, which a view could keep alive. */
  void freeHeap() {
    filters.invalidate();
    if (cache != null) {
      cache.clear();
    }
  }

  @Override
  public void awaitFilters() {
    backend.checkOpen();
    try {
      filters.await();
    } catch (ExecutionException e) {
      throw rocks.failure("build the filters of", Objects.requireNonNull(e.getCause()));
    } catch (InterruptedException e) {
      throw interrupted(e);
    } catch (IllegalStateException closed) {
      backend.checkNotDropped();
      throw closed;
    }
  }

  @Override
  public boolean awaitFilters(Duration timeout) {
    backend.checkOpen();
    try {
      return filters.await(timeout);
    } catch (InterruptedException e) {
      throw interrupted(e);
    } catch (IllegalStateException closed) {
      backend.checkNotDropped();
      throw closed;
    }
  }

  private StoreException interrupted(InterruptedException cause) {
    Thread.currentThread().interrupt();
    return rocks.failure("wait for the filters of", cause);
  }
}
