package io.bloomgate.internal.cache;

/**
 * Remembers which keys missed the cache lately, so that a key seen once costs no allocation.
 *
 * <p>A key leaves a 16-bit mark in one slot, until another key takes the slot. The table grows with
 * the misses, so a little-used cache stays small. Races lose marks, which only delays an admission.
 */
final class Doorkeeper {
  private static final int FIRST_SLOTS = 256;

  private int maxSlots = FIRST_SLOTS;
  private short[] marks = new short[FIRST_SLOTS];
  private int misses;

  /** Sets the most slots that the table may grow to. If it has more, it starts again. */
  void limitTo(long slots) {
    maxSlots = Integer.highestOneBit((int) Math.max(FIRST_SLOTS, Math.min(slots, 1 << 26)));
    if (marks.length > maxSlots) {
      marks = new short[FIRST_SLOTS];
    }
  }

  long maxBytes() {
    return 2L * maxSlots;
  }

  /** Returns whether the key was seen lately, and remembers it. */
  boolean seenBefore(long hash) {
    short[] table = marks;
    int slot = (int) (hash >>> 16) & (table.length - 1);
    short mark = (short) (hash | 1);
    if (table[slot] == mark) {
      return true;
    }
    table[slot] = mark;
    if (table.length < maxSlots && ++misses > table.length / 8) {
      short[] larger = new short[2 * table.length];
      System.arraycopy(table, 0, larger, 0, table.length);
      System.arraycopy(table, 0, larger, table.length, table.length);
      marks = larger;
    }
    return false;
  }
}
