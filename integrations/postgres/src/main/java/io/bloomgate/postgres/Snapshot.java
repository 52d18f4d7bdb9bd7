package io.bloomgate.postgres;

import java.util.Arrays;

/**
 * Which transactions had ended at one moment, from the text of {@code pg_current_snapshot()}. Ids
 * are cut to the 32 bits that the stream has, and compared around that circle as the server does.
 */
final class Snapshot {
  private final String text;
  private final int horizon;
  private final int[] running;

  Snapshot(String text) {
    this.text = text;
    String[] parts = text.split(":", -1);
    this.horizon = (int) Long.parseLong(parts[1]);
    String[] ids = parts[2].isEmpty() ? new String[0] : parts[2].split(",", -1);
    this.running = new int[ids.length];
    Arrays.setAll(running, i -> (int) Long.parseLong(ids[i]));
    Arrays.sort(running);
  }

  boolean hasEnded(int transaction) {
    return transaction - horizon < 0 && Arrays.binarySearch(running, transaction) < 0;
  }

  /** Returns whether no transaction ended between the two. */
  boolean sameAs(Snapshot other) {
    return text.equals(other.text);
  }
}
