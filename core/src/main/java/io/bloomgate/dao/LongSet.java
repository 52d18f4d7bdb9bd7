package io.bloomgate.dao;

import java.util.concurrent.ThreadLocalRandom;
import java.util.function.LongConsumer;

/** A set of hashes in one array, by linear probing, at most 3/4 full. Not thread-safe. */
final class LongSet {
  /** Each set has an order of its own. Copying between two of one order would take n² probes. */
  private final long scatter = ThreadLocalRandom.current().nextLong() | 1;

  /** Zero marks a free slot, so the value zero is kept apart. */
  private long[] slots = new long[16];

  private boolean hasZero;
  private int used;

  int size() {
    return used + (hasZero ? 1 : 0);
  }

  /** Returns whether the value is new. */
  boolean add(long value) {
    if (value == 0) {
      boolean fresh = !hasZero;
      hasZero = true;
      return fresh;
    }
    int slot = find(value);
    if (slots[slot] == value) {
      return false;
    }
    slots[slot] = value;
    if (++used > slots.length / 4 * 3) {
      grow();
    }
    return true;
  }

  boolean contains(long value) {
    return value == 0 ? hasZero : slots[find(value)] == value;
  }

  void remove(long value) {
    if (value == 0) {
      hasZero = false;
      return;
    }
    int hole = find(value);
    if (slots[hole] == 0) {
      return;
    }
    int mask = slots.length - 1;
    for (int next = (hole + 1) & mask; slots[next] != 0; next = (next + 1) & mask) {
      // A later value moves up if the hole lies on its way from its home slot.
      if (((next - home(slots[next])) & mask) >= ((next - hole) & mask)) {
        slots[hole] = slots[next];
        hole = next;
      }
    }
    slots[hole] = 0;
    used--;
  }

  void forEach(LongConsumer action) {
    if (hasZero) {
      action.accept(0);
    }
    for (long value : slots) {
      if (value != 0) {
        action.accept(value);
      }
    }
  }

  private int home(long value) {
    return (int) ((value * scatter) >>> Long.numberOfLeadingZeros(slots.length - 1L));
  }

  /** Returns the slot that holds the value, or else the free one where it belongs. */
  private int find(long value) {
    int slot = home(value);
    while (slots[slot] != 0 && slots[slot] != value) {
      slot = (slot + 1) & (slots.length - 1);
    }
    return slot;
  }

  private void grow() {
    long[] old = slots;
    slots = new long[2 * old.length];
    for (long value : old) {
      if (value != 0) {
        slots[find(value)] = value;
      }
    }
  }
}
