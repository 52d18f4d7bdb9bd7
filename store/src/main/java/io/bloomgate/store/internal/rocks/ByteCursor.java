package io.bloomgate.store.internal.rocks;

import java.nio.ByteBuffer;

/**
 * A scan that a user holds, in bytes, for one thread at a time. It starts before its first entry.
 */
public interface ByteCursor {
  /** Call before the first move. */
  void setAscending(boolean ascending);

  /** Has the next move go to the first entry at or beyond the key. Keeps the array. */
  void seek(byte[] key);

  boolean next();

  byte[] key();

  /** Reads the key by the rules of {@link Buffers}. */
  int key(ByteBuffer into);

  byte[] value();

  /** Reads the value by the rules of {@link Buffers}. */
  int value(ByteBuffer into);

  /** Frees it. Doing so twice is harmless. */
  void release();
}
