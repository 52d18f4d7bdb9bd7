package io.bloomgate.postgres.internal.stream;

import java.util.Arrays;

/**
 * Which transactions had ended at one moment, from the text of {@code pg_current_snapshot()}.
 *
 * <p>That text is {@code xmin:xmax:running,running}. A transaction had ended if its id comes before
 * {@code xmax} and is not listed as running. The stream has only the low 32 bits of an id, so these
 * are cut to the same length, and compared by their difference as the server does, since they wrap
 * around.
 */
final class TransactionSnapshot {
  private final String text;
  private final int xmax;
  private final int[] running;

  TransactionSnapshot(String text) {
    this.text = text;
    String[] parts = text.split(":", -1);
    this.xmax = (int) Long.parseLong(parts[1]);
    String[] ids = parts[2].isEmpty() ? new String[0] : parts[2].split(",", -1);
    this.running = new int[ids.length];
    Arrays.setAll(running, i -> (int) Long.parseLong(ids[i]));
    Arrays.sort(running);
  }

  boolean hasEnded(int transaction) {
    return transaction - xmax < 0 && Arrays.binarySearch(running, transaction) < 0;
  }

  /** Returns whether no transaction ended between the two. */
  boolean sameAs(TransactionSnapshot other) {
    return text.equals(other.text);
  }
}
