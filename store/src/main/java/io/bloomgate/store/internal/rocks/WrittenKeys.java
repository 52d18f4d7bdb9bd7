package io.bloomgate.store.internal.rocks;

import io.bloomgate.internal.memory.HeapShares;
import io.bloomgate.internal.memory.MemoryPool;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The keys of a bulk load, kept for the filters so that the files need not be read again. If the
 * heap's share for that runs out, they are only counted.
 */
final class WrittenKeys implements AutoCloseable {
  /** An array's header and padding, and its place in the list. */
  private static final int KEY_OVERHEAD = 32;

  private static final int RESERVE_AHEAD = 64 << 10;

  private final MemoryPool.Reservation memory = HeapShares.WORKSPACE.optional();
  private @Nullable List<byte[]> kept = new ArrayList<>();
  private long room;
  private long count;

  /** Keeps the array. */
  void add(byte[] key) {
    count++;
    if (kept == null) {
      return;
    }
    room -= key.length + KEY_OVERHEAD;
    if (room < 0) {
      if (!memory.tryGrow(RESERVE_AHEAD - room)) {
        close();
        return;
      }
      room = RESERVE_AHEAD;
    }
    kept.add(key);
  }

  long count() {
    return count;
  }

  /** Returns every key, or null if they did not fit. */
  @Nullable List<byte[]> all() {
    return kept;
  }

  @Override
  public void close() {
    kept = null;
    memory.release();
  }
}
