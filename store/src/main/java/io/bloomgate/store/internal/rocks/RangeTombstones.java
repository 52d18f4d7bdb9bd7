package io.bloomgate.store.internal.rocks;

import io.bloomgate.internal.memory.HeapShares;
import io.bloomgate.internal.memory.MemoryPool;
import java.util.Arrays;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Says when the range deletes in a memtable have become costly enough to flush it. Thread-safe.
 *
 * <p>RocksDB splits the deleted ranges into pieces that each list all the deletes that cover them.
 * If they overlap, that takes memory by the square of their number, which RocksDB does not count as
 * the memtable's. And it splits them all anew for the first read after each delete. So a delete
 * that overlaps an earlier one, or that follows a read, is charged for every earlier one.
 *
 * <p>Other deletes are free. Flushing for those too would bury a job that deletes many separate
 * ranges in compactions.
 */
final class RangeTombstones {
  /** What 256 deletes come to if each is charged. */
  private static final long MOST_CHARGES = 256 * 255 / 2;

  /** The heap for a range besides its bounds: a node and two array headers. */
  private static final int RANGE_OVERHEAD = 80;

  private final MemoryPool.Reservation memory = HeapShares.WORKSPACE.optional();

  /** The ends of ranges that do not overlap, by their starts. They cover all that was deleted. */
  private final NavigableMap<byte[], byte[]> covered = new TreeMap<>(Arrays::compareUnsigned);

  private boolean coversEverything;
  private long deletes;
  private long charges;

  /** A race on this field only moves a charge to the next delete, or loses one. */
  private boolean wasRead;

  void noteRead() {
    if (!wasRead) {
      wasRead = true;
    }
  }

  /**
   * Counts a delete, and returns whether to flush first. Keeps the arrays, of which the first is
   * the lower. Null is for bounds that are not known.
   */
  synchronized boolean add(byte @Nullable [] from, byte @Nullable [] to) {
    if (cover(from, to) || wasRead) {
      charges += deletes;
    }
    wasRead = false;
    boolean due = charges >= MOST_CHARGES;
    if (due) {
      clear();
      cover(from, to);
    }
    deletes++;
    return due;
  }

  /** Returns whether the range may overlap an earlier one. */
  private boolean cover(byte @Nullable [] from, byte @Nullable [] to) {
    if (!coversEverything
        && from != null
        && to != null
        && !overlaps(from, to)
        && memory.tryGrow((long) from.length + to.length + RANGE_OVERHEAD)) {
      covered.put(from, to);
      return false;
    }
    // Ranges that overlap once mostly go on to, so nothing more is kept until the flush.
    coversEverything = true;
    covered.clear();
    memory.release();
    return true;
  }

  private boolean overlaps(byte[] from, byte[] to) {
    Map.Entry<byte[], byte[]> last = covered.lowerEntry(to);
    return last != null && Arrays.compareUnsigned(last.getValue(), from) > 0;
  }

  /** Forgets the deletes so far, and gives back their memory. */
  synchronized void clear() {
    covered.clear();
    memory.release();
    coversEverything = false;
    deletes = 0;
    charges = 0;
  }
}
