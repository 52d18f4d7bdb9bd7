package io.bloomgate.internal.cache;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;

/** The entries of one or more caches, and their doorkeeper, within one number of bytes. */
final class CacheMemory {
  /**
   * The JVM's bytes for one entry besides its key and value. Caffeine takes 88 of them, for its two
   * nodes and its shares of the hash table and of the frequency sketch.
   */
  private static final int ENTRY_BYTES = 140;

  /** Doorkeeper slots: about two for each entry of a typical size. */
  private static final int BYTES_A_SLOT = 128;

  final Doorkeeper doorkeeper = new Doorkeeper();
  final Cache<CacheEntry<?>, CacheEntry<?>> entries =
      Caffeine.newBuilder()
          .maximumWeight(0)
          .weigher(
              (CacheEntry<?> entry, CacheEntry<?> same) ->
                  (int) Math.min(Integer.MAX_VALUE, entry.size() + ENTRY_BYTES))
          .executor(Runnable::run)
          .build();

  private volatile long maxBytes;

  CacheMemory(long maxBytes) {
    resize(maxBytes);
  }

  long maxBytes() {
    return maxBytes;
  }

  /** Sets the size, and evicts what no longer fits. For one thread at a time. */
  void resize(long bytes) {
    if (bytes != maxBytes) {
      doorkeeper.limitTo(bytes / BYTES_A_SLOT);
      long forEntries = Math.max(0, bytes - doorkeeper.maxBytes());
      entries.policy().eviction().orElseThrow().setMaximum(forEntries);
      maxBytes = bytes;
    }
  }
}
