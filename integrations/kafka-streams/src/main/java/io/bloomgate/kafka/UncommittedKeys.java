package io.bloomgate.kafka;

import io.bloomgate.internal.memory.MemoryPool;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The keys that a store's open transaction has written, within memory that all gates share. Not
 * thread-safe.
 *
 * <p>Only a scan needs them, since the filters in use get every key as it is written. So when the
 * memory runs out they are all dropped, and scans fail until the transaction has been committed.
 */
final class UncommittedKeys {
  /** The JVM's bytes for a key besides its own, in this list and in the sorted copy of a scan. */
  private static final int KEY_BYTES = 72;

  /** Memory is reserved in steps, as the pool has one lock. The first step needs no reservation. */
  private static final int STEP_BYTES = 16 << 10;

  private final MemoryPool.Reservation memory;
  private long room = STEP_BYTES;

  /** Null once they have been dropped. */
  private @Nullable List<byte[]> keys = new ArrayList<>();

  UncommittedKeys(MemoryPool pool) {
    memory = pool.optional();
  }

  void add(byte[] key) {
    if (keys == null) {
      return;
    }
    long bytes = (long) key.length + KEY_BYTES;
    if (bytes > room) {
      if (!memory.tryGrow(bytes + STEP_BYTES)) {
        drop();
        return;
      }
      room += bytes + STEP_BYTES;
    }
    room -= bytes;
    keys.add(key.clone());
  }

  /** Returns the keys, and throws if some are missing. */
  List<byte[]> copy() {
    if (keys == null) {
      throw new IllegalStateException(
          "The keys of the open transaction do not fit in memory, so a scan must wait for a commit");
    }
    return new ArrayList<>(keys);
  }

  /** Starts again, after a commit or a close. */
  void clear() {
    List<byte[]> none = new ArrayList<>();
    drop();
    keys = none;
  }

  /** Gives back the memory, and takes no more keys until {@link #clear}. */
  private void drop() {
    keys = null;
    room = STEP_BYTES;
    memory.release();
  }
}
