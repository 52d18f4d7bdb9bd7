package io.bloomgate.postgres;

import java.util.Arrays;

/**
 * The transactions whose keys have been reported, but which a scan may not see yet. A commit is
 * decoded once it is in the log, and becomes visible only later: much later, if it waits for a
 * standby. Keeping ids rather than keys makes a transaction of any size cost one entry.
 */
final class Unseen {
  private static final int MIN_ROOM = 16;

  // Guarded by this. Entries stay in the order of their serial numbers.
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

  synchronized void forgetVisible(Snapshot snapshot) {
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
