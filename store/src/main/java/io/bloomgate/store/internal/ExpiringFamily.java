package io.bloomgate.store.internal;

import io.bloomgate.GateStats;
import io.bloomgate.PrefixShape;
import io.bloomgate.ScanStats;
import io.bloomgate.SegmentInfo;
import io.bloomgate.store.StoreException;
import io.bloomgate.store.internal.GenerationLog.Stamp;
import io.bloomgate.store.internal.KeyChange.Kind;
import io.bloomgate.store.internal.base.StoreErrors;
import io.bloomgate.store.internal.expiry.StoreClock;
import io.bloomgate.store.internal.expiry.StoredValues;
import io.bloomgate.store.internal.rocks.DroppedFamilyException;
import io.bloomgate.store.internal.rocks.Durability;
import io.bloomgate.store.internal.rocks.FamilyProperties;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.StampedLock;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ObjIntConsumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A column family whose entries expire. They lie in a few <i>generations</i>, each a {@link
 * GatedFamily} of its own that has taken the writes of one stretch of time. Each entry has its
 * deadline, and reads check that, so expiry is exact however late a generation is dropped.
 *
 * <ul>
 *   <li>A write goes to the newest generation. A delete is a write that has expired already.
 *   <li>The newest generation that has a key decides, even if its entry has expired. So a
 *       generation may go only after all older ones, and once every deadline in it has passed.
 *   <li>A write holds the lock of its key exclusively while it takes its deadline. So of two writes
 *       of a key, the later one has the later time.
 *   <li>Generations are added and retired under all those locks. So a write never meets a dropped
 *       one, and only a range delete changes any but the newest.
 * </ul>
 *
 * <p>{@link ExpiringView} has the reads, {@link GenerationLog} the bookkeeping, and {@link
 * GenerationTurnover} adds and drops the generations. Thread-safe.
 */
public final class ExpiringFamily extends StoreFamily {
  /** The properties that are sums over the generations. */
  private static final Set<String> SUMS =
      Set.of(
          "rocksdb.estimate-num-keys",
          "rocksdb.estimate-live-data-size",
          "rocksdb.total-sst-files-size",
          "rocksdb.live-sst-files-size",
          "rocksdb.cur-size-all-mem-tables",
          "rocksdb.size-all-mem-tables",
          "rocksdb.estimate-table-readers-mem");

  final StoreClock clock;
  final GenerationLog log;
  final GenerationTurnover turnover;
  final LongAdder scans = new LongAdder();
  final LongAdder emptyScans = new LongAdder();

  /**
   * A range delete changes all generations, and must not fall between those that one read asks. It
   * holds this exclusively. Opening a scan shares it, and a lookup only checks it afterwards.
   */
  final StampedLock rangeDeletes = new StampedLock();

  private final GatedFamily base;
  private final ExpiringView latest;

  /** The caller adds the generations, and then starts the turnover. */
  ExpiringFamily(ColumnFamilies families, GatedFamily base, StoreClock clock, long durationMillis) {
    super(base.rocks, base.backend, base.locks);
    this.base = base;
    this.clock = clock;
    this.log = new GenerationLog(base, clock, durationMillis);
    this.turnover = new GenerationTurnover(families, this);
    this.latest = new ExpiringView(this);
  }

  @Override
  public GatedFamily base() {
    return base;
  }

  public ExpiringView latest() {
    return latest;
  }

  @Override
  long hash(byte[] key) {
    return base.hash(key);
  }

  @Override
  byte @Nullable [] current(byte[] key, long hash, Need need) {
    // Nothing is cached, as that would make every later write search the cache.
    return latest.lookUp(key, Need.OLD_VALUE);
  }

  @Override
  void getAll(byte[][] keys, ObjIntConsumer<byte[]> found) {
    latest.getAll(keys, found);
  }

  @Override
  void beforeLocking() {
    backend.requireWritable();
    turnover.keepUp();
  }

  @Override
  boolean sharesLocks() {
    return false;
  }

  @Override
  void collectLocks(BitSet needed, boolean exclusive, boolean hasRange, List<Lock> into) {
    super.collectLocks(needed, exclusive, hasRange, into);
    if (hasRange) {
      into.add(rangeDeletes.asWriteLock());
    }
  }

  @Override
  void writeLocked(KeyChange change, Durability durability) {
    Stamp stamp = log.stamp();
    stamp.generation().family.writeLocked(stamped(change, stamp), durability);
  }

  private static KeyChange stamped(KeyChange change, Stamp stamp) {
    long deadline = change.kind() == Kind.DELETE ? StoredValues.DELETED : stamp.deadline();
    byte[] stored = StoredValues.of(deadline, change.value());
    return stamp.generation().family.change(Kind.PUT, change.key(), stored);
  }

  /**
   * Returns a batch's changes with those of expiring families turned into changes of their
   * generations. The caller holds the batch's locks.
   */
  static List<KeyChange> inGenerations(List<KeyChange> changes) {
    Map<ExpiringFamily, Stamp> stamps = new HashMap<>(2);
    List<KeyChange> result = new ArrayList<>(changes.size());
    for (KeyChange change : changes) {
      if (!(change.family() instanceof ExpiringFamily family)) {
        result.add(change);
        continue;
      }
      Stamp stamp = stamps.computeIfAbsent(family, unused -> family.log.stamp());
      if (!change.isRange()) {
        result.add(stamped(change, stamp));
        continue;
      }
      for (Generation generation : family.log.generations.parts()) {
        generation.family.backend.setUnchanging(false);
        generation.family.backend.countRangeDelete(change.key(), change.value());
        result.add(RangeDelete.in(generation.family, change));
      }
    }
    return result;
  }

  /** Runs something that takes no lock, again and again while generations are dropped under it. */
  <T extends @Nullable Object> T retrying(Supplier<T> action) {
    while (true) {
      backend.checkOpen();
      List<Generation> before = log.generations.parts();
      try {
        return action.get();
      } catch (DroppedFamilyException e) {
        if (before.equals(log.generations.parts())) {
          backend.checkOpen();
          throw e;
        }
      }
    }
  }

  @Override
  public <K, V> long bulkLoad(
      Iterator<? extends Map.Entry<? extends K, ? extends V>> entries,
      Function<K, byte[]> keys,
      Function<V, byte[]> values) {
    throw refused("bulkLoad", "write batches instead");
  }

  @Override
  public void ingest(List<Path> files) {
    throw refused("ingest", "the files' values have no deadlines");
  }

  @Override
  public void filterPrefixes(PrefixShape shape) {
    throw refused("filterPrefixes", "its scans always reach RocksDB");
  }

  /** Returns the exception for a call that does not combine with expiry. */
  public StoreException refused(String call, String advice) {
    backend.checkOpen();
    return StoreErrors.refused(
        String.format(
            "Column family \"%s\" has expireAfterWrite, which does not combine with %s: %s",
            backend.name(), call, advice));
  }

  @Override
  public void compact() {
    backend.requireWritable();
    turnover.runNow();
    forEachPart(GatedFamily::compact);
  }

  @Override
  public void awaitFilters() {
    backend.checkOpen();
    turnover.runNow();
    forEachPart(GatedFamily::awaitFilters);
  }

  @Override
  public boolean awaitFilters(Duration timeout) {
    long start = System.nanoTime();
    backend.checkOpen();
    turnover.runNow();
    return allParts(part -> part.awaitFilters(timeout.minusNanos(System.nanoTime() - start)));
  }

  private void forEachPart(Consumer<GatedFamily> action) {
    allParts(
        part -> {
          action.accept(part);
          return true;
        });
  }

  /** Stops at the first false, and starts over if a generation is dropped meanwhile. */
  private boolean allParts(Predicate<GatedFamily> action) {
    return retrying(
        () -> log.generations.parts().stream().allMatch(part -> action.test(part.family)));
  }

  @Override
  public GateStats stats() {
    long empty = emptyScans.sum();
    GateStats stats = log.generations.stats(new ScanStats(0, scans.sum(), empty, Map.of()));
    return withStorageOf(log.all().stream().map(part -> part.family.backend).toList(), stats);
  }

  @Override
  public List<SegmentInfo> describe() {
    return log.generations.describe();
  }

  @Override
  public <T> T property(Function<FamilyProperties, T> read) {
    return retrying(() -> log.newest().family.property(read));
  }

  @Override
  public long longProperty(String name) {
    if (name == null || !SUMS.contains(name)) {
      return super.longProperty(name);
    }
    return retrying(
        () ->
            log.generations.parts().stream()
                .mapToLong(part -> part.family.longProperty(name))
                .sum());
  }
}
