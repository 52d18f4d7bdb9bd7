package io.bloomgate.store.internal.memory;

import io.bloomgate.internal.background.DaemonThreads;
import io.bloomgate.internal.cache.ReadCache;
import io.bloomgate.store.internal.base.StoreSettings;
import io.bloomgate.store.internal.rocks.RocksFamily;
import io.bloomgate.store.internal.rocks.RocksHandle;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.rocksdb.WriteBufferManager;

/**
 * One open store's part of what stores share: the value cache, and the bounds on memtables and on
 * WALs. Until it is closed, those bounds keep the store reachable. Thread-safe.
 */
public final class StoreMemory implements AutoCloseable {
  /**
   * The two bounds of some stores. They share a thread, so that they never flush the same twice.
   */
  private record Bounds(FlushBound memtables, FlushBound wals) {
    static Bounds of(long memtableBytes, long walBytes) {
      Executor thread = DaemonThreads.dedicated();
      return new Bounds(new FlushBound(memtableBytes, thread), new FlushBound(walBytes, thread));
    }
  }

  private static final Bounds SHARED =
      Bounds.of(StoreSettings.SHARED_WRITE_BUFFER_BYTES, StoreSettings.SHARED_WRITE_BUFFER_BYTES);

  /** Guarded by itself. */
  private static final Map<WriteBufferManager, Bounds> BY_MANAGER = new WeakHashMap<>();

  private final RocksHandle rocks;
  private final Bounds bounds;
  private final WriteAheadLog wal;
  private final List<Memtables> memtables = new CopyOnWriteArrayList<>();
  private final @Nullable ReadCache<byte[]> cache;

  public StoreMemory(StoreSettings settings, RocksHandle rocks, Path walDirectory) {
    this.rocks = rocks;
    this.bounds = boundsOf(settings);
    this.wal = new WriteAheadLog(walDirectory, bounds.wals, this::flushAll);
    this.cache = cacheOf(settings.cacheBytes());
    bounds.wals.join(wal);
  }

  private static Bounds boundsOf(StoreSettings settings) {
    WriteBufferManager manager = settings.writeBufferManager();
    if (manager == null) {
      return SHARED;
    }
    // A manager starts to flush at seven eighths of its size, so this bound has to come before.
    long bytes = settings.writeBufferBytes();
    synchronized (BY_MANAGER) {
      return BY_MANAGER.computeIfAbsent(manager, unused -> Bounds.of(bytes / 4 * 3, bytes));
    }
  }

  private static @Nullable ReadCache<byte[]> cacheOf(long bytes) {
    if (bytes == StoreSettings.SHARED) {
      return ReadCache.shared();
    }
    return bytes == 0 ? null : new ReadCache<>(bytes, value -> value.length);
  }

  /** Returns the value cache of a column family, or null if it is to have none. */
  public @Nullable ReadCache<byte[]> newCache(RocksFamily family) {
    return cache != null && family.traits().cacheable() ? cache.sibling() : null;
  }

  /** Brings a column family under the bounds. Its writers must report to the result. */
  @SuppressWarnings("ReferenceEquality") // There is one shared instance.
  public synchronized Memtables add(RocksFamily family) {
    long blockBytes = bounds == SHARED ? 0 : family.arenaBlockBytes();
    Memtables added = new Memtables(family, bounds.memtables, wal, blockBytes);
    if (!rocks.isReadOnly()) {
      family.mergeSmallFiles();
      memtables.add(added);
      bounds.memtables.join(added);
      // With avoid_flush_during_recovery, the open leaves the contents of the WAL in memory.
      if (family.property("rocksdb.num-entries-active-mem-table") > 0) {
        added.report(added.measure());
      }
    }
    return added;
  }

  /** Takes the memtables of a dropped column family out of the bounds. */
  public synchronized void remove(Memtables dropped) {
    memtables.remove(dropped);
    bounds.memtables.leave(dropped);
  }

  private void flushAll() {
    bounds.memtables.flush(List.copyOf(memtables), rocks::flush);
    rocks.families().forEach(RocksFamily::mergeSmallFiles);
  }

  /** Closing twice is harmless. */
  @Override
  public synchronized void close() {
    bounds.wals.leave(wal);
    memtables.forEach(bounds.memtables::leave);
    if (cache != null) {
      cache.close();
    }
  }
}
