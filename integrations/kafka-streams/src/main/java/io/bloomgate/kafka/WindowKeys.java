package io.bloomgate.kafka;

import java.nio.ByteBuffer;

/**
 * The keys that a window store has in RocksDB and in its changelog: the record's key, eight bytes
 * of time, and four of a sequence number that tells duplicates apart.
 */
final class WindowKeys {
  private static final int SUFFIX_BYTES = Long.BYTES + Integer.BYTES;

  private WindowKeys() {}

  /** Returns the first stored key that the record's key can have at that time. */
  static byte[] stored(byte[] key, long time) {
    return ByteBuffer.allocate(key.length + SUFFIX_BYTES).put(key).putLong(time).array();
  }

  /** Returns the length of the record's key within a stored key of that length. */
  static int keyLength(int storedLength) {
    return storedLength - SUFFIX_BYTES;
  }

  static long time(byte[] stored) {
    return ByteBuffer.wrap(stored).getLong(keyLength(stored.length));
  }
}
