package io.bloomgate.internal.segment;

import com.dynatrace.hash4j.distinctcount.UltraLogLog;
import io.bloomgate.internal.bloom.BlockedBloom;
import io.bloomgate.internal.bloom.HashBuffer;
import io.bloomgate.internal.memory.MemoryPool;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The writes that arrive during one rebuild. Guarded by its own monitor, which is locked last.
 *
 * <p>A key is kept whole while there is room, because a split must know on which side it falls.
 * After that only its hash is kept, which counts for both sides. When even that does not fit, the
 * log has overflowed and the rebuild is given up. The next one then makes its filter before it
 * scans, and its log writes straight into that, which takes no memory at all.
 */
final class WriteLog {
  private static final int ENTRY_OVERHEAD = 48;
  private static final int RESERVE_AHEAD = 8192;

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Entry(byte[] key, long hash) {}

  final HashBuffer hashes;
  private final MemoryPool.Reservation keyMemory;
  private List<Entry> entries = new ArrayList<>();
  private boolean keepsKeys;
  private long room;
  private boolean direct;
  private @Nullable BlockedBloom target;
  private volatile boolean overflowed;

  /** Counts the different keys that are recorded, to within a tenth or so, in 128 bytes. */
  final UltraLogLog keys = UltraLogLog.create(7);

  /** Those that went straight into the new filter, and set a new bit there. */
  long newInTarget;

  WriteLog(MemoryPool pool, boolean maySplit) {
    hashes = new HashBuffer(pool);
    keyMemory = pool.optional();
    keepsKeys = maySplit;
  }

  /** Sends every write to the filter, or nowhere if the new segment is to have none. */
  void sendTo(@Nullable BlockedBloom filter) {
    direct = true;
    target = filter;
  }

  synchronized void record(byte[] key, long hash) {
    keys.add(hash);
    if (direct) {
      newInTarget += target == null || target.addAtomically(hash) ? 1 : 0;
    } else if (keepsKeys && hasRoomFor(key)) {
      entries.add(new Entry(key.clone(), hash));
    } else if (!overflowed && !hashes.tryAdd(hash)) {
      overflowed = true;
      // The scan may hang, and should not keep this memory meanwhile.
      release();
    }
  }

  private boolean hasRoomFor(byte[] key) {
    room -= key.length + ENTRY_OVERHEAD;
    if (room < 0) {
      keepsKeys = keyMemory.tryGrow(RESERVE_AHEAD - room);
      room = RESERVE_AHEAD;
    }
    return keepsKeys;
  }

  /** Hands over the whole keys recorded so far. */
  List<Entry> takeEntries() {
    List<Entry> taken = entries;
    entries = new ArrayList<>();
    return taken;
  }

  boolean hasOverflowed() {
    return overflowed;
  }

  synchronized void release() {
    entries.clear();
    keyMemory.release();
    hashes.clear();
  }
}
