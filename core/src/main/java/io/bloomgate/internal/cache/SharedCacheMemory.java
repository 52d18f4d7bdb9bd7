package io.bloomgate.internal.cache;

import io.bloomgate.internal.memory.HeapShares;
import org.jspecify.annotations.Nullable;

/**
 * The memory of all caches in the JVM that were given no size. It grows by {@link #BYTES_A_USER}
 * with each user, up to the heap's share for caches. The users compete for all of it, so an idle
 * one leaves its part to the busy.
 *
 * <p>The memory is dropped with its last user, as the tables of an emptied cache stay large.
 */
final class SharedCacheMemory {
  private static final long BYTES_A_USER = 64L << 20;

  private static @Nullable CacheMemory memory;
  private static int users;

  private SharedCacheMemory() {}

  static synchronized CacheMemory join() {
    CacheMemory joined = memory != null ? memory : new CacheMemory(0);
    joined.resize(bytesFor(users + 1));
    memory = joined;
    users++;
    return joined;
  }

  /** Call once for each {@link #join}, after removing the user's entries. */
  static synchronized void leave() {
    if (--users == 0) {
      memory = null;
    } else if (memory != null) {
      memory.resize(bytesFor(users));
    }
  }

  private static long bytesFor(int count) {
    return Math.min(HeapShares.CACHES, count * BYTES_A_USER);
  }
}
