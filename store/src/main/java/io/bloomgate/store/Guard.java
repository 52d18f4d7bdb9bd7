package io.bloomgate.store;

import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.locks.LockSupport;

/**
 * Keeps native memory from being freed while a call uses it.
 *
 * <p>A call raises a count and then reads the flag; {@link #close} sets the flag and then reads the
 * counts, so one of them sees the other. Counts are spread over cache lines by thread.
 */
final class Guard {
  private static final int STRIPES =
      Integer.highestOneBit(Math.min(32, 4 * Runtime.getRuntime().availableProcessors()));
  private static final int SPACING = 32;

  private final String name;
  private final AtomicIntegerArray users = new AtomicIntegerArray((STRIPES + 1) * SPACING);
  private volatile boolean closed;

  Guard(String name) {
    this.name = name;
  }

  /** Returns what to give to {@link #exit}. */
  int enter() {
    int slot = (((int) Thread.currentThread().getId() & (STRIPES - 1)) + 1) * SPACING;
    users.getAndIncrement(slot);
    if (closed) {
      exit(slot);
      throw closedException();
    }
    return slot;
  }

  void exit(int slot) {
    users.getAndDecrement(slot);
  }

  void checkOpen() {
    if (closed) {
      throw closedException();
    }
  }

  boolean isClosed() {
    return closed;
  }

  private IllegalStateException closedException() {
    return new IllegalStateException(name + " is closed");
  }

  /** Turns new calls away, and waits for those that have entered. */
  void close() {
    closed = true;
    for (int slot = SPACING; slot < users.length(); slot += SPACING) {
      while (users.get(slot) != 0) {
        LockSupport.parkNanos(100_000);
      }
    }
  }
}
