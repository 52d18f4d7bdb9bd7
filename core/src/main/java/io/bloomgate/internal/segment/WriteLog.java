package io.bloomgate.internal.segment;

import io.bloomgate.internal.bloom.HashBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * The writes that arrive during one rebuild. Guarded by the lock of {@link LiveTable}.
 *
 * <p>A key is kept whole while there is room, because a split must know on which side it falls.
 * After that only its hash is kept, which counts for both sides. When even that does not fit, the
 * log is incomplete and the rebuild is given up.
 */
final class WriteLog {
  private static final long MAX_KEY_BYTES = Runtime.getRuntime().maxMemory() / 64;
  private static final int ENTRY_OVERHEAD = 48;

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Entry(byte[] key, long hash) {}

  final HashBuffer hashes = new HashBuffer();
  private List<Entry> entries = new ArrayList<>();
  private long room;
  private volatile boolean incomplete;

  WriteLog(boolean maySplit) {
    room = maySplit ? MAX_KEY_BYTES : 0;
  }

  void record(byte[] key, long hash) {
    if (room > 0) {
      room -= key.length + ENTRY_OVERHEAD;
      entries.add(new Entry(key.clone(), hash));
    } else if (!hashes.tryAdd(hash)) {
      incomplete = true;
    }
  }

  /** Hands over the whole keys recorded so far. */
  List<Entry> takeEntries() {
    List<Entry> taken = entries;
    entries = new ArrayList<>();
    return taken;
  }

  boolean isIncomplete() {
    return incomplete;
  }
}
