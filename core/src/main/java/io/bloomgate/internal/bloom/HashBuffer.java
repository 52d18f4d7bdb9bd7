package io.bloomgate.internal.bloom;

import io.bloomgate.internal.memory.MemoryPool;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;

/** Hashes that wait for a filter, in memory that is reserved from a pool. Not thread-safe. */
public final class HashBuffer {
  private static final int CHUNK = 1024;
  private static final int MAX_SIZE = 1 << 30;
  private static final long[] NO_CHUNK = {};

  private final MemoryPool.Reservation memory;
  private final List<long[]> chunks = new ArrayList<>();
  private long[] last = NO_CHUNK;
  private int size;

  public HashBuffer(MemoryPool pool) {
    memory = pool.optional();
  }

  /** Returns false if there is no room. */
  public boolean tryAdd(long hash) {
    if (size % CHUNK == 0) {
      if (size == MAX_SIZE || !memory.tryGrow(8 * CHUNK)) {
        return false;
      }
      last = new long[CHUNK];
      chunks.add(last);
    }
    last[size++ % CHUNK] = hash;
    return true;
  }

  public int size() {
    return size;
  }

  public void forEach(LongConsumer action) {
    for (int i = 0; i < size; i++) {
      action.accept(chunks.get(i / CHUNK)[i % CHUNK]);
    }
  }

  /** Adds the first {@code count} hashes to a filter. Returns how many of them set a new bit. */
  public long addTo(BlockedBloom bits, long count) {
    long fresh = 0;
    long left = count;
    for (long[] chunk : chunks) {
      int length = (int) Math.min(left, CHUNK);
      for (int i = 0; i < length; i++) {
        fresh += bits.addExclusively(chunk[i]) ? 1 : 0;
      }
      left -= length;
    }
    return fresh;
  }

  /** Empties the buffer, and gives its memory back. */
  public void clear() {
    memory.release();
    chunks.clear();
    last = NO_CHUNK;
    size = 0;
  }
}
