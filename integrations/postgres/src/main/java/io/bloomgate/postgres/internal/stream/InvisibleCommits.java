package io.bloomgate.postgres.internal.stream;

import java.util.Arrays;

/**
 * The transactions whose keys have been reported, but which a scan may not see yet. Thread-safe.
 *
 * <p>A commit is decoded as soon as it is in the log, and becomes visible only afterwards: much
 * later, if it waits for a standby. If the gate rebuilt its filter in between, the key would be in
 * the old filter only, and the scan would not find it either. So a scan first takes a {@link
 * #mark}, and waits until the snapshots of later heartbeats have shown every transaction before
 * that mark.
 *
 * <p>This keeps ids rather than keys, so a transaction of any size costs one entry.
 */
final class InvisibleCommits {
  private static final int MIN_ROOM = 16;

  // Guarded by this. Each entry has a serial number, which counts the additions before it, so the
  // first entry is always the oldest.
  private int[] transactions = new int[MIN_ROOM];
  private long[] serials = new long[MIN_ROOM];
  private int size;
  private long added;

  synchronized void add(int transaction) {
    if (size > 0 && transactions[size - 1] == transaction) {
      return;
    }
    if (size == transactions.length) {
      resize();
    }
    transactions[size] = transaction;
    serials[size++] = added++;
  }

  synchronized void forgetVisible(TransactionSnapshot snapshot) {
    int kept = 0;
    for (int i = 0; i < size; i++) {
      if (!snapshot.hasEnded(transactions[i])) {
        transactions[kept] = transactions[i];
        serials[kept++] = serials[i];
      }
    }
    size = kept;
    if (transactions.length > 64 * Math.max(size, MIN_ROOM)) {
      resize();
    }
  }

  private synchronized void resize() {
    transactions = Arrays.copyOf(transactions, Math.max(MIN_ROOM, 2 * size));
    serials = Arrays.copyOf(serials, transactions.length);
  }

  /** Returns a mark that stands for all that have been added so far. */
  synchronized long mark() {
    return added;
  }

  synchronized boolean hasAnyBefore(long mark) {
    return size > 0 && serials[0] < mark;
  }
}
