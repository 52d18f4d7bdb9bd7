package io.bloomgate.internal;

import java.util.concurrent.atomic.AtomicLong;

/** The writes that began between two rebuilds. Each of them calls {@link #end} exactly once. */
public final class Flight {
  private final AtomicLong ended = new AtomicLong();

  /** Guarded by the lock of {@link LiveTable}. */
  long begun;

  Flight() {}

  /** Says that one write has reached the backend, or never will. */
  public void end() {
    ended.incrementAndGet();
  }

  /** Meaningful only once no more writes can join. */
  boolean hasLanded() {
    return ended.get() == begun;
  }
}
