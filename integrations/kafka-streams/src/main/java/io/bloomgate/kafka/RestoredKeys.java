package io.bloomgate.kafka;

import io.bloomgate.internal.Segments;
import org.jspecify.annotations.Nullable;

/**
 * Adds the keys of one batch of changelog records to their filters, many at a time. RocksDB takes a
 * batch so quickly that a lock and a cache miss for each key would show. Not thread-safe.
 */
final class RestoredKeys {
  private static final int AT_ONCE = 64;

  private final byte[][] keys = new byte[AT_ONCE][];
  private final long[] hashes = new long[AT_ONCE];
  private int count;
  private long valueBytes;
  private @Nullable Segments target;

  /** The key is in the filter only after {@link #flush}. */
  void add(Segments segments, byte[] key, long hash, byte[] value) {
    if (count == AT_ONCE || segments != target) {
      flush();
      target = segments;
    }
    keys[count] = key;
    hashes[count++] = hash;
    valueBytes += value.length;
  }

  void flush() {
    if (target != null && count > 0) {
      target.addAll(keys, hashes, count, (int) (valueBytes / count));
    }
    count = 0;
    valueBytes = 0;
  }
}
