package io.bloomgate.dao.internal.gate;

import io.bloomgate.internal.memory.HeapShares;
import io.bloomgate.internal.memory.MemoryPool;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The keys of open writes, which a new filter needs although its scan may not see them.
 *
 * <p><b>Why no rebuild misses a write.</b> A write comes here first, and then goes to the segments.
 * A rebuild starts its log of writes first, and then takes a {@link #snapshot} here. So a write is
 * in the snapshot, or in the log, or was released before the scan began. It is released only when
 * it is known to have ended, so that the scan sees it, or when its keys have been kept for good.
 *
 * <p>That a scan has seen a key never counts as the end of its write. Another row may have had the
 * same key, and may lose it before the write commits.
 *
 * <p><b>Memory.</b> Beyond a first few hashes, a write reserves its memory from a pool that all
 * gates share. A key that finds no room is refused, and its write then counts as one of unknown
 * keys. A snapshot copies nothing: it reads the writes' own arrays, which only ever grow at the
 * end, and keeps their memory reserved until it is closed.
 */
public final class PendingKeys {
  /** At up to 16 bytes a hash, one transaction's keys stay within a sixteenth of the heap. */
  public static final int DEFAULT_LIMIT =
      (int) Math.min(1 << 24, Runtime.getRuntime().maxMemory() / 256);

  /** So many hashes need no reservation, which keeps small writes away from the pool's lock. */
  private static final int UNRESERVED_KEYS = 32;

  private static final long[] NONE = {};

  private final int limit;
  private final MemoryPool pool;

  // Guarded by this.
  private final Set<WriteKeys> openWrites = new HashSet<>();
  private boolean closed;

  /** The hashes of one write. Changed only under the lock. */
  static final class WriteKeys {
    private long[] hashes = NONE;
    private int size;
    private MemoryPool.@Nullable Reservation memory;

    /** How many snapshots read these hashes. */
    private int readers;

    /** Needs no lock when called by the write that owns these keys. */
    void forEach(LongConsumer action) {
      for (int i = 0; i < size; i++) {
        action.accept(hashes[i]);
      }
    }
  }

  /** The first {@code size} hashes of a write. */
  private record Part(WriteKeys keys, int size) {}

  /** The hashes that were held at one moment. */
  final class Snapshot implements AutoCloseable {
    private final List<Part> parts = new ArrayList<>();

    void forEach(LongConsumer action) {
      for (Part part : parts) {
        long[] hashes;
        synchronized (PendingKeys.this) {
          hashes = part.keys.hashes;
        }
        for (int i = 0; i < part.size; i++) {
          action.accept(hashes[i]);
        }
      }
    }

    @Override
    public void close() {
      synchronized (PendingKeys.this) {
        while (!parts.isEmpty()) {
          WriteKeys keys = parts.remove(parts.size() - 1).keys;
          keys.readers--;
          freeIfUnused(keys);
        }
      }
    }
  }

  /** {@code limit} is the most keys of one transaction. */
  PendingKeys(int limit) {
    this(limit, HeapShares.WORKSPACE);
  }

  PendingKeys(int limit, MemoryPool pool) {
    this.limit = limit;
    this.pool = pool;
  }

  /** Returns false, and does nothing, if there is no memory for the hash. */
  synchronized boolean tryAdd(WriteKeys keys, long hash) {
    if (!makeRoom(keys, 1)) {
      return false;
    }
    keys.hashes[keys.size++] = hash;
    return true;
  }

  /** Also counts the write as open, so that its memory is given back whatever happens next. */
  private synchronized boolean makeRoom(WriteKeys keys, int more) {
    if (keys.size == 0) {
      openWrites.add(keys);
    }
    int old = keys.hashes.length;
    if (more <= old - keys.size) {
      return true;
    }
    long length =
        Math.max((long) keys.size + more, old < limit ? Math.min(2L * old, limit) : 2L * old);
    if (length > UNRESERVED_KEYS) {
      if (keys.memory == null) {
        keys.memory = pool.optional();
      }
      if (closed || length > Integer.MAX_VALUE / 2 || !keys.memory.tryGrow(8 * length)) {
        return false;
      }
    }
    keys.hashes = Arrays.copyOf(keys.hashes, (int) length);
    if (old > UNRESERVED_KEYS && keys.memory != null) {
      keys.memory.shrink(8L * old);
    }
    return true;
  }

  /** Needs no lock when called by the write that owns the keys. */
  boolean isWithinLimit(WriteKeys keys, int hashes) {
    return hashes <= limit - keys.size;
  }

  /**
   * Moves the hashes to another write, after which {@code from} may only be released. Does nothing,
   * and returns false, if they do not fit.
   */
  synchronized boolean transfer(WriteKeys from, WriteKeys to) {
    if (!isWithinLimit(to, from.size) || !makeRoom(to, from.size)) {
      return false;
    }
    System.arraycopy(from.hashes, 0, to.hashes, to.size, from.size);
    to.size += from.size;
    from.size = 0;
    return true;
  }

  /** Ends a write, which may read its keys until then, but not afterwards. */
  synchronized void release(WriteKeys keys) {
    openWrites.remove(keys);
    freeIfUnused(keys);
  }

  private synchronized void freeIfUnused(WriteKeys keys) {
    if (keys.memory != null && keys.readers == 0 && !openWrites.contains(keys)) {
      // The application may hold on to a write that has ended.
      keys.size = 0;
      keys.hashes = NONE;
      keys.memory.release();
    }
  }

  /** Returns every hash that is held now. Call it before the scan starts, and close it after. */
  synchronized Snapshot snapshot() {
    Snapshot snapshot = new Snapshot();
    try {
      for (WriteKeys keys : openWrites) {
        snapshot.parts.add(new Part(keys, keys.size));
        keys.readers++;
      }
      return snapshot;
    } catch (RuntimeException | Error e) {
      snapshot.close();
      throw e;
    }
  }

  /** Gives back the memory of the writes that are still open, as they may never end. */
  synchronized void close() {
    closed = true;
    for (WriteKeys keys : openWrites) {
      if (keys.memory != null) {
        keys.memory.release();
      }
    }
  }
}
