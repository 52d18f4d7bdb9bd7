package io.bloomgate.internal.bloom;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.function.LongConsumer;

/**
 * Hashes that wait for a filter. All buffers in the JVM together take at most an eighth of the
 * heap, besides a first chunk each, and no buffer takes more than half of that. Not thread-safe.
 */
public final class HashBuffer {
  private static final int CHUNK = 4096;
  private static final int ALL_CHUNKS =
      (int) Math.min(1 << 19, Runtime.getRuntime().maxMemory() / 8 / (8 * CHUNK));
  private static final Semaphore FREE_CHUNKS = new Semaphore(ALL_CHUNKS);

  private static final long[] NO_CHUNK = {};

  private final List<long[]> chunks = new ArrayList<>();
  private long[] last = NO_CHUNK;
  private int permits;
  private int size;

  /** Returns false if there is no room. */
  public boolean tryAdd(long hash) {
    if (size % CHUNK == 0) {
      if (size > 0) {
        if (permits >= ALL_CHUNKS / 2 || !FREE_CHUNKS.tryAcquire()) {
          return false;
        }
        permits++;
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
    FREE_CHUNKS.release(permits);
    permits = 0;
    chunks.clear();
    last = NO_CHUNK;
    size = 0;
  }
}
