package io.bloomgate.store.internal.rocks;

import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/**
 * Keeps native memory from being freed while a call uses it, which would crash the JVM.
 *
 * <p>A call raises a count of users and then reads the {@code closed} flag. {@link #close} sets the
 * flag and then reads the counts. So at least one of them sees the other: either the call backs
 * out, or the close waits for it. There is a count for each group of threads, each on a cache line
 * of its own, so that readers do not slow each other down.
 */
final class CloseGuard {
  private static final int STRIPES =
      Integer.highestOneBit(Math.min(32, 4 * Runtime.getRuntime().availableProcessors()));
  private static final int SPACING = 32;
  static final int REFUSED = -1;

  private final Supplier<IllegalStateException> refusal;
  private final AtomicIntegerArray users = new AtomicIntegerArray((STRIPES + 1) * SPACING);
  private volatile boolean closed;

  CloseGuard(String name) {
    this(() -> new IllegalStateException(name + " is closed"));
  }

  /** Takes what makes the exception for a call that is turned away. */
  CloseGuard(Supplier<IllegalStateException> refusal) {
    this.refusal = refusal;
  }

  /** Returns what to give to {@link #exit}. */
  int enter() {
    int slot = tryEnter();
    if (slot == REFUSED) {
      throw closedException();
    }
    return slot;
  }

  /** As {@link #enter}, but returns {@link #REFUSED} where that throws. */
  int tryEnter() {
    int slot = (((int) Thread.currentThread().getId() & (STRIPES - 1)) + 1) * SPACING;
    users.getAndIncrement(slot);
    if (closed) {
      exit(slot);
      return REFUSED;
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

  IllegalStateException closedException() {
    return refusal.get();
  }

  /** Turns new calls away. */
  void refuseCalls() {
    closed = true;
  }

  /** Turns new calls away, and waits for those that have entered. */
  void close() {
    refuseCalls();
    for (int slot = SPACING; slot < users.length(); slot += SPACING) {
      while (users.get(slot) != 0) {
        LockSupport.parkNanos(100_000);
      }
    }
  }
}
