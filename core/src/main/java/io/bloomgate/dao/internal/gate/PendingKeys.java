package io.bloomgate.dao.internal.gate;

import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import java.util.function.LongConsumer;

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
 */
public final class PendingKeys {
  /** At up to 16 bytes a hash, one transaction's keys stay within a sixteenth of the heap. */
  public static final int DEFAULT_LIMIT =
      (int) Math.min(1 << 24, Runtime.getRuntime().maxMemory() / 256);

  private final int limit;

  /** Guarded by this. */
  private final Set<WriteKeys> openWrites = new HashSet<>();

  /** The hashes of one write. Changed only under the lock. */
  static final class WriteKeys {
    private long[] hashes = new long[1];
    private int size;

    private void append(long hash) {
      if (size == hashes.length) {
        hashes = Arrays.copyOf(hashes, 2 * size);
      }
      hashes[size++] = hash;
    }

    /** Needs no lock when called by the write that owns these keys. */
    void forEach(LongConsumer action) {
      for (int i = 0; i < size; i++) {
        action.accept(hashes[i]);
      }
    }
  }

  /** {@code limit} is the most keys of one transaction. */
  PendingKeys(int limit) {
    this.limit = limit;
  }

  synchronized void add(WriteKeys keys, long hash) {
    if (keys.size == 0) {
      openWrites.add(keys);
    }
    keys.append(hash);
  }

  /** Needs no lock when called by the write that owns the keys. */
  boolean hasRoom(WriteKeys keys, int hashes) {
    return hashes <= limit - keys.size;
  }

  /** Moves the hashes to another write. Does nothing, and returns false, if they do not fit. */
  synchronized boolean transfer(WriteKeys from, WriteKeys to) {
    if (!hasRoom(to, from.size)) {
      return false;
    }
    from.forEach(hash -> add(to, hash));
    openWrites.remove(from);
    from.size = 0;
    return true;
  }

  synchronized void release(WriteKeys keys) {
    openWrites.remove(keys);
  }

  /** Returns a copy of every hash that is held now. Call it before the scan starts. */
  synchronized WriteKeys snapshot() {
    WriteKeys copy = new WriteKeys();
    openWrites.forEach(keys -> keys.forEach(copy::append));
    return copy;
  }
}
