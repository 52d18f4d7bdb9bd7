package io.bloomgate.internal.cache;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The entries of one or more caches, and their doorkeeper, within one number of bytes. */
final class CacheMemory {
  /** The JVM's bytes for one entry besides its key and value: map node, cache node and headers. */
  private static final int ENTRY_BYTES = 184;

  /** Doorkeeper slots: about two for each entry of a typical size. */
  private static final int BYTES_A_SLOT = 128;

  final Doorkeeper doorkeeper = new Doorkeeper();
  final Cache<OwnedKey, ReadCache.Entry<?>> entries =
      Caffeine.newBuilder()
          .maximumWeight(0)
          .weigher(
              (OwnedKey key, ReadCache.Entry<?> entry) ->
                  (int)
                      Math.min(
                          Integer.MAX_VALUE, (long) entry.bytes + key.bytes.length + ENTRY_BYTES))
          .executor(Runnable::run)
          .build();

  private volatile long maxBytes;

  /** A key within one cache. */
  static final class OwnedKey {
    final ReadCache<?> owner;
    private final byte[] bytes;
    private final int hash;

    OwnedKey(ReadCache<?> owner, byte[] bytes, long hash) {
      this.owner = owner;
      this.bytes = bytes;
      this.hash = (int) hash;
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof OwnedKey key && owner == key.owner && Arrays.equals(bytes, key.bytes);
    }

    @Override
    public int hashCode() {
      return hash;
    }
  }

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
