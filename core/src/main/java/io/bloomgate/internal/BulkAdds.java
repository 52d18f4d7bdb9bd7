package io.bloomgate.internal;

import org.jspecify.annotations.Nullable;

/**
 * Adds keys to their filters many at a time, for a batch, a restore or a bulk load. RocksDB takes
 * those so quickly that a cache miss for each key would show. Not thread-safe.
 */
public final class BulkAdds {
  private static final int AT_ONCE = 64;

  private final byte[][] keys = new byte[AT_ONCE][];
  private final long[] hashes = new long[AT_ONCE];
  private int count;
  private long valueBytes;
  private @Nullable Segments target;

  /** The key is in the filter only after {@link #flush}, and must not change until then. */
  public void add(Segments segments, byte[] key, long hash, int valueLength) {
    if (count == AT_ONCE || segments != target) {
      flush();
      target = segments;
    }
    keys[count] = key;
    hashes[count++] = hash;
    valueBytes += valueLength;
  }

  public void flush() {
    if (target != null && count > 0) {
      target.addAll(keys, hashes, count, (int) (valueBytes / count));
    }
    count = 0;
    valueBytes = 0;
  }
}
